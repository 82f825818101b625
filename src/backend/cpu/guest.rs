//! Code in a host's module, and the way in which the host's function calls it.
//!
//! All that the code needs beside its instructions lies in one data object of that module: a
//! `Header`, a word for each event, a word for each import, and the constant tables.

use std::cell::RefCell;
use std::sync::Arc;

use cranelift_codegen::isa::TargetIsa;
use cranelift_module::{DataId, FuncId, Module};
use rayon::ThreadPool;

use super::code::Image;
use super::define::define;
use super::ssa::frame;
use super::table::{self, Outside, Word};
use super::{Error, host, object};
use crate::ir::{Event, Function, Machine, RawArgument};
use crate::runtime::lending::{self, Needs};
use crate::runtime::{Entry, Pool};

/// In the data object, the word for `Event::Optimized`. Any other is the index of a reason.
const OPTIMIZED: usize = usize::MAX;

/// A function with bare pointers, ready to be defined.
pub(crate) struct Guest {
    image: Image,
    needs: Needs,
}

/// How a call ended.
#[repr(u32)]
pub(crate) enum Status {
    /// Nothing has changed, and the host's own loops must run.
    Declined = 0,
    Done = 1,
    /// Memory ran out after something was written.
    Failed = 2,
}

#[repr(C)]
struct Header {
    /// The address of `run`, so that the host's code holds no address.
    run: usize,
    needs: Needs,
    events: usize,
}

thread_local! {
    static RECORDED: RefCell<Option<Vec<Event>>> = const { RefCell::new(None) };
}

impl Guest {
    /// `machine` is `within` the module's `isa`. Without a pool, threads come from the shared one.
    pub fn new(
        function: &Function,
        machine: &Machine,
        is_checked: bool,
        isa: &dyn TargetIsa,
        pool: Option<&Arc<ThreadPool>>,
    ) -> Result<Guest, Error> {
        let probing = host::with_inline_probes(isa)?;
        let image =
            Image::new(function, machine, is_checked, || Ok(probing.as_deref().unwrap_or(isa)))?;
        let mut needs = Needs { scratch_depths: image.scratch_depths, ..Needs::default() };
        if let Some(threads) = image.threads {
            needs.threads = threads;
            needs.pool = match pool {
                Some(pool) => lending::number(pool),
                // The threads start now, so that the first call does not wait for them.
                None => Pool::lasting(machine.threads).map(|_| lending::SHARED)?,
            };
        }
        Ok(Guest { image, needs })
    }

    /// Defines the code and its data. The reasons of its events are counted from `first_reason`.
    ///
    /// The data starts with the address of a C function that takes the data, the code, the
    /// `RawArgument`s, and an `i32` that is 0 or one more than a reason not to run. It gives a
    /// `Status`.
    pub fn define(
        &self,
        module: &mut impl Module,
        first_reason: usize,
    ) -> Result<(FuncId, DataId), Error> {
        let Guest { image, needs } = self;
        let units = define(module, &image.objects)?;
        // Code in an object file runs in another process, with a runtime of its own.
        let in_object = object::is_object(module);
        let mut words = vec![match in_object {
            true => Word::Function(object::runtime_function(module, "run")?),
            false => Word::Number(run as *const () as usize),
        }];
        let event = |event: &Event| match *event {
            Event::Optimized => OPTIMIZED,
            Event::Fallback(reason) => first_reason + reason as usize,
        };
        let header = [needs.pool, needs.threads, needs.scratch_depths, image.events.len()];
        words.extend(header.into_iter().chain(image.events.iter().map(event)).map(Word::Number));
        words.extend(table::imports(&image.imports, &units, |outside| match outside {
            Outside::Routine(routine) if in_object => {
                object::routine(module, routine).map(Word::Function)
            }
            Outside::Routine(routine) => Ok(Word::Number(routine.address())),
            Outside::Site(_) => Err(Error::Unsupported("a call of a closure")),
        })?);
        Ok((units[0], table::define(module, &words)?))
    }
}

/// Runs `work`, and gives the events of the guests that it calls on this thread, each once.
pub(crate) fn record<T>(work: impl FnOnce() -> T) -> (T, Vec<Event>) {
    let outer = RECORDED.replace(Some(Vec::new()));
    let result = work();
    (result, RECORDED.replace(outer).unwrap_or_default())
}

fn note(words: impl Iterator<Item = usize>) {
    let event =
        |word| if word == OPTIMIZED { Event::Optimized } else { Event::Fallback(word as u32) };
    _ = RECORDED.try_with(|recorded| {
        if let Some(recorded) = &mut *recorded.borrow_mut() {
            for event in words.map(event) {
                recorded.extend((!recorded.contains(&event)).then_some(event));
            }
        }
    });
}

/// # Safety
/// `header` and `entry` come from one `Guest::define`, and `arguments` are that function's.
unsafe extern "C" fn run(
    header: *const Header,
    entry: Entry,
    arguments: *const RawArgument,
    unmet: u32,
) -> Status {
    if let Some(reason) = unmet.checked_sub(1) {
        note([reason as usize].into_iter());
        return Status::Declined;
    }
    // SAFETY: the data object has this layout.
    let (needs, events, imports) = unsafe {
        let (first, count) = (header.add(1).cast::<usize>(), (*header).events);
        ((*header).needs, std::slice::from_raw_parts(first, count), first.add(count))
    };
    frame::with_new((arguments, imports), events.len(), |words| {
        let fault = lending::with_lease(needs, |lease| {
            words[frame::WORKSPACE] = lease as u64;
            // SAFETY: the frame is laid out as the code expects. Behind its check, the code touches
            // only what the host's own loops would.
            unsafe { entry(words.as_mut_ptr(), 0, 0, 0) }
        });
        let seen =
            events.iter().zip(&words[frame::EVENTS..]).filter(|(_, time)| **time != frame::UNSEEN);
        note(seen.map(|(event, _)| *event));
        match (fault, words[frame::RESULT], words[frame::CLOCK]) {
            // Scratch memory is reserved before the first event.
            (0, 0, _) | (1.., _, 0) => Status::Declined,
            (0, ..) => Status::Done,
            _ => Status::Failed,
        }
    })
}
