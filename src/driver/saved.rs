//! A kernel as bytes, for a cache.

use super::options::MOST_THREADS;
use super::{Error, ErrorKind, Kernel, Report};
use crate::backend::cpu;
use crate::ir::Signature;

const MAGIC: &[u8] = b"polylift kernel\n";
/// The number changes with anything that saved code relies on, between releases too.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "-1");

/// What the code was chosen for, as text that can be compared.
fn processor(uses_cranelift: bool) -> Result<String, Error> {
    use std::env::consts::{ARCH, OS};
    let mut text = format!("{ARCH} {OS} {:?}", cpu::host_machine(u16::MAX, 1));
    if uses_cranelift {
        text.extend(cpu::isa()?.isa_flags().iter().map(|flag| format!(" {flag}")));
    }
    Ok(text)
}

impl Kernel {
    /// The kernel as bytes for [`Kernel::load`].
    ///
    /// They are a cache, not a storage format: only this version of polylift, on the same kind of
    /// processor, loads them. Keep the source, and compile it again when loading fails.
    ///
    /// ```
    /// use polylift::{Kernel, Options, args, frontend::c};
    ///
    /// let source = "void twice(int n, int a[n]) { for (int i = 0; i < n; i++) a[i] *= 2; }";
    /// let bytes = polylift::compile(&c::parse(source, None)?, &Options::new())?.save()?;
    /// // SAFETY: the bytes are this program's own.
    /// let kernel = unsafe { Kernel::load(&bytes) }?;
    /// let mut a = [1, 2, 3];
    /// kernel.call(args![3, &mut a])?;
    /// assert_eq!(a, [2, 4, 6]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// A kernel that calls a closure or a C function cannot be saved.
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        let image = &self.code.image;
        if let Some(callee) = image.callee() {
            return Err(Error::new(
                ErrorKind::Unsupported,
                format!("a kernel that calls `{callee}` cannot be saved"),
            ));
        }
        let contents =
            (VERSION, processor(image.uses_cranelift)?, image, &self.code.signature, &self.report);
        let mut bytes = postcard::to_extend(&contents, MAGIC.to_vec())
            .map_err(|error| Error::new(ErrorKind::Internal, error))?;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// The kernel that [`Kernel::save`] made these bytes from. Its report has no times.
    ///
    /// # Errors
    /// [`ErrorKind::Malformed`] if they are damaged, and [`ErrorKind::Unsupported`] if they come
    /// from another version or processor.
    ///
    /// # Safety
    /// The bytes are machine code. A checksum finds accidents, but nobody may have forged them.
    pub unsafe fn load(bytes: &[u8]) -> Result<Kernel, Error> {
        let refuse = |kind, problem: &str| {
            Error::new(kind, format!("the saved kernel {problem}; compile it again"))
        };
        let damaged = || refuse(ErrorKind::Malformed, "is damaged");
        let whole = bytes
            .split_last_chunk()
            .filter(|(body, sum)| crc32fast::hash(body).to_le_bytes() == **sum);
        let body = whole.and_then(|(body, _)| body.strip_prefix(MAGIC)).ok_or_else(damaged)?;
        let (version, body): (&str, _) = postcard::take_from_bytes(body).map_err(|_| damaged())?;
        if version != VERSION {
            return Err(refuse(
                ErrorKind::Unsupported,
                &format!("is from version {version} of polylift, not {VERSION}"),
            ));
        }
        let (made_for, image, signature, report): (&str, cpu::Image, Signature, Report) =
            postcard::from_bytes(body).map_err(|_| damaged())?;
        if !image.is_consistent(MOST_THREADS) {
            return Err(damaged());
        }
        if made_for != processor(image.uses_cranelift)? {
            return Err(refuse(ErrorKind::Unsupported, "is for another processor"));
        }
        Ok(Kernel { code: cpu::Code::load(image, signature)?, report })
    }
}
