//! C files as people keep them: with headers, structures, globals and calls to the C library.

use std::fs;
use std::process::Command;

use crate::cli::Sandbox;

/// Each `.out` file is what gcc's build of the program prints, which `.ci/check-objects` confirms.
#[test]
fn whole_programs_print_what_gcc_makes_them_print() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let programs = Vec::from_iter(paths.filter(|path| path.extension().unwrap() == "c"));
    assert!(programs.len() >= 4);
    for path in programs {
        for option in ["--target=interp", "--verify"] {
            let mut command = Command::new(env!("CARGO_BIN_EXE_polylift"));
            let output = command.args(["run", "--json", option]).arg(&path).output().unwrap();
            let expected = fs::read_to_string(path.with_extension("out")).unwrap();
            assert_eq!(String::from_utf8_lossy(&output.stderr), expected, "{path:?} {option}");
        }
    }
}

#[test]
fn headers_come_from_beside_the_file_and_from_given_directories() {
    let sandbox = Sandbox::new(
        "#include \"near.h\"\n#include <far.h>\nint f(void) { return NEAR + FAR + TWICE(FLAG); }",
    );
    fs::create_dir(sandbox.0.path().join("inc")).unwrap();
    sandbox.write(
        "near.h",
        "\u{feff}#pragma once\r\n#include \"near.h\"\r\n#define NEAR 100 // é\r\n",
    );
    sandbox.write("inc/far.h", "#include \"next.h\"\n");
    sandbox.write("inc/next.h", "enum { FAR = 20 };\nstatic int broken(void) { return lost; }\n");
    assert_eq!(sandbox.json("run k.c -Iinc -DFLAG -D TWICE(x)=2*x")["returned"], "122");
    sandbox.refuses("run k.c", &["k.c:2", "`far.h`", "-I"]);
    sandbox.refuses("run k.c -I inc --function broken", &["next.h:2", "`lost`"]);
    sandbox.write("near.h", "#include \"near.h\"\n");
    sandbox.refuses("run k.c -I inc", &["headers nest more than 200 deep"]);
}

#[test]
fn messages_follow_line_markers() {
    let sandbox = Sandbox::new(
        "# 1 \"other.h\" 1\nint n;\n# 40 \"mine.c\" 2\nint f(void) {\n  return lost;\n}\n",
    );
    sandbox.refuses("run k.c", &["mine.c:41", "`lost`"]);
}

#[test]
fn what_the_function_does_not_use_does_not_stop_it() {
    let sandbox = Sandbox::new(
        "char *names[] = { \"a\" }; struct bits { int a : 1; }; long double wide;
         old(a, b) float a; { return old(b, a); }
         int many(int n, ...) { __asm__(\"nop\"); }
         struct pair { int a, b; }; enum { SIZE = sizeof(struct pair) };
         struct padded { char gap[SIZE + sizeof(struct { struct pair p; })]; };
         int f(void) { return sizeof(struct padded); }",
    );
    assert_eq!(sandbox.json("run k.c --function f")["returned"], "16");
    sandbox.expect(0, "build k.c --function f --cpu x86-64-v3 -o k.o");
}

#[test]
fn run_refuses_by_name_a_function_that_it_cannot_supply() {
    let sandbox = Sandbox::new(
        "double timer(const char *, double *);
         void f(double a[999]) { timer(\"start\", a); for (int i = 0; i < 999; i++) a[i] *= 2; }",
    );
    sandbox.refuses("run k.c", &["`timer`"]);
    assert!(sandbox.expect(0, "explain k.c").contains("runs in vectors"));
    Sandbox::new("#include <stdlib.h>\nvoid *f(int n) { return malloc(n); }")
        .refuses("run k.c --set n=4", &["`malloc`", "leaves the block"]);
    let declared = "void *alloca(unsigned long); int f(void) { return *(char *)alloca(8) = 1; }";
    assert!(
        Sandbox::new(declared).expect(1, "build k.c --cpu x86-64-v3 -o k.o").contains("`alloca`")
    );
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

#[test]
fn run_feeds_structures_by_the_names_of_their_members() {
    let sandbox = Sandbox::new(
        "typedef struct { char tag; float x; } Item;
         void f(int n, Item a[n], float *out) { for (int i = 0; i < n; i++) out[i] = a[i].x += a[i].tag; }",
    );
    let header = "{'descr': [('x', '<f4'), ('tag', '|i1')], 'fortran_order': False, 'shape': (2,)}";
    let items = [floats(&[0.5]), vec![1], floats(&[1.5]), vec![2]].concat();
    sandbox.write(
        "a.npy",
        [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), &items].concat(),
    );
    sandbox.expect(0, "run k.c --set n=2 --in a=a.npy --out once --check");
    sandbox.expect(0, "run k.c --set n=2 --in a=once/a.npy --out twice");
    assert_eq!(sandbox.read_npy::<f32>("twice/out.npy"), (vec![2], vec![2.5, 5.5]));
}

#[test]
fn run_feeds_descriptors_rows_and_globals() {
    let sandbox = Sandbox::new(
        "typedef struct { int n; float *data; } Vector; float scale = 1, bias[2]; int calls = 7;
         void f(const Vector *v, float **rows) {
             calls++;
             for (int r = 0; r < 2; r++) for (int i = 0; i < v->n; i++) rows[r][i] += scale * v->data[i] + bias[r];
         }",
    );
    sandbox.write_npy("two.npy", "<f4", "False", "(2,)", &floats(&[1.0, 2.0]));
    sandbox.write_npy("four.npy", "<f4", "False", "(2, 2)", &floats(&[100.0, 200.0, 300.0, 400.0]));
    let line = "run k.c --in v.data=two.npy --in rows=four.npy --in bias=two.npy --set scale=10";
    sandbox.expect(0, &format!("{line} --set v.n=2 --check --out new"));
    assert_eq!(
        sandbox.read_npy::<f32>("new/rows.npy"),
        (vec![2, 2], vec![111.0, 221.0, 312.0, 422.0])
    );
    assert_eq!(sandbox.read_npy::<i32>("new/calls.npy").1, [8]);
    sandbox.refuses(&format!("{line} --set v.n=3"), &["out of bounds", "k.c:4"]);
    sandbox.refuses(line, &["`v.n`"]);
    sandbox.refuses(&format!("{line} --set v.n=2 --set v.m=2"), &["v.m"]);
}

#[test]
fn run_makes_up_what_the_loops_reach_behind_any_pointer() {
    let sandbox = Sandbox::new(
        "typedef struct { int n, m; float *data; } Matrix; double *weights;
         void f(const Matrix *a, float **rows, short *x) {
             for (int i = 0; i < a->n; i++)
                 for (int j = 0; j < a->m; j++) rows[i][j + 1] = a->data[i * a->m + j] * weights[2 * j] + x[i];
         }",
    );
    sandbox.expect(0, "run k.c --set a.n=5 --set a.m=3 --check --out new");
    assert_eq!(sandbox.read_npy::<f32>("new/rows.npy").0, [5, 4]);
    assert_eq!(sandbox.read_npy::<f32>("new/a.data.npy").0, [15]);
    assert_eq!(sandbox.read_npy::<f64>("new/weights.npy").0, [5]);
    assert_eq!(sandbox.read_npy::<i16>("new/x.npy").0, [5]);
    Sandbox::new("void f(int n, float *a, float *b) { for (int i = 0; i < n; i++) a[i] = b[i]; }")
        .expect(0, "run k.c --set n=1000 --alias b=a+1 --check");
    sandbox.refuses("run k.c --set a.n=3000 --set a.m=3000 --max-array-mib 9", &["9 MiB"]);
}

#[test]
fn build_writes_an_object_for_each_processor_or_nothing() {
    let sandbox = Sandbox::new(
        "typedef struct { float x; } Item; float total; static int unseen(int n) { return n; }
         void add(int n, const Item *a) { for (int i = 0; i < unseen(n); i++) total += a[i].x; }
         long double wide(void) { return 0; }",
    );
    for (cpu, machine) in [("x86-64-v3", 62), ("x86-64-v4", 62), ("aarch64", 183)] {
        sandbox.expect(0, &format!("build k.c --function add --cpu {cpu} -o k.o --header k.h"));
        let object = fs::read(sandbox.0.path().join("k.o")).unwrap();
        assert_eq!((&object[..4], object[18]), (&b"\x7fELF"[..], machine));
    }
    let header = fs::read_to_string(sandbox.0.path().join("k.h")).unwrap();
    for part in ["} Item;", "extern float total;", "void add(int n, const Item *a);"] {
        assert!(header.contains(part), "{header}");
    }
    assert!(sandbox.expect(1, "build k.c --cpu aarch64 -o all.o").contains("`long double`"));
    assert!(!sandbox.0.path().join("all.o").exists());
}

#[test]
fn printed_c_keeps_the_source_s_order_where_new_lanes_would_be_poor() {
    let loops = |source: &str| {
        let text = Sandbox::new(source).expect(0, "emit k.c --stage c --threads 2 --set n=2000");
        let (_, new) = text.split_once("/* optimised */").expect(&text);
        assert!(new.contains("omp parallel for"), "{text}");
        let heads = new.split("for (long ").skip(1).map(|rest| rest.split(' ').next().unwrap());
        Vec::from_iter(heads).join(" ")
    };
    let across_rows = "void f(int n, double c[n][n]) {
        for (int s = 0; s < n; s++) for (int i = 1; i < n; i++) c[s][i] /= 4 - c[s][i - 1]; }";
    assert_eq!(loops(across_rows), "s i");
    let short = "void f(int n, float m[8][8], float in[n][8][8], float out[n][8][8]) {
        for (int b = 0; b < n; b++) for (int u = 0; u < 8; u++) for (int x = 0; x < 8; x++) {
            float sum = 0;
            for (int y = 0; y < 8; y++) sum += m[u][y] * in[b][y][x];
            out[b][u][x] = sum;
        } }";
    assert_eq!(loops(short).trim_start_matches("b_tile "), "b u x y");
}

#[test]
fn rows_may_be_cleared_by_memset() {
    let sandbox = Sandbox::new(
        "#include <string.h>
         void f(int n, int m, int **a) { for (int i = 0; i < n; i++) memset(a[i + 1], 0, m * sizeof(int)); }",
    );
    assert!(sandbox.expect(0, "explain k.c --verify").contains("compiled in"));
}
