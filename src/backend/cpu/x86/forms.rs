//! The table of instruction forms. Families are indexed by the size or kind of their elements.

// An opcode's digits are grouped as prefix, map and byte.
#![allow(clippy::unusual_byte_groupings, clippy::mistyped_literal_suffixes)]

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// With REX, for general registers.
    Legacy,
    /// VEX for general registers, where W gives the size.
    Bmi,
    Vex,
    Evex,
    /// VEX unless an operand needs EVEX.
    Either,
}

/// Which operands of an `Instruction` go in the fields `reg`, `vvvv` and `r/m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The result, nothing, `last`.
    Rm,
    /// The result, `first`, `last`.
    Rvm,
    /// `first`, nothing, `last` or else the result.
    Mr,
    /// `first`, `selector`, `last`.
    Mvr,
    /// Part of the opcode, the result if there is a `last`, `last` or else the result.
    Digit(u8),
}

/// How much memory `r/m` may stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    Nothing,
    /// The instruction's size divided by this.
    Part(u8),
    Bytes(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub encoding: Encoding,
    /// None, 66, F3 or F2, as VEX numbers them.
    pub prefix: u8,
    /// None, 0F, 0F38 or 0F3A.
    pub map: u8,
    pub opcode: u8,
    pub vex_w: bool,
    pub evex_w: bool,
    pub shape: Shape,
    pub span: Span,
    /// Whether EVEX can repeat one element, of the size that W gives, from memory.
    pub broadcasts: bool,
    /// Whether it names the low byte of a general register.
    pub byte_register: bool,
    pub immediate_bytes: u8,
}

use Shape::*;

/// A form from its bytes as manuals write them, such as `0x66_0f38_40`.
const fn form(encoding: Encoding, bytes: u32, shape: Shape) -> Form {
    let (map, rest) = match (bytes >> 8 & 0xffff, bytes >> 8 & 0xff) {
        (0x0f38, _) => (2, bytes >> 24),
        (0x0f3a, _) => (3, bytes >> 24),
        (_, 0x0f) => (1, bytes >> 16),
        _ => (0, 0),
    };
    Form {
        encoding,
        prefix: match rest {
            0x66 => 1,
            0xf3 => 2,
            0xf2 => 3,
            _ => 0,
        },
        map,
        opcode: bytes as u8,
        vex_w: false,
        evex_w: false,
        shape,
        span: Span::Part(1),
        broadcasts: false,
        byte_register: false,
        immediate_bytes: (map == 3) as u8,
    }
}

const fn general(bytes: u32, shape: Shape) -> Form {
    form(Encoding::Legacy, bytes, shape)
}

const fn vector(bytes: u32, shape: Shape) -> Form {
    form(Encoding::Either, bytes, shape)
}

/// On lanes of 32 bits.
const fn dwords(bytes: u32, shape: Shape) -> Form {
    Form { broadcasts: true, ..vector(bytes, shape) }
}

/// On lanes of 64 bits.
const fn qwords(bytes: u32, shape: Shape) -> Form {
    dwords(bytes, shape).evex_w()
}

impl Form {
    const fn vex(mut self) -> Form {
        self.encoding = Encoding::Vex;
        self
    }

    const fn evex(mut self) -> Form {
        self.encoding = Encoding::Evex;
        self
    }

    const fn evex_w(mut self) -> Form {
        self.evex_w = true;
        self
    }

    const fn w(mut self) -> Form {
        self.vex_w = true;
        self.evex_w()
    }

    const fn immediate(mut self, bytes: u8) -> Form {
        self.immediate_bytes = bytes;
        self
    }

    const fn spans(mut self, span: Span) -> Form {
        (self.span, self.broadcasts) = (span, false);
        self
    }

    const fn bytes(self, bytes: u8) -> Form {
        self.spans(Span::Bytes(bytes))
    }

    const fn byte_register(mut self) -> Form {
        self.byte_register = true;
        self
    }

    /// A neighbour in the opcode map: another condition, or another order of operands.
    pub const fn offset(mut self, by: i8) -> Form {
        self.opcode = self.opcode.wrapping_add_signed(by);
        self
    }

    /// The bytes that a memory operand has in an instruction of this size.
    pub fn memory_bytes(&self, size: u8) -> Option<u8> {
        match self.span {
            Span::Nothing => None,
            Span::Part(divisor) => Some(size / divisor),
            Span::Bytes(bytes) => Some(bytes),
        }
    }

    /// Whether it is one of the moves and sums between general registers that leave the flags alone.
    pub fn only_moves(&self) -> bool {
        // The low four bits of its opcode are the condition.
        let is_conditional = Form { opcode: self.opcode & 0xf0, ..*self } == CMOV;
        is_conditional || [MOV, LEA].iter().chain(&MOVZX).chain(&MOVSX).any(|form| form == self)
    }

    pub fn element_bytes(&self) -> u8 {
        if self.evex_w { 8 } else { 4 }
    }
}

/// Packed single, packed double, scalar single and scalar double.
const fn floats(opcode: u32, packed: Shape) -> [Form; 4] {
    [
        dwords(0x0f00 | opcode, packed),
        qwords(0x66_0f00 | opcode, packed),
        vector(0xf3_0f00 | opcode, Rvm).bytes(4),
        vector(0xf2_0f00 | opcode, Rvm).bytes(8).evex_w(),
    ]
}

const fn comparisons(encoding: Encoding) -> [Form; 4] {
    let mut forms = floats(0xc2, Rvm);
    let mut at = 0;
    while at < 4 {
        (forms[at].encoding, forms[at].immediate_bytes) = (encoding, 1);
        forms[at].broadcasts &= matches!(encoding, Encoding::Evex);
        at += 1;
    }
    forms
}

const fn fused(opcode: u32) -> [Form; 4] {
    let (packed, scalar) = (0x660f_3800 | opcode, 0x660f_3801 | opcode);
    [
        dwords(packed, Rvm),
        qwords(packed, Rvm).w(),
        vector(scalar, Rvm).bytes(4),
        vector(scalar, Rvm).bytes(8).w(),
    ]
}

/// Lanes of 8, 16, 32 and 64 bits.
const fn integers(bytes: [u32; 4], shape: Shape) -> [Form; 4] {
    [
        vector(bytes[0], shape),
        vector(bytes[1], shape),
        dwords(bytes[2], shape),
        qwords(bytes[3], shape),
    ]
}

/// The same, where AVX2 has no form for 64 bits.
const fn integers_to_32(bytes: [u32; 4], shape: Shape) -> [Form; 4] {
    let [b, w, d, q] = integers(bytes, shape);
    [b, w, d, q.evex()]
}

/// AVX-512 families in which W tells 8 from 16 bits, and 32 from 64.
const fn paired(narrow: u32, wide: u32, shape: Shape) -> [Form; 4] {
    let [b, w, d, q] = integers([narrow, narrow, wide, wide], shape);
    [b.evex(), w.evex().evex_w(), d.evex(), q.evex()]
}

const fn masked_moves(opcode: u32, shape: Shape) -> [Form; 4] {
    let [b, w, d, q] = paired(0xf2_0f00 | opcode, 0xf3_0f00 | opcode, shape);
    [b, w, d.spans(Span::Part(1)), q.spans(Span::Part(1))]
}

/// Between lanes of 8 and 16, 8 and 32, 8 and 64, 16 and 32, 16 and 64, 32 and 64 bits.
const fn resizes(first: Form) -> [Form; 6] {
    let (mut forms, ratios, mut at) = ([first; 6], [2, 4, 8, 2, 4, 2], 0);
    while at < 6 {
        forms[at] = first.offset(at as i8).spans(Span::Part(ratios[at]));
        at += 1;
    }
    forms
}

const fn by_constant(opcode: u32, digit: u8) -> Form {
    vector(0x66_0f00 | opcode, Digit(digit)).immediate(1).spans(Span::Nothing)
}

/// Lanes of 16, 32 and 64 bits by a constant, then by a count in a register, then lane by lane.
const fn shifts(digit: u8, uniform: u32, each_word: u32, each: u32) -> [Form; 9] {
    let uniform = vector(0x66_0f00 | uniform, Rvm).bytes(16);
    let each = 0x660f_3800 | each;
    let mut forms = [
        by_constant(0x71, digit),
        by_constant(0x72, digit),
        by_constant(0x73, digit).evex_w(),
        uniform,
        uniform.offset(1),
        uniform.offset(2).evex_w(),
        vector(0x660f_3800 | each_word, Rvm).evex().evex_w(),
        dwords(each, Rvm),
        qwords(each, Rvm).w(),
    ];
    // Arithmetic shifts of 64 bits came with AVX-512, under the opcodes for 32.
    if digit == 4 {
        (forms[2], forms[5], forms[8]) =
            (forms[2].offset(-1).evex(), forms[5].offset(-1).evex(), forms[8].evex());
    }
    forms
}

/// With a register or memory, with 8 bits of immediate, and with 32.
const fn arithmetic(digit: u8, shape: Shape) -> [Form; 3] {
    [
        general(8 * digit as u32 + 3, shape),
        general(0x83, Digit(digit)).immediate(1),
        general(0x81, Digit(digit)).immediate(4),
    ]
}

/// Each name, up to an underscore, starts the mnemonics of its forms.
macro_rules! table {
    (single { $($one:ident = $form:expr;)* } families { $($many:ident[$count:literal] = $forms:expr;)* }) => {
        $(pub const $one: Form = $form;)*
        $(pub const $many: [Form; $count] = $forms;)*
        #[cfg(test)]
        pub const ALL: &[(&str, &[Form])] =
            &[$((stringify!($one), &[$one]),)* $((stringify!($many), &$many),)*];
    };
}

table! {
    single {
        MOV = general(0x8b, Rm);
        MOV_STORE = general(0x89, Mr);
        MOV_STORE_BYTE = general(0x88, Mr).bytes(1).byte_register();
        MOV_CONSTANT = general(0xc7, Digit(0)).immediate(4);
        LEA = general(0x8d, Rm);
        TEST_BYTE = general(0xf6, Digit(0)).immediate(1).bytes(1).byte_register();
        CMOV = general(0x0f_40, Rm);
        SET = general(0x0f_90, Digit(0)).bytes(1).byte_register();
        NEG = general(0xf7, Digit(3));
        ROL = general(0xc1, Digit(0)).immediate(1);
        POPCNT = general(0xf3_0f_b8, Rm);
        LZCNT = general(0xf3_0f_bd, Rm);
        MUL = general(0xf7, Digit(4));
        DIV = general(0xf7, Digit(6));
        IDIV = general(0xf7, Digit(7));
        PREFETCHT0 = general(0x0f_18, Digit(1)).bytes(1);

        KAND = vector(0x0f_41, Rvm).vex().w().spans(Span::Nothing);
        KOR = vector(0x0f_45, Rvm).vex().w().spans(Span::Nothing);
        KXOR = vector(0x0f_47, Rvm).vex().w().spans(Span::Nothing);
        KMOVQ = vector(0x0f_90, Rm).vex().w().bytes(8);
        KMOVQ_STORE = vector(0x0f_91, Mr).vex().w().bytes(8);
        KMOVD_IN = vector(0xf2_0f_92, Rm).vex().spans(Span::Nothing);
        KMOVD_OUT = vector(0xf2_0f_93, Rm).vex().spans(Span::Nothing);

        VMOVUPS = vector(0x0f_10, Rm);
        VMOVUPS_STORE = vector(0x0f_11, Mr);
        VMOVHPD = vector(0x66_0f_16, Rvm).evex_w().bytes(8);
        VINSERTPS = vector(0x66_0f3a_21, Rvm).bytes(4);
        VINSERTI_128 = vector(0x66_0f3a_38, Rvm).bytes(16);
        VINSERTI_256 = vector(0x66_0f3a_3a, Rvm).evex().evex_w().bytes(32);
        VEXTRACTI_128 = vector(0x66_0f3a_39, Mr).bytes(16);

        VPMULHUW = vector(0x66_0f_e4, Rvm);
        VPMULDQ = qwords(0x66_0f38_28, Rvm);
        VPMULUDQ = qwords(0x66_0f_f4, Rvm);
        VPMADDWD = vector(0x66_0f_f5, Rvm);
        VPSADBW = vector(0x66_0f_f6, Rvm);
        VPMOVMSKB = vector(0x66_0f_d7, Rm).vex().spans(Span::Nothing);
        KMOVQ_OUT = vector(0xf2_0f_93, Rm).vex().w().spans(Span::Nothing);

        VCVTPS2PD = vector(0x0f_5a, Rm).spans(Span::Part(2));
        VCVTPD2PS = qwords(0x66_0f_5a, Rm);
        VCVTDQ2PS = dwords(0x0f_5b, Rm);
        VCVTDQ2PD = vector(0xf3_0f_e6, Rm).spans(Span::Part(2));
        VCVTQQ2PS = qwords(0x0f_5b, Rm).evex();
        VCVTQQ2PD = qwords(0xf3_0f_e6, Rm).evex();
        VCVTTPS2DQ = dwords(0xf3_0f_5b, Rm);
        VCVTTPD2DQ = qwords(0x66_0f_e6, Rm);
        VCVTTPD2QQ = qwords(0x66_0f_7a, Rm).evex();
        VCVTSS2SD = vector(0xf3_0f_5a, Rvm).bytes(4);
        VCVTSD2SS = vector(0xf2_0f_5a, Rvm).evex_w().bytes(8);

        VPSHUFB = vector(0x66_0f38_00, Rvm);
        VPSHUFD = dwords(0x66_0f_70, Rm).immediate(1);
        VSHUFPS = dwords(0x0f_c6, Rvm).immediate(1);
        VSHUFPD = qwords(0x66_0f_c6, Rvm).immediate(1);
        VPALIGNR = vector(0x66_0f3a_0f, Rvm);
        VALIGND = dwords(0x66_0f3a_03, Rvm).evex();
        VPBLENDD = vector(0x66_0f3a_02, Rvm).vex();
        VPBLENDVB = vector(0x66_0f3a_4c, Rvm).vex();
        VPERM2I128 = vector(0x66_0f3a_46, Rvm).vex();
        VSHUFI64X2 = qwords(0x66_0f3a_43, Rvm).evex();
        VPERMQ = qwords(0x66_0f3a_00, Rm).w();
        VPERMD = dwords(0x66_0f38_36, Rvm);
        VPERMB = vector(0x66_0f38_8d, Rvm).evex();
        VPERMT2B = vector(0x66_0f38_7d, Rvm).evex();
        VPERMW = vector(0x66_0f38_8d, Rvm).evex().evex_w();
        VPERMT2D = dwords(0x66_0f38_7e, Rvm).evex();
        VPERMT2W = vector(0x66_0f38_7d, Rvm).evex().evex_w();
    }
    families {
        OR[3] = arithmetic(1, Rm);
        AND[3] = arithmetic(4, Rm);
        SUB[3] = arithmetic(5, Rm);
        XOR[3] = arithmetic(6, Rm);
        CMP[3] = arithmetic(7, Mr);
        IMUL[2] = [general(0x0f_af, Rm), general(0x69, Rm).immediate(4)];
        // By a constant, and by a register.
        SHL[2] = [general(0xc1, Digit(4)).immediate(1), form(Encoding::Bmi, 0x66_0f38_f7, Rvm)];
        SHR[2] = [general(0xc1, Digit(5)).immediate(1), form(Encoding::Bmi, 0xf2_0f38_f7, Rvm)];
        SAR[2] = [general(0xc1, Digit(7)).immediate(1), form(Encoding::Bmi, 0xf3_0f38_f7, Rvm)];
        MOVZX[2] = [general(0x0f_b6, Rm).bytes(1).byte_register(), general(0x0f_b7, Rm).bytes(2)];
        MOVSX[3] = [general(0x0f_be, Rm).bytes(1).byte_register(), general(0x0f_bf, Rm).bytes(2), general(0x63, Rm).bytes(4)];

        VADD[4] = floats(0x58, Rvm);
        VMUL[4] = floats(0x59, Rvm);
        VSUB[4] = floats(0x5c, Rvm);
        VMIN[4] = floats(0x5d, Rvm);
        VDIV[4] = floats(0x5e, Rvm);
        VMAX[4] = floats(0x5f, Rvm);
        VSQRT[4] = floats(0x51, Rm);
        VCMP_TO_VECTOR[4] = comparisons(Encoding::Vex);
        VCMP_TO_MASK[4] = comparisons(Encoding::Evex);
        VFMADD231[4] = fused(0xb8);
        VFMSUB231[4] = fused(0xba);
        VFNMADD231[4] = fused(0xbc);
        VFNMSUB231[4] = fused(0xbe);
        // `vround` in VEX and `vrndscale` in EVEX.
        VR_ROUND[4] = [
            dwords(0x66_0f3a_08, Rm), qwords(0x66_0f3a_09, Rm),
            vector(0x66_0f3a_0a, Rvm).bytes(4), vector(0x66_0f3a_0b, Rvm).bytes(8).evex_w(),
        ];

        // For 32 and for 64 bits.
        VUCOMIS[2] = [vector(0x0f_2e, Mr).bytes(4), vector(0x66_0f_2e, Mr).bytes(8).evex_w()];
        VMOV_IN[2] = [vector(0x66_0f_6e, Rm).bytes(4), vector(0x66_0f_6e, Rm).bytes(8).w()];
        VMOV_OUT[2] = [vector(0x66_0f_7e, Mr).bytes(4), vector(0x66_0f_7e, Mr).bytes(8).w()];
        VCVTSI2SS[2] = [vector(0xf3_0f_2a, Rvm).bytes(4), vector(0xf3_0f_2a, Rvm).bytes(8).w()];
        VCVTSI2SD[2] = [vector(0xf2_0f_2a, Rvm).bytes(4), vector(0xf2_0f_2a, Rvm).bytes(8).w()];
        VCVTTSS2SI[2] = [vector(0xf3_0f_2c, Rm).bytes(4), vector(0xf3_0f_2c, Rm).bytes(4).w()];
        VCVTTSD2SI[2] = [vector(0xf2_0f_2c, Rm).bytes(8), vector(0xf2_0f_2c, Rm).bytes(8).w()];
        VPMASKMOV[2] = [vector(0x66_0f38_8c, Rvm).vex(), vector(0x66_0f38_8c, Rvm).vex().w()];
        VPMASKMOV_STORE[2] = [vector(0x66_0f38_8e, Mvr).vex(), vector(0x66_0f38_8e, Mvr).vex().w()];
        VBLENDV[2] = [vector(0x66_0f3a_4a, Rvm).vex(), vector(0x66_0f3a_4b, Rvm).vex()];


        VPADD[4] = integers([0x66_0f_fc, 0x66_0f_fd, 0x66_0f_fe, 0x66_0f_d4], Rvm);
        VPSUB[4] = integers([0x66_0f_f8, 0x66_0f_f9, 0x66_0f_fa, 0x66_0f_fb], Rvm);
        VPAND[4] = [dwords(0x66_0f_db, Rvm), dwords(0x66_0f_db, Rvm), dwords(0x66_0f_db, Rvm), qwords(0x66_0f_db, Rvm)];
        VPOR[4] = [dwords(0x66_0f_eb, Rvm), dwords(0x66_0f_eb, Rvm), dwords(0x66_0f_eb, Rvm), qwords(0x66_0f_eb, Rvm)];
        VPXOR[4] = [dwords(0x66_0f_ef, Rvm), dwords(0x66_0f_ef, Rvm), dwords(0x66_0f_ef, Rvm), qwords(0x66_0f_ef, Rvm)];
        VPMINS[4] = integers_to_32([0x66_0f38_38, 0x66_0f_ea, 0x66_0f38_39, 0x66_0f38_39], Rvm);
        VPMINU[4] = integers_to_32([0x66_0f_da, 0x66_0f38_3a, 0x66_0f38_3b, 0x66_0f38_3b], Rvm);
        VPMAXS[4] = integers_to_32([0x66_0f38_3c, 0x66_0f_ee, 0x66_0f38_3d, 0x66_0f38_3d], Rvm);
        VPMAXU[4] = integers_to_32([0x66_0f_de, 0x66_0f38_3e, 0x66_0f38_3f, 0x66_0f38_3f], Rvm);
        VPABS[4] = integers_to_32([0x66_0f38_1c, 0x66_0f38_1d, 0x66_0f38_1e, 0x66_0f38_1f], Rm);
        VPUNPCKL[4] = integers([0x66_0f_60, 0x66_0f_61, 0x66_0f_62, 0x66_0f_6c], Rvm);
        VPUNPCKH[4] = integers([0x66_0f_68, 0x66_0f_69, 0x66_0f_6a, 0x66_0f_6d], Rvm);
        VPCMPEQ[4] = [vector(0x66_0f_74, Rvm).vex(), vector(0x66_0f_75, Rvm).vex(), vector(0x66_0f_76, Rvm).vex(), vector(0x66_0f38_29, Rvm).vex()];
        VPCMPGT[4] = [vector(0x66_0f_64, Rvm).vex(), vector(0x66_0f_65, Rvm).vex(), vector(0x66_0f_66, Rvm).vex(), vector(0x66_0f38_37, Rvm).vex()];
        VPCMP[4] = paired(0x66_0f3a_3f, 0x66_0f3a_1f, Rvm);
        VPCMPU[4] = paired(0x66_0f3a_3e, 0x66_0f3a_1e, Rvm);
        VPBLENDM[4] = paired(0x66_0f38_66, 0x66_0f38_64, Rvm);
        VMOVDQU[4] = masked_moves(0x6f, Rm);
        VMOVDQU_STORE[4] = masked_moves(0x7f, Mr);
        VPBROADCAST[4] = [
            vector(0x66_0f38_78, Rm).bytes(1), vector(0x66_0f38_79, Rm).bytes(2),
            vector(0x66_0f38_58, Rm).bytes(4), vector(0x66_0f38_59, Rm).bytes(8).evex_w(),
        ];
        VPINSR[4] = [
            vector(0x66_0f3a_20, Rvm).bytes(1), vector(0x66_0f_c4, Rvm).bytes(2).immediate(1),
            vector(0x66_0f3a_22, Rvm).bytes(4), vector(0x66_0f3a_22, Rvm).bytes(8).w(),
        ];
        VPEXTR[4] = [
            vector(0x66_0f3a_14, Mr).bytes(1), vector(0x66_0f3a_15, Mr).bytes(2),
            vector(0x66_0f3a_16, Mr).bytes(4), vector(0x66_0f3a_16, Mr).bytes(8).w(),
        ];
        // For 8 and 16 bits.
        VPADDS[2] = [vector(0x66_0f_ec, Rvm), vector(0x66_0f_ed, Rvm)];
        VPADDUS[2] = [vector(0x66_0f_dc, Rvm), vector(0x66_0f_dd, Rvm)];
        VPSUBS[2] = [vector(0x66_0f_e8, Rvm), vector(0x66_0f_e9, Rvm)];
        VPSUBUS[2] = [vector(0x66_0f_d8, Rvm), vector(0x66_0f_d9, Rvm)];
        VPAVG[2] = [vector(0x66_0f_e0, Rvm), vector(0x66_0f_e3, Rvm)];
        // For 16, 32 and 64 bits.
        VPMULL[3] = [vector(0x66_0f_d5, Rvm), dwords(0x66_0f38_40, Rvm), qwords(0x66_0f38_40, Rvm).evex()];
        VPROL[2] = [by_constant(0x72, 1).evex(), by_constant(0x72, 1).evex().evex_w()];
        VPSLL[9] = shifts(6, 0xf1, 0x12, 0x47);
        VPSRL[9] = shifts(2, 0xd1, 0x10, 0x45);
        VPSRA[9] = shifts(4, 0xe1, 0x11, 0x46);
        VPMOVSX[6] = resizes(vector(0x66_0f38_20, Rm));
        VPMOVZX[6] = resizes(vector(0x66_0f38_30, Rm));
        VPMOV_NARROW[6] = resizes(vector(0xf3_0f38_30, Mr).evex());
    }
}
