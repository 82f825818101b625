//! The arguments of a run: numbers, files, random arrays, aliases and nulls.

use std::path::Path;

use polylift::ir::{Buffer, Layout, Parameter, Type, Value};

use crate::Failure;
use crate::feed::{self, At, Feed, Heap};
use crate::npy;
use crate::program::{Program, assignment};

/// The value of a float argument that is not set.
pub const DEFAULT_FLOAT: f64 = 1.5;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The contents of an array, a global, or a member such as `t.q` [default: seeded pseudo-random values]
    #[arg(long = "in", value_name = "ARRAY=FILE.npy", value_parser = assignment)]
    files: Vec<(String, String)>,
    /// Pass a pointer OFFSET elements into another argument
    #[arg(long, value_name = "ARRAY=OTHER+OFFSET", value_parser = alias)]
    alias: Vec<(String, String, usize)>,
    /// Pass a null pointer for an array
    #[arg(long, value_name = "ARRAY")]
    null: Vec<String>,
    /// The most memory for all the arrays that come from no file
    #[arg(long, value_name = "MIB", default_value_t = 8192)]
    max_array_mib: u32,
}

fn alias(text: &str) -> Result<(String, String, usize), &'static str> {
    let (name, place) = assignment(text)?;
    let (other, offset) = place.split_once('+').unwrap_or((&place, "0"));
    let offset = offset.parse().map_err(|_| "OFFSET must be a count of elements")?;
    Ok((name, other.into(), offset))
}

/// What is passed for one parameter.
#[derive(Clone)]
pub enum Input {
    Scalar(Value),
    Null,
    /// The buffer is longer than the shape only if an alias reaches further.
    Array {
        buffer: Buffer,
        shape: Vec<u64>,
    },
    /// Part of the `Array` at position `base`, whose elements have so many `units`.
    Alias {
        base: usize,
        offset: usize,
        units: usize,
        shape: Vec<u64>,
    },
    Pointees(Heap),
}

/// The arrays, for `--out`.
pub fn outputs<'a>(inputs: &'a [Input], parameters: &'a [Parameter]) -> Vec<npy::Output<'a>> {
    let mut outputs = Vec::new();
    let mut add = |name, layout, buffer, offset: usize, shape: &'a Vec<u64>| {
        outputs.push(npy::Output {
            name,
            layout,
            buffer,
            range: offset..offset + length(shape.iter().copied()),
            shape,
        })
    };
    for (input, parameter) in inputs.iter().zip(parameters) {
        match input {
            // What it points to has its name.
            _ if matches!(parameter.layout(), Layout::Pointer(_)) => {}
            Input::Array { buffer, shape } => {
                add(parameter.name(), parameter.layout(), buffer, 0, shape)
            }
            Input::Alias { base, offset, shape, .. }
                if let Input::Array { buffer, .. } = &inputs[*base] =>
            {
                add(parameter.name(), parameter.layout(), buffer, *offset, shape)
            }
            Input::Pointees(heap) => {
                heap.blocks.iter().filter(|block| !block.name.is_empty()).for_each(|block| {
                    add(&block.name, block.layout.clone(), &block.buffer, 0, &block.shape)
                })
            }
            _ => {}
        }
    }
    // Two `static` variables may have one name. The first keeps it.
    let mut seen = std::collections::HashSet::new();
    outputs.retain(|output| seen.insert(output.name));
    outputs
}

/// The product of some extents, or `usize::MAX` if it is greater.
fn length(extents: impl Iterator<Item = u64>) -> usize {
    usize::try_from(extents.fold(1, u64::saturating_mul)).unwrap_or(usize::MAX)
}

/// What the options say about each parameter, by position.
struct Sources<'a> {
    program: &'a Program,
    scalars: Vec<Option<Value>>,
    files: Vec<Option<&'a Path>>,
    nulls: Vec<bool>,
    /// How many numbers the loops reach behind each pointer.
    reached: Vec<Option<u64>>,
    /// The array that is not itself an alias, and the offset in it.
    aliases: Vec<Option<(usize, usize)>>,
}

impl Arguments {
    /// The arguments that are given an array, with the type of its elements.
    pub fn pointers(&self) -> Result<Vec<(String, Type)>, Failure> {
        let mut pointers = Vec::new();
        for (name, file) in &self.files {
            let unreadable = |error| format!("`{name}` cannot be read from {file}: {error}");
            pointers.push((name.clone(), npy::element_type(Path::new(file)).map_err(unreadable)?));
        }
        pointers.extend(self.null.iter().map(|name| (name.clone(), Type::U8)));
        let direct = pointers.clone();
        for (name, ..) in &self.alias {
            let target = |name: &&String| self.alias.iter().find(|a| a.0 == **name).map(|a| &a.1);
            let mut chain = std::iter::successors(Some(name), target).take(self.alias.len() + 1);
            let base = chain.find_map(|name| direct.iter().find(|(other, _)| other == name));
            pointers.push((name.clone(), base.map_or(Type::U8, |base| base.1)));
        }
        Ok(pointers)
    }

    pub fn load(&self, program: &Program) -> Result<Vec<Input>, Failure> {
        let count = program.signature.parameters().len();
        let mut sources = Sources {
            program,
            scalars: scalars(program)?,
            files: vec![None; count],
            nulls: vec![false; count],
            reached: vec![None; count],
            aliases: self.aliases(program)?,
        };
        for (name, file) in self.files.iter().filter(|own| !program.is_part(&own.0)) {
            let (position, _) = program.parameter("--in", name, true)?;
            if sources.aliases[position].is_some() {
                return Err(sources.error(position, "is given by both --in and --alias"));
            }
            sources.files[position] = Some(Path::new(file));
        }
        for name in &self.null {
            let (position, _) = program.parameter("--null", name, true)?;
            let is_base = sources.aliases.iter().flatten().any(|&(base, _)| base == position);
            if sources.files[position].is_some() || sources.aliases[position].is_some() || is_base {
                return Err(sources.error(position, "is named by --null, and by --in or --alias"));
            }
            sources.nulls[position] = true;
        }
        let new_feed = |reached| Feed {
            files: &self.files,
            values: &program.members,
            used: Vec::new(),
            reached,
            heap: Heap::default(),
            random: fastrand::Rng::with_seed(0),
        };
        let lacks_length = |at| {
            sources.parameter(at).is_pointees()
                || (sources.is_unnamed(at)
                    || sources.aliases[at].is_some_and(|(base, _)| sources.is_unnamed(base)))
                    && sources.extents(at).is_ok_and(|extents| extents.contains(&None))
        };
        let mut pointees = Default::default();
        if (0..count).any(lacks_length) {
            let known = Vec::from_iter(
                (0..count).map(|at| sources.sizes(at, &mut new_feed(Default::default()))),
            );
            let lengths = polylift::lengths(&program.function, &known)?;
            (sources.reached, pointees) = (lengths.arguments, lengths.pointees);
        }
        pointees.retain(|name, _| self.files.iter().all(|own| own.0 != *name));
        let bytes =
            pointees.values().map(|&[rows, bytes]| u128::from(rows) * u128::from(bytes.max(8)));
        sources.check_memory(bytes.sum(), self.max_array_mib)?;
        let mut feed = new_feed(pointees);
        let mut inputs: Vec<Input> = (0..count)
            .map(|position| sources.input(position, &mut feed))
            .collect::<Result<_, _>>()?;
        let mut parts =
            self.files.iter().filter(|own| program.is_part(&own.0)).chain(&program.members);
        if let Some((name, _)) = parts.find(|own| !feed.used.contains(&own.0)) {
            return Err(program.source.error(
                None,
                format!("`{name}` is not a member that this option can give a value"),
            ));
        }
        for position in 0..count {
            sources.fit_alias(position, &mut inputs)?;
        }
        Ok(inputs)
    }

    fn aliases(&self, program: &Program) -> Result<Vec<Option<(usize, usize)>>, Failure> {
        let mut direct = vec![None; program.signature.parameters().len()];
        for (name, other, offset) in &self.alias {
            let (position, alias) = program.parameter("--alias", name, true)?;
            let (target, base) = program.parameter("--alias", other, true)?;
            if alias.ty() != base.ty() || alias.layout().bytes() != base.layout().bytes() {
                let (a, b) = (alias.ty(), base.ty());
                let message = format!("--alias: `{name}` holds {a}, but `{other}` holds {b}");
                return Err(program.source.error(Some(alias.span()), message));
            }
            direct[position] = Some((target, *offset));
        }
        let follow = |(mut base, mut offset): (usize, usize)| {
            for _ in 0..direct.len() {
                match direct[base] {
                    Some((next, more)) => (base, offset) = (next, offset.saturating_add(more)),
                    None => return Ok((base, offset)),
                }
            }
            let name = program.signature.parameters()[base].name();
            let message = format!("--alias: `{name}` is an alias of itself");
            Err(program.source.error(None, message))
        };
        direct.iter().map(|a| a.map(follow).transpose()).collect()
    }
}

/// A value for each scalar parameter.
fn scalars(program: &Program) -> Result<Vec<Option<Value>>, Failure> {
    let (mut scalars, mut missing) = (program.scalars.clone(), Vec::new());
    for (parameter, value) in program.signature.parameters().iter().zip(&mut scalars) {
        if parameter.is_array() || parameter.is_pointees() || value.is_some() {
            continue;
        }
        if parameter.ty().is_float() {
            *value = Some(Value::from(DEFAULT_FLOAT).cast(parameter.ty()));
        } else {
            missing.push(parameter.name());
        }
    }
    let Some(first) = missing.first() else {
        return Ok(scalars);
    };
    let message = format!(
        "`{}` is missing a value for {}: give each as in --set {first}=100",
        program.function.name(),
        missing.join(", ")
    );
    let mut parameters = program.signature.parameters().iter();
    let place = parameters.find(|p| p.is_array()).map(Parameter::span);
    Err(program.source.error(place, message))
}

impl Sources<'_> {
    fn parameter(&self, position: usize) -> &Parameter {
        &self.program.signature.parameters()[position]
    }

    fn error(&self, position: usize, problem: impl std::fmt::Display) -> Failure {
        let parameter = self.parameter(position);
        let message = format!("`{}` {problem}", parameter.name());
        self.program.source.error(Some(parameter.span()), message)
    }

    /// The first is `None` for a pointer.
    fn extents(&self, position: usize) -> Result<Vec<Option<u64>>, Failure> {
        let extents = self.program.signature.extents(position, &self.scalars);
        let mut extents =
            extents.ok_or_else(|| self.error(position, "has extents that cannot be evaluated"))?;
        if let ([rows @ None, inner @ ..], Some(reached), true) =
            (&mut extents[..], self.reached[position], self.is_unnamed(position))
        {
            *rows = Some(reached.div_ceil(length(inner.iter().flatten().copied()).max(1) as u64));
        }
        extents.truncate(self.parameter(position).rank());
        Ok(extents)
    }

    /// How many numbers hold one element.
    fn units(&self, position: usize) -> usize {
        self.parameter(position).layout().bytes() / self.parameter(position).ty().bytes()
    }

    /// Whether it is an array that no option gives.
    fn is_unnamed(&self, at: usize) -> bool {
        self.parameter(at).is_array()
            && self.files[at].is_none()
            && self.aliases[at].is_none()
            && !self.nulls[at]
    }

    fn is_single(&self, position: usize, extents: &[Option<u64>], feed: &Feed) -> bool {
        let (parameter, layout) = (self.parameter(position), self.parameter(position).layout());
        let is_descriptor = matches!((extents, &layout), ([None | Some(1)], Layout::Record(..)))
            && self.files[position].is_none()
            && (layout.has_pointer() || feed.names_part_of(parameter.name()));
        extents.is_empty() || is_descriptor
    }

    /// The contents of an argument that may hold sizes: a scalar, a descriptor or a global.
    fn sizes(&self, position: usize, feed: &mut Feed) -> Option<Buffer> {
        if let Some(value) = self.scalars[position] {
            let mut buffer = Buffer::zeroed(value.ty(), 1)?;
            buffer.set(0, value);
            return Some(buffer);
        }
        let is_single = self.parameter(position).is_array()
            && self.is_single(position, &self.extents(position).ok()?, feed);
        match is_single.then(|| self.single(position, feed))? {
            Ok(Input::Array { buffer, .. }) => Some(buffer),
            _ => None,
        }
    }

    /// One value, whose parts the options may name.
    fn single(&self, position: usize, feed: &mut Feed) -> Result<Input, Failure> {
        let (parameter, shape) =
            (self.parameter(position), vec![1; self.parameter(position).rank()]);
        let mut bytes = parameter.initial().unwrap_or_default().to_vec();
        bytes.resize(parameter.layout().bytes(), 0);
        let has_initial = parameter.initial().is_some() || parameter.name() == "return";
        let filled = feed.fill(
            parameter.name(),
            &parameter.layout(),
            (At::Argument(position, 0), &mut bytes),
            has_initial,
        );
        filled.map_err(|problem| self.program.source.error(Some(parameter.span()), problem))?;
        Ok(Input::Array {
            buffer: self.starting_with(position, self.units(position), &bytes)?,
            shape,
        })
    }

    /// So many numbers, which are zero after `bytes`.
    fn starting_with(
        &self,
        position: usize,
        count: usize,
        bytes: &[u8],
    ) -> Result<Buffer, Failure> {
        let buffer = Buffer::zeroed(self.parameter(position).ty(), count);
        let mut buffer =
            buffer.ok_or_else(|| self.error(position, "is too large for the memory"))?;
        match buffer.as_bytes_mut() {
            Some(all) => all[..bytes.len()].copy_from_slice(bytes),
            None => bytes.iter().enumerate().for_each(|(index, byte)| _ = buffer.set(index, *byte)),
        }
        Ok(buffer)
    }

    fn input(&self, position: usize, feed: &mut Feed) -> Result<Input, Failure> {
        if let Some(value) = self.scalars[position] {
            return Ok(Input::Scalar(value));
        }
        if self.nulls[position] {
            return Ok(Input::Null);
        }
        let (parameter, layout) = (self.parameter(position), self.parameter(position).layout());
        if parameter.is_pointees() {
            return Ok(Input::Pointees(std::mem::take(&mut feed.heap)));
        }
        let extents = self.extents(position)?;
        let shape: Vec<u64> = extents.iter().map(|extent| extent.unwrap_or(0)).collect();
        match (self.aliases[position], self.files[position]) {
            (Some((base, offset)), _) => {
                Ok(Input::Alias { base, offset, units: self.units(position), shape })
            }
            _ if self.is_single(position, &extents, feed) => self.single(position, feed),
            (None, file)
                if let (Layout::Pointer(row), [declared]) = (&layout, &extents[..])
                    && (file.is_some() || parameter.initial().is_none()) =>
            {
                let rows = feed.rows(parameter.name(), row.as_deref(), At::Argument(position, 0));
                let rows = rows.map_err(|problem| {
                    self.program.source.error(Some(parameter.span()), problem)
                })?;
                let count = rows.max(declared.unwrap_or(0) as usize);
                Ok(Input::Array {
                    buffer: self.starting_with(position, count, &[])?,
                    shape: vec![count as u64],
                })
            }

            (None, Some(file)) => self.read(position, file, &extents),
            (None, None) if extents.contains(&None) => {
                let name = self.parameter(position).name();
                let mut problem =
                    format!("is a pointer of unknown length: give --in {name}=FILE.npy");
                if self.parameter(position).is_optional() {
                    problem += &format!(" or --null {name}");
                }
                Err(self.error(position, problem))
            }
            (None, None) => self.random(position, shape),
        }
    }

    fn read(
        &self,
        position: usize,
        file: &Path,
        extents: &[Option<u64>],
    ) -> Result<Input, Failure> {
        let path = file.display();
        let (buffer, shape) =
            npy::read(file, &self.parameter(position).layout(), self.parameter(position).ty())
                .map_err(|error| {
                    self.error(position, format!("cannot be read from {path}: {error}"))
                })?;
        // An array that aliases point into may have more rows than it declares.
        let is_shared = self.aliases.iter().flatten().any(|&(base, _)| base == position);
        let fits = |(dimension, (&has, needs)): (usize, (&u64, &Option<u64>))| {
            needs.is_none_or(|needs| has == needs || (has > needs && dimension == 0 && is_shared))
        };
        let same_rank = shape.len() == extents.len();
        if extents == [None] || (same_rank && shape.iter().zip(extents).enumerate().all(fits)) {
            return Ok(Input::Array { buffer, shape });
        }
        let show = |extent: Option<u64>| extent.map_or("[]".into(), |extent| format!("[{extent}]"));
        let needs: String = extents.iter().copied().map(show).collect();
        let has: String = shape.iter().copied().map(Some).map(show).collect();
        let has = if has.is_empty() { "no dimensions".into() } else { has };
        Err(self.error(position, format!("has shape {needs}, but {path} has {has}")))
    }

    /// The elements of an array that comes from no file: enough for each alias too.
    fn random_length(&self, position: usize) -> Result<usize, Failure> {
        let declared = |at: usize| -> Result<usize, Failure> {
            let extents = self.extents(at)?;
            let reached = self.reached[at].filter(|_| extents.contains(&None)).unwrap_or(0);
            Ok(length(extents.into_iter().map(|e| e.unwrap_or(0))).max(reached as usize))
        };
        let mut count = declared(position)?;
        for (other, alias) in self.aliases.iter().enumerate() {
            if let Some((_, offset)) = alias.filter(|&(base, _)| base == position) {
                count = count.max(offset.saturating_add(declared(other)?));
            }
        }
        Ok(count)
    }

    /// A system may grant more memory than it has, and then kill the process that fills it.
    /// `bytes` lie behind the pointers in memory.
    fn check_memory(&self, mut bytes: u128, most_mib: u32) -> Result<(), Failure> {
        for position in (0..self.files.len()).filter(|&at| self.is_unnamed(at)) {
            let size = self.parameter(position).layout().bytes() as u128;
            bytes += self.random_length(position)? as u128 * size;
            if bytes > u128::from(most_mib) << 20 {
                let problem =
                    format!("takes the arrays past {most_mib} MiB of memory; see --max-array-mib");
                return Err(self.error(position, problem));
            }
        }
        Ok(())
    }

    /// Floats between 0 and 1, or integers from 1 to 100. A global that the file defines is as it starts.
    fn random(&self, position: usize, shape: Vec<u64>) -> Result<Input, Failure> {
        let count = self.random_length(position)?;
        let (parameter, ty) = (self.parameter(position), self.parameter(position).ty());
        let mut buffer = self.starting_with(
            position,
            count * self.units(position),
            parameter.initial().unwrap_or_default(),
        )?;
        let mut random = fastrand::Rng::with_seed(position as u64);
        if parameter.initial().is_some() {
            return Ok(Input::Array { buffer, shape });
        } else if let layout = parameter.layout()
            && layout != Layout::Number(ty)
        {
            let elements = buffer.as_bytes_mut().unwrap_or_default().chunks_mut(layout.bytes());
            elements.for_each(|element| feed::randomize(&layout, element, &mut random));
        } else if let Some(elements) = buffer.as_mut_slice() {
            elements.fill_with(|| random.f64());
        } else if let Some(elements) = buffer.as_mut_slice() {
            elements.fill_with(|| random.f32());
        } else {
            let values = if ty == Type::Bool { 0..=1 } else { 1..=100 };
            for index in 0..count {
                buffer.set(index, random.u8(values.clone()));
            }
        }
        Ok(Input::Array { buffer, shape })
    }

    /// Checks that an alias lies within its base. A pointer gets all the rows that are left.
    fn fit_alias(&self, position: usize, inputs: &mut [Input]) -> Result<(), Failure> {
        let Some((base, offset)) = self.aliases[position] else {
            return Ok(());
        };
        let Ok([Input::Alias { shape, .. }, Input::Array { buffer, .. }]) =
            inputs.get_disjoint_mut([position, base])
        else {
            return Ok(());
        };
        let count = buffer.len() / self.units(base);
        if offset.saturating_add(length(shape.iter().copied())) > count {
            let name = self.parameter(base).name();
            let problem =
                format!("does not fit at offset {offset} in the {count} elements of `{name}`");
            return Err(self.error(position, problem));
        }
        if let [None, inner @ ..] = self.extents(position)?.as_slice() {
            let row = length(inner.iter().flatten().copied());
            shape[0] = (count - offset).checked_div(row).unwrap_or(0) as u64;
        }
        Ok(())
    }
}
