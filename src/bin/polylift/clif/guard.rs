//! Turning a trap or a stray access into a message and status 1.

use std::io;
use std::ops::Range;

use memmap2::MmapMut;
use polylift::ir::{Buffer, Element};

/// The bytes on each side of an array that may not be touched: a multiple of any page's size.
const FENCE: usize = 16 << 20;
const PAGE: usize = 64 << 10;

/// A copy of an array, which starts on a cache line and ends less than one before a fence.
pub struct Fenced {
    mapping: MmapMut,
    bytes: Range<usize>,
}

fn bytes_of(buffer: &mut Buffer) -> &mut [u8] {
    fn view<T: Element>(buffer: &mut Buffer) -> io::Result<&mut [u8]> {
        let elements = buffer.as_mut_slice::<T>().unwrap_or_default();
        // SAFETY: a `.clif` file gets only arrays of numbers, for which any bytes are valid.
        Ok(unsafe {
            std::slice::from_raw_parts_mut(elements.as_mut_ptr().cast(), size_of_val(elements))
        })
    }
    for_type!(buffer.ty(), view(buffer)).unwrap_or_default()
}

impl Fenced {
    pub fn copy_of(buffer: &mut Buffer) -> io::Result<Fenced> {
        let contents = bytes_of(buffer);
        let end = FENCE + contents.len().next_multiple_of(PAGE);
        let start = end - contents.len().next_multiple_of(64);
        let (mut mapping, bytes) = (MmapMut::map_anon(end + FENCE)?, start..start + contents.len());
        mapping[bytes.clone()].copy_from_slice(contents);
        #[cfg(unix)]
        for fence in [0, end] {
            // SAFETY: the pages belong to the mapping, and are never read from Rust.
            if unsafe {
                libc::mprotect(mapping.as_mut_ptr().add(fence).cast(), FENCE, libc::PROT_NONE)
            } != 0
            {
                return Err(io::Error::last_os_error());
            }
        }
        Ok(Fenced { mapping, bytes })
    }

    pub fn address(&self) -> usize {
        self.surroundings().start + self.bytes.start
    }

    pub fn surroundings(&self) -> Range<usize> {
        let start = self.mapping.as_ptr().expose_provenance();
        start..start + self.mapping.len()
    }

    pub fn copy_to(&self, buffer: &mut Buffer) {
        bytes_of(buffer).copy_from_slice(&self.mapping[self.bytes.clone()]);
    }
}

/// Runs `call`. A fault prints the message for the address of its instruction or data, and exits.
#[cfg(unix)]
pub fn ending_on_faults<T>(
    mut messages: Vec<(Range<usize>, String)>,
    otherwise: String,
    call: impl FnOnce() -> T,
) -> T {
    use std::sync::{PoisonError, RwLock};

    static MESSAGES: RwLock<Vec<(Range<usize>, String)>> = RwLock::new(Vec::new());

    extern "C" fn end(_: libc::c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
        // SAFETY: the system passes a valid record, and the rest only writes bytes and exits. The
        // lock is not held for writing while this handler is installed.
        unsafe {
            let address = (*info).si_addr().addr();
            let messages = MESSAGES.read().unwrap_or_else(PoisonError::into_inner);
            let found = messages.iter().find(|(range, _)| range.contains(&address));
            for text in ["error: ", found.or(messages.last()).map_or("", |(_, text)| text), "\n"] {
                libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len());
            }
            libc::_exit(1);
        }
    }

    messages.push((0..0, otherwise));
    *MESSAGES.write().unwrap_or_else(PoisonError::into_inner) = messages;
    let signals = [libc::SIGILL, libc::SIGFPE, libc::SIGSEGV, libc::SIGBUS, libc::SIGTRAP];
    // SAFETY: zeros are a valid `sigaction`, and `end` has the form that `SA_SIGINFO` asks for.
    let before = signals.map(|signal| unsafe {
        let (mut action, mut old): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        action.sa_sigaction = end as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(signal, &action, &mut old);
        old
    });
    let result = call();
    for (signal, old) in signals.into_iter().zip(before) {
        // SAFETY: this is the action that the signal had.
        unsafe { libc::sigaction(signal, &old, std::ptr::null_mut()) };
    }
    result
}

/// Runs `call`. A fault ends the process in the system's own way.
#[cfg(not(unix))]
pub fn ending_on_faults<T>(
    _: Vec<(Range<usize>, String)>,
    _: String,
    call: impl FnOnce() -> T,
) -> T {
    call()
}
