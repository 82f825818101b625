//! A small array language with checked indexing, compiled in one pass by `cranelift-frontend`.
//!
//! ```text
//! for i in 1..n, j in 0..n: b[i, j] += 0.5 * (a[i, j] - a[i - 1, j])
//! ```
//!
//! Each line is one statement. The matrices are `a`, `b`, `c` and so on, and `n` is a size.

use std::error::Error;

use polylift::embed::cranelift::codegen::ir::condcodes::IntCC;
use polylift::embed::cranelift::codegen::ir::{
    AbiParam, InstBuilder, MemFlagsData, SourceLoc, Type, Value, types,
};
use polylift::embed::cranelift::frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use polylift::embed::cranelift::jit::{JITBuilder, JITModule};
use polylift::embed::cranelift::module::{Module, default_libcall_names};
use polylift::{Options, Report};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The address, the rows and the columns of a matrix.
type Descriptor = [usize; 3];

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub columns: usize,
    pub elements: Vec<f64>,
}

pub struct Program {
    /// Gives 0, or the line on which an index was out of bounds.
    code: unsafe extern "C" fn(*const Descriptor, i64) -> u32,
    pub report: Report,
}

impl Program {
    /// Without options, polylift is left out.
    pub fn compile(source: &str, options: Option<&Options>) -> Result<Program> {
        let flags = [("opt_level", "speed")];
        let mut module = JITModule::new(JITBuilder::with_flags(&flags, default_libcall_names())?);
        let (mut context, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
        context.func.signature.params.extend([AbiParam::new(types::I64); 2]);
        context.func.signature.returns.push(AbiParam::new(types::I32));
        let id = module.declare_anonymous_function(&context.func.signature)?;
        let builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        translate(source, builder)?.finalize(module.target_config());

        let report = match options {
            // The one call.
            Some(options) => polylift::embed::optimize(&mut module, &mut context.func, options)?,
            None => Report::default(),
        };

        module.define_function(id, &mut context)?;
        module.finalize_definitions()?;
        let address = module.get_finalized_function(id);
        // SAFETY: the function has this signature, and dropping the module leaves its code.
        let code = unsafe {
            std::mem::transmute::<*const u8, unsafe extern "C" fn(*const Descriptor, i64) -> u32>(
                address,
            )
        };
        Ok(Program { code, report })
    }

    /// The error is the line on which an index was out of bounds.
    pub fn run(&self, matrices: &mut [Matrix], n: i64) -> std::result::Result<(), u32> {
        let mut descriptors = [[0; 3]; 26];
        for (descriptor, Matrix { columns, elements }) in descriptors.iter_mut().zip(matrices) {
            let rows = elements.len().checked_div(*columns).unwrap_or(0);
            *descriptor = [elements.as_mut_ptr().expose_provenance(), rows, *columns];
        }
        // SAFETY: there is a descriptor for each letter, and every index is checked against it.
        match unsafe { (self.code)(descriptors.as_ptr(), n) } {
            0 => Ok(()),
            line => Err(line),
        }
    }
}

fn translate<'f>(source: &str, mut builder: FunctionBuilder<'f>) -> Result<FunctionBuilder<'f>> {
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let [descriptors, size] = [0, 1].map(|at| builder.block_params(entry)[at]);
    let n = builder.declare_var(types::I64);
    builder.def_var(n, size);
    for (line, rest) in (1..).zip(source.lines()).filter(|(_, text)| !text.trim().is_empty()) {
        // Remarks then name this line.
        builder.set_srcloc(SourceLoc::new(line));
        let names = vec![('n', n)];
        Translator { builder: &mut builder, rest, line, descriptors, names }.statement()?;
    }
    let success = builder.ins().iconst(types::I32, 0);
    builder.ins().return_(&[success]);
    builder.seal_all_blocks();
    Ok(builder)
}

struct Translator<'a, 'f> {
    builder: &'a mut FunctionBuilder<'f>,
    rest: &'a str,
    line: u32,
    descriptors: Value,
    names: Vec<(char, Variable)>,
}

impl Translator<'_, '_> {
    fn accept(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> Box<dyn Error> {
        format!("line {}: expected {what} at `{}`", self.line, self.rest.trim()).into()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.accept(token) { Ok(()) } else { Err(self.expected(token)) }
    }

    fn letter(&mut self) -> Result<char> {
        let found = ('a'..='z').find(|letter| self.accept(&letter.to_string()));
        found.ok_or_else(|| self.expected("a name"))
    }

    fn statement(&mut self) -> Result<()> {
        self.expect("for")?;
        self.repeat()?;
        if self.rest.trim().is_empty() { Ok(()) } else { Err(self.expected("an operator")) }
    }

    /// `i in first..end`, and all that follows it.
    fn repeat(&mut self) -> Result<()> {
        let (name, counter) = (self.letter()?, self.builder.declare_var(types::I64));
        self.expect("in")?;
        let first = self.sum(types::I64)?;
        self.expect("..")?;
        let end = self.sum(types::I64)?;
        self.names.push((name, counter));

        let [head, body, after] = [(); 3].map(|()| self.builder.create_block());
        self.builder.def_var(counter, first);
        self.builder.ins().jump(head, &[]);
        self.builder.switch_to_block(head);
        let value = self.builder.use_var(counter);
        let stays = self.builder.ins().icmp(IntCC::SignedLessThan, value, end);
        self.builder.ins().brif(stays, body, &[], after, &[]);
        self.builder.switch_to_block(body);
        if self.accept(",") { self.repeat() } else { self.assignment() }?;
        let next = self.builder.ins().iadd_imm_s(value, 1);
        self.builder.def_var(counter, next);
        self.builder.ins().jump(head, &[]);
        self.builder.switch_to_block(after);
        Ok(())
    }

    fn assignment(&mut self) -> Result<()> {
        self.expect(":")?;
        let (address, adds) = (self.element()?, self.accept("+"));
        self.expect("=")?;
        let mut value = self.sum(types::F64)?;
        if adds {
            let old = self.builder.ins().load(types::F64, MemFlagsData::trusted(), address, 0);
            value = self.builder.ins().fadd(old, value);
        }
        self.builder.ins().store(MemFlagsData::trusted(), value, address, 0);
        Ok(())
    }

    /// The address of `a[row, column]`.
    fn element(&mut self) -> Result<Value> {
        let start = size_of::<Descriptor>() as i32 * (self.letter()? as i32 - 'a' as i32);
        let [base, rows, columns] = [0, 8, 16].map(|field| {
            let flags = MemFlagsData::trusted();
            self.builder.ins().load(types::I64, flags, self.descriptors, start + field)
        });
        let (row, column) = (self.index("[", rows)?, self.index(",", columns)?);
        self.expect("]")?;
        let before = self.builder.ins().imul(row, columns);
        let offset = self.builder.ins().iadd(before, column);
        let bytes = self.builder.ins().imul_imm_s(offset, 8);
        Ok(self.builder.ins().iadd(base, bytes))
    }

    fn index(&mut self, opening: &str, extent: Value) -> Result<Value> {
        self.expect(opening)?;
        let index = self.sum(types::I64)?;
        let [inside, outside] = [(); 2].map(|()| self.builder.create_block());
        let fits = self.builder.ins().icmp(IntCC::UnsignedLessThan, index, extent);
        self.builder.ins().brif(fits, inside, &[], outside, &[]);
        self.builder.switch_to_block(outside);
        let line = self.builder.ins().iconst(types::I32, i64::from(self.line));
        self.builder.ins().return_(&[line]);
        self.builder.switch_to_block(inside);
        Ok(index)
    }

    /// An index if `ty` is `I64`, and otherwise a number.
    fn sum(&mut self, ty: Type) -> Result<Value> {
        let mut sum = self.product(ty)?;
        while let Some(sign) = ["+", "-"].into_iter().find(|sign| self.accept(sign)) {
            let term = self.product(ty)?;
            sum = match (sign, ty) {
                ("+", types::I64) => self.builder.ins().iadd(sum, term),
                (_, types::I64) => self.builder.ins().isub(sum, term),
                ("+", _) => self.builder.ins().fadd(sum, term),
                _ => self.builder.ins().fsub(sum, term),
            };
        }
        Ok(sum)
    }

    fn product(&mut self, ty: Type) -> Result<Value> {
        let mut product = self.factor(ty)?;
        while self.accept("*") {
            let factor = self.factor(ty)?;
            product = match ty {
                types::I64 => self.builder.ins().imul(product, factor),
                _ => self.builder.ins().fmul(product, factor),
            };
        }
        Ok(product)
    }

    fn factor(&mut self, ty: Type) -> Result<Value> {
        if self.accept("(") {
            let inner = self.sum(ty)?;
            return self.expect(")").map(|()| inner);
        }
        let text = self.rest.trim_start();
        let is_numeric = |c: char| c.is_ascii_digit() || (c == '.' && ty == types::F64);
        let (number, rest) = text.split_at(text.find(|c| !is_numeric(c)).unwrap_or(text.len()));
        self.rest = rest;
        Ok(match (number, ty) {
            ("", types::I64) => {
                let name = self.letter()?;
                let known = self.names.iter().rfind(|(other, _)| *other == name);
                let &(_, variable) = known.ok_or_else(|| self.expected("a counter or `n`"))?;
                self.builder.use_var(variable)
            }
            ("", _) => {
                let address = self.element()?;
                self.builder.ins().load(ty, MemFlagsData::trusted(), address, 0)
            }
            (_, types::I64) => self.builder.ins().iconst(ty, number.parse::<i64>()?),
            _ => self.builder.ins().f64const(number.parse::<f64>()?),
        })
    }
}
