//! Random affine nests: stencils, triangles, sums and temporaries, under a time loop or not.
//! The library's own tests use this file too.

use fastrand::Rng;
use polylift::frontend::c;
use polylift::ir::Function;

const COUNTERS: [&str; 3] = ["i", "j", "k"];

/// Writes each read of what a nest changes as `R(..)`, which `source` can make a small number.
#[derive(Default)]
pub struct Reads {
    stored: Vec<char>,
}

impl Reads {
    pub fn of(place: &str) -> String {
        format!("R({place})")
    }

    pub fn note_store(&mut self, place: &str) {
        self.stored.extend(place.chars().next());
    }

    /// An array that nothing stores to keeps its small values, so its reads stay plain.
    pub fn finish(&self, text: String) -> String {
        let unchanged = "ABCxyw".chars().filter(|name| !self.stored.contains(name));
        unchanged.fold(text, |text, name| text.replace(&format!("R({name}"), &format!("({name}")))
    }
}

/// A statement that folds `value` into `place`.
pub fn update(random: &mut Rng, place: &str, value: &str, is_float: bool) -> String {
    match random.u32(..16) {
        0 | 1 => format!("{place} -= {value};\n"),
        2 => format!("{place} = {value} + {place};\n"),
        3 => format!("{place} = {value} < {place} ? {value} : {place};\n"),
        4 => format!("{place} = {place} > {value} ? {place} : {value};\n"),
        5 => format!("if ({value} > {place}) {place} = {value};\n"),
        6 | 7 if !is_float => format!("{place} ^= {value};\n"),
        8 if !is_float => format!("{place} |= {value};\n"),
        _ => format!("{place} += {value};\n"),
    }
}

struct Generator {
    random: Rng,
    /// The chance, in 100, that a subscript is an offset from its counter.
    offsets: u32,
    /// The chance that subscripts follow the loops' order.
    regular: u32,
    is_float: bool,
    reads: Reads,
}

impl Generator {
    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    /// Counters run within `2..n - 2`, so any of these is in bounds.
    fn subscript(&mut self, depth: usize, natural: usize) -> String {
        if depth == 0 || self.chance(4) {
            return self.pick(&["0", "2", "3", "n - 4", "n - 3", "n - 3", "n - 1"]).to_owned();
        }
        let counter = match self.chance(self.regular) {
            true => COUNTERS[natural.min(depth - 1)],
            false => self.pick(&COUNTERS[..depth]),
        };
        match self.chance(self.offsets) {
            true => format!("{counter} {}", self.pick(&["+ 1", "- 1", "+ 1", "- 1", "+ 2", "- 2"])),
            false if self.chance(3) => format!("n - 1 - {counter}"),
            false if self.chance(4) => format!("{counter} / 2"),
            false => counter.to_owned(),
        }
    }

    fn place(&mut self, depth: usize) -> String {
        match self.random.u32(..10) {
            0 => self.pick(&["s", "u"]).to_owned(),
            1 | 2 => format!("{}[{}]", self.pick(&["x", "y", "w"]), self.subscript(depth, 1)),
            _ if depth < 2 && self.chance(70) => {
                format!("{}[{}]", self.pick(&["x", "y"]), self.subscript(depth, 0))
            }
            _ => format!(
                "{}[{}][{}]",
                self.pick(&["A", "A", "B", "C"]),
                self.subscript(depth, 0),
                self.subscript(depth, 1)
            ),
        }
    }

    fn target(&mut self, depth: usize) -> String {
        let place = self.place(depth);
        self.reads.note_store(&place);
        place
    }

    fn value(&mut self, depth: usize) -> String {
        let (a, b) = (Reads::of(&self.place(depth)), Reads::of(&self.place(depth)));
        match self.random.u32(..4) {
            0 => format!("{a} * {b}"),
            1 => format!("({a} > {b} ? {a} : {b})"),
            _ if self.is_float => format!("0.5 * {a} - 0.25 * {b}"),
            _ => format!("3 * {a} - {b} + 1"),
        }
    }

    /// A loop that data may skip or end, which the model takes as one statement.
    fn opaque_loop(&mut self, depth: usize) -> String {
        let (test, term) = (Reads::of(&self.place(depth)), Reads::of(&self.place(depth)));
        let place = if self.chance(40) { "s".to_owned() } else { self.target(depth) };
        let trips = self.pick(&["3", "12", "40", "steps"]);
        let header = match self.chance(70) {
            true => format!("if ({test} > 2) for (int q = 0; q < {trips}; q++)"),
            false => format!("for (int q = 0; q < {trips} && q < {test}; q++)"),
        };
        format!("{header} {place} = 3 * {} + {term} + (q & 3);\n", Reads::of(&place))
    }

    fn statement(&mut self, depth: usize) -> String {
        if depth < 3 && self.chance(8) {
            return self.opaque_loop(depth);
        }
        if depth == 3 && self.chance(60) {
            let mut dims = COUNTERS;
            self.random.shuffle(&mut dims);
            let [i, j, k] = dims;
            let mut operand = |a, b| {
                let (a, b) = if self.chance(30) { (b, a) } else { (a, b) };
                Reads::of(&format!("{}[{a}][{b}]", self.pick(&["A", "A", "B", "C"])))
            };
            let (first, second) = (operand(i, k), operand(k, j));
            let result = self.pick(&["A", "A", "C"]);
            self.reads.note_store(result);
            return format!("{result}[{i}][{j}] += {first} * {second};\n");
        }
        let guard = match depth >= 2 && self.chance(8) {
            true => format!(
                "if ({}) ",
                self.pick(&["i < j", "i != j", "j > 7", "i + j < n", "i % 2 == 0"])
            ),
            false => String::new(),
        };
        let (place, value) = (self.target(depth), self.value(depth));
        match self.chance(50) {
            true => guard + &update(&mut self.random, &place, &value, self.is_float),
            false => format!("{guard}{place} = {value};\n"),
        }
    }

    fn nest(&mut self, depth: usize, deepest: usize) -> String {
        let (v, mut first, mut end) = (COUNTERS[depth], "2".to_owned(), "n - 2".to_owned());
        if depth > 0 && self.chance(if deepest == 3 { 45 } else { 12 }) {
            let outer = self.pick(&COUNTERS[..depth]);
            let bound = format!("{outer}{}", self.pick(&["", " + 1"]));
            *(if self.chance(50) { &mut first } else { &mut end }) = bound;
        }
        let mut text = match self.chance(10) {
            true => format!("for (int {v} = {end} - 1; {v} >= {first}; {v}--) {{\n"),
            false => format!("for (int {v} = {first}; {v} < {end}; {v}++) {{\n"),
        };
        let has_temporary = self.chance(20);
        if has_temporary {
            text += &format!("s = {};\n", self.value(depth + 1));
        }
        if depth + 1 < deepest {
            text += &self.nest(depth + 1, deepest);
            if self.chance(10) {
                text += &self.nest(depth + 1, deepest);
            }
        } else if has_temporary || self.chance(10) {
            text += &format!("s += {};\n", self.value(depth + 1));
        }
        if depth + 1 == deepest || self.chance(25) {
            text += &self.statement(depth + 1);
        }
        if has_temporary {
            text += &format!("{} = s;\n", self.target(depth + 1));
        }
        text + "}\n"
    }

    fn body(&mut self) -> String {
        let has_time = self.chance(45);
        let mut text = String::new();
        for _ in 0..self.random.usize(1..=2) {
            let deepest =
                if has_time { [1, 2, 2, 2] } else { [1, 2, 3, 3] }[self.random.usize(..4)];
            text += &self.nest(0, deepest);
        }
        if has_time {
            text = format!("for (int t = 0; t < steps; t++) {{\n{text}}}\n");
        }
        if self.chance(20) {
            text += "w[0] = s + u;\n";
        }
        self.reads.finish(text)
    }
}

/// Statements for `function`, which stay in bounds if `n` is at least 5.
pub fn random_body(random: Rng, (offsets, regular): (u32, u32), is_float: bool) -> String {
    Generator { random, offsets, regular, is_float, reads: Reads::default() }.body()
}

/// A function `f` around `body`, with vectors `x`, `y`, `w` of `T` and, if it `has_matrices`,
/// square arrays `A`, `B`, `C`.
///
/// If it `is_small`, what it has changed is read as a whole number modulo 8. On inputs below 8 a
/// term is then a small multiple of a quarter, so sums neither round nor overflow in any order.
pub fn source(element: &str, body: &str, has_matrices: bool, is_small: bool) -> String {
    let header = match element {
        _ if !body.contains("R(") => "",
        _ if !is_small => "#define R(v) (v)\n",
        "float" => "#include <math.h>\n#define R(v) (floorf(v) - 8 * floorf((v) / 8))\n",
        "double" => "#include <math.h>\n#define R(v) (floor(v) - 8 * floor((v) / 8))\n",
        _ => "#define R(v) ((v) & 7)\n",
    };
    let matrices = if has_matrices { "T A[n][n], T B[n][n], T C[n][n], " } else { "" };
    format!(
        "{header}typedef {element} T;\n\
         void f(int steps, int n, {matrices}T x[n], T y[n], T w[n]) {{\n\
         T s = 1, u = 2;\n{body}}}\n"
    )
}

/// The function around `body`, with all its arrays and plain reads.
pub fn function(element: &str, body: &str) -> Function {
    let source = source(element, body, true, false);
    c::parse(&source, None).unwrap_or_else(|error| panic!("{error}\n{source}"))
}
