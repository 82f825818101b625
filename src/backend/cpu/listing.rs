//! The generated code as text.

use super::define::{ALIGNMENT, Compiled, compile};
use super::{Error, host, ssa};
use crate::ir::{Function, Machine};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Listing {
    /// Cranelift IR, for the units that Cranelift compiles.
    Clif,
    /// Every unit, for the GNU assembler.
    Asm,
}

/// The text of what `compile` makes. Unit 0 is the function itself.
pub(crate) fn listing(
    function: &Function,
    machine: &Machine,
    kind: Listing,
) -> Result<String, Error> {
    let isa = host::isa()?;
    let program = ssa::build(function, machine)?;
    let mut texts = vec![String::new(); program.units.len()];
    let mut print = |index: usize, compiled: Compiled<'_>| {
        let generator = program.units[index].generator;
        let text = match (compiled, kind) {
            (Compiled::Cranelift(context), Listing::Clif) => {
                let mut function = context.func.clone();
                function.name = cranelift_codegen::ir::UserFuncName::user(0, index as u32);
                format!("; unit {index}, by {generator:?}\n{function}")
            }
            (Compiled::Wide(_), Listing::Clif) => format!("; unit {index}, by {generator:?}\n"),
            (Compiled::Cranelift(context), Listing::Asm) => {
                let code = context.compiled_code().expect("it has just been compiled");
                let bytes = &super::clif::neon::with_shifts(&code.buffer);
                match code.vcode.as_deref().filter(|_| !cfg!(target_arch = "x86_64")) {
                    Some(text) => {
                        text.lines().map(|line| format!("// {line}\n")).collect::<String>()
                            + &as_data(bytes)
                    }
                    None => disassemble(index, bytes, bytes.len()),
                }
            }
            (Compiled::Wide(assembled), Listing::Asm) => {
                disassemble(index, &assembled.bytes, assembled.code_length)
            }
        };
        texts[index] = match kind {
            Listing::Clif => text + "\n",
            Listing::Asm => format!(
                "\n/* unit {index}, by {generator:?} */\n  .balign {ALIGNMENT}\nunit{index}:\n{text}"
            ),
        };
    };
    compile(&program, Some(&*isa), Some(&mut print))?;
    let head = match kind {
        Listing::Asm if cfg!(target_arch = "x86_64") => "  .intel_syntax noprefix\n  .text\n",
        Listing::Asm => "  .text\n",
        Listing::Clif => "",
    };
    Ok(head.to_owned() + &texts.concat())
}

fn as_data(bytes: &[u8]) -> String {
    let line = |bytes: &[u8]| {
        let bytes: Vec<String> = bytes.iter().map(|byte| format!("{byte:#04x}")).collect();
        format!("  .byte {}\n", bytes.join(", "))
    };
    bytes.chunks(16).map(line).collect()
}

/// The instructions of a unit end at `length`, or at the first constant that one of them reads.
#[cfg(feature = "cli")]
fn disassemble(unit: usize, bytes: &[u8], mut length: usize) -> String {
    use iced_x86::{
        Decoder, DecoderOptions, Formatter, Instruction, IntelFormatter, MemorySizeOptions, OpKind,
        SymbolResolver, SymbolResult,
    };
    use std::collections::BTreeSet;

    struct Labels(usize);

    impl SymbolResolver for Labels {
        fn symbol(
            &mut self,
            instruction: &Instruction,
            _: u32,
            operand: Option<u32>,
            address: u64,
            _: u32,
        ) -> Option<SymbolResult<'_>> {
            let is_own = match instruction.op_kind(operand?) {
                OpKind::Memory => instruction.is_ip_rel_memory_operand(),
                kind => kind == OpKind::NearBranch64,
            };
            is_own.then(|| SymbolResult::with_string(address, label(self.0, address)))
        }
    }

    fn label(unit: usize, offset: u64) -> String {
        format!(".L{unit}_{offset:x}")
    }

    let (mut decoder, mut instructions, mut targets) =
        (Decoder::new(64, bytes, DecoderOptions::NONE), Vec::new(), BTreeSet::new());
    while decoder.position() < length {
        let instruction = decoder.decode();
        if instruction.is_ip_rel_memory_operand() {
            targets.insert(instruction.ip_rel_memory_address());
            length = length.min(instruction.ip_rel_memory_address() as usize);
        }
        targets.extend(
            (instruction.op0_kind() == OpKind::NearBranch64).then(|| instruction.near_branch64()),
        );
        instructions.push(instruction);
    }
    // Zeros after the last jump only align the constants.
    while instructions
        .pop_if(|last| {
            bytes.get(last.ip() as usize) == Some(&0) || last.next_ip() as usize > length
        })
        .is_some()
    {}
    let mut formatter = IntelFormatter::with_options(Some(Box::new(Labels(unit))), None);
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_space_after_operand_separator(true);
    options.set_show_branch_size(false);
    options.set_rip_relative_addresses(true);
    options.set_memory_size_options(MemorySizeOptions::Always);
    let mut text = String::new();
    for instruction in &instructions {
        if targets.remove(&instruction.ip()) {
            text += &format!("{}:\n", label(unit, instruction.ip()));
        }
        text += "  ";
        formatter.format(instruction, &mut text);
        text.push('\n');
    }
    let ends = targets.iter().skip(1).map(|&end| end as usize).chain([bytes.len()]);
    for (position, (&start, end)) in targets.iter().zip(ends).enumerate() {
        if position == 0 {
            text += &format!("  .balign {}\n", 1 << start.trailing_zeros().min(ALIGNMENT.ilog2()));
        }
        text += &format!("{}:\n{}", label(unit, start), as_data(&bytes[start as usize..end]));
    }
    text
}

/// Only the command line depends on a disassembler.
#[cfg(not(feature = "cli"))]
fn disassemble(_: usize, bytes: &[u8], _: usize) -> String {
    as_data(bytes)
}
