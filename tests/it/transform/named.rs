//! Transformations by name.

use polylift::ir::Function;
use polylift::transform::{Error, Model, Transformation};
use polylift::{Options, Stage};

use super::{BLUR, DOUBLE_CONVOLUTION, assert_mentions, assert_runs, model};

const PRODUCT: &str = "
void product(int n, float c[n][n], const float a[n][n], const float b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] = 0;
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
    }
}";

const SWEEPS: &str = "
void sweeps(int n, float a[n + 2]) {
  for (int t = 0; t < n; t++)
    for (int i = 1; i <= n; i++)
      a[i] = 0.3f * (a[i - 1] + a[i] + a[i + 1]);
}";

const LAYERS: &str = "
void layers(int n, const float in[n + 6], const float k[3], float out[n]) {
  float a[n + 4], b[n + 2];
  for (int i = 0; i < n + 4; i++) a[i] = in[i] - in[i + 2];
  for (int i = 0; i < n + 2; i++) {
    float sum = i;
    for (int j = 0; j < 3; j++) sum += k[j] * a[i + j];
    b[i] = sum > 0 ? sum : 0;
  }
  for (int i = 0; i < n; i++) out[i] = b[i] * b[i + 2];
}";

const SIZES: [[i32; 1]; 7] = [[1], [2], [3], [7], [8], [9], [35]];

fn transformed(source: &str, steps: &str) -> (Function, Model) {
    let (function, mut model) = model(source);
    for step in steps.split_terminator("; ") {
        let parsed: Transformation = step.parse().unwrap();
        assert_eq!(parsed.to_string(), step);
        model.apply(&parsed).unwrap_or_else(|error| panic!("{step}: {error}"));
    }
    (function, model)
}

#[test]
fn legal_transformations_keep_the_result() {
    for (source, steps, loops) in [
        (PRODUCT, "interchange(S1, j, k)", "i k j"),
        (PRODUCT, "tile(S1, i=4, j=8, k=3); reverse(S1, i_tile)", "i_tile j_tile k_tile i j k"),
        (PRODUCT, "distribute(S1, i); interchange(S1, 0, 2)", "k j i"),
        (PRODUCT, "parallelize(S1, i); vectorize(S1, j); unroll(S1, k, 4)", "i j k"),
        (PRODUCT, "interchange(S1, j, k); jam(S1, i, 2); vectorize(S1, j)", "i k j"),
        (SWEEPS, "skew(S0, i, t, 1); tile(S0, t=4, i=4)", "t_tile i_tile t i"),
        (SWEEPS, "skew(S0, i, t, 2); interchange(S0, t, i); parallelize(S0, t)", "i t"),
        (DOUBLE_CONVOLUTION, "shift(S1, i, 2); fuse(S0, S1, i); vectorize(S1, i)", "i"),
        (DOUBLE_CONVOLUTION, "compute_at(S0, S1, i)", "i"),
        (LAYERS, "vectorize(S1, i)", "i"),
        (
            LAYERS,
            "tile(S4, i=8); compute_at(S3, S4, i_tile); compute_at(S0, S4, i_tile)",
            "i_tile i",
        ),
        (LAYERS, "tile(S4, i=8); compute_at(S3, S4, i_tile); parallelize(S4, i_tile)", "i_tile i"),
    ] {
        let (function, model) = transformed(source, steps);
        assert_eq!(model.statements().last().unwrap().loops().join(" "), loops, "{steps}");
        assert_runs(&function, &model, &SIZES);
    }
}

#[test]
fn a_producer_in_its_consumers_tile_gets_a_small_buffer() {
    let steps = "tile(S1, y=4, x=16); compute_at(S0, S1, x_tile); parallelize(S1, y_tile); \
                 vectorize(S0, x); vectorize(S1, x)";
    let (function, mut model) = transformed(BLUR, steps);
    let sizes = [[1, 1], [3, 17], [4, 16], [5, 15], [30, 70]];
    assert_runs(&function, &model, &sizes);
    let code = polylift::emit(&function, &Options::new().transformed_as(&model), Stage::Schedule);
    assert_mentions(code.unwrap().to_lowercase(), &["threads", "vector"]);

    let exported = model.export_jscop().unwrap();
    let squeezed: String = exported.split_whitespace().collect();
    assert_mentions(squeezed, &[r#""name":"t","sizes":["6","16"]"#]);
    model.import_jscop(&exported).unwrap();
    assert_runs(&function, &model, &sizes);
}

#[test]
fn a_refusal_leaves_the_schedule_as_it_was() {
    let scan = "void f(int n, const float a[n], float b[n]) {
        float t[n + 1];
        for (int i = 0; i < n; i++) t[i + 1] = t[i] + a[i];
        for (int i = 0; i < n; i++) b[i] = t[i + 1]; }";
    let cases: [(&str, &str, &str, &[&str]); 17] = [
        (SWEEPS, "", "interchange(S0, t, i)", &["illegal", "S0["]),
        (SWEEPS, "", "tile(S0, t=2, i=2)", &["illegal"]),
        (SWEEPS, "", "reverse(S0, i)", &["illegal"]),
        (SWEEPS, "", "skew(S0, t, i, -1)", &["illegal"]),
        (SWEEPS, "", "vectorize(S0, i)", &["S0[", "a[1]", "lockstep"]),
        (SWEEPS, "", "jam(S0, t, 2)", &["lockstep"]),
        (SWEEPS, "", "parallelize(S0, t)", &["different threads"]),
        (PRODUCT, "", "vectorize(S1, k)", &["lockstep"]),
        (PRODUCT, "parallelize(S1, i)", "skew(S1, i, k, 1)", &["different threads"]),
        (DOUBLE_CONVOLUTION, "shift(S1, i, 1)", "fuse(S0, S1, i)", &["S1[0]", "mid[2]"]),
        (scan, "", "compute_at(S0, S1, i)", &["recurrence"]),
        (PRODUCT, "", "reverse(S7, i)", &["no statement S7"]),
        (PRODUCT, "", "reverse(S0, k)", &["S0 has no loop k", "[i, j]"]),
        (PRODUCT, "", "tile(S1, i=0)", &["at least 1"]),
        (PRODUCT, "", "unroll(S1, k, 0)", &["from 1 to 64"]),
        (PRODUCT, "", "interchange(S1, k, k)", &["different"]),
        (PRODUCT, "", "shift(S1, k, 9223372036854775807)", &["limit"]),
    ];
    for (source, steps, refused, parts) in cases {
        let (_, mut model) = transformed(source, steps);
        let before = model.export_jscop().unwrap();
        assert_mentions(model.apply(&refused.parse().unwrap()).expect_err(refused), parts);
        assert_eq!(model.export_jscop().unwrap(), before);
    }
}

#[test]
fn malformed_text_is_refused() {
    for text in
        ["", "tile", "tile(S0)", "tile(S0, i)", "melt(S0, i)", "reverse(0, i)", "reverse(S0, i"]
    {
        assert!(matches!(text.parse::<Transformation>(), Err(Error::Invalid { .. })), "{text}");
    }
    assert_eq!("vectorise(S0,j)".parse::<Transformation>(), "vectorize(S0, j)".parse());
}

#[test]
fn running_out_of_budget_is_an_error() {
    let (_, mut model) = model(PRODUCT);
    model.set_budget(10);
    let refusal = model.apply(&"interchange(S1, j, k)".parse().unwrap());
    assert!(matches!(refusal, Err(Error::Unchecked(_))));
}
