//! A call's arguments, some of which may be buffers on a device.

use super::{Buffer, Device, DeviceError};
use crate::ir::device::Stop;
use crate::ir::{self, Argument, CallError, RawArgument, Signature};

/// A buffer's made-up address has these bits, which no host address has, and its position below.
const MADE_UP: usize = 1 << 62;
const POSITION_SHIFT: u32 = 40;

/// The buffer at one position.
struct Resident<'a> {
    buffer: &'a Buffer,
    is_mutable: bool,
    /// The first position with the same memory.
    owner: usize,
    /// The elements on the host, once they are needed there.
    copy: Option<ir::Buffer>,
}

pub(super) struct Arguments<'a> {
    given: Vec<Argument<'a>>,
    residents: Vec<Option<Resident<'a>>>,
}

impl<'a> Arguments<'a> {
    pub fn new(arguments: impl IntoIterator<Item = Argument<'a>>) -> Arguments<'a> {
        let given: Vec<Argument> = arguments.into_iter().collect();
        let handles: Vec<_> = given.iter().map(Argument::handle::<Buffer>).collect();
        let resident = |handle: &Option<(&'a Buffer, bool)>| {
            let (buffer, is_mutable) = (*handle)?;
            let is_same = |other: &Buffer| other.wgpu_buffer() == buffer.wgpu_buffer();
            let owner = handles.iter().position(|h| h.is_some_and(|(other, _)| is_same(other)))?;
            Some(Resident { buffer, is_mutable, owner, copy: None })
        };
        Arguments { residents: handles.iter().map(resident).collect(), given }
    }

    /// The buffers by position.
    pub fn buffers(&self) -> Vec<Option<&'a Buffer>> {
        self.residents.iter().map(|resident| resident.as_ref().map(|r| r.buffer)).collect()
    }

    /// The arguments, with each buffer as an array at the address that its owner is given.
    fn with_addresses(&mut self, address: impl Fn(usize) -> usize) -> Vec<Argument<'_>> {
        let pairs = self.given.iter_mut().zip(&self.residents);
        let arguments = pairs.map(|(given, resident)| match resident {
            Some(Resident { buffer, is_mutable, owner, .. }) => {
                Argument::array(buffer.ty(), address(*owner), buffer.len(), *is_mutable)
            }
            None => given.reborrow(),
        });
        arguments.collect()
    }

    /// Tests the arguments. A buffer gets an address that only tests of overlap may use.
    pub fn check(&mut self, signature: &Signature) -> Result<Vec<RawArgument>, CallError> {
        let raw = signature
            .check(self.with_addresses(|owner| MADE_UP + (owner << POSITION_SHIFT)))?
            .to_vec();
        for (resident, parameter) in self.residents.iter().zip(signature.parameters()) {
            let Some(resident) = resident else { continue };
            let shape = |r: &Resident| (r.buffer.ty(), r.buffer.len());
            if self.residents[resident.owner].as_ref().map(shape) != Some(shape(resident)) {
                let problem = "shares a buffer with an argument of another type or length".into();
                return Err(CallError::BadArgument { name: parameter.name().into(), problem });
            }
        }
        Ok(raw)
    }

    /// Whether `device` can use all the buffers as they are passed.
    pub fn suit(
        &self,
        device: &Device,
        signature: &Signature,
        raw: &[RawArgument],
    ) -> Result<(), Stop> {
        let parameters = signature.parameters();
        for ((parameter, resident), raw) in parameters.iter().zip(&self.residents).zip(raw) {
            let name = parameter.name();
            match resident {
                Some(resident) if !resident.buffer.is_on(device) => {
                    let problem = "is a buffer of another device".into();
                    return Err(Stop::Failed(CallError::BadArgument {
                        name: name.into(),
                        problem,
                    }));
                }
                Some(Resident { owner, .. })
                    if !std::ptr::eq(parameter, &parameters[*owner])
                        && (parameter.is_written() || parameters[*owner].is_written()) =>
                {
                    let other = parameters[*owner].name();
                    return Err(Stop::Fallback(format!("`{other}` and `{name}` overlap")));
                }
                None if parameter.is_array() && self.owner_of(raw).is_some() => {
                    return Err(Stop::Fallback(format!(
                        "`{name}` overlaps a buffer on the device"
                    )));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The position of the buffer in which an array lies.
    fn owner_of(&self, array: &RawArgument) -> Option<usize> {
        let position = (array.bits as usize).checked_sub(MADE_UP)? >> POSITION_SHIFT;
        self.residents.get(position)?.as_ref().map(|_| position)
    }

    /// Copies the array at `position` to the host if it is a buffer, and gives the copy's address.
    pub fn fetch(&mut self, position: usize) -> Result<Option<usize>, DeviceError> {
        let owner = self.residents[position].as_ref().map(|resident| resident.owner);
        let Some(owner) = owner.and_then(|owner| self.residents[owner].as_mut()) else {
            return Ok(None);
        };
        if owner.copy.is_none() {
            owner.copy = Some(owner.buffer.read()?);
        }
        Ok(owner.copy.as_mut().map(ir::Buffer::address_mut))
    }

    /// Makes the call with a copy of each buffer, and writes back those that it may have changed.
    pub fn on_host<T>(
        &mut self,
        signature: &Signature,
        raw: &[RawArgument],
        call: impl FnOnce(Vec<Argument>) -> Result<T, CallError>,
    ) -> Result<T, CallError> {
        let copies: Vec<Option<usize>> =
            (0..self.given.len()).map(|position| self.fetch(position)).collect::<Result<_, _>>()?;
        let result =
            call(self.with_addresses(|owner| copies[owner].expect("an owner is a buffer")));
        for (_, raw) in signature.parameters().iter().zip(raw).filter(|(p, _)| p.is_written()) {
            let owner = self.owner_of(raw).and_then(|owner| self.residents[owner].as_ref());
            if let Some(Resident { buffer, copy: Some(copy), .. }) = owner {
                buffer.write_back(copy)?;
            }
        }
        result
    }
}
