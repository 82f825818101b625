//! A C file with its headers.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::{Error, ErrorKind, Result, past_limit};
use super::lower;
use super::preprocess::{self, Library, MAX_SOURCE_BYTES, Settings, Texts};
use super::sources::{Place, Sources};
use super::unit::Unit;
use crate::ir::{Function, Global, Prototype, Span};

/// A C file, with what a compiler's `-I` and `-D` would say.
///
/// ```
/// use polylift::{args, frontend::c::File};
///
/// let mut file = File::new("scale.c", "int scale(int x) { return FACTOR * x; }").define("FACTOR", "3");
/// assert_eq!(file.function(None)?.interpret(args![5])?.value(), Some(15.into()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct File {
    /// Without one, no file is read.
    path: Option<PathBuf>,
    text: Arc<str>,
    directories: Vec<PathBuf>,
    /// As directives.
    definitions: String,
    /// What the last translation read.
    sources: Sources,
}

/// What an object file made from it defines.
#[cfg_attr(not(feature = "jit"), allow(dead_code, reason = "only an object has exports"))]
pub(crate) struct Exports {
    pub functions: Vec<Function>,
    pub variables: Vec<(Arc<Global>, Prototype)>,
}

impl File {
    /// The file at `path`, which holds `text`. Headers in quotes are looked for beside it.
    pub fn new(path: impl Into<PathBuf>, text: &str) -> File {
        File { path: Some(path.into()), ..File::alone(text) }
    }

    /// The same, with the text read from `path`.
    pub fn read(path: impl AsRef<Path>) -> std::io::Result<File> {
        Ok(File::new(path.as_ref(), &preprocess::read_text(path.as_ref())?))
    }

    pub(super) fn alone(text: &str) -> File {
        File {
            path: None,
            text: text.into(),
            directories: Vec::new(),
            definitions: String::new(),
            sources: Sources::default(),
        }
    }

    /// Also looks for headers in `directory`, after those given so far.
    pub fn include(mut self, directory: impl Into<PathBuf>) -> File {
        self.directories.push(directory.into());
        self
    }

    /// Defines a macro. `name` may have parameters, and `value` ends at its first line break.
    pub fn define(mut self, name: &str, value: &str) -> File {
        let line = format!("#define {name} {value}");
        self.definitions.extend([line.split(['\n', '\r']).next().unwrap_or_default(), "\n\n"]);
        self
    }

    /// Translates one function, as [`parse`](super::parse) does.
    pub fn function(&mut self, name: Option<&str>) -> Result<Function> {
        self.translate(None, |unit| lower::function(unit, unit.choose(name)?))
    }

    /// The functions with these names or, without any, all that are not `static`.
    #[cfg_attr(not(feature = "jit"), allow(dead_code, reason = "only an object has exports"))]
    pub(crate) fn exports(&mut self, names: &[&str], is_arm: bool) -> Result<Exports> {
        self.translate(Some(is_arm), |unit| {
            let mut items = Vec::new();
            for name in names.iter().enumerate().filter(|(at, name)| !names[..*at].contains(name)) {
                items.push(unit.choose(Some(name.1))?);
            }
            if names.is_empty() {
                items.extend(unit.exported_functions());
            }
            let functions =
                items.iter().map(|item| lower::function(unit, item)).collect::<Result<Vec<_>>>()?;
            let variables = lower::variables(unit)?;
            if functions.is_empty() && variables.is_empty() {
                return Err(Error::new(
                    ErrorKind::NoFunction,
                    Span::default(),
                    "the source defines nothing that is not `static`",
                ));
            }
            Ok(Exports { functions, variables })
        })
    }

    /// Where a span of the last translation lies: in this file, or in a header.
    pub fn locate(&self, span: Span) -> Option<Place<'_>> {
        self.sources.locate(span)
    }

    /// The text in which a span's line counts, without any line markers.
    pub fn lines(&self, span: Span) -> String {
        self.sources.lines(span).unwrap_or_default()
    }

    /// The headers that the last translation read, for a build system to watch.
    pub fn headers(&self) -> impl Iterator<Item = &Path> {
        self.sources.names().skip(1).filter(|name| *name != preprocess::DEFINITIONS).map(Path::new)
    }

    /// The built-in headers of the C library take no time to read, but hold only what is common.
    /// If they are not enough, the system's own are read instead.
    ///
    /// `object_is_arm` is `None` for the JIT, whose C is that of x86-64 and whose library is the host's.
    fn translate<T>(
        &mut self,
        object_is_arm: Option<bool>,
        work: impl Fn(&Unit) -> Result<T>,
    ) -> Result<T> {
        let is_arm = object_is_arm == Some(true);
        let has_arm_library = object_is_arm.unwrap_or(cfg!(target_arch = "aarch64"));
        if self.text.len() > MAX_SOURCE_BYTES {
            return past_limit(
                Span::default(),
                format!("the source is larger than {} MiB", MAX_SOURCE_BYTES >> 20),
            );
        }
        let File { path, text, directories, definitions, sources } = self;
        let mut attempt = |library| {
            let (texts, mut wants_system) = (Texts::default(), false);
            let settings = Settings {
                path: path.as_deref(),
                directories,
                definitions,
                library,
                is_arm,
                has_arm_library,
            };
            *sources = Sources::default();
            let tokens =
                preprocess::preprocess(text, &settings, &texts, (sources, &mut wants_system));
            (tokens.and_then(|tokens| work(&Unit::new(tokens, sources)?)), wants_system)
        };
        let result = match attempt(Library::BuiltIn) {
            (Err(error), true)
                if error.kind() != ErrorKind::Limit
                    && path.is_some()
                    && preprocess::has_system_headers(has_arm_library) =>
            {
                attempt(Library::System).0
            }
            (result, _) => result,
        };
        result.map_err(|error| {
            let name =
                self.locate(error.span()).map(|place| place.name).filter(|name| !name.is_empty());
            error.in_file(name)
        })
    }
}
