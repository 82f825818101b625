//! Finding and opening headers.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::expand::Macros;
use super::{DEFINITIONS, File, Inclusion, Library, Origin, Settings, headers, spell};
use crate::frontend::c::error::{Result, malformed, past_limit, unsupported};
use crate::frontend::c::lex::{Kind, Lexer, Token, join_lines};
use crate::frontend::c::sources::Sources;
use crate::ir::Span;

pub(in crate::frontend::c) const MAX_SOURCE_BYTES: usize = 16 << 20;
/// For all files together, each time that they are included.
const MAX_READ_BYTES: usize = 64 << 20;
const MAX_INCLUSIONS: usize = 1 << 14;
const MAX_DEPTH: usize = 200;

pub(in crate::frontend::c) fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_SOURCE_BYTES >> 20)));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Where a C library for the target is usually installed. A cross-compiler's has a root of its own.
fn system_directories(is_arm: bool) -> Vec<PathBuf> {
    let processor = if is_arm { "aarch64" } else { "x86_64" };
    let mut directories = vec![
        format!("/usr/{processor}-linux-gnu/include"),
        "/usr/local/include".into(),
        format!("/usr/include/{processor}-linux-gnu"),
        "/usr/include".into(),
    ];
    directories.truncate(
        if std::env::consts::ARCH == processor || Path::new(&directories[2]).is_dir() {
            4
        } else {
            1
        },
    );
    directories.into_iter().map(PathBuf::from).collect()
}

pub(in crate::frontend::c) fn has_system_headers(is_arm: bool) -> bool {
    cfg!(target_os = "linux")
        && system_directories(is_arm).iter().any(|directory| directory.join("stdio.h").is_file())
}

/// The tokens of all active lines, with the directives obeyed.
pub(super) struct Reader<'a, 's> {
    pub file: File<'a>,
    /// The files that wait for it, outermost first.
    waiting: Vec<File<'a>>,
    settings: &'s Settings<'s>,
    /// The caller's, and then the system's.
    directories: Vec<PathBuf>,
    pub sources: &'s mut Sources,
    pub wants_system: &'s mut bool,
    pub inclusions: Vec<Inclusion>,
    count: usize,
    parts_read: Vec<&'static headers::Part>,
    read_once: Vec<PathBuf>,
}

enum Header {
    Disk(PathBuf, Option<usize>),
    BuiltIn(Vec<&'static headers::Part>),
}

/// The name between a header's quotes or brackets, and whether they are quotes.
fn header_name(tokens: &[Token]) -> Option<(String, bool)> {
    match tokens {
        [Token { kind: Kind::String, text, .. }, ..] => Some((text.trim_matches('"').into(), true)),
        [Token { text: "<", .. }, rest @ ..] => {
            let name = &rest[..rest.iter().position(|token| token.text == ">")?];
            Some((name.iter().map(Token::spelling).collect(), false))
        }
        _ => None,
    }
}

impl<'a, 's> Reader<'a, 's> {
    pub fn new(
        source: &'a Arc<str>,
        settings: &'s Settings<'s>,
        (sources, wants_system): (&'s mut Sources, &'s mut bool),
        macros: &mut Macros<'a>,
    ) -> Result<Self> {
        sources.add(
            settings.path.map_or(String::new(), |path| path.display().to_string()),
            source.clone(),
            false,
        );
        let lexer =
            Lexer::new(source, join_lines(source).map_or(source, |joined| macros.own(joined)));
        let origin = settings.path.map_or(Origin::Text, |path| Origin::Disk(path.into(), None));
        let mut directories = settings.directories.to_vec();
        if settings.library == Library::System {
            directories.extend(system_directories(settings.has_arm_library));
        }
        let mut reader = Reader {
            file: File::new(lexer, origin, false)?,
            waiting: Vec::new(),
            settings,
            directories,
            sources,
            wants_system,
            inclusions: Vec::new(),
            count: 0,
            parts_read: Vec::new(),
            read_once: Vec::new(),
        };
        macros.state.file_name = reader.sources.names().collect();
        if !settings.definitions.is_empty() {
            reader.open(
                DEFINITIONS.into(),
                settings.definitions.into(),
                Origin::Text,
                false,
                macros,
            )?;
        }
        reader.open_parts(&headers::predefined(settings.is_arm), Span::default(), macros)?;
        Ok(reader)
    }

    fn push(&mut self, file: File<'a>) {
        self.waiting.push(std::mem::replace(&mut self.file, file));
    }

    /// Goes back to the file that included this one, if there is one.
    pub fn close(&mut self) -> bool {
        if let (1, Some(inclusion)) = (self.waiting.len(), self.inclusions.last_mut()) {
            inclusion.offsets.end = self.sources.end() as u32;
        }
        self.waiting.pop().map(|file| self.file = file).is_some()
    }

    fn open(
        &mut self,
        name: String,
        text: String,
        origin: Origin,
        is_system: bool,
        macros: &mut Macros<'a>,
    ) -> Result<()> {
        let start = self.sources.end();
        self.sources.add(name, text.as_str().into(), is_system);
        let text = macros.own(text);
        let mut lexer =
            Lexer::new(text, join_lines(text).map_or(text, |joined| macros.own(joined)));
        lexer.origin = start;
        File::new(lexer, origin, is_system).map(|file| self.push(file))
    }

    fn open_parts(
        &mut self,
        parts: &[&'static headers::Part],
        span: Span,
        macros: &mut Macros<'a>,
    ) -> Result<()> {
        for part in parts.iter().rev() {
            if !self.parts_read.iter().any(|read| std::ptr::eq(*read, *part)) {
                self.parts_read.extend(Some(part).filter(|part| !part.is_read_again));
                if self.settings.library == Library::BuiltIn || !part.is_of_library {
                    macros.state.add_unknown(part.unknown);
                }
                self.push(File::new(
                    Lexer::new(part.text, part.text),
                    Origin::BuiltIn(span),
                    true,
                )?);
            }
        }
        Ok(())
    }

    pub fn read_once(&mut self) {
        if let Origin::Disk(path, _) = &self.file.origin {
            self.read_once.extend(path.canonicalize());
        }
    }

    fn search(&self, name: &str, numbers: std::ops::Range<usize>) -> Option<Header> {
        let mut paths = numbers.map(|number| (self.directories[number].join(name), number));
        paths
            .find(|(path, _)| path.is_file())
            .map(|(path, number)| Header::Disk(path, Some(number)))
    }

    fn find(&self, (name, is_quoted): (&str, bool), is_next: bool) -> Option<Header> {
        let (own, mut first) = (self.settings.directories.len(), 0);
        match &self.file.origin {
            Origin::Disk(_, Some(number)) if is_next => first = number + 1,
            Origin::Disk(path, _) if is_quoted && path.with_file_name(name).is_file() => {
                return Some(Header::Disk(path.with_file_name(name), None));
            }
            _ => {}
        }
        let built_in = || headers::find(name, self.settings.library).map(Header::BuiltIn);
        (self.search(name, first..own).or_else(built_in))
            .or_else(|| self.search(name, first.max(own)..self.directories.len()))
    }

    /// A condition with 1 or 0 for each `__has_include` that can be answered.
    pub fn with_headers_found(&mut self, mut line: &[Token<'a>]) -> Vec<Token<'a>> {
        let mut answered = Vec::new();
        while let [first, rest @ ..] = line {
            line = rest;
            if let ("__has_include", [Token { text: "(", .. }, operand @ ..]) = (first.text, rest)
                && let (Some((name, is_quoted)), Some(close)) =
                    (header_name(operand), operand.iter().position(|token| token.text == ")"))
            {
                let is_found = self.find((&name, is_quoted), false).is_some();
                *self.wants_system |= !is_found;
                if is_found || self.settings.library == Library::System {
                    answered.push(first.as_number(if is_found { "1" } else { "0" }));
                    line = &operand[close + 1..];
                    continue;
                }
            }
            answered.push(*first);
        }
        answered
    }

    pub fn include(
        &mut self,
        directive: &Token<'a>,
        rest: &[Token<'a>],
        macros: &mut Macros<'a>,
    ) -> Result<()> {
        let span = directive.span;
        let rest = if header_name(rest).is_some() {
            rest.to_vec()
        } else {
            macros.expand_argument(rest, span)?
        };
        let Some((name, is_quoted)) = header_name(&rest) else {
            return malformed(span, "expected the name of a header, in quotes or angle brackets");
        };
        self.count += 1;
        if self.waiting.len() > MAX_DEPTH {
            return past_limit(span, format!("headers nest more than {MAX_DEPTH} deep"));
        } else if self.count > MAX_INCLUSIONS || self.sources.end() > MAX_READ_BYTES {
            return past_limit(
                span,
                format!(
                    "more than {MAX_INCLUSIONS} headers, or {} MiB of them, are included",
                    MAX_READ_BYTES >> 20
                ),
            );
        }
        if self.waiting.is_empty() {
            let start = self.sources.end() as u32;
            self.inclusions.push(Inclusion {
                line: format!("#include {}", spell(&rest)),
                span,
                offsets: start..start,
            });
        }
        match self.find((&name, is_quoted), directive.text == "include_next") {
            Some(Header::Disk(path, number)) => self.include_file(path, number, span, macros),
            Some(Header::BuiltIn(parts)) => {
                *self.wants_system |= parts.iter().any(|part| part.is_of_library);
                // The system's adds what POSIX asks for.
                if let ("limits.h", Some(Header::Disk(path, number))) = (
                    name.as_str(),
                    self.search(&name, self.settings.directories.len()..self.directories.len()),
                ) {
                    self.include_file(path, number, span, macros)?;
                }
                self.open_parts(&parts, span, macros)
            }
            None if self.settings.path.is_none() => unsupported(
                span,
                format!(
                    "`#include {}`, which is not a built-in header (read the source as a `c::File`),",
                    spell(&rest)
                ),
            ),
            None if name.ends_with("intrin.h") || name == "arm_neon.h" => {
                unsupported(span, format!("`{name}`, a header of a processor's intrinsics,"))
            }
            None => {
                *self.wants_system = true;
                malformed(
                    span,
                    format!("the header `{name}` cannot be found; give its directory with -I"),
                )
            }
        }
    }

    fn include_file(
        &mut self,
        path: PathBuf,
        number: Option<usize>,
        span: Span,
        macros: &mut Macros<'a>,
    ) -> Result<()> {
        if !self.read_once.is_empty()
            && path.canonicalize().is_ok_and(|path| self.read_once.contains(&path))
        {
            return Ok(());
        }
        let name = path.display().to_string();
        let text = read_text(&path)
            .or_else(|error| malformed(span, format!("{name} cannot be read: {error}")))?;
        let is_system =
            number.map_or(self.file.is_system, |number| number >= self.settings.directories.len());
        self.open(name, text, Origin::Disk(path, number), is_system, macros)
    }
}
