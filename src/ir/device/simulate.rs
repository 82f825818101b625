//! Running a device program on the interpreter, with the transfers that a real device would see.

use super::{Origin, Program, Recording, Space, Stop};
use crate::ir::interpret::Workgroup;
use crate::ir::{Buffer, RawArgument, Value};

fn junk(ty: crate::ir::Type, length: usize) -> Buffer {
    let mut buffer = Buffer::zeroed(ty, length).unwrap();
    (0..length).for_each(|k| _ = buffer.set(k, Value::from_bits(ty, 0x5a5a_5a5a_5a5a_5a5a)));
    buffer
}

impl Program {
    /// Gives the recording, with the function's result in it.
    ///
    /// # Safety
    /// The arguments have passed the check of the source function's signature.
    pub unsafe fn simulate(&self, arguments: &[RawArgument]) -> Result<Recording, Stop> {
        // SAFETY: checked arguments may be read.
        let mut recording = unsafe { self.record(arguments) }?;
        let mut memory = Vec::new();
        for (buffer, transfer) in self.buffers.iter().zip(&recording.buffers) {
            let (ty, mut contents) =
                (buffer.element, junk(buffer.element, transfer.length.max(1) as usize));
            for k in (0..transfer.length as usize).filter(|_| transfer.copy_in) {
                let value = match &buffer.origin {
                    // SAFETY: the buffer has the argument's type and length.
                    Origin::Argument(at) => unsafe {
                        Value::read(ty, arguments[*at].bits as usize + k * ty.bytes())
                    },
                    Origin::Table(values) => values[k],
                    _ => unreachable!("a temporary is copied in"),
                };
                contents.set(k, value);
            }
            memory.push(contents);
        }
        for dispatch in &recording.dispatches {
            let kernel = &self.kernels[dispatch.kernel];
            let mut workgroup = Workgroup::new(kernel, &dispatch.scalars);
            let [nx, ny, nz] = dispatch.groups;
            // Backwards, so that a dependence between workgroups shows.
            for k in (0..nx * ny * nz).rev() {
                let mut shared = Vec::new();
                let place = |(space, array): (&Space, &crate::ir::ArrayDecl)| {
                    let buffer = match *space {
                        Space::Buffer { buffer, .. } => &mut memory[buffer],
                        Space::Workgroup { length } => {
                            shared.push(junk(array.element, length as usize));
                            shared.last_mut().unwrap()
                        }
                    };
                    RawArgument { bits: buffer.address_mut() as u64, length: buffer.len() as u64 }
                };
                let arrays: Vec<_> =
                    kernel.arrays.iter().zip(&kernel.function.arrays).map(place).collect();
                // SAFETY: the arrays have the kernel's types, and outlive the run.
                unsafe { workgroup.run([k % nx, k / nx % ny, k / nx / ny], &arrays) }
                    .map_err(Stop::Failed)?;
            }
        }
        for ((buffer, transfer), contents) in
            self.buffers.iter().zip(&recording.buffers).zip(memory)
        {
            match buffer.origin {
                Origin::Argument(at) if transfer.copy_out => {
                    for (k, value) in contents.values().enumerate().take(transfer.length as usize) {
                        // SAFETY: a kernel writes only arguments that the source function writes.
                        unsafe {
                            value.write(arguments[at].bits as usize + k * value.ty().bytes())
                        };
                    }
                }
                Origin::Returned => recording.returned = contents.get(0),
                _ => {}
            }
        }
        Ok(recording)
    }
}
