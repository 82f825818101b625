//! The HTML page: what its pictures draw, and that the user's text stays text.

use std::collections::BTreeSet;

use polylift::frontend::c;
use polylift::ir::build::Builder;
use polylift::{Options, explain_html};

fn page(source: &str, options: &Options) -> String {
    explain_html(&c::parse(source, None).unwrap(), options, source).unwrap()
}

/// What lies between each `start` and the next `end`.
fn parts<'a>(text: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start).skip(1).map(move |rest| rest.split_once(end).unwrap().0)
}

/// The arrows of one kind in the first picture, each as the cells that it goes right and down.
fn arrows(page: &str, kind: &str) -> Vec<(i32, i32)> {
    let start = format!("<g class=\"{kind}\">");
    let group = parts(page, &start, "</g>").next().unwrap();
    let cells = |path: &str| {
        let mut ends = path.rsplit(' ').map(|number| number.parse::<i32>().unwrap() / 28);
        let down = ends.next().unwrap();
        (ends.next().unwrap(), down)
    };
    parts(group, "d=\"", "\"").map(cells).collect()
}

const WAVE: &str = "void wave(int n, double a[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n - 1; j++)
      a[i][j] = a[i - 1][j + 1] + a[i][j - 1] + a[i][j + 1];
}";

#[test]
fn a_picture_has_each_iteration_and_each_dependence() {
    let page = page(WAVE, &Options::new());
    // At n = 12 there are 11 rows of 10.
    assert_eq!(page.matches("<circle").count(), 110);
    let flows = arrows(&page, "flows");
    let count = |step| flows.iter().filter(|&&arrow| arrow == step).count();
    assert_eq!((count((1, 0)), count((-1, 1)), flows.len()), (11 * 9, 10 * 9, 189));
    // The overwrites run along arrows that are already there.
    assert_eq!(arrows(&page, "overwrites"), []);
}

#[test]
fn tiles_are_shrunk_and_overlap_is_grey() {
    let copy = "void f(int n, int a[n][n], int b[n][n]) {
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = b[j][i]; }";
    let tiled = page(copy, &Options::new().transform("tile(S0, i=32, j=32)".parse().unwrap()));
    let cells = parts(&tiled, "<path class=\"tile ", "/>").map(|tile| tile.matches('M').count());
    assert_eq!(cells.collect::<Vec<_>>(), [16; 9]);
    let blur = page(include_str!("../../benches/kernels/pipelines/blur.c"), &Options::new());
    assert!(blur.contains("class=\"tile shared\""));
}

#[test]
fn tiles_are_drawn_on_their_own_nest_after_a_scalar_is_merged() {
    let tiles = |first: &str| {
        let source = format!(
            "void f(int n, float c[n], float a[n][n], float b[n][n]) {{
                for (int i = 0; i < n; i++) {{ {first} }}
                for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)
                    for (int k = 0; k < n; k++) a[i][j] += b[i][k] * b[k][j]; }}"
        );
        let page = page(&source, &Options::new());
        Vec::from_iter(parts(&page, "<svg", "</svg>").map(|svg| svg.matches("\"tile ").count()))
    };
    let merged = tiles("float d = c[i] - 1; c[i] = d * d;");
    assert_eq!(merged.last(), Some(&9));
    assert_eq!(merged, tiles("c[i] = (c[i] - 1) * (c[i] - 1);"));
}

#[test]
fn the_generated_loops_stand_without_those_as_written() {
    let copy = "void f(int n, int a[n], int b[n]) { for (int i = 0; i < n; i++) a[i] = b[i]; }";
    let page = page(copy, &Options::new().threads(1));
    let stores = |listing: &str| listing.matches("a[i] = b[i];").count();
    let listings = parts(&page, "<pre tabindex=\"0\">", "</pre>");
    assert_eq!(listings.map(stores).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn each_link_leads_to_a_line_of_the_page() {
    let page = page(&format!("{}{WAVE}", "// padding\n".repeat(500)), &Options::new());
    let links: BTreeSet<&str> = parts(&page, "href=\"", "\"").collect();
    assert!(links.contains("#L502"), "{links:?}");
    for link in links {
        assert!(page.contains(&format!("id=\"{}\"", &link[1..])), "{link}");
    }
    assert!(page.matches("padding\n").count() < 40 && !page.contains("src="));
}

#[test]
fn a_page_says_why_it_has_no_picture() {
    let plain = page("int f(int n) { return n; }", &Options::new());
    assert!(plain.contains("No loop is in the polyhedral model"));
    assert!(page(WAVE, &Options::new().budget(1)).contains("budget"));
}

#[test]
fn markup_stays_text() {
    const MARKUP: &str = "</pre></svg></title><script>`<b>&amp;";
    let b = Builder::new(MARKUP);
    let n = b.scalar::<i64>(MARKUP);
    let x = b.array::<f64, 1>(&format!("x{MARKUP}"), n);
    let y = b.array::<f64, 1>(&format!("y{MARKUP}"), n);
    b.for_range(1, n, |i| x.set(i, y.get(i)));
    let built = explain_html(&b.finish().unwrap(), &Options::new(), "").unwrap();
    let parsed = page(&format!("// {MARKUP}\n{WAVE}"), &Options::new());
    for page in [built, parsed] {
        assert!(page.contains("&lt;script&gt;") && page.contains("&amp;amp;"));
        assert!(!page.contains("<script") && !page.contains("<b>"));
        assert_eq!(page.matches("<pre").count(), page.matches("</pre>").count());
    }
}

#[test]
fn every_arrow_is_drawn_or_counted() {
    let sweeps = |reads: &str| {
        let sweep = |to: &str, from: &str| {
            let value = reads.replace('@', from);
            format!("for (int i = 0; i < n; i++) {to}[i] = {value};")
        };
        let body = sweep("a", "b") + &sweep("b", "a");
        let source = format!(
            "void f(int n, int a[2 * n], int b[2 * n]) {{ for (int t = 0; t < n; t++) {{ {body} }} }}"
        );
        page(&source, &Options::new().effort(polylift::Effort::InOrder))
    };
    // Each of 23 rows but the first takes 12 + 11 + 10 values from the row before it.
    let few = sweeps("@[i] + @[i + 1] + @[i + 2]");
    assert!(arrows(&few, "flows").len() == 23 * 33 && !few.contains("are not drawn"));
    let many = sweeps(&Vec::from_iter((0..12).map(|k| format!("@[{k}]"))).join(" + "));
    let omitted = 23 * 144 - arrows(&many, "flows").len();
    assert!(omitted > 0 && many.contains(&format!("The {omitted} longest arrows are not drawn")));
}
