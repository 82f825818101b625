//! The input file, and messages that point into it.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use codespan_reporting::diagnostic::{Diagnostic, Label, Severity};
use codespan_reporting::files::{Files, SimpleFile};
use codespan_reporting::term::{self, Chars, Config};
use polylift::ir::{CallError, Remark, Span};

use crate::Failure;
use crate::refusal::Refusal;

/// The most text that is read at once. The library's limits are no higher.
pub const MAX_BYTES: usize = 16 << 20;
/// A longer line is not quoted in a message.
const LONGEST_EXCERPT: usize = 1000;

pub struct Source(SimpleFile<String, String>);

impl Source {
    pub fn read(path: &Path) -> Result<Source, Failure> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| format!("cannot read {name}: {error}"))?;
        if bytes.len() > MAX_BYTES {
            return Err(format!("{name} is larger than {} MiB", MAX_BYTES >> 20).into());
        }
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Ok(Source(SimpleFile::new(name, text)))
    }

    pub fn is_at(&self, path: &Path) -> bool {
        let own = Path::new(self.0.name()).canonicalize().ok();
        own.is_some() && own == path.canonicalize().ok()
    }

    pub fn name(&self) -> &str {
        self.0.name()
    }

    pub fn error_on_line(&self, line: usize, message: impl AsRef<str>) -> Failure {
        format!("{}:{line}: {}", self.name(), message.as_ref()).into()
    }

    pub fn text(&self) -> &str {
        self.0.source()
    }

    /// An error about `span` or, without one, about the whole file.
    pub fn error(&self, span: Option<Span>, message: impl AsRef<str>) -> Failure {
        let text = self.render(Severity::Error, span, message.as_ref(), None);
        // `main` starts each failure with this word.
        text.trim_start_matches("error: ").into()
    }

    pub fn compile_error(&self, error: impl Into<polylift::Error>) -> Failure {
        let error = error.into();
        let failure = self.error(error.span(), error.message());
        match error.witness() {
            Some(_) => Refusal { text: failure.to_string(), error }.into(),
            None => failure,
        }
    }

    pub fn call_error(&self, error: &CallError) -> Failure {
        let line = format!("line {}: ", error.span().unwrap_or_default().line());
        self.error(error.span(), error.to_string().trim_start_matches(&line))
    }

    pub fn remark(&self, remark: &Remark) -> String {
        let severity = match remark.kind().is_missed() {
            true => Severity::Warning,
            false => Severity::Note,
        };
        self.render(severity, Some(remark.span()), remark.message(), remark.help())
    }

    fn render(
        &self,
        severity: Severity,
        span: Option<Span>,
        message: &str,
        help: Option<&str>,
    ) -> String {
        let place = span.filter(|span| span.line() > 0);
        let place = place.map(|span| format!(":{}:{}", span.line(), span.column()));
        let unplaced = format!("{}{}: {message}", self.0.name(), place.unwrap_or_default());
        let diagnostic = Diagnostic::new(severity);
        let mut diagnostic = match span.and_then(|span| self.first_line(span)) {
            Some(bytes) => diagnostic.with_message(message).with_label(Label::primary((), bytes)),
            None => diagnostic.with_message(&unplaced),
        };
        diagnostic.notes.extend(help.map(|help| format!("help: {help}")));
        let config = Config { chars: Chars::ascii(), ..Config::default() };
        let text = term::emit_into_string(&config, &self.0, &diagnostic);
        text.unwrap_or(unplaced).trim_end().into()
    }

    /// The part of `span` on its first line: of a loop, its head.
    fn first_line(&self, span: Span) -> Option<Range<usize>> {
        // In Cranelift IR, a span names only a line.
        let bytes = match span.bytes().end {
            0 => self.0.line_range((), (span.line() as usize).checked_sub(1)?).ok()?,
            _ => span.bytes(),
        };
        let (start, text) = (bytes.start, self.text().get(bytes).filter(|_| span.line() > 0)?);
        let line = self.0.line_range((), self.0.line_index((), start).ok()?).ok()?;
        let head = start..start + text.lines().next().map_or(0, str::len);
        (line.len() <= LONGEST_EXCERPT).then_some(head)
    }
}
