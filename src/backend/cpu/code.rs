//! Compiled code, and calling it.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use smallvec::SmallVec;

use super::define::{Object, compile};
use super::link::{Memory, link};
use super::ssa::{self, CallSite, Generator, Import, frame};
use super::{Error, host};
use crate::ir::{
    Argument, CallError, Event, Function, Machine, Outcome, RawArgument, RawArguments, Signature,
    Value,
};
use crate::runtime::{Entry, Lease, Pool, Workspace};

/// A function's machine code, before it has a place in memory.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Image {
    pub(super) objects: Vec<Object>,
    pub(super) imports: Vec<Import>,
    pub(super) faults: Vec<CallError>,
    pub(super) events: Vec<Event>,
    pub(super) scratch_depths: usize,
    /// How many share its loops, if any do.
    pub(super) threads: Option<usize>,
    /// Whether Cranelift has chosen some of the instructions.
    pub uses_cranelift: bool,
}

impl Image {
    /// Asks for `isa` only if Cranelift is needed.
    pub(super) fn new<'i, I: std::ops::Deref<Target = dyn TargetIsa + 'i>>(
        function: &Function,
        machine: &Machine,
        is_checked: bool,
        isa: impl FnOnce() -> Result<I, Error>,
    ) -> Result<Image, Error> {
        let mut program = ssa::build(function, machine)?;
        program.is_checked = is_checked;
        let uses_cranelift =
            program.units.iter().any(|unit| unit.generator == Generator::Cranelift);
        let isa = uses_cranelift.then(isa).transpose()?;
        Ok(Image {
            objects: compile(&program, isa.as_deref(), None)?,
            imports: program.imports,
            faults: program.faults,
            events: program.events,
            scratch_depths: program.scratch_depths,
            threads: program.uses_threads.then_some(machine.threads),
            uses_cranelift,
        })
    }

    /// Whether it has the units that it names, and at most this many `threads`.
    pub fn is_consistent(&self, threads: usize) -> bool {
        let units = self.imports.iter().filter_map(|import| match import {
            Import::Unit(unit) => Some(*unit as usize),
            _ => None,
        });
        units.max().unwrap_or(0) < self.objects.len()
            && self.threads.is_none_or(|own| (1..=threads).contains(&own))
    }

    /// The first function that it calls outside itself and the maths library.
    pub fn callee(&self) -> Option<&str> {
        self.imports.iter().find_map(|import| match import {
            Import::Site(site) => Some(site.callee.name.as_str()),
            _ => None,
        })
    }
}

/// A function's machine code, with all that it needs to run.
pub(crate) struct Code {
    entry: Entry,
    pub signature: Signature,
    pub image: Image,
    /// The address of each import.
    addresses: Vec<usize>,
    pool: Option<Pool>,
    /// The workspaces that no call is using.
    #[expect(clippy::vec_box, reason = "a lease holds one in a word")]
    idle: Mutex<Vec<Box<Workspace>>>,
    _memory: Memory,
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut code = f.debug_struct("Code");
        code.field("signature", &self.signature).finish_non_exhaustive()
    }
}

impl Code {
    /// Asks for `isa` only if Cranelift is needed.
    pub(super) fn new(
        function: &Function,
        machine: &Machine,
        is_checked: bool,
        isa: impl Fn() -> Result<OwnedTargetIsa, Error>,
    ) -> Result<Code, Error> {
        let own = host::host_machine(u16::MAX, 1);
        if machine.can.instruction_set > own.can.instruction_set {
            return Err(Error::Unsupported("vectors wider than the processor's"));
        }
        Code::load(Image::new(function, machine, is_checked, isa)?, function.signature())
    }

    /// The image is of a function with this signature, and for this processor.
    pub fn load(image: Image, signature: Signature) -> Result<Code, Error> {
        let (units, memory) = link(&image.objects)?;
        let address = |import: &Import| match import {
            Import::Routine(routine) => routine.address(),
            Import::Unit(unit) => units[*unit as usize],
            Import::Table(words) => words.as_ptr().expose_provenance(),
            Import::Site(site) => std::ptr::from_ref::<CallSite>(site).expose_provenance(),
        };
        Ok(Code {
            // SAFETY: every unit has this signature.
            entry: unsafe {
                std::mem::transmute::<*const u8, Entry>(std::ptr::with_exposed_provenance(units[0]))
            },
            signature,
            addresses: image.imports.iter().map(address).collect(),
            pool: image.threads.map(Pool::shared).transpose()?,
            image,
            idle: Mutex::default(),
            _memory: memory,
        })
    }

    /// Checks the arguments and runs the code.
    #[inline]
    pub fn call<'a>(
        &self,
        arguments: impl IntoIterator<Item = Argument<'a>>,
    ) -> Result<Outcome, CallError> {
        let mut raw = RawArguments::default();
        self.signature.check_into(arguments, &mut raw)?;
        // SAFETY: the arguments have been checked against the signature, and stay borrowed.
        unsafe { self.run(&raw) }
    }

    /// # Safety
    /// The arguments would pass the signature's check.
    pub unsafe fn run(&self, arguments: &[RawArgument]) -> Result<Outcome, CallError> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let new =
            || Box::new(Workspace::new(self.pool.as_ref(), usize::MAX, self.image.scratch_depths));
        frame::with_new(
            (arguments.as_ptr(), self.addresses.as_ptr()),
            self.image.events.len(),
            |words| {
                let status = Lease::during(
                    || idle().pop().unwrap_or_else(new),
                    |workspace| idle().push(workspace),
                    |lease| {
                        words[frame::WORKSPACE] = lease as u64;
                        // SAFETY: each access in the code is either checked or proved to lie within the
                        // arguments. The frame is laid out as it expects.
                        unsafe { (self.entry)(words.as_mut_ptr(), 0, 0, 0) }
                    },
                );
                if let Some(fault) = status.checked_sub(1) {
                    return Err(self.image.faults[fault as usize].clone());
                }
                let value =
                    self.signature.returns().map(|ty| Value::from_bits(ty, words[frame::RESULT]));
                let seen = || {
                    words[frame::EVENTS..]
                        .iter()
                        .zip(&self.image.events)
                        .filter(|own| *own.0 != frame::UNSEEN)
                };
                if seen().all(|own| *own.1 == Event::Optimized) {
                    return Ok(Outcome::without_fallback(value, words[frame::CLOCK] > 0));
                }
                let mut seen = SmallVec::<[_; 4]>::from_iter(seen());
                seen.sort_unstable_by_key(|own| own.0);
                Ok(Outcome::new(value, seen.iter().map(|own| *own.1)))
            },
        )
    }
}

/// Calls the host and leaves the result in the first word of `arguments`. Gives 1 if it failed.
///
/// # Safety
/// `arguments` holds the site's arguments, whose arrays are valid, and at least one word.
pub(super) unsafe extern "C" fn call_host(site: &CallSite, arguments: *mut RawArgument) -> u32 {
    let typed = site.arguments.iter().enumerate().map(|(at, &(ty, is_array))| {
        // SAFETY: the caller's promise.
        (ty, is_array, unsafe { arguments.add(at).read() })
    });
    let typed: SmallVec<[_; 8]> = typed.collect();
    // SAFETY: the caller's promise; the signature's check has made written arrays mutable.
    unsafe {
        let result = site.callee.invoke(&typed, site.span);
        result.map_or(1, |bits| {
            arguments.cast::<u64>().write(bits);
            0
        })
    }
}
