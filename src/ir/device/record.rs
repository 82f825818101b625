//! Running the host function, to list a call's dispatches and transfers.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Buffer, Command, Dispatch, Origin, Program, Recording, Space, Stop, Transfer};
use crate::ir::{Event, Host, HostCall, RawArgument, Value};

/// Subscripts on the device are `i32`.
const MOST_ELEMENTS: u64 = i32::MAX as u64;
/// Listing more would take gigabytes, and running them minutes in overheads alone.
const MOST_DISPATCHES: usize = 1 << 22;

/// The host function's calls, in order.
#[derive(Default)]
struct Log {
    calls: Vec<(Command, Vec<Value>)>,
    launches: usize,
}

impl Program {
    /// What the device must do for a call with these arguments.
    ///
    /// # Safety
    /// There is one argument for each of the host function's, of its type. Each array that the
    /// host function loads from may be read over its whole length.
    pub unsafe fn record(&self, arguments: &[RawArgument]) -> Result<Recording, Stop> {
        let log = Arc::new(Mutex::new(Log::default()));
        let mut host = self.host.clone();
        for (callee, &command) in host.callees.iter_mut().zip(&self.commands) {
            let log = Arc::clone(&log);
            callee.host = Host(Arc::new(move |call: &HostCall| {
                let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
                log.calls.push((command, (0..).map_while(|k| call.scalar(k)).collect()));
                log.launches += usize::from(matches!(command, Command::Launch { .. }));
                (log.launches <= MOST_DISPATCHES).then_some(Value::from(true))
            }));
        }
        // SAFETY: the host function stores to no argument, and the caller vouches for its loads.
        let outcome = unsafe { host.interpret_unchecked(arguments) };
        let log = std::mem::take(&mut *log.lock().unwrap_or_else(PoisonError::into_inner));
        if log.launches > MOST_DISPATCHES {
            let reason = format!("the call needs more than {MOST_DISPATCHES} dispatches");
            return Err(Stop::Fallback(reason));
        }
        // Only the CPU can stop halfway with memory as the source leaves it.
        let outcome = outcome.map_err(|error| match log.launches {
            0 => Stop::Failed(error),
            _ => Stop::Fallback(error.to_string()),
        })?;
        for event in &outcome.events {
            if let Event::Fallback(index) = *event {
                return Err(Stop::Fallback(self.fallback_reasons[index as usize].clone()));
            }
        }
        if let Some([a, b]) = self.overlap(arguments) {
            return Err(Stop::Fallback(format!("`{}` and `{}` overlap", a.name, b.name)));
        }
        let mut recording = self.replay(log, arguments);
        if self.buffers.iter().all(|buffer| buffer.origin != Origin::Returned) {
            recording.returned = outcome.value();
        }
        let mut buffers = self.buffers.iter().zip(&recording.buffers);
        if let Some((buffer, _)) = buffers.find(|(_, transfer)| transfer.length > MOST_ELEMENTS) {
            let reason = format!("`{}` has more elements than 32 bits can count", buffer.name);
            return Err(Stop::Fallback(reason));
        }
        Ok(recording)
    }

    /// Two arguments that share memory, of which one is written. Each is copied whole, so this
    /// asks more than the regions' checks, which see only the elements that one region touches.
    fn overlap(&self, arguments: &[RawArgument]) -> Option<[&Buffer; 2]> {
        let bytes = |buffer: &Buffer| {
            let Origin::Argument(position) = buffer.origin else { return 0..0 };
            let RawArgument { bits, length } = arguments[position];
            bits..bits.saturating_add(length.saturating_mul(buffer.element.bytes() as u64))
        };
        let meet = |a: Range<u64>, b: Range<u64>| a.start.max(b.start) < a.end.min(b.end);
        self.buffers.iter().enumerate().find_map(|(k, b)| {
            let clashes = |a: &&Buffer| (a.is_written || b.is_written) && meet(bytes(a), bytes(b));
            Some([self.buffers[..k].iter().find(clashes)?, b])
        })
    }

    fn replay(&self, log: Log, arguments: &[RawArgument]) -> Recording {
        let untouched = |origin: &Origin| {
            let length = match origin {
                Origin::Argument(position) => arguments[*position].length,
                Origin::Table(values) => values.len() as u64,
                Origin::Temporary => 0,
                Origin::Returned => 1,
            };
            Transfer { length, ..Transfer::default() }
        };
        let mut buffers: Vec<_> = self.buffers.iter().map(|b| untouched(&b.origin)).collect();
        let mut is_overwritten = vec![false; buffers.len()];
        let mut dispatches = Vec::with_capacity(log.launches);
        for (command, mut values) in log.calls {
            match command {
                Command::Reserve { buffer } => {
                    buffers[buffer].length = buffers[buffer].length.max(values[0].bits());
                }
                Command::Overwrite { buffer } => {
                    is_overwritten[buffer] |= values[0].bits() == buffers[buffer].length;
                }
                Command::Launch { kernel } => {
                    for space in &self.kernels[kernel].arrays {
                        let Space::Buffer { buffer, is_written } = *space else { continue };
                        let (transfer, origin) =
                            (&mut buffers[buffer], &self.buffers[buffer].origin);
                        let has_contents = matches!(origin, Origin::Argument(_) | Origin::Table(_));
                        transfer.copy_in |= has_contents && !is_overwritten[buffer];
                        transfer.copy_out |= is_written && *origin != Origin::Temporary;
                    }
                    let census_inputs = values.split_off(3 + self.kernels[kernel].scalars.len());
                    let scalars = values.split_off(3);
                    let groups = [0, 1, 2].map(|axis| values[axis].bits() as u32);
                    dispatches.push(Dispatch { kernel, groups, scalars, census_inputs });
                }
            }
        }
        Recording { dispatches, buffers, returned: None }
    }
}
