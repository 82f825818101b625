//! `polylift run`, `explain` and `emit`, as a script uses them.

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

const TRANSPOSE: &str = "\
void transpose(int n, int m, double s, const double a[n][m], double b[m][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[j][i] = s * a[i][j];
}
";

const SHIFT: &str = "\
long shift(int n, int *to, const int *from) {
  long sum = 0;
  for (int i = 0; i < n; i++)
    sum += to[i] = from[i] + 1;
  return sum;
}
";

const GEMM: &str = include_str!("../../benches/kernels/polybench/gemm.c");

/// A directory to run in, with a source file `k.c`.
pub struct Sandbox(pub TempDir, Vec<(&'static str, &'static str)>);

impl Sandbox {
    pub fn new(source: impl AsRef<[u8]>) -> Sandbox {
        let sandbox = Sandbox(TempDir::new().unwrap(), Vec::new());
        sandbox.write("k.c", source);
        sandbox
    }

    /// Sets an environment variable for each command.
    #[cfg(feature = "gpu")]
    pub fn with_variable(mut self, name: &'static str, value: &'static str) -> Sandbox {
        self.1.push((name, value));
        self
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    pub fn write_npy(&self, name: &str, descr: &str, order: &str, shape: &str, data: &[u8]) {
        let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}}}");
        let header = format!("{header:117}\n");
        self.write(name, [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), data].concat());
    }

    pub fn read_npy<T: npyz::Deserialize>(&self, name: &str) -> (Vec<u64>, Vec<T>) {
        let file = npyz::NpyFile::new(fs::File::open(self.0.path().join(name)).unwrap()).unwrap();
        (file.shape().to_vec(), file.into_vec().unwrap())
    }

    /// Gives standard output if `status` is 0, and otherwise standard error.
    pub fn expect(&self, status: i32, line: &str) -> String {
        self.expect_of(status, &line.split(' ').collect::<Vec<_>>())
    }

    /// The same, for words that may hold spaces.
    pub fn expect_of(&self, status: i32, words: &[&str]) -> String {
        let line = words.join(" ");
        let mut command = Command::new(env!("CARGO_BIN_EXE_polylift"));
        // Some Vulkan drivers complain on standard error without it.
        command.env("XDG_RUNTIME_DIR", self.0.path()).envs(self.1.iter().copied());
        let output = command.args(words).current_dir(&self.0).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        assert_eq!(output.status.code(), Some(status), "{line}\n{out}{errors}");
        let (wanted, other) = if status == 0 { (out, errors) } else { (errors, out) };
        assert_eq!(other, "", "{line}");
        wanted
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.expect(0, &format!("{line} --json"))).unwrap()
    }

    /// Expects status 1, each of `parts` in the message, and no output.
    pub fn refuses(&self, line: &str, parts: &[&str]) {
        let message = self.expect(1, &format!("{line} --out refused"));
        for part in parts {
            assert!(message.contains(part), "{line}: no `{part}` in\n{message}");
        }
        assert!(!self.0.path().join("refused").exists());
    }
}

#[test]
fn a_schedule_goes_out_and_comes_back_in() {
    let sandbox = Sandbox::new(include_str!("../../examples/double-convolution/filters.c"));
    let exported = sandbox.expect(0, "emit k.c --stage jscop");
    sandbox.write("same.jscop", &exported);
    assert_eq!(sandbox.expect(0, "emit k.c --stage jscop --jscop same.jscop"), exported);

    sandbox.write("thrice.jscop", include_str!("../../examples/double-convolution/thrice.jscop"));
    let named = "--transform shift(S1,i,2) --transform fuse(S0,S1,i)";
    for steps in ["--jscop same.jscop", "--jscop thrice.jscop", named] {
        let report = sandbox.json(&format!("run k.c --set n=1 --check {steps}"));
        assert_eq!(report["optimized"], true);
    }
    let report = sandbox.json("run k.c --set n=0 --jscop thrice.jscop");
    assert!(report["reason"].as_str().unwrap().contains("imported context"));

    sandbox.write("early.jscop", exported.replace("[0, i, 0]", "[2, i, 0]"));
    sandbox.refuses("run k.c --set n=9 --jscop early.jscop", &["S1[0]", "S0["]);
    sandbox.refuses("run k.c --set n=9 --jscop absent.jscop", &["absent.jscop"]);
    sandbox.refuses("run k.c --set n=9 --transform fuse(S0,S1,i)", &["fuse(S0, S1, i)", "S1[0]"]);
    sandbox.refuses("run k.c --set n=9 --jscop same.jscop --region 1", &["region 1"]);
    sandbox.expect(2, "run k.c --set n=9 --transform melt(S0)");

    sandbox.write("own.st", sandbox.expect(0, "emit k.c --stage schedule"));
    sandbox.write("own.jscop", sandbox.expect(0, "emit k.c --stage optimized-jscop"));
    for steps in ["--schedule own.st", "--jscop own.jscop"] {
        assert_eq!(sandbox.json(&format!("run k.c --set n=99 --check {steps}"))["optimized"], true);
    }
}

#[test]
fn a_witness_appears_in_json_and_on_the_page() {
    let sandbox = Sandbox::new(include_str!("../../examples/double-convolution/filters.c"));
    let step = "k.c --set n=9 --transform fuse(S0,S1,i)";
    for command in ["run", "explain"] {
        let mut program = Command::new(env!("CARGO_BIN_EXE_polylift"));
        let output = program
            .current_dir(&sandbox.0)
            .args([command, "--json"])
            .args(step.split(' '))
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(1));
        let witness = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["witness"];
        assert_eq!(
            (&witness["fault"], &witness["parameters"]["n"]),
            (&"wrong_value".into(), &1.into())
        );
        assert_eq!(
            (&witness["instances"][0]["statement"], &witness["element"]["array"]),
            (&"S1".into(), &"mid".into())
        );
    }
    assert!(sandbox.expect(1, &format!("explain {step} --html page.html")).contains("S1[0]"));
    let page = fs::read_to_string(sandbox.0.path().join("page.html")).unwrap();
    assert!(page.contains("<th>reader</th><td><code>S1[0]") && page.contains("<svg role"));
}

fn doubles(values: [f64; 6]) -> Vec<u8> {
    values.map(f64::to_le_bytes).concat()
}

#[test]
fn run_reads_each_layout_on_each_target() {
    let sandbox = Sandbox::new(TRANSPOSE);
    let rows = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let columns = doubles([1.0, 4.0, 2.0, 5.0, 3.0, 6.0]);
    sandbox.write_npy("c.npy", "<f8", "False", "(2, 3)", &doubles(rows));
    sandbox.write_npy("fortran.npy", "<f8", "True", "(2, 3)", &columns);
    sandbox.write_npy("big.npy", ">f8", "False", "(2, 3)", &rows.map(f64::to_be_bytes).concat());
    for (file, how) in [("c", "--target cpu"), ("fortran", "--target interp"), ("big", "--no-opt")]
    {
        sandbox.expect(
            0,
            &format!("run k.c --set n=2 --set m=3 --in a={file}.npy --out {file}/x {how}"),
        );
        assert_eq!(sandbox.read_npy(&format!("{file}/x/a.npy")), (vec![2, 3], rows.to_vec()));
        let transposed = vec![1.5, 6.0, 3.0, 7.5, 4.5, 9.0];
        assert_eq!(sandbox.read_npy(&format!("{file}/x/b.npy")), (vec![3, 2], transposed));
        assert_eq!(fs::read_dir(sandbox.0.path().join(file).join("x")).unwrap().count(), 2);
    }
}

#[test]
fn run_writes_empty_arrays() {
    let sandbox = Sandbox::new(TRANSPOSE);
    sandbox.expect(0, "run k.c --set n=0 --set m=3 --out o");
    assert_eq!(sandbox.read_npy::<f64>("o/b.npy"), (vec![3, 0], vec![]));
    sandbox.expect(0, "run k.c --set n=0 --set m=3 --in b=o/b.npy");
}

#[test]
fn json_says_what_really_ran() {
    let sandbox = Sandbox::new(GEMM);
    let run = "run k.c --set ni=60 --set nj=70 --set nk=80";
    let summary = sandbox.json(&format!("{run} --repeat 3 --check --float relaxed --threads 5"));
    assert!(summary["compile_ms"].is_f64());
    assert_eq!(summary["run_ms"].as_array().unwrap().len(), 3);
    assert_eq!(summary["optimized"], true);
    assert_eq!(summary["target"], "cpu");
    assert_eq!(summary.get("reason"), None);
    for (how, optimized, target, reason) in [
        ("--no-opt", false, "cpu", "switched off"),
        ("--target interp", false, "interp", "interpreter"),
        ("--target gpu --no-opt", false, "cpu", "switched off"),
        ("--budget 1", false, "cpu", "budget"),
        ("--alias A=C+5", false, "cpu", "overlap"),
    ] {
        let summary = sandbox.json(&format!("{run} {how}"));
        assert_eq!(summary["optimized"], optimized, "{how}");
        assert_eq!(summary["target"], target, "{how}");
        assert!(summary["reason"].as_str().unwrap().contains(reason), "{summary}");
    }
}

#[test]
fn repeats_start_from_the_same_seeded_inputs() {
    let sandbox = Sandbox::new(GEMM);
    let run = "run k.c --set ni=9 --set nj=20 --set nk=7";
    sandbox.expect(0, &format!("{run} --out once --target interp"));
    sandbox.expect(0, &format!("{run} --out thrice --repeat 3 --vector-bits 128"));
    assert_eq!(sandbox.read_npy::<f64>("once/C.npy"), sandbox.read_npy("thrice/C.npy"));
}

#[test]
fn aliases_overlap_and_values_are_returned() {
    let sandbox = Sandbox::new(SHIFT);
    sandbox.write_npy(
        "x.npy",
        "<i4",
        "False",
        "(5,)",
        &[5, 0, 0, 0, 0].map(i32::to_le_bytes).concat(),
    );
    sandbox.expect(0, "run k.c --set n=3 --in from=x.npy --alias to=from+1 --out o --check");
    assert_eq!(sandbox.read_npy("o/from.npy"), (vec![5], vec![5, 6, 7, 8, 0]));
    assert_eq!(sandbox.read_npy("o/to.npy"), (vec![4], vec![6, 7, 8, 0]));
    assert_eq!(sandbox.read_npy("o/return.npy"), (vec![], vec![21i64]));

    let run = "run k.c --set n=5 --in from=x.npy";
    sandbox.refuses(&format!("{run} --alias to=from+1"), &["k.c:4", "`to` is out of bounds"]);
    sandbox.refuses(&format!("{run} --alias to=from+6"), &["`to` does not fit at offset 6"]);
    sandbox.refuses(&format!("{run} --alias to=to+0"), &["alias of itself"]);
    sandbox.refuses(&format!("{run} --alias from=to+0"), &["both --in and --alias"]);
    sandbox.expect(0, &format!("{run} --out o"));
    assert_eq!(sandbox.read_npy("o/to.npy"), (vec![5], vec![6, 1, 1, 1, 1]));
    sandbox.write(
        "k.c",
        "void f(int n, int *to, int *from) { for (int i = 0; i < n; i++) to[from[i]] = i; }",
    );
    sandbox.refuses(run, &["k.c:1", "--in to="]);
}

#[test]
fn bad_arguments_are_refused_with_cause_and_place() {
    let sandbox = Sandbox::new(TRANSPOSE);
    sandbox.refuses("run none.c", &["none.c"]);
    sandbox.refuses("run k.c", &["k.c:1", "n, m"]);
    sandbox.refuses("run k.c --function g", &["k.c", "`g`"]);
    sandbox.refuses("run k.c --set k=1", &["`k`", "n, m, s"]);
    sandbox.refuses("run k.c --set n=2.5", &["`2.5`", "i32"]);
    sandbox.refuses("run k.c --set n=2147483648", &["`2147483648`", "i32"]);
    sandbox.refuses("run k.c --set n=2147483647 --set m=2147483647", &["`a`", "memory"]);

    let data = doubles([0.0; 6]);
    sandbox.write_npy("shape.npy", "<f8", "False", "(3, 2)", &data);
    sandbox.write_npy("type.npy", "<i8", "False", "(2, 3)", &data);
    sandbox.write_npy("short.npy", "<f8", "False", "(2, 3)", &data[..40]);
    sandbox.write_npy("vast.npy", "<f8", "False", "(4000000000, 3)", &data);
    sandbox.write_npy("wraps.npy", "<f8", "False", "(4294967296, 4294967296)", &data);
    for (file, cause) in [
        ("shape.npy", "[2][3], but shape.npy has [3][2]"),
        ("type.npy", "holds '<i8', but the argument holds f64"),
        ("short.npy", "shorter"),
        ("vast.npy", "shorter"),
        ("wraps.npy", "too large"),
        ("none.npy", "none.npy"),
        ("k.c", "cannot be read"),
    ] {
        sandbox.refuses(&format!("run k.c --set n=2 --set m=3 --in a={file}"), &["k.c:1", cause]);
    }
}

#[test]
fn bad_source_is_shown() {
    Sandbox::new("void f(int n) {\n  n = n +;\n}\n").refuses("run k.c", &["k.c:2:", "n = n +;"]);
    Sandbox::new("").refuses("run k.c", &["k.c"]);
    let division = Sandbox::new("int f(int n) {\n  return 1 / n;\n}\n");
    division.refuses("run k.c --set n=0", &["k.c:2:", "divided by zero"]);
}

#[test]
fn a_check_of_a_run_that_fails_both_ways_shows_the_failure() {
    let source = "void f(int n, int x[n], int y[n]) {
        for (int i = 0; i < n; i++) if (y[i] & 1) x[i] = 100 / (x[i] & 3);\n}";
    let shown = ["k.c:2:", ": an integer is divided by zero\n"];
    Sandbox::new(source).refuses("run k.c --set n=203 --check", &shown);
}

#[test]
fn wrong_calls_have_status_2() {
    let sandbox = Sandbox::new(TRANSPOSE);
    for option in ["--set n", "--threads 0", "--repeat 0", "--float fast", "--alias a=b+-1"] {
        sandbox.expect(2, &format!("run k.c {option}"));
    }
    sandbox.expect(2, "emit k.c");
}

#[test]
fn windows_text_gives_the_same_result() {
    let returned =
        |source: &[u8]| Sandbox::new(source).json("run k.c --set n=4")["returned"].clone();
    assert_eq!(
        returned(b"\xef\xbb\xbf// \xc3\xa9\r\nint f(int n) {\r\n\treturn n * n;\r\n}\r\n"),
        "16"
    );
    assert_eq!(returned(b"// caf\xe9\nint f(int n) { return n * n; }"), "16");
}

#[test]
fn explain_names_lines() {
    let sandbox = Sandbox::new(GEMM);
    let text = sandbox.expect(0, "explain k.c --threads 2");
    assert!(text.contains("--> k.c:") && text.contains("compiled in"), "{text}");
    let report = sandbox.json("explain k.c --threads 2");
    let remarks = report["remarks"].as_array().unwrap();
    for kind in ["vectorized", "threaded"] {
        let remark = remarks.iter().find(|remark| remark["kind"] == kind).expect(kind);
        let line = remark["line"].as_u64().unwrap() as usize;
        assert!(GEMM.lines().nth(line - 1).unwrap().contains("for ("), "{remark}");
    }
}

#[test]
fn explain_counts_operations_and_bytes() {
    let sandbox = Sandbox::new(
        "void f(int n, double a[n][n], const float x[n], int k[n]) {
           for (int i = 0; i < n; i++)
             for (int j = 0; j <= i; j++) a[i][j] = a[i][j] * x[j] + 1;
           for (int i = 0; i < n; i += 2)
             if (x[i] > 0) k[i] += 3;
         }",
    );
    let text = sandbox.expect(0, "explain k.c");
    for line in [
        "the nest at line 2\n  operations: n^2 + n, if n > 0\n  bytes:      4*n^2 + 8*n, if n > 0\n",
        "the nest at line 4\n  operations: at most 2*floor((n + 1)/2), if n > 0\n",
    ] {
        assert!(text.contains(line), "{text}");
    }
    let nests = &sandbox.json("explain k.c --set n=10")["nests"];
    assert_eq!(nests[0]["bytes"]["value"], 55 * 8 + 10 * 4);
    assert_eq!(nests[1]["bytes"]["exact"], false);
}

#[test]
fn emit_prints_each_stage() {
    let sandbox = Sandbox::new(TRANSPOSE);
    for (stage, part) in [
        ("ir", "transpose"),
        ("scop", "S0["),
        ("deps", "region at line 2"),
        ("schedule", "domain:"),
        ("lowered", "transpose"),
        ("clif", "block0"),
        ("asm", "ret"),
    ] {
        let text = sandbox.expect(0, &format!("emit k.c --stage {stage}"));
        assert!(text.contains(part), "{stage}: {text}");
    }
    assert!(sandbox.expect(0, "emit k.c --stage c").contains("void transpose("));
}
