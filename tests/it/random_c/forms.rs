//! Structures, unions, tables of rows, complex numbers, halves, jumps and assertions.

use polylift::ir::{Buffer, Type};

use super::{Generator, Object, Passed, c_type};

/// How an argument reaches its elements.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    /// Through a pointer in a structure, which a macro with the array's name hides.
    Descriptor,
    Rows,
}

impl Form {
    /// The form that this argument can take with the same subscripts.
    pub(super) fn of(object: &Object) -> Form {
        match (object.stride, object.rank) {
            (Some(_), _) => Form::Descriptor,
            (None, 2) => Form::Rows,
            _ => Form::Plain,
        }
    }
}

impl Generator {
    pub(super) fn open_forms(&mut self) {
        for Object { name, form, .. } in self.objects.clone() {
            let first = match form {
                Form::Plain => continue,
                Form::Rows => format!("{name}[0][0]"),
                Form::Descriptor => {
                    self.line(format!("#define {name} (of_{name}->data)"));
                    format!("{name}[0]")
                }
            };
            // This never runs. Only a function that follows a pointer takes pointees.
            self.line(format!("if (ld == 0) a1[0] = {first} > 0;"));
        }
    }

    pub(super) fn close_forms(&mut self, arguments: &[Object]) {
        for object in arguments.iter().filter(|object| object.form == Form::Descriptor) {
            self.line(format!("#undef {}", object.name));
        }
    }

    /// The argument for an array whose every extent is `extent`.
    pub(super) fn in_form(
        &mut self,
        object: &Object,
        buffer: Buffer,
        extent: usize,
        may_overlap: bool,
    ) -> Passed {
        let mut starts = Vec::from_iter((0..extent).map(|row| row * extent));
        match (object.form, self.random.u8(..10)) {
            (Form::Plain, _) => return Passed::Array(buffer),
            (Form::Descriptor, _) => starts = vec![0],
            (_, 0) => starts.reverse(),
            (_, 1) => self.random.shuffle(&mut starts),
            (_, 2..4) if may_overlap => starts.iter_mut().for_each(|start| *start /= 2),
            (_, 4) if may_overlap => starts.fill(0),
            (_, 5) if may_overlap && extent > 0 => starts[self.random.usize(..extent)] = 0,
            _ => {}
        }
        Passed::Pointers(buffer, starts)
    }

    pub(super) fn statement_with_forms(&mut self) {
        let mut object = self.object("s", 0);
        let (name, ty) = (object.name.clone(), c_type(object.ty));
        let [x, y] =
            [(); 2].map(|()| self.value_for(&Object { accumulates: false, ..object.clone() }));
        let (text, member) = match self.random.u8(..8) {
            0 => (
                format!("struct {{ char tag; {ty} x, y; }} {name} = {{ .y = {y}, .x = {x} }};"),
                ".y",
            ),
            1 => (
                format!(
                    "struct {{ {ty} v[2]; }} was_{name} = {{{{ {x}, {y} }}}}, {name} = was_{name};"
                ),
                ".v[1]",
            ),
            2 => (
                format!(
                    "union {{ {ty} x; unsigned char b[8]; }} was_{name} = {{ .b = {{0}} }}, {name} = was_{name}; was_{name}.x = {x}; memcpy({name}.b, was_{name}.b, 8);"
                ),
                ".x",
            ),
            3 if object.ty.is_float() => {
                let sign = self.pick(&["-", "+", "~"]);
                object.name = format!("__imag__ {name}");
                (
                    format!(
                        "{ty} _Complex {name} = {x}; __imag__ {name} = {y}; {name} = {sign}{name};"
                    ),
                    "",
                )
            }
            4 if object.ty == Type::F32 => (format!("float {name} = (_Float16)({x});"), ""),
            5 => return self.line("assert(m <= n && ld > 4);"),
            _ => return self.jumps(),
        };
        self.line(text);
        object.name = format!("({}{member})", object.name);
        self.objects.push(object);
        self.assignment();
    }

    /// A branch as old Fortran would write it.
    fn jumps(&mut self) {
        let (other, end) = (self.name("other"), self.name("end"));
        let condition = if self.wild { self.condition() } else { self.affine_condition() };
        self.line(format!("if ({condition}) goto {other};"));
        self.assignment();
        let has_else = self.chance(50);
        self.line(if has_else { format!("goto {end}; {other}:;") } else { format!("{other}:;") });
        self.assignment();
        self.line(format!("{end}:;"));
    }
}
