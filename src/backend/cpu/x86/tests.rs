//! Every form, with random operands, and the probes of the stack, through iced-x86's decoder.

use fastrand::Rng;
use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, MemorySizeOptions, OpKind};

use super::encode::Assembler;
use super::forms::{ALL, Encoding, Form, Shape};
use super::instruction::{Base, Instruction, Memory, Operand, Register};

/// A register's number in the encoding. Those from `AH` to `BH` must never appear.
fn number(register: iced_x86::Register) -> usize {
    use iced_x86::Register::*;
    assert!(!(AH..=BH).contains(&register));
    let firsts = [K0, ZMM0, YMM0, XMM0, RIP, RAX, EAX, AX, AH, AL, None];
    let first = firsts.into_iter().find(|&first| first <= register);
    register as usize - first.unwrap() as usize
}

fn memory_bytes(decoded: &iced_x86::Instruction) -> u8 {
    let (mut formatter, mut text) = (IntelFormatter::new(), String::new());
    formatter.options_mut().set_memory_size_options(MemorySizeOptions::Always);
    formatter.format(decoded, &mut text);
    let names = ["byte", "word", "dword", "qword", "xmmword", "ymmword", "zmmword"];
    let size = text.split([' ', ',']).find_map(|word| names.iter().position(|&name| name == word));
    size.map_or(0, |log| 1 << log)
}

fn sizes(name: &str, form: Form) -> &'static [u8] {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let scalar = form.memory_bytes(16) == form.memory_bytes(32)
        && form.memory_bytes(16).is_some_and(|b| b < 16);
    match form.encoding {
        _ if name == "MOV_STORE" => &[2, 4, 8],
        _ if name == "MOVSX" && form.map == 0 => &[8],
        Encoding::Legacy | Encoding::Bmi => &[4, 8],
        _ if starts(&["KAND", "KOR", "KXOR", "VPERM2I128"]) => &[32],
        _ if name == "VINSERTI_256" => &[64],
        _ if starts(&["VPERMQ", "VPERMD", "VSHUFI", "VINSERTI", "VEXTRACTI"]) => &[32, 64],
        _ if starts(&["KMOV"]) || scalar && name != "VPBROADCAST" => &[16],
        Encoding::Vex => &[16, 32],
        _ => &[16, 32, 64],
    }
}

fn random_memory(rng: &mut Rng) -> Memory {
    let offsets = [0, rng.i32(-200..200), 64 * rng.i32(-130..130), rng.i32(-1 << 30..1 << 30)];
    let base = [Base::Frame, Base::Pool, Base::Register(rng.u32(..16))][rng.usize(..8).min(2)];
    let index = (rng.u32(..16), 1 << rng.u8(..4));
    Memory {
        base,
        index: Some(index).filter(|&(index, _)| index != 4 && base != Base::Pool && rng.bool()),
        offset: offsets[rng.usize(..4)],
    }
}

/// An instruction, and the registers that it names in the order of Intel's syntax.
fn random_instruction(rng: &mut Rng, name: &str, form: Form) -> (Instruction, Vec<Register>) {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let mixed = starts(&["VMOV_", "VCVTSI", "VCVTTS", "VPINSR", "VPEXTR"]);
    let mut register = |is_result: bool, is_vector: bool| match form.encoding {
        _ if name.starts_with('K') => rng.u32(..8),
        Encoding::Evex if is_result && starts(&["VCMP", "VPCMP"]) => rng.u32(..8),
        Encoding::Evex | Encoding::Either if !mixed || is_vector => rng.u32(..32),
        _ => rng.u32(..16),
    };
    let (result, first, last) =
        (register(true, false), register(false, true), register(false, false));
    let selector = rng.u32(..16);
    let sizes = sizes(name, form);
    let mut instruction = Instruction::new(form, sizes[rng.usize(..sizes.len())]);
    let needs_memory = starts(&["LEA", "PREFETCH", "VMOVHPD", "VPMASKMOV", "KMOVQ_STORE"]);
    let in_memory = needs_memory || form.memory_bytes(16).is_some() && rng.bool();
    instruction.last = Some(match in_memory {
        true if form.broadcasts && rng.bool() => Operand::Broadcast(random_memory(rng)),
        true => Operand::Memory(random_memory(rng)),
        false => Operand::Register(last),
    });
    let mut named = match form.shape {
        Shape::Rm => vec![result, last],
        Shape::Rvm if form.encoding == Encoding::Bmi => vec![result, last, first],
        Shape::Rvm => vec![result, first, last],
        Shape::Mr if starts(&["CMP", "VUCOMIS"]) => vec![first, last],
        Shape::Mr => vec![last, first],
        Shape::Mvr => vec![last, selector, first],
        Shape::Digit(_) if form.encoding == Encoding::Legacy => vec![last],
        Shape::Digit(_) => vec![result, last],
    };
    instruction = instruction.result(result).first(first).immediate(rng.i32(..8));
    if form.shape == Shape::Mvr || starts(&["VBLENDV", "VPBLENDVB"]) {
        instruction = instruction.selector(selector);
        named.extend((form.shape != Shape::Mvr).then_some(selector));
    }
    if starts(&["VMOVDQU", "VPBLENDM"]) {
        instruction = instruction.masked(rng.u32(1..8), form.shape == Shape::Rm);
    }
    (instruction, named)
}

fn check_memory(
    decoded: &iced_x86::Instruction,
    instruction: &Instruction,
    memory: Memory,
    pool: usize,
) {
    let (base, offset) = match memory.base {
        Base::Register(base) => (base as usize, memory.offset),
        Base::Frame => (4, memory.offset),
        Base::Pool => (0, memory.offset + pool as i32),
    };
    assert_eq!(decoded.is_ip_rel_memory_operand(), memory.base == Base::Pool);
    assert_eq!(number(decoded.memory_base()), base);
    assert_eq!(decoded.memory_displacement64() as i32, offset);
    let index = (number(decoded.memory_index()) as u32, decoded.memory_index_scale() as u8);
    assert_eq!((decoded.memory_index() != iced_x86::Register::None).then_some(index), memory.index);
    let broadcast = matches!(instruction.last, Some(Operand::Broadcast(_)));
    assert_eq!(decoded.is_broadcast(), broadcast);
    let bytes = match instruction.form.memory_bytes(instruction.size) {
        _ if decoded.mnemonic() == iced_x86::Mnemonic::Lea => 0,
        Some(bytes) if !broadcast => bytes,
        _ => instruction.form.element_bytes(),
    };
    assert_eq!(memory_bytes(decoded), bytes, "{decoded}");
}

/// Encodes a form with random operands, and decodes it.
pub fn check_form(rng: &mut Rng, name: &str, form: Form) {
    let (instruction, named) = random_instruction(rng, name, form);
    let mut assembler = Assembler::default();
    assembler.emit(instruction);
    let length = assembler.bytes.len();
    let decoded = Decoder::new(64, &assembler.finish(&[]), DecoderOptions::NONE).decode();
    let mnemonic = format!("{:?}", decoded.mnemonic()).to_uppercase();
    assert!(
        mnemonic.starts_with(name.split('_').next().unwrap()),
        "{name}: {decoded} for {instruction:?}"
    );
    assert_eq!(decoded.len(), length, "{decoded}");
    for (position, &register) in (0..).zip(&named) {
        if decoded.op_kind(position) == OpKind::Register {
            let found = number(decoded.op_register(position));
            assert_eq!(found, register as usize, "{decoded} for {instruction:?}");
        }
    }
    if let Some((mask, zeroing)) = instruction.mask {
        assert_eq!(
            (number(decoded.op_mask()), decoded.zeroing_masking()),
            (mask as usize, zeroing)
        );
    }
    if let Some(Operand::Memory(memory) | Operand::Broadcast(memory)) = instruction.last {
        check_memory(&decoded, &instruction, memory, 64);
    }
}

/// Each form with its name.
pub fn forms() -> impl Iterator<Item = (&'static str, Form)> {
    ALL.iter().flat_map(|&(name, forms)| forms.iter().map(move |&form| (name, form)))
}

#[test]
fn every_form_decodes_to_what_was_meant() {
    let mut rng = Rng::with_seed(1);
    for (name, form) in forms().flat_map(|form| [form; 60]) {
        check_form(&mut rng, name, form);
    }
}

/// Windows grows a stack only when the page below the lowest one so far is touched.
#[test]
fn no_page_of_a_large_frame_is_skipped() {
    use iced_x86::Mnemonic;

    // Six saved registers, the frame's alignment, and the return address of a call.
    const BESIDE: u64 = 48 + 63 + 8;
    for frame in (0..20_000).step_by(8).chain([768 << 10]) {
        let (bytes, mut depth, mut touched) = (super::allocate::stack_probes(frame), 0, 0);
        for instruction in Decoder::new(64, &bytes, DecoderOptions::NONE) {
            if instruction.mnemonic() == Mnemonic::Sub {
                depth += instruction.immediate(1);
            } else if instruction.mnemonic() == Mnemonic::Mov
                && instruction.op0_kind() == OpKind::Memory
            {
                assert!(depth - touched <= 4096);
                touched = depth;
            }
        }
        assert!(frame as u64 + BESIDE <= touched + 4096, "a frame of {frame} bytes");
    }
}
