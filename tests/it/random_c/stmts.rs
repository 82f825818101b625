//! Loop nests and the statements in them.

use polylift::ir::Type;

use super::{Counter, Form, Generator, Object, c_type};

impl Generator {
    /// Writes `open`, what `body` writes in a scope of its own, and `close`.
    pub(super) fn block(&mut self, open: &str, body: impl FnOnce(&mut Self), close: &str) {
        let objects = self.objects.len();
        self.line(open);
        body(self);
        self.line(close);
        self.objects.truncate(objects);
    }

    pub(super) fn declare_scalar(&mut self) -> Object {
        let object = self.object("s", 0);
        let value = if self.chance(50) { "0".into() } else { self.value_for(&object) };
        self.line(format!("{} {} = {value};", c_type(object.ty), object.name));
        self.objects.push(object.clone());
        object
    }

    pub(super) fn declare_array(&mut self) {
        let rank = if self.depth == 0 { self.pick(&[1, 2]) } else { 1 };
        let mut object = Object { pad: self.pick(&[2, 5]), ..self.object("t", rank) };
        let (name, ty, extent) =
            (object.name.clone(), c_type(object.ty), format!("[n + {}]", object.pad));
        match self.random.u8(..4) {
            0 if rank == 1 => {
                let (i, pad) = (self.name("i"), object.pad);
                self.line(format!("{ty} {name}{extent};"));
                self.counters.push(Counter {
                    name: i.clone(),
                    ty: Type::I32,
                    low: 0,
                    high: pad - 1,
                    grows: true,
                });
                let value = self.value_for(&object);
                self.counters.pop();
                self.line(format!(
                    "for (int {i} = 0; {i} < n + {pad}; {i}++) {name}[{i}] = {value};"
                ));
            }
            1 if self.depth == 0 => {
                object.stride = Some("ld");
                self.line(format!("{ty} *{name} = calloc(ld * ld, sizeof *{name});"));
            }
            _ => self.line(format!(
                "{ty} {name}{}; memset({name}, 0, sizeof {name});",
                extent.repeat(rank)
            )),
        }
        self.objects.push(object);
    }

    /// A counter, and the text before and after a body that it counts for.
    fn loop_head(&mut self) -> (Counter, String, String) {
        let name = self.name("i");
        let ty = self.pick(&[
            Type::I32,
            Type::I32,
            Type::I32,
            self.size_type,
            self.size_type,
            self.size_type,
            Type::U64,
            Type::I64,
            Type::U32,
            Type::I16,
        ]);
        let outer = self.pick_if(self.counters.clone(), |outer| outer.grows && outer.high < 0);
        let size = self.pick(&["n", "n", "m"]);
        // It runs from `start` to below `end - margin`.
        let (mut low, mut end, mut margin) =
            (self.pick(&[0, 0, 0, 1, 2]), size.to_owned(), self.pick(&[0, 0, 0, 1, 2]));
        let mut start = low.to_string();
        let mut high = -1 - margin;
        let grows = self.depth < 4 && !self.chance(if self.depth == 0 { 3 } else { 10 });
        match (self.random.u8(..100), outer) {
            _ if !grows => {
                high = self.random.i64(0..4);
                (start, low, end, margin) = ("0".into(), 0, (high + 1).to_string(), 0);
            }
            (..12, Some(outer)) => (end, high, margin) = (outer.name, outer.high - 1, 0),
            (..18, Some(outer)) => {
                (end, high, margin) = (format!("{} + 1", outer.name), outer.high, 0)
            }
            (..28, Some(outer)) => {
                let skip = self.random.i64(0..2);
                (start, low) = (format!("{} + {skip}", outer.name), outer.low + skip);
            }
            (..32, Some(outer)) => {
                (start, low, end, high, margin) =
                    (outer.name.clone(), outer.low, format!("MIN({} + 4, n)", outer.name), -1, 0)
            }
            (32..35, _) => end = format!("{size} / 2"),
            _ => {}
        }
        let (declared, i) = (format!("{} {name}", c_type(ty)), &name);
        let signed = ty.is_signed()
            && self.size_type.is_signed()
            && self.counters.iter().all(|outer| outer.ty.is_signed());
        let below = match margin {
            0 => format!("{i} < {end}"),
            _ if signed => format!("{i} < {end} - {margin}"),
            _ => format!("{i} + {margin} < {end}"),
        };
        let mut close = "}".to_owned();
        let open = match self.random.u8(..100) {
            ..10 if signed => {
                format!("for ({declared} = {end} - {}; {i} >= {start}; {i}--) {{", margin + 1)
            }
            10..15 if margin == 0 => format!("for ({declared} = {end}; {i}-- > {start};) {{"),
            15..21 => {
                format!("for ({declared} = {start}; {below}; {i} += {}) {{", self.random.u8(2..5))
            }
            21..26 if signed => {
                format!("for ({declared} = {start}; {i} <= {end} - {}; ++{i}) {{", margin + 1)
            }
            26..30 if start == "0" && margin == 0 => {
                format!("for ({declared} = 0; {i} != {end}; ++{i}) {{")
            }
            30..36 => {
                close = format!("{i}++; }}");
                format!("{declared} = {start}; while ({below}) {{")
            }
            36 if self.wild => {
                close = format!("}} while (++{i}, {below});");
                format!("{declared} = {start}; if ({below}) do {{")
            }
            37..45 if self.depth == 0 => {
                self.objects.push(Object {
                    name: name.clone(),
                    ty,
                    rank: 0,
                    pad: 0,
                    stride: None,
                    writable: false,
                    accumulates: false,
                    form: Form::Plain,
                });
                format!("{declared}; for ({i} = {start}; {below}; {i}++) {{")
            }
            _ => format!("for ({declared} = {start}; {below}; {i}++) {{"),
        };
        (Counter { name, ty, low, high, grows }, open, close)
    }

    pub(super) fn counted(&mut self, body: impl FnOnce(&mut Self)) {
        let objects = self.objects.len();
        let (counter, open, close) = self.loop_head();
        // A counter that outlives its loop can be read after it.
        let left = self.objects.split_off(objects);
        let outer = std::mem::replace(&mut self.may_continue, !open.contains("while"));
        self.counters.push(counter);
        self.depth += 1;
        self.deepest =
            self.deepest.max(self.counters.iter().filter(|counter| counter.grows).count());
        self.block(&open, body, &close);
        self.depth -= 1;
        self.counters.pop();
        self.may_continue = outer;
        self.objects.extend(left);
    }

    pub(super) fn nest(&mut self) {
        let levels = self.pick(&[1, 2, 2, 2, 2, 3, 3, 3, 4]);
        self.loops(levels);
    }

    pub(super) fn loops(&mut self, levels: usize) {
        self.counted(|g| {
            if levels == 1 {
                return (0..g.pick(&[1, 1, 1, 2, 2, 3])).for_each(|_| g.statement());
            }
            match g.random.u8(..100) {
                ..15 => g.statement(),
                ..27 => g.loops(levels - 1),
                ..30 if g.depth == 1 => g.declare_array(),
                30..42 => return g.accumulate(levels - 1),
                42..46 => g.row_pointer(),
                _ => {}
            }
            g.loops(levels - 1);
            if g.chance(15) {
                g.statement();
            }
        });
    }

    /// A sum in a scalar, which is then used.
    fn accumulate(&mut self, levels: usize) {
        let mut sum = self.object("sum", 0);
        sum.accumulates = true;
        let start = if self.chance(60) { "0".into() } else { self.value_for(&sum) };
        self.line(format!("{} {} = {start};", c_type(sum.ty), sum.name));
        self.sum_into(&sum, levels);
        if let Some((object, place)) = self.target() {
            let value = match (object.ty, sum.ty) {
                (to, _) if to.is_float() && self.exact => format!("fmin(fabs({}), 127)", sum.name),
                (to, _) if to.is_float() => sum.name.clone(),
                (_, from) if from.is_float() => format!("{} > 0", sum.name),
                (to, _) if to.is_signed() => format!("{} % 101", sum.name),
                _ => sum.name.clone(),
            };
            self.line(format!("{place} = {value};"));
        }
        self.objects.push(sum);
    }

    fn sum_into(&mut self, sum: &Object, levels: usize) {
        if levels > 0 {
            return self.counted(|g| g.sum_into(sum, levels - 1));
        }
        self.update(sum, &sum.name);
    }

    fn row_pointer(&mut self) {
        let Some(matrix) = self.pick_if(self.objects.clone(), |object| object.rank == 2) else {
            return;
        };
        let Some(row) = self.subscript(matrix.pad, 0) else {
            return;
        };
        let (name, ty) = (self.name("row"), c_type(matrix.ty));
        let start = match matrix.stride {
            Some(stride) => format!("{} + ({row}) * {stride}", matrix.name),
            None => format!("{}[{row}]", matrix.name),
        };
        self.line(format!("{ty} *{name} = ({ty} *)({start});"));
        if matrix.writable && self.chance(30) {
            self.line(format!("memset({name}, 0, m * sizeof({ty}));"));
        }
        self.objects.push(Object { name, rank: 1, stride: Some(""), form: Form::Plain, ..matrix });
    }

    /// Something to assign: mostly an array with as many subscripts as there are loops.
    pub(super) fn target(&mut self) -> Option<(Object, String)> {
        let least = if self.chance(70) { self.depth.clamp(1, 2) } else { 0 };
        let object =
            self.pick_if(self.objects.clone(), |object| object.writable && object.rank >= least)?;
        self.element(&object).map(|place| (object, place))
    }

    pub(super) fn assignment(&mut self) {
        match self.target() {
            Some((object, place)) if self.chance(45) => self.update(&object, &place),
            Some((object, place)) => {
                let value = self.value_for(&object);
                let chained = self.target().filter(|(other, _)| {
                    other.rank == 0
                        && object.rank > 0
                        && other.ty == object.ty
                        && !place.contains(&other.name)
                });
                self.line(format!(
                    "{place} = {}{value};",
                    chained.map(|(_, name)| name + " = ").unwrap_or_default()
                ));
            }
            None => self.line(";"),
        }
    }

    fn update(&mut self, object: &Object, place: &str) {
        let value = self.value_for(object);
        let adds = object.accumulates || !self.is_bounded(object.ty);
        let text = match self.random.u8(..100) {
            ..60 if adds => format!("{place} {} {value};", self.pick(&["+=", "+=", "+=", "-="])),
            ..68 if adds => format!("{place} = {value} + {place};"),
            68..72 if adds => format!("{place}++;"),
            72..80 if object.ty.is_float() && !self.exact => format!("{place} *= 0.5;"),
            72..80 if matches!(object.ty, Type::U32 | Type::U64) => {
                format!("{place} {} {value};", self.pick(&["*=", "^=", "|=", "&="]))
            }
            80..86 => format!("if ({value} > {place}) {place} = {value};"),
            _ => format!("{place} = {}({place}, {value});", self.pick(&["MIN", "MAX"])),
        };
        self.line(text);
    }

    fn branch(&mut self, condition: &str) {
        let body = |g: &mut Self| {
            g.assignment();
            if g.chance(40) {
                g.line("} else {");
                g.statement();
            }
        };
        self.block(&format!("if ({condition}) {{"), body, "}");
    }

    pub(super) fn statement(&mut self) {
        match self.random.u8(..if self.wild { 100 } else { 76 }) {
            ..5 => self.statement_with_forms(),
            ..58 => self.assignment(),
            ..65 => {
                self.declare_scalar();
                self.assignment();
            }
            ..73 => {
                let condition = self.affine_condition();
                self.branch(&condition);
            }
            ..84 => {
                let condition = self.condition();
                self.branch(&condition);
            }
            _ => self.irregular(),
        }
    }

    fn irregular(&mut self) {
        let condition = self.condition();
        match self.random.u8(..16) {
            0..3 if self.may_continue => self.line(format!("if ({condition}) continue;")),
            3..6 if self.depth > 0 => self.line(format!("if ({condition}) break;")),
            6 => {
                let (rare, result) = (self.condition(), self.result());
                self.line(format!("if ({condition} && {rare}) {result}"));
            }
            7..10 => {
                let value = self.term(false, 1).small();
                let cases = |g: &mut Self| {
                    for label in [
                        "case 0:",
                        g.pick(&["case 1: case -1:", "case TWO:"]),
                        g.pick(&["default:", "case 3:"]),
                    ] {
                        g.line(label);
                        g.assignment();
                        if g.chance(70) {
                            g.line("break;");
                        }
                    }
                };
                self.block(&format!("switch ({value} % 4) {{"), cases, "}");
            }
            10..12 => {
                let (left, count) = (self.name("left"), self.term(false, 1).small());
                self.block(
                    &format!("int {left} = {count} & 3; while ({left}-- > 0) {{"),
                    Self::assignment,
                    "}",
                );
            }
            12 => {
                let (total, by) = (self.name("total"), self.term(false, 1).small());
                self.line(format!("uint32_t {total} = 1; bump(&{total}, {by});"));
                self.objects.push(Object {
                    name: total,
                    ty: Type::U32,
                    rank: 0,
                    pad: 0,
                    stride: None,
                    writable: true,
                    accumulates: true,
                    form: Form::Plain,
                });
            }
            _ => {
                let flag = self.name("flag");
                self.line(format!("bool {flag} = false;"));
                self.line(format!("if ({condition}) {flag} = true;"));
                self.branch(&flag);
            }
        }
    }
}
