//! Limits on C source and on built functions.

use polylift::frontend::c::{self, ErrorKind};
use polylift::ir::Function;
use polylift::ir::build::{Builder, Var};
use polylift::{Options, Stage, args};

use super::{between, list, on_small_stack, padded, up_to};

fn parse(source: &str) -> Result<Function, c::Error> {
    c::parse(source, Some("f")).inspect_err(|e| assert_eq!(e.kind(), ErrorKind::Limit, "{e}"))
}

fn function(before: &str, body: &str) -> Result<Function, c::Error> {
    parse(&format!("{before}\nvoid f(int n, int a[n + 1]) {{ {body} }}"))
}

/// Takes a function through every phase that recurses.
fn compiles_and_agrees(function: Function) {
    let (mut expected, mut found) = ([0, 1], [0, 1]);
    function.interpret(args![1, &mut expected]).unwrap();
    let options = Options::new().budget(300_000);
    polylift::compile(&function, &options).unwrap().call(args![1, &mut found]).unwrap();
    assert_eq!(found, expected);
    polylift::emit(&function, &options.optimize(false), Stage::C).unwrap();
    assert_eq!(function.clone().to_string(), function.to_string());
}

/// A loop with a sum as deep as an expression gets.
fn deep_loop() -> String {
    format!("for (int i = 0; i < n; i++) a[i] = 1{};", " + a[i]".repeat(200))
}

#[test]
fn source_text() {
    up_to(16 << 20, "larger than 16 MiB", |n| parse(&padded("void f() {}", n)));
}

#[test]
fn nesting() {
    let nested = |most, (open, inner, close): (&str, &str, &str), (start, end): (&str, &str)| {
        up_to(most, "nests more than 128", |n| {
            let body = format!("{start}{}{inner}{}{end}", open.repeat(n), close.repeat(n));
            function("", &body).map(compiles_and_agrees)
        })
    };
    let (bare, assigned) = (("", ""), ("for (int i = 0; i < n; i++) a[i] = ", ";"));
    nested(124, ("{", "a[0]++;", "}"), bare);
    nested(124, ("for (int i = 0; i < n; i++)", "a[0]++;", ""), bare);
    nested(121, ("if (a[1])", &deep_loop(), ""), bare);
    nested(123, ("a[i] == 3 ? 2 : ", "7", ""), assigned);
    nested(41, ("a[1 & ", "1", "]"), assigned);
}

#[test]
fn nesting_through_helpers() {
    up_to(36, "nests more than 192", |n| {
        let helper = |k| {
            let body = format!("if (a[0] < 0) return; for (int i = 0; i < n; i++) g{k}(n, a);");
            format!("void g{}(int n, int *a) {{ {body} }}", k + 1)
        };
        let helpers =
            format!("void g0(int n, int *a) {{ {} }}", deep_loop()) + &list(n, "", helper);
        function(&helpers, &format!("g{n}(n, a);")).map(compiles_and_agrees)
    });
}

#[test]
fn macros() {
    up_to(256, "more than 256 parameters", |n| {
        function(&format!("#define M({})", list(n, ",", |k| format!("p{k}"))), "")
    });
    up_to(64, "nest more than 64", |n| {
        function("#define M(x) x", &format!("{}n{};", "M(".repeat(n), ")".repeat(n)))
    });
    between((1360, 1370), "more than 2097152 tokens", |n| {
        let macros = format!("#define DROP(x)\n#define M DROP({})", "1 ".repeat(510));
        function(&macros, &"M ".repeat(n))
    });
}

#[test]
fn size_with_helpers_inlined() {
    between((690, 710), "too large", |n| {
        function(&format!("void g() {{ {} }}", "1;".repeat(1000)), &"g();".repeat(n))
    });
}

#[test]
fn arrays() {
    up_to(32, "more than 32 extents", |n| function("", &format!("int t{};", "[1]".repeat(n))));
    up_to(1 << 20, "more than 1048576 elements", |n| {
        function(&format!("const char t[{n}] = {{1}};"), "a[0] = t[n];")
    });
    up_to(100, "more than 100 local arrays", |n| {
        let locals = list(n, "", |k| format!("int t{k}[n]; t{k}[0] = 1;"));
        function("", &(locals + &"if (a[1])".repeat(100) + &deep_loop())).map(compiles_and_agrees)
    });
    up_to(16, "more than 16 arrays", |n| {
        let targets = list(n - 1, "", |k| format!("int t{k}[1]; if (n == {k}) p = t{k};"));
        function("", &format!("int *p = a; {targets} *p = 5;")).map(compiles_and_agrees)
    });
}

#[test]
fn a_local_array_past_the_memory_is_an_error_from_the_call() {
    let source = "int f(long n) { char t[n]; t[n - 1] = 7; return t[n - 1]; }";
    let kernel = polylift::compile(&parse(source).unwrap(), &Options::new()).unwrap();
    between((1 << 20, 1 << 60), "memory", |n| kernel.call(args![n as i64]));
}

#[test]
fn built_functions() {
    fn nest<'b>(b: &'b Builder, depth: usize, x: Var<'b, i32>) {
        match depth {
            0 => x.set((0..300).fold(x.get(), |sum, _| sum * 3 + 1)),
            _ => b.for_range(0, x.get().cast::<i64>(), |_| nest(b, depth - 1, x)),
        }
    }
    up_to(128, "nest more than 128", |n| {
        let b = Builder::new("f");
        let x = b.var("x", b.scalar::<i32>("n"));
        let a = b.array::<i32, 1>("a", 2);
        nest(&b, n, x);
        a.set(0, x.get());
        b.finish().map(compiles_and_agrees)
    });
    between((4080, 4100), "more than 4194304 operations", |n| {
        let b = Builder::new("f");
        let (x, a) = (b.scalar::<u32>("x"), b.array::<u32, 1>("a", 1));
        let large = (0..9).fold(x, |value, _| value + value);
        (0..n).for_each(|_| a.set(0, large));
        b.finish()
    });
}

#[test]
fn long_flat_code_does_not_recurse() {
    on_small_stack(|| {
        for body in [
            list(3000, "", |k| format!("a[0] += {k};")),
            list(1000, "", |k| format!("if (a[1] == {k}) return; a[0]++;")),
            format!("switch (n) {{ {} }}", list(200, "", |k| format!("case {k}: a[0]++;"))),
            format!("while (a[0] < 1) a[0] = {};", list(500, "&&", |k| format!("a[1] != -{k}"))),
        ] {
            compiles_and_agrees(function("", &body).unwrap());
        }
    });
}

#[test]
fn threads() {
    let function = function("", "").unwrap();
    up_to(1024, "more than 1024", |n| polylift::compile(&function, &Options::new().threads(n)));
}
