//! The input file, and messages that point into it.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use codespan_reporting::diagnostic::{Diagnostic, Label, Severity};
use codespan_reporting::files::{self, Files, SimpleFile};
use codespan_reporting::term::{self, Chars, Config};
use polylift::frontend::c;
use polylift::ir::{CallError, Remark, Span};

use crate::Failure;
use crate::refusal::Refusal;

/// The most text that is read at once. The library's limits are no higher.
pub const MAX_BYTES: usize = 16 << 20;
/// A longer line is not quoted in a message.
const LONGEST_EXCERPT: usize = 1000;

pub struct Source {
    name: String,
    text: String,
    /// Knows the headers of C source, once that has been translated.
    pub file: Option<c::File>,
}

/// A text whose lines may be numbered as a line marker says.
struct Excerpt<'a> {
    file: SimpleFile<&'a str, &'a str>,
    first_line: usize,
}

impl<'a> Files<'a> for Excerpt<'a> {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(self.file.name())
    }

    fn source(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(self.file.source())
    }

    fn line_index(&'a self, (): (), byte: usize) -> Result<usize, files::Error> {
        self.file.line_index((), byte)
    }

    fn line_number(&'a self, (): (), index: usize) -> Result<usize, files::Error> {
        Ok(self.first_line.wrapping_add(index))
    }

    fn line_range(&'a self, (): (), index: usize) -> Result<Range<usize>, files::Error> {
        self.file.line_range((), index)
    }
}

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
        Ok(Source { name, text, file: None })
    }

    pub fn is_at(&self, path: &Path) -> bool {
        let own = Path::new(&self.name).canonicalize().ok();
        own.is_some() && own == path.canonicalize().ok()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn error_on_line(&self, line: usize, message: impl AsRef<str>) -> Failure {
        format!("{}:{line}: {}", self.name(), message.as_ref()).into()
    }

    pub fn text(&self) -> &str {
        &self.text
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
        let mut message = error.to_string().trim_start_matches(&line).to_owned();
        if let CallError::OutOfBounds { array, .. } = error
            && array.contains('.')
        {
            message += &format!("; it holds only what --in {array}=FILE.npy gives it");
        }
        self.error(error.span(), message)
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
        let span = span.filter(|span| span.line() > 0);
        let (name, text, bytes) =
            match self.file.as_ref().zip(span).and_then(|(file, span)| file.locate(span)) {
                Some(place) => (place.name, place.text, place.bytes),
                None => (self.name(), self.text(), 0..0),
            };
        let place = span.map(|span| format!(":{}:{}", span.line(), span.column()));
        let (unplaced, file) = (
            format!("{name}{}: {message}", place.unwrap_or_default()),
            SimpleFile::new(name, text),
        );
        let (diagnostic, mut excerpt) =
            (Diagnostic::new(severity), Excerpt { file, first_line: 1 });
        let mut diagnostic = match span
            .and_then(|span| excerpt.first_line(span.line() as usize, bytes))
        {
            Some(bytes) => diagnostic.with_message(message).with_label(Label::primary((), bytes)),
            None => diagnostic.with_message(&unplaced),
        };
        diagnostic.notes.extend(help.map(|help| format!("help: {help}")));
        let config = Config { chars: Chars::ascii(), ..Config::default() };
        let text = term::emit_into_string(&config, &excerpt, &diagnostic);
        text.unwrap_or(unplaced).trim_end().into()
    }
}

impl Excerpt<'_> {
    /// The part of `bytes` on their first line, which has this `number`: of a loop, its head.
    fn first_line(&mut self, number: usize, bytes: Range<usize>) -> Option<Range<usize>> {
        // In Cranelift IR, a span names only a line.
        let bytes = if bytes.end == 0 { self.file.line_range((), number - 1).ok()? } else { bytes };
        let (start, text) = (bytes.start, self.file.source().get(bytes)?);
        let index = self.file.line_index((), start).ok()?;
        self.first_line = number.wrapping_sub(index);
        let head = start..start + text.lines().next().map_or(0, str::len);
        (self.file.line_range((), index).ok()?.len() <= LONGEST_EXCERPT).then_some(head)
    }
}
