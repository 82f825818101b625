//! Polly's JSCoP format: a region's context, schedules, accesses and arrays as JSON.

mod file;

pub(crate) use file::File;
