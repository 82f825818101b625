//! Whole pieces of programs, as people write them.

use super::{Counter, Form, Generator, Object, c_type};

impl Generator {
    pub(super) fn idiom(&mut self) {
        let to = self
            .pick_if(self.objects.clone(), |object| {
                object.writable && object.rank > 0 && object.form != Form::Rows
            })
            .unwrap();
        let alike = |object: &Object| {
            object.rank > 0
                && object.form != Form::Rows
                && object.ty == to.ty
                && (to.accumulates || !object.accumulates)
        };
        let from = self.pick_if(self.objects.clone(), alike).unwrap();
        match self.random.u8(..12) {
            0..2 => self.walk(&to, &from),
            2..4 => self.swap_buffers(&to, &from),
            4..6 => self.time_steps(),
            6 => self.move_memory(&to, &from),
            7 => self.byte_strides(&to),
            8 => self.statement(),
            9 => self.compact(&to),
            _ => self.product(),
        }
    }

    /// A pointer to the first `n` elements of `array`.
    fn pointer_to(&mut self, array: &Object) -> Object {
        let (name, ty) = (self.name("p"), c_type(array.ty));
        self.line(format!("{ty} *{name} = ({ty} *){};", array.name));
        Object { name, rank: 1, pad: 0, stride: Some(""), ..array.clone() }
    }

    /// Half of an element of `array`, as a whole number if the function is exact.
    fn half(&self, array: &Object, element: String) -> String {
        match self.exact && array.ty.is_float() {
            true => format!("trunc({element} / 2)"),
            false => format!("{element} / 2"),
        }
    }

    fn walk(&mut self, to: &Object, from: &Object) {
        let (p, q) = (self.pointer_to(to).name, self.pointer_to(from).name);
        let (k, ty) = (self.name("k"), c_type(to.ty));
        let text = match self.random.u8(..4) {
            0 => format!(
                "size_t {k} = m; while ({k}--) *{p}++ = {};",
                self.half(to, format!("*{q}++"))
            ),
            1 => format!(
                "for ({ty} *end = {p} + m; {p} < end; {p}++, {q}++) *{p} = MAX(*{p}, *{q});"
            ),
            2 => format!("for ({ty} *last = {p} + n; last != {p};) *--last = *{q}++;"),
            _ => format!(
                "for (int {k} = 0; {k} < m / 2; {k}++, {p} += 2) {{ {p}[0] = {q}[{k}]; {p}[1] = {p} - ({ty} *){}; }}",
                to.name
            ),
        };
        self.line(text);
    }

    fn swap_buffers(&mut self, to: &Object, from: &Object) {
        let same = from.writable && from.accumulates == to.accumulates;
        let pointers = [self.pointer_to(to), self.pointer_to(if same { from } else { to })];
        let (p, q, ty) = (pointers[0].name.clone(), pointers[1].name.clone(), c_type(to.ty));
        let steps = self.random.u8(..4);
        let body = |g: &mut Self| {
            let [left, right] = ["-", "+"].map(|op| g.half(to, format!("{q}[i {op} 1]")));
            g.line(format!("for (int i = 1; i + 1 < n; i++) {p}[i] = {left} + {right};"));
            g.objects.extend(pointers);
            g.loops(1);
            g.line(format!("{ty} *swapped = {p}; {p} = {q}; {q} = swapped;"));
        };
        self.block(&format!("for (int step = 0; step < {steps}; step++) {{"), body, "}");
    }

    /// Stencils under a loop whose counter they do not use.
    fn time_steps(&mut self) {
        let (t, rank) = (self.name("t"), self.pick(&[1, 2]));
        let open = format!("for (int {t} = 0; {t} < m / {}; {t}++) {{", self.pick(&[1, 3]));
        self.deepest = self.deepest.max(rank + 1);
        self.block(
            &open,
            |g| (0..g.random.u8(1..4)).for_each(|_| g.interior(rank, Self::assignment)),
            "}",
        );
    }

    /// Plain loops that leave a border of one.
    fn interior(&mut self, levels: usize, body: impl FnOnce(&mut Self)) {
        if levels == 0 {
            return body(self);
        }
        let (i, ty) = (self.name("i"), self.size_type);
        self.counters.push(Counter { name: i.clone(), ty, low: 1, high: -2, grows: true });
        self.depth += 1;
        let outer = std::mem::replace(&mut self.may_continue, true);
        self.block(
            &format!("for ({} {i} = 1; {i} + 1 < n; {i}++) {{", c_type(ty)),
            |g| g.interior(levels - 1, body),
            "}",
        );
        self.may_continue = outer;
        self.depth -= 1;
        self.counters.pop();
    }

    fn move_memory(&mut self, to: &Object, from: &Object) {
        let (p, q) = (self.pointer_to(to).name, self.pointer_to(from).name);
        let text = match self.random.u8(..3) {
            0 => format!("memmove({p}, {q}, m * sizeof *{p});"),
            1 => format!("if (m > 0) memmove({p} + 1, {p}, sizeof *{p} * (m - 1));"),
            _ => format!(
                "{{ {} kept[n + 1]; memcpy(kept, {q}, n * sizeof *kept); for (int i = 0; i < n; i++) {p}[i] = kept[n - 1 - i]; }}",
                c_type(to.ty)
            ),
        };
        self.line(text);
    }

    fn byte_strides(&mut self, to: &Object) {
        let (ty, bytes) = (c_type(to.ty), self.name("bytes"));
        let value = self.value_for(to);
        self.line(format!(
            "size_t {bytes} = sizeof({ty}) * {};",
            if to.rank > 1 { "m" } else { "1" }
        ));
        self.line(format!(
            "for (int i = 0; i < n; i++) *({ty} *)((char *){} + i * {bytes}) = {value};",
            to.name
        ));
    }

    /// Keeps the elements that pass a test.
    fn compact(&mut self, to: &Object) {
        let (p, kept) = (self.pointer_to(to).name, self.name("kept"));
        self.line(format!("int {kept} = 0;"));
        self.counted(|g| {
            let (condition, value) = (g.condition(), g.value_for(to));
            g.line(format!("if ({kept} < n && {condition}) {p}[{kept}++] = {value};"));
        });
    }

    /// A product of matrices, in any order of loops.
    fn product(&mut self) {
        let matrix = |g: &mut Self, written: bool| {
            let fits = |object: &Object| object.rank == 2 && (object.writable || !written);
            g.pick_if(g.objects.clone(), fits).unwrap()
        };
        let (c, a, b) = (matrix(self, true), matrix(self, false), matrix(self, false));
        let mut element = |object: &Object, row: &str, column: &str| {
            let (row, column) = if self.chance(25) { (column, row) } else { (row, column) };
            match object.stride {
                Some(stride) => format!("{}[{row} * {stride} + {column}]", object.name),
                None => format!("{}[{row}][{column}]", object.name),
            }
        };
        let (z, x, y) = (element(&c, "i", "j"), element(&a, "i", "k"), element(&b, "k", "j"));
        let statement = match [c.ty, a.ty, b.ty].map(|ty| ty.is_float()) {
            [true, true, _] | [true, _, true] if self.exact && c.accumulates => {
                format!("{z} += fmin(fabs({x}), 11) * fmin(fabs({y}), 11);")
            }
            [true, true, _] | [true, _, true] if !self.exact => format!("{z} += {x} * {y};"),
            [_, false, false] if c.accumulates || !c.ty.is_signed() => {
                format!("{z} += (int)((unsigned){x} * {y} & 127);")
            }
            _ => format!("{z} = MAX({z}, ({x} > {y}) + 3);"),
        };
        let mut order = ["i", "j", "k"];
        self.random.shuffle(&mut order);
        let mut heads = String::new();
        for (level, i) in order.into_iter().enumerate() {
            let end = if level > 0 && self.chance(20) {
                order[level - 1]
            } else {
                self.pick(&["n", "m"])
            };
            heads += &format!("for ({} {i} = 0; {i} < {end}; {i}++) ", c_type(self.size_type));
        }
        self.deepest = self.deepest.max(3);
        self.line(heads + &statement);
    }
}
