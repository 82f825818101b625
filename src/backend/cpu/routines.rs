//! Where generated code finds the routines of this process.
//!
//! On x86-64 it calls them in the System V way on every system, so that its bytes are the same
//! everywhere. Windows has another convention, and there each routine stands behind an adapter.

use super::code::call_host;
use super::ssa::{CallSite, Routine};
use crate::ir::{Block, RawArgument, bytes_after};
use crate::runtime::{self, Entry, Lease};

/// The address at which generated code can call a function with this signature.
macro_rules! callable {
    ($function:path, ($($argument:ident: $ty:ty),*) $(-> $result:ty)?) => {{
        const FUNCTION: unsafe extern "C" fn($($ty),*) $(-> $result)? = $function;
        #[cfg(all(windows, target_arch = "x86_64"))]
        let function = {
            unsafe extern "sysv64" fn adapter($($argument: $ty),*) $(-> $result)? {
                // SAFETY: the caller promises what the function asks for.
                unsafe { FUNCTION($($argument),*) }
            }
            adapter
        };
        #[cfg(not(all(windows, target_arch = "x86_64")))]
        let function = FUNCTION;
        function as *const ()
    }};
}

impl Routine {
    pub fn address(self) -> usize {
        let address = match self {
            Routine::Obtain => {
                callable!(runtime::obtain, (a: &Lease, b: usize, c: usize, d: usize) -> usize)
            }
            Routine::Reserve => {
                callable!(runtime::reserve, (a: &Lease, b: usize, c: usize, d: usize) -> usize)
            }
            Routine::Launch => {
                callable!(runtime::launch, (a: &Lease, b: Entry, c: *mut u64, d: i64, e: f64) -> u32)
            }
            Routine::Fill => callable!(runtime::fill, (a: *mut u8, b: u64, c: usize, d: usize)),
            Routine::Copy => callable!(runtime::copy, (a: *mut u8, b: *const u8, c: usize)),
            Routine::CallHost => callable!(call_host, (a: &CallSite, b: *mut RawArgument) -> u32),
            Routine::BytesAfter => {
                callable!(bytes_after, (a: *const Block, b: usize, c: u64, d: u64) -> u64)
            }
            Routine::SpeculationBarrier => callable!(runtime::speculation_barrier, ()),
            #[cfg(all(windows, target_arch = "x86_64"))]
            Routine::Math(function, ty) => function.system_v_address(ty),
            #[cfg(not(all(windows, target_arch = "x86_64")))]
            Routine::Math(function, ty) => function.address(ty),
        };
        address.expose_provenance()
    }
}
