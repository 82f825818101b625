//! Files as people save them, and names that mean something to another language.

use std::fs;

use polylift::frontend::c;
use polylift::ir::build::Builder;
use polylift::transform::Model;
use polylift::{FloatMode, Options, Stage, args};

use crate::cli::Sandbox;

const FILTERS: &str = include_str!("../../examples/double-convolution/filters.c");

/// Ways to save a text that change none of its meaning.
fn as_saved(text: &str) -> [String; 4] {
    [
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace('\n', "\r"),
        text.replace('\n', " \t\n"),
        text.trim_end().into(),
    ]
}

#[test]
fn each_kind_of_file_gives_the_clean_result() {
    let source = format!("// déjà vu \\\nstill\n#define\tHALF \\\n 0.5f\n/* 漢字 */\n{FILTERS}")
        .replace("0.5f *", "HALF \\\n*");
    let jscop = include_str!("../../examples/double-convolution/thrice.jscop");
    let tree =
        "# é\ndomain: \"{ S[i] : 0 <= i < 3 }\"\nchild:\n  schedule: \"[{ S[i] -> [-i] }]\"\n";
    let sandbox = Sandbox::new(FILTERS);
    for (name, text, command) in [
        ("my dé.c", &source[..], "emit --stage scop"),
        ("my dé.jscop", jscop, "emit k.c --stage schedule --jscop"),
        ("my dé.st", tree, "scan"),
    ] {
        let words: Vec<&str> = command.split(' ').chain([name]).collect();
        sandbox.write(name, text);
        let clean = sandbox.expect_of(0, &words);
        for saved in as_saved(text) {
            sandbox.write(name, &saved);
            assert_eq!(sandbox.expect_of(0, &words), clean, "{saved:?}");
        }
    }
    sandbox.write("sets", "\u{feff}a :=\t{ [i] : 0 <= i < 5 }\r\nlexmax(a)");
    assert!(sandbox.expect(0, "calc sets").ends_with("\n{ [4] }\n"));
}

#[test]
fn an_empty_file_is_called_so() {
    let sandbox = Sandbox::new("");
    sandbox.write("k.st", "# nothing yet\n");
    sandbox.refuses("run k.c", &["k.c", "defines no function"]);
    assert_eq!(sandbox.expect(1, "scan k.st"), "error: k.st: the schedule tree is empty\n");
}

#[test]
fn three_dimensions_in_fortran_order_and_big_endian() {
    let sandbox = Sandbox::new("void f(short a[2][3][4], short *p) {}");
    let in_c_order = |at: i16| at % 2 * 12 + at / 2 % 3 * 4 + at / 6 + 300;
    let data: Vec<u8> = (0..24).map(in_c_order).flat_map(i16::to_be_bytes).collect();
    sandbox.write_npy("a = 1.npy", ">i2", "True", "(2, 3, 4)", &data);
    let (a, p) = ("a=a = 1.npy", "p=a = 1.npy");
    sandbox.expect_of(0, &["run", "k.c", "--in", a, "--in", p, "--out", "my out"]);
    for file in ["my out/a.npy", "my out/p.npy"] {
        assert_eq!(sandbox.read_npy::<i16>(file), (vec![2, 3, 4], (300..324).collect()));
    }
}

#[test]
fn a_page_goes_to_a_file_but_never_over_its_source() {
    let sandbox = Sandbox::new(FILTERS);
    let page = sandbox.expect(0, "explain k.c --html");
    assert_eq!(sandbox.expect_of(0, &["explain", "k.c", "--html", "my page.html"]), "");
    let read = |name| fs::read_to_string(sandbox.0.path().join(name)).unwrap();
    assert!(page.starts_with("<!DOCTYPE html>") && read("my page.html") == page);
    assert!(sandbox.expect(1, "explain k.c --html ./k.c").contains("the source itself"));
    assert_eq!(read("k.c"), FILTERS);
}

/// Keywords of C, WGSL and isl's notation, names that generated code uses, and markup.
const NAMES: &str = "for,int,fn,loop,let,f32,min,floord,main,mod,and,exists,floor,S0,c0,i0,\
    __x,_,9,é,a b,*/,\",<b>,x\ny,";

#[test]
fn any_name_stays_a_name() {
    let names: Vec<&str> = NAMES.split(',').collect();
    for group in names.windows(3).step_by(2).chain([&["x"; 3][..]]) {
        for turn in 0..3 {
            let [size, to, from] = [0, 1, 2].map(|k| group[(k + turn) % 3]);
            let b = Builder::new(to);
            let n = b.scalar::<i64>(size);
            let (x, y) = (b.array::<i32, 1>(to, n), b.array::<i32, 1>(from, n));
            b.for_range(1, n, |i| x.set(i, b.var(size, y.get(i - 1)).get() * 2));
            let function = b.finish().unwrap();

            let text =
                polylift::emit(&function, &Options::new().optimize(false), Stage::C).unwrap();
            let again = c::parse(&text, None).unwrap_or_else(|error| panic!("{error}\n{text}"));
            let mut doubled = [0; 3];
            again.interpret(args![3, &mut doubled, &[1, 2, 3]]).unwrap();
            assert_eq!(doubled, [0, 2, 4], "{text}");

            let mut model = Model::new(&function, FloatMode::Strict).unwrap();
            let file = model.export_jscop().unwrap();
            model.import_jscop(&file).unwrap_or_else(|error| panic!("{error}\n{file}"));
        }
    }
}
