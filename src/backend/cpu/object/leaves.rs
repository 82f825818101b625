//! The functions of the runtime that C cannot say.

use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, types};
use cranelift_module::{FuncId, Module};

use super::glue;
use crate::backend::cpu::Error;
use crate::backend::cpu::clif::unit_signature;

/// Gives whether `name` is one of them.
pub(super) fn define(module: &mut impl Module, id: FuncId, name: &str) -> Result<bool, Error> {
    let (mut signature, word) = (unit_signature(module.isa()), AbiParam::new(types::I64));
    let code: &[u8] = match name {
        "call" => {
            signature.params.push(word);
            glue::define(module, id, signature, |glue, parameters| {
                let unit = glue.code.import_signature(unit_signature(glue.module.isa()));
                let call = glue.code.ins().call_indirect(unit, parameters[0], &parameters[1..]);
                Ok(glue.code.inst_results(call).to_vec())
            })?;
            return Ok(true);
        }
        "swap" => {
            (signature.params, signature.returns) = (vec![word; 3], vec![word]);
            glue::define(module, id, signature, |glue, parameters| {
                Ok(vec![glue.code.ins().atomic_cas(
                    MemFlagsData::trusted(),
                    parameters[0],
                    parameters[1],
                    parameters[2],
                )])
            })?;
            return Ok(true);
        }
        // push rbx; mov eax, edi; xor ecx, ecx; cpuid; the four registers to [rsi]; pop rbx; ret
        "cpuid" => {
            b"\x53\x89\xf8\x31\xc9\x0f\xa2\x89\x06\x89\x5e\x04\x89\x4e\x08\x89\x56\x0c\x5b\xc3"
        }
        // xor ecx, ecx; xgetbv; ret
        "enabled_state" => b"\x31\xc9\x0f\x01\xd0\xc3",
        // dsb sy; isb; ret
        "barrier" if glue::is_arm(module) => b"\x9f\x3f\x03\xd5\xdf\x3f\x03\xd5\xc0\x03\x5f\xd6",
        // lfence; ret
        "barrier" => b"\x0f\xae\xe8\xc3",
        _ => return Ok(false),
    };
    module.define_function_bytes(id, 16, code, &[])?;
    Ok(true)
}
