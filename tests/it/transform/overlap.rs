//! Overlapped tiles that the optimiser finds by itself.

use polylift::frontend::c;
use polylift::ir::{Function, RemarkKind};
use polylift::{Kernel, Options};

use super::{BLUR, DOUBLE_CONVOLUTION, agrees, assert_mentions, call};

/// Compiles for large images, with the legality checker on.
fn compiled(source: &str, threads: usize) -> (Function, Kernel) {
    let function = c::parse(source, None).unwrap();
    let mut options = Options::new().threads(threads).verify(true);
    let signature = function.signature();
    let sizes: Vec<_> = signature.parameters().iter().filter(|p| !p.is_array()).collect();
    for size in &sizes {
        options = options.estimate(size.name(), if sizes.len() == 1 { 1 << 24 } else { 2048 });
    }
    let kernel = polylift::compile(&function, &options).unwrap_or_else(|e| panic!("{e}\n{source}"));
    (function, kernel)
}

fn recomputation(kernel: &Kernel) -> Option<&str> {
    let mut remarks = kernel.report().remarks().iter();
    remarks.find(|remark| remark.kind() == RemarkKind::Recomputed).map(|remark| remark.message())
}

/// A function of an input and an output image, and the loops over them.
fn image_kernel(body: &str) -> String {
    let mut text = body.to_owned();
    while let Some((before, rest)) = text.split_once("EACH(") {
        let (bounds, after) = rest.split_once(")\n").unwrap();
        let (h, w) = bounds.split_once(", ").unwrap();
        text =
            format!("{before}for (int y = 0; y < {h}; y++) for (int x = 0; x < {w}; x++)\n{after}");
    }
    format!(
        "void f(int h, int w, float in[2 * h + 8][2 * w + 8], float out[h][w], float k[3][3]) {{\n{text}\n}}"
    )
}

/// Small images against the interpreter, and those of several tiles against the loops as written.
fn assert_right(function: &Function, kernel: &Kernel) {
    for sizes in [[0, 0], [1, 1], [2, 19], [17, 3]] {
        agrees(function, kernel, &sizes);
    }
    let as_written = polylift::compile(function, &Options::new().optimize(false)).unwrap();
    for sizes in [[257, 6], [3, 4097], [35, 1030]] {
        let (expected, _) = call(function, &sizes, |arguments| as_written.call(arguments));
        let (found, outcome) = call(function, &sizes, |arguments| kernel.call(arguments));
        assert!(found == expected && outcome.optimized(), "at {sizes:?} in\n{function}");
    }
}

#[test]
fn pipelines_of_many_forms_run_in_overlapped_tiles() {
    let bodies = [
        // Reductions into a scalar that both stages use, with weights made between them.
        "float t[h + 2][w + 2], weights[3], sum;
         EACH(h + 2, w + 2)
           { sum = 0; for (int i = 0; i < 3; i++) for (int j = 0; j < 3; j++) sum += k[i][j] * in[y + i][x + j];
             t[y][x] = sum > 0 ? sum : 0; }
         for (int i = 0; i < 3; i++) weights[i] = k[i][i] + 1;
         EACH(h, w)
           { sum = 0; for (int i = 0; i < 3; i++) sum += weights[i] * t[y + i][x + 2 - i];
             out[y][x] = sum; }",
        // Channels, and accumulation in place after an initialisation of its own.
        "float t[3][h + 1][w + 1];
         for (int c = 0; c < 3; c++) EACH(h + 1, w + 1)
           t[c][y][x] = c;
         for (int c = 0; c < 3; c++) for (int i = 0; i < 3; i++) EACH(h + 1, w + 1)
           t[c][y][x] += k[c][i] * in[y + i][x + i];
         for (int c = 0; c < 3; c++) EACH(h, w)
           out[y][x] += t[c][y + 1][x] * t[c][y][x + 1];",
        // Borders that are written apart, and halos on both sides.
        "float t[h + 2][w + 2];
         for (int x = 0; x < w + 2; x++) { t[0][x] = 1; t[h + 1][x] = 2; }
         for (int y = 0; y < h + 2; y++) { t[y][0] = 3; t[y][w + 1] = 4; }
         EACH(h, w)
           t[y + 1][x + 1] = in[y][x] * in[y + 1][x + 1];
         for (int y = 1; y < h + 1; y++) for (int x = w; x > 0; x--)
           out[y - 1][x - 1] = t[y - 1][x] + t[y + 1][x] - t[y][x - 1] * t[y][x + 1];",
        // Borders by guards.
        "float t[h][w];
         EACH(h, w)
           t[y][x] = in[y][x] + in[y][x + 1];
         EACH(h, w)
           out[y][x] = (y > 0 ? t[y - 1][x] : 1) - (x < w - 1 ? t[y][x + 1] : 2);",
        // Down and up again.
        "float t[2 * h + 2][2 * w + 2], small[h / 2 + 1][w / 2 + 1];
         EACH(2 * h + 2, 2 * w + 2)
           t[y][x] = in[y][x] + in[y + 1][x + 1];
         EACH(h / 2 + 1, w / 2 + 1)
           small[y][x] = t[2 * y][2 * x] - t[2 * y + 1][2 * x + 1];
         EACH(h, w)
           out[y][x] = small[y / 2][x / 2] * t[y][x];",
        // A recurrence along the rows leaves only the other axis.
        "float t[h + 1][w + 1];
         for (int y = 0; y < h + 1; y++) {
           t[y][0] = 0;
           for (int x = 0; x < w; x++) t[y][x + 1] = 0.5f * t[y][x] + in[y][x]; }
         EACH(h, w)
           out[y][x] = t[y][x + 1] + t[y + 1][x];",
        // Other loops before and after, and a loop around both stages.
        "float t[h + 1][w];
         for (int y = 1; y < h; y++) for (int x = 0; x < w; x++) in[y][x] -= 0.5f * in[y - 1][x + 1];
         for (int c = 0; c < 2; c++) {
           EACH(h + 1, w)
             t[y][x] = in[y][x + c] + in[y][x + 1];
           EACH(h, w)
             out[y][x] += t[y][x] * t[y + 1][x]; }
         EACH(h, w)
           k[0][0] += out[y][x];",
    ];
    for source in bodies.map(image_kernel).iter().map(String::as_str).chain([BLUR]) {
        let (function, kernel) = compiled(source, 2);
        assert!(recomputation(&kernel).is_some(), "{source}\n{:#?}", kernel.report().remarks());
        assert_right(&function, &kernel);
    }
}

#[test]
fn what_a_tile_cannot_compute_alone_stays_right() {
    let bodies = [
        // The last stage overwrites what the first one's halo reads.
        "float t[h + 1][w + 1];
         EACH(h + 1, w + 1)
           t[y][x] = in[y][x] + in[y + 1][x + 1];
         EACH(h, w)
           in[y][x] = t[y][x] + t[y + 1][x + 1];",
        // Clamped rows are not one affine access.
        "float t[h][w];
         EACH(h, w)
           t[y][x] = in[y][x] + in[y][x + 1];
         EACH(h, w)
           out[y][x] = t[y > 0 ? y - 1 : 0][x] - t[y < h - 1 ? y + 1 : h - 1][x];",
        // Part of the temporary is never written.
        "float t[h + 1][w + 1];
         EACH(h, w)
           t[y][x] = in[y][x];
         EACH(h, w)
           out[y][x] = t[y][x] + t[y + 1][x + 1];",
        // A scalar carries a value through the whole stage.
        "float t[h + 1][w + 1], sum = 0;
         EACH(h + 1, w + 1)
           { sum = 0.5f * sum + in[y][x]; t[y][x] = sum; }
         EACH(h, w)
           out[y][x] = t[y][x] + t[y + 1][x + 1];",
        // The consumer reads from far away.
        "float t[h][w];
         EACH(h, w)
           t[y][x] = 2 * in[y][x];
         EACH(h, w)
           out[y][x] = t[y][x] + t[h - 1 - y][w - 1 - x];",
    ];
    for source in bodies.map(image_kernel) {
        let (function, kernel) = compiled(&source, 2);
        assert_eq!(recomputation(&kernel), None, "{source}");
        assert_right(&function, &kernel);
    }
}

#[test]
fn the_report_states_the_share_that_is_repeated() {
    let (function, kernel) = compiled(DOUBLE_CONVOLUTION, 1);
    assert_mentions(recomputation(&kernel).unwrap(), &["% of the work is repeated", "`mid`"]);
    for n in [1, 2, 16383, 16384, 16385] {
        assert!(agrees(&function, &kernel, &[n]));
    }
    for options in [Options::new().recompute(false), Options::new().estimate("n", 100)] {
        assert_eq!(recomputation(&polylift::compile(&function, &options).unwrap()), None);
    }
}
