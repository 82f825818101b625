//! A compilation as one HTML page, with no script and nothing to fetch.

mod picture;
mod svg;
mod tiles;

use std::fmt;
use std::ops::RangeInclusive;

use html_escape::encode_text;

use super::pipeline::Pipeline;
use super::{Error, Options, Stage, emit, optimize};
use crate::backend::c::OPTIMISED_MARK;
use crate::ir::{Function, Remark};
use crate::presburger;
use picture::Picture;

/// The lines of source that are shown before and after the function.
const MARGIN: u32 = 30;
/// The most nests that are drawn. Each picture takes up to 200 KB.
const MOST_PICTURES: usize = 64;

/// Explains how a function is optimised, as one self-contained HTML page.
///
/// The page shows `source`, the text that the function was parsed from, beside the generated
/// loops; then the remarks, a picture of each nest, and the schedule trees. For a function from
/// the builder, `source` is empty and the page shows its IR.
///
/// ```
/// use polylift::{Options, frontend::c};
///
/// let source = "void f(int n, int a[n]) { for (int i = 1; i < n; i++) a[i] += a[i - 1]; }";
/// let page = polylift::explain_html(&c::parse(source, None)?, &Options::new(), source)?;
/// assert!(page.contains("<svg"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn explain_html(function: &Function, options: &Options, source: &str) -> Result<String, Error> {
    page(function, options, source, None)
}

/// The same page for a compilation that ended in `refusal`, because of a step in the options.
///
/// It starts with the refusal and its witness, and then shows the function without those steps.
pub fn explain_refusal_html(
    function: &Function,
    options: &Options,
    source: &str,
    refusal: &Error,
) -> Result<String, Error> {
    let mut options = options.clone();
    options.steps.clear();
    page(function, &options, source, Some(refusal))
}

fn page(
    function: &Function,
    options: &Options,
    source: &str,
    refusal: Option<&Error>,
) -> Result<String, Error> {
    let optimized = optimize(function, options)?;
    let page = Page {
        refusal,
        function,
        source: source.trim_start_matches('\u{feff}'),
        remarks: optimized.report().remarks(),
        loops: emit(function, options, Stage::Loops)?,
        schedules: emit(function, options, Stage::Schedule)?,
        regions: Pipeline::run(function, options, draw_regions)?.0,
    };
    Ok(page.to_string())
}

/// The first line of a region, and its pictures.
type Drawn = (u32, presburger::Result<Vec<Picture>>);

fn draw_regions(pipeline: &mut Pipeline) -> Result<Vec<Drawn>, Error> {
    if pipeline.named_basis().is_some() {
        pipeline.enter_likely_version()?;
    }
    let (mut drawn, mut room) = (Vec::new(), MOST_PICTURES);
    for (k, region) in pipeline.regions()?.into_iter().enumerate() {
        if room == 0 {
            break;
        }
        let budget = &pipeline.options.allowance.budget();
        let scheduled = {
            let operations = &mut { pipeline.options.allowance.operations };
            pipeline.with_best_schedule((k, &region), operations, |_, new, _| Ok(new))?.ok()
        };
        let scop = scheduled.as_ref().map_or(&region.scop, |new| &new.original);
        let pictures = picture::draw(scop, scheduled.as_ref(), room, budget);
        room -= pictures.as_ref().map_or(1, Vec::len);
        drawn.push((region.scop.span.line(), pictures));
    }
    Ok(drawn)
}

struct Page<'a> {
    function: &'a Function,
    source: &'a str,
    refusal: Option<&'a Error>,
    remarks: &'a [Remark],
    loops: String,
    schedules: String,
    regions: Vec<Drawn>,
}

impl fmt::Display for Page<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, style) = (encode_text(self.function.name()), include_str!("style.css"));
        writeln!(
            f,
            r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{name} · polylift</title>
<style>
{style}</style>
</head>
<body>
<h1><code>{name}</code></h1>"#
        )?;
        self.refusal.iter().try_for_each(|refusal| write_refusal(f, refusal))?;
        self.remarks(f)?;
        writeln!(f, r#"<div class="pair"><section><h2>Source</h2>"#)?;
        self.source(f)?;
        writeln!(
            f,
            "</section><section><h2>Generated loops <small>before vectorisation</small></h2>"
        )?;
        self.generated(f)?;
        writeln!(f, "</section></div>")?;
        self.pictures(f)?;
        writeln!(f, "<section><h2>Schedule trees</h2>")?;
        writeln!(f, "<pre class=\"wrapped\">{}</pre></section>", encode_text(&self.schedules))?;
        writeln!(f, "</body>\n</html>")
    }
}

impl Page<'_> {
    fn remarks(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "<section><h2>Remarks</h2>")?;
        if self.remarks.is_empty() {
            return writeln!(f, "<p>No loop was transformed.</p></section>");
        }
        writeln!(f, "<table>")?;
        for remark in self.remarks {
            let (class, word) = verdict(remark.kind().is_missed());
            let (place, message) = (self.link(remark.span().line()), prose(remark.message()));
            write!(f, "<tr class=\"{class}\"><td>{place}</td><th>{word}</th><td>{message}")?;
            if let Some(help) = remark.help() {
                write!(f, "<br><small>help: {}</small>", prose(help))?;
            }
            writeln!(f, "</td></tr>")?;
        }
        writeln!(f, "</table></section>")
    }

    fn link(&self, line: u32) -> String {
        match line {
            0 => String::new(),
            _ if self.source.is_empty() => format!("line {line}"),
            _ => format!("<a href=\"#L{line}\">line {line}</a>"),
        }
    }

    fn source(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.source.is_empty() {
            return writeln!(f, "<pre>{}</pre>", encode_text(&self.function.to_string()));
        }
        write!(f, "<pre class=\"source\" tabindex=\"0\">")?;
        let shown = self.shown_lines();
        for (line, text) in (1..).zip(self.source.lines()).filter(|(n, _)| shown.contains(n)) {
            let about = self.remarks.iter().filter(|remark| remark.span().line() == line);
            let missed = about.map(|remark| remark.kind().is_missed()).min();
            let (class, text) = (missed.map_or("", |missed| verdict(missed).0), encode_text(text));
            write!(
                f,
                "<span id=\"L{line}\" class=\"{class}\" data-line=\"{line}\">{text}\n</span>"
            )?;
        }
        writeln!(f, "</pre>")
    }

    /// The new loops alone, since the checks before them fill a screen.
    fn generated(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole = format!("<pre tabindex=\"0\">{}</pre>", encode_text(&self.loops));
        let (mut new, mut lines) = (String::new(), self.loops.lines());
        while let Some(mark) = lines.find(|line| line.trim_start() == OPTIMISED_MARK) {
            let indent = mark.trim_end_matches(OPTIMISED_MARK);
            let block = lines.by_ref().map_while(|line| line.strip_prefix(indent));
            // They end in a jump past the loops as written.
            for line in block.take_while(|line| !line.starts_with("goto ")) {
                new.extend([line, "\n"]);
            }
            new.push('\n');
        }
        if new.is_empty() {
            return f.write_str(&whole);
        }
        writeln!(f, "<pre tabindex=\"0\">{}</pre>", encode_text(new.trim_end()))?;
        let summary = "The whole function, with its run-time checks";
        writeln!(f, "<details><summary>{summary}</summary>{whole}</details>")
    }

    /// Preprocessed files start with thousands of lines of headers.
    fn shown_lines(&self) -> RangeInclusive<u32> {
        let mut lines: Vec<u32> = self.remarks.iter().map(|remark| remark.span().line()).collect();
        for stmt in &self.function.body {
            stmt.visit(&mut |stmt| lines.push(stmt.span.line()));
        }
        let known = lines.into_iter().filter(|&line| line > 0);
        let (first, last) = (known.clone().min().unwrap_or(0), known.max().unwrap_or(0));
        first.saturating_sub(MARGIN)..=last.saturating_add(MARGIN)
    }

    fn pictures(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "<section><h2>Iteration spaces</h2>")?;
        if self.regions.is_empty() {
            return writeln!(f, "<p>No loop is in the polyhedral model.</p></section>");
        }
        writeln!(f, "{}<div class=\"figures\">", svg::LEGEND)?;
        for (line, pictures) in &self.regions {
            match pictures {
                Ok(pictures) => pictures.iter().try_for_each(|picture| {
                    let (place, caption) = (self.link(picture.line), encode_text(&picture.caption));
let omitted = match picture.omitted_arrows() {
0 => String::new(),
count => format!(". <b>The {count} longest arrows are not drawn.</b>"),
};
                    writeln!(
                        f,
                        "<figure>{picture}<figcaption>{place} {caption}{omitted}</figcaption></figure>"
                    )
                })?,
                Err(error) => {
                    let (place, error) = (self.link(*line), error.to_string());
                    writeln!(f, "<p>{place} Not drawn: {}.</p>", encode_text(&error))?
                }
            }
        }
        writeln!(f, "</div></section>")
    }
}

fn write_refusal(f: &mut fmt::Formatter<'_>, refusal: &Error) -> fmt::Result {
    writeln!(f, "<section id=\"refusal\"><h2>Refused</h2><p>{}.</p>", prose(refusal.message()))?;
    if let Some(witness) = refusal.witness() {
        let values = witness
            .parameters
            .iter()
            .map(|(name, value)| ("parameter", format!("{name} = {value}")));
        let instances =
            witness.fault.instances().into_iter().map(|(role, own)| (role, own.to_string()));
        let element = witness.fault.element().map(|own| ("element", own.to_string()));
        writeln!(f, "<table>")?;
        for (role, text) in values.chain(instances).chain(element) {
            writeln!(
                f,
                "<tr class=\"missed\"><th>{role}</th><td><code>{}</code></td></tr>",
                encode_text(&text)
            )?;
        }
        writeln!(f, "</table>")?;
    }
    writeln!(f, "<p>The rest of this page shows the function without your steps.</p></section>")
}

/// A message, whose `quoted` parts are code.
fn prose(message: &str) -> String {
    let part = |(k, text)| match k % 2 {
        0 => encode_text(text).into_owned(),
        _ => format!("<code>{}</code>", encode_text(text)),
    };
    message.split('`').enumerate().map(part).collect()
}

/// The class and the word for a remark.
fn verdict(is_missed: bool) -> (&'static str, &'static str) {
    if is_missed { ("missed", "not done") } else { ("done", "done") }
}
