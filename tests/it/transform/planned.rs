//! The optimiser's own schedules out and in again, and schedule trees of a user's.

use polylift::frontend::c;
use polylift::ir::Function;
use polylift::presburger::Budget;
use polylift::schedule::ScheduleConstraints;
use polylift::transform::{ConflictKind, Fault};
use polylift::{Error, ErrorKind, Loops, Options, Stage, emit};
use serde_json::{Value, json};

use super::{BLUR, DOUBLE_CONVOLUTION, agrees, assert_mentions, assert_runs, model};

const SWEEPS: &str = "void f(int steps, int n, double a[n], double b[n]) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++) b[i] = 0.3 * a[i - 1] + 0.4 * a[i + 1];
    for (int i = 1; i < n - 1; i++) a[i] = 0.3 * b[i - 1] + 0.4 * b[i + 1];
  } }";
const SUMS: &str = "void f(int n, const float a[n][n], float out[n]) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++) sum += a[j][i];
    out[i] = sum * sum;
  } }";

fn parse(source: &str) -> Function {
    c::parse(source, None).unwrap()
}

fn options() -> Options {
    Options::new().threads(2).max_vector_bits(128).verify(true)
}

#[test]
fn an_export_imports_as_the_same_loops() {
    let products = "void f(int n, float c[n][n], const float a[n][n]) {
      for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
        float sum = 0;
        for (int k = 0; k < n; k++) sum += a[i][k] * a[k][j];
        c[i][j] = sum; } }";
    let saved = "void f(int n, float a[n + 1], float b[n]) {
      for (int i = 0; i < n; i++) { a[i] = b[i] * 2; b[i] = a[i] + a[i + 1]; } }";
    let stepped =
        "void f(int n, int step, float a[3 * n]) { for (int i = 0; i < n; i++) a[i * step] *= 2; }";
    let two_regions = "void f(int n, int a[n], int b[n]) {
      for (int i = 0; i < n; i++) a[i] += i;
      if (a[0] == 12345) return;
      for (int i = 0; i < n; i++) b[i] += a[n - 1 - i]; }";
    for (source, estimates, sizes, shown) in [
        (SWEEPS, &[("steps", 500), ("n", 200_000)][..], &[7, 40][..], "floor("),
        (BLUR, &[("h", 4000), ("w", 4000)], &[70, 150], "S0_0[y_tile"),
        (SUMS, &[], &[19], "local sum"),
        (products, &[], &[19], "product"),
        (saved, &[], &[19], "Copy_"),
        (stepped, &[("n", 1000), ("step", 3)], &[19, 3], "where step = 3"),
        (two_regions, &[], &[19], "region 1 as optimized"),
    ] {
        let function = parse(source);
        let estimated =
            estimates.iter().fold(options(), |own, &(name, value)| own.estimate(name, value));
        let show = |options: &Options, stage| emit(&function, options, stage).unwrap();
        let (tree, file) =
            (show(&estimated, Stage::Schedule), show(&estimated, Stage::OptimizedJscop));
        assert_mentions(&tree, &[shown]);
        assert!(Loops::from_jscop(&file, &Budget::default()).is_ok());
        // The file decides, so the import needs no estimates.
        let plans = |tree: &str| {
            let marks = tree.lines().filter_map(|line| line.trim().strip_prefix("mark: "));
            let items = marks
                .flat_map(|mark| mark.trim_matches('"').trim_start_matches("loops ").split("; "));
            Vec::from_iter(items.map(String::from))
        };
        let runs = |options: &Options| {
            agrees(&function, &polylift::compile(&function, options).unwrap(), sizes)
        };
        for imported in [options().schedule(tree.replace('\n', "\r\n")), options().jscop(&file)] {
            assert_eq!(plans(&show(&imported, Stage::Schedule)), plans(&tree));
            assert_eq!(runs(&imported), runs(&estimated), "{tree}");
        }
        // A domain that has been through text may have its bounds in another order.
        let code = |options: &Options| {
            let text = show(options, Stage::Loops);
            let mut lines = Vec::from_iter(text.lines().map(|line| line.as_bytes().to_vec()));
            lines.iter_mut().for_each(|line| line.sort_unstable());
            lines
        };
        assert!(code(&estimated.clone().schedule(&tree)) == code(&estimated), "{tree}");
    }
}

/// The loops of `SUMS` with these marks on the outer and the inner band.
fn sums(outer: &str, local: &str, inner: &str) -> String {
    format!(
        r#"{{ domain: "[n] -> {{ S0[i]; S1[i, j]; S2[i] }}", child: {{ mark: "{outer}", child: {{
          schedule: "[{{ S0[i] -> [i]; S1[i, j] -> [i]; S2[i] -> [i] }}]", coincident: [1], child: {{
          mark: "{local}", child: {{ sequence: [ {{ filter: "{{ S0[i] }}" }},
            {{ filter: "{{ S1[i, j] }}", child: {{ mark: "{inner}", child: {{ schedule: "[{{ S1[i, j] -> [j] }}]" }} }} }},
            {{ filter: "{{ S2[i] }}" }} ] }} }} }} }} }}"#
    )
}

fn refusal(source: &str, options: &Options) -> Error {
    polylift::optimize(&parse(source), options).unwrap_err()
}

#[test]
fn a_tree_runs_as_planned_and_takes_further_steps_by_its_names() {
    let (function, mut model) = model(SUMS);
    model
        .import_schedule(&sums("loops column: vector", "local sum: float", "loops row: unroll 2"))
        .unwrap();
    assert_runs(&function, &model, &[[1], [19]]);
    model.import_jscop(&model.export_jscop().unwrap()).unwrap();
    model.apply(&"tile(S1, column=8)".parse().unwrap()).unwrap();
    model.apply(&"parallelize(S1, column_tile)".parse().unwrap()).unwrap();
    assert_runs(&function, &model, &[[1], [19]]);
    let tree = emit(&function, &options().transformed_as(&model), Stage::Schedule).unwrap();
    assert_mentions(
        tree,
        &["as written", "column_tile: threads, always", "column: vector", "row: unroll 2"],
    );
}

#[test]
fn wrong_plans_and_misspelt_words_are_refused() {
    let own = "local sum: float";
    let shared = refusal(SUMS, &options().schedule(sums("loops i: threads", "mine", "loops j")));
    let fault = &shared.witness().unwrap().fault;
    assert!(
        matches!(fault, Fault::Conflict { kind: ConflictKind::Threads(name), .. } if name == "i")
    );
    for (outer, local, inner, cause) in [
        ("loops i", own, "loops j: vector", "in lockstep would reorder"),
        ("loops i", own, "loops j: vector, reach 2", "in lockstep would reorder"),
        ("loops i: vector", own, "loops j: coincident", "in lockstep would reorder"),
        ("loops i", "mine", own, "initial contents of sum"),
        ("loops i", "local out[n]: float", "loops j", "only a temporary"),
        ("loops i: product", own, "loops j: vector", "inside a product"),
        ("loops i: thread", own, "loops j", "did you mean `threads`?"),
        ("loop i: threads", own, "loops j", "did you mean `loops`?"),
        ("loops i; k", own, "loops j", "names 2 loops"),
        ("loops i: threads, vector", own, "loops j", "two plans"),
        ("loops i: jam 0", own, "loops j", "from 1 to 64"),
        ("loops i: packed", own, "loops j", "does not go with"),
        ("loops i", own, "loops j: vector, passes a", "names no scalar"),
        ("loops i", own, "accesses 7: { S1[i, j] -> a[i, j] }", "no access 7"),
        ("loops i", own, "accesses 1: { S1[i, j] -> a[i, j] }", "initial contents of a"),
        ("loops i", own, "accesses 0: { S2[i] -> sum[] }", "no statement `S2`"),
        ("region 1 as written", own, "loops j", "regions are 0 to 0"),
        ("region 0 as optimized where m = 2", own, "loops j", "`m` is no argument"),
    ] {
        assert_mentions(refusal(SUMS, &options().schedule(sums(outer, local, inner))), &[cause]);
    }
}

#[test]
fn edits_to_an_optimized_file_are_checked() {
    let estimated = options().estimate("h", 4000).estimate("w", 4000);
    let good: Value =
        serde_json::from_str(&emit(&parse(BLUR), &estimated, Stage::OptimizedJscop).unwrap())
            .unwrap();
    let buffer =
        good["arrays"].as_array().unwrap().iter().position(|own| own["local_at"].is_u64()).unwrap();
    let edited = |edit: &dyn Fn(&mut Value)| {
        let mut file = good.clone();
        edit(&mut file);
        refusal(BLUR, &options().jscop(file.to_string()))
    };
    let small = edited(&|file| file["arrays"][buffer]["sizes"][0] = json!("1"));
    assert!(matches!(small.witness().unwrap().fault, Fault::OutOfBounds(..)));
    assert_eq!(
        edited(&|file| file["arrays"][buffer]["local_at"] = json!(0)).kind(),
        ErrorKind::Illegal
    );
    assert_eq!(
        edited(&|file| _ = file["statements"].as_array_mut().unwrap().remove(0)).kind(),
        ErrorKind::Illegal
    );
    assert_mentions(edited(&|file| file["statements"][0]["name"] = json!("S9")), &["S0 to S1"]);
    assert_mentions(
        edited(&|file| file["statements"][1]["loops"][0] = json!("z")),
        &["differently"],
    );
    let misspelt = edited(&|file| {
        let entry = file["statements"][0].as_object_mut().unwrap();
        let loops = entry.remove("loops").unwrap();
        entry.insert("lops".into(), loops);
    });
    assert_mentions(misspelt, &["did you mean \"loops\""]);
}

#[test]
fn a_copy_stays_inside_the_callers_arrays() {
    let tree = |element: &str| {
        format!(
            r#"{{ domain: "[n] -> {{ Copy[i] : 0 <= i < n; S0[i]; S1[i] }}", child: {{ mark: "local c[n]: float", child: {{
              sequence: [ {{ filter: "{{ Copy[i] }}", child: {{ mark: "accesses 0: [n] -> {{ Copy[i] -> {element} }}; 1: {{ Copy[i] -> c[i] }}" }} }},
                {{ filter: "{{ S0[i] }}" }}, {{ filter: "{{ S1[i] }}" }} ] }} }} }}"#
        )
    };
    let (function, mut model) = model(DOUBLE_CONVOLUTION);
    model.import_schedule(&tree("in[i + 4]")).unwrap();
    assert_runs(&function, &model, &[[1], [19]]);
    assert_mentions(
        model.import_schedule(&tree("in[i + 5]")).unwrap_err(),
        &["Copy", "out of bounds"],
    );
}

#[test]
fn the_public_scheduler_can_order_a_function() {
    let ((function, mut model), budget) = (model(SWEEPS), &Budget::default());
    let dependences = model.dependences().unwrap().all();
    let constraints = ScheduleConstraints::on_domain(model.domain()).validity(dependences.clone());
    let skewed = constraints.proximity(dependences).compute_schedule(budget).unwrap();
    model
        .import_schedule(&skewed.root().band_tile(&[4, 8]).unwrap().schedule().to_string())
        .unwrap();
    assert_runs(&function, &model, &[[1, 3], [7, 40]]);
}

#[test]
fn threads_that_a_user_asks_for_keep_a_sum_and_a_last_value() {
    let source = "void f(int n, const int a[n], int out[2]) {
      int sum = 0, first = 0;
      for (int i = 0; i < n; i++) { BODY }
      out[0] = sum; out[1] = first; }";
    for body in ["sum += a[i];", "if (i == 0) first = a[i] + 1;"] {
        let (function, mut model) = model(&source.replace("BODY", body));
        let looped = model.statements().find(|own| !own.loops().is_empty()).unwrap().name();
        model.apply(&format!("parallelize({looped}, i)").parse().unwrap()).unwrap();
        assert_runs(&function, &model, &[[1], [500]]);
    }
}

#[test]
fn a_skew_leaves_a_nest_whole_if_it_must() {
    let (function, mut model) = model(SWEEPS);
    for step in [
        "skew(S0, i, t, 2)",
        "skew(S1, i, t, 2)",
        "shift(S1, i, 1)",
        "fuse(S0, S1, i)",
        "tile(S0, t=4, i=8)",
    ] {
        model.apply(&step.parse().unwrap()).unwrap();
    }
    assert_runs(&function, &model, &[[1, 3], [7, 40]]);
}
