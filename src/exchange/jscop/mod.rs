//! Polly's JSCoP format: a region's context, schedules, accesses and arrays as JSON.

mod export;
mod file;
mod import;

pub(crate) use file::File;
