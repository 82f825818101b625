//! The texts that a translation has read. Each has its own range of the offsets in spans.

use std::ops::Range;
use std::sync::Arc;

use crate::ir::Span;

#[derive(Clone, Debug, Default)]
pub(super) struct Sources {
    texts: Vec<Text>,
}

#[derive(Clone, Debug)]
struct Text {
    start: usize,
    text: Arc<str>,
    /// The first is the file itself; line markers start the others.
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
struct Piece {
    /// In its text.
    start: usize,
    name: String,
    line: u32,
    is_system: bool,
}

/// Where a [`Span`] lies.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Place<'a> {
    /// The file that the span's line counts in. A line marker may have named it.
    pub name: &'a str,
    /// All of the text that was read there.
    pub text: &'a str,
    /// The span in that text.
    pub bytes: Range<usize>,
}

impl Sources {
    /// The first offset that no text has.
    pub fn end(&self) -> usize {
        self.texts.last().map_or(0, |last| last.start + last.text.len() + 1)
    }

    pub fn add(&mut self, name: String, text: Arc<str>, is_system: bool) {
        let pieces = vec![Piece { start: 0, name, line: 1, is_system }];
        self.texts.push(Text { start: self.end(), text, pieces });
    }

    fn find(&self, offset: u32) -> Option<(usize, usize)> {
        let number =
            self.texts.partition_point(|text| text.start <= offset as usize).checked_sub(1)?;
        let text = &self.texts[number];
        Some((
            number,
            text.pieces.partition_point(|piece| text.start + piece.start <= offset as usize) - 1,
        ))
    }

    /// Renames what follows the line on which `last` ends.
    pub fn mark(&mut self, last: Span, name: Option<String>, line: u32, is_system: Option<bool>) {
        let Some((number, piece)) = self.find(last.start) else { return };
        let text = &mut self.texts[number];
        let end = (last.end as usize - text.start).min(text.text.len());
        let start = text.text.as_bytes()[end..]
            .iter()
            .position(|byte| *byte == b'\n')
            .map_or(text.text.len(), |at| end + at + 1);
        let old = &text.pieces[piece];
        let new = Piece {
            start,
            name: name.unwrap_or_else(|| old.name.clone()),
            line,
            is_system: is_system.unwrap_or(old.is_system),
        };
        text.pieces.push(new);
    }

    pub fn is_system(&self, span: Span) -> bool {
        self.find(span.start)
            .is_some_and(|(number, piece)| self.texts[number].pieces[piece].is_system)
    }

    pub fn locate(&self, span: Span) -> Option<Place<'_>> {
        let (number, piece) = self.find(span.start).filter(|_| span.line > 0)?;
        let Text { start, text, pieces } = &self.texts[number];
        let bytes =
            span.start as usize - start..(span.end as usize).saturating_sub(*start).min(text.len());
        Some(Place { name: &pieces[piece].name, text, bytes })
    }

    /// The lines of the file that `span` counts in, each at its own number, as far as they were read.
    pub fn lines(&self, span: Span) -> Option<String> {
        const MOST_LINES: usize = 1 << 20;
        let (number, piece) = self.find(span.start)?;
        let Text { text, pieces, .. } = &self.texts[number];
        let (ends, mut lines) =
            (pieces[1..].iter().map(|next| next.start).chain([text.len()]), Vec::new());
        for (own, end) in pieces.iter().zip(ends).filter(|(own, _)| own.name == pieces[piece].name)
        {
            let mut piece = Vec::from_iter(text[own.start..end].lines());
            // The next marker is no line of the file.
            piece.truncate(piece.len().saturating_sub(usize::from(end < text.len())));
            for (at, line) in (own.line.saturating_sub(1) as usize..MOST_LINES).zip(piece) {
                lines.resize(lines.len().max(at + 1), "");
                lines[at] = line;
            }
        }
        Some(lines.join("\n"))
    }

    /// The files that were read, the first one included.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(|text| text.pieces[0].name.as_str())
    }
}
