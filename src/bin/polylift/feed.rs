//! The members of structures, and the memory that pointers in memory lead to.
//!
//! An option names a member as `t.q`, whether C would write `t.q` or `t->q`.

use std::collections::BTreeMap;
use std::path::Path;

use polylift::ir::{Argument, Buffer, Layout, Pointees, Type, Value};

use crate::inputs::{DEFAULT_FLOAT, Input};
use crate::{npy, program};

/// Memory that is no argument itself.
#[derive(Clone)]
pub struct Block {
    pub name: String,
    pub layout: Layout,
    pub buffer: Buffer,
    pub shape: Vec<u64>,
}

/// A byte of an argument, by its position, or of a block, by its number.
#[derive(Clone, Copy)]
pub enum At {
    Argument(usize, usize),
    Block(usize, usize),
}

#[derive(Clone, Default)]
pub struct Heap {
    pub blocks: Vec<Block>,
    /// Where an address is kept, and the block and the byte of it that it points to.
    links: Vec<(At, usize, usize)>,
}

pub struct Feed<'a> {
    pub files: &'a [(String, String)],
    pub values: &'a [(String, String)],
    /// The names of the options that have found their places.
    pub used: Vec<String>,
    /// The rows, and the bytes of one, that the loops reach behind each pointer.
    pub reached: BTreeMap<String, [u64; 2]>,
    pub heap: Heap,
    pub random: fastrand::Rng,
}

/// Calls `call` with the addresses in place. Outside calls they are null, so that runs compare.
pub fn with_arguments<T>(inputs: &mut [Input], call: impl FnOnce(Vec<Argument<'_>>) -> T) -> T {
    link(inputs, |block, offset| block.as_bytes().as_ptr().addr() + offset);
    let (mut pointees, mut position) = (Pointees::new(), None);
    let argument = |(at, input): (usize, _)| match input {
        &mut Input::Scalar(value) => Argument::from(value),
        Input::Null => Argument::null(),
        Input::Array { buffer, .. } => Argument::from(buffer),
        Input::Alias { base, offset, units, .. } => Argument::alias(*base, *offset * *units),
        Input::Pointees(heap) => {
            heap.blocks.iter_mut().for_each(|block| _ = pointees.add(&mut block.buffer));
            position = Some(at);
            Argument::null()
        }
    };
    let mut arguments = Vec::from_iter(inputs.iter_mut().enumerate().map(argument));
    if let Some(position) = position {
        arguments[position] = Argument::from(&mut pointees);
    }
    let result = call(arguments);
    link(inputs, |_, _| 0);
    result
}

fn link(inputs: &mut [Input], address: impl Fn(&Buffer, usize) -> usize) {
    let [arguments @ .., Input::Pointees(heap)] = inputs else { return };
    for &(at, block, offset) in &heap.links {
        let address = address(&heap.blocks[block].buffer, offset).to_le_bytes();
        let (buffer, start) = match at {
            At::Block(number, start) => (&mut heap.blocks[number].buffer, start),
            At::Argument(position, start)
                if let Input::Array { buffer, .. } = &mut arguments[position] =>
            {
                (buffer, start)
            }
            At::Argument(..) => continue,
        };
        buffer.as_bytes_mut().expect("an address is no `bool`")[start..][..8]
            .copy_from_slice(&address);
    }
}

/// A float between 0 and 1, or an integer from 1 to 100, in each number of an element.
pub fn randomize(layout: &Layout, bytes: &mut [u8], random: &mut fastrand::Rng) {
    layout.for_each_leaf(&mut |offset, leaf| {
        let bytes = &mut bytes[offset..][..leaf.bytes()];
        match *leaf {
            Layout::Number(ty) | Layout::Complex(ty) => {
                for number in bytes.chunks_mut(ty.bytes()) {
                    put(
                        number,
                        if ty.is_float() {
                            random.f64().into()
                        } else {
                            Value::from(random.u8(if ty == Type::Bool { 0..=1 } else { 1..=100 }))
                        }
                        .cast(ty),
                    );
                }
            }
            Layout::Float16 => bytes.copy_from_slice(&random.u16(0x2c00..0x3c00).to_le_bytes()),
            Layout::BFloat16 => bytes.copy_from_slice(&random.u16(0x3d80..0x3f80).to_le_bytes()),
            _ => {}
        }
    });
}

fn number_type(layout: &Layout) -> Type {
    if let Layout::Number(ty) = layout { *ty } else { Type::U8 }
}

fn put(bytes: &mut [u8], value: Value) {
    let mut one = Buffer::zeroed(value.ty(), 1).expect("there is memory for one number");
    one.set(0, value);
    bytes.copy_from_slice(one.as_bytes());
}

fn find<'a>(options: &'a [(String, String)], name: &str) -> Option<&'a str> {
    options.iter().rfind(|own| own.0 == name).map(|own| own.1.as_str())
}

impl At {
    fn plus(self, bytes: usize) -> At {
        match self {
            At::Argument(position, start) => At::Argument(position, start + bytes),
            At::Block(number, start) => At::Block(number, start + bytes),
        }
    }
}

impl Feed<'_> {
    pub fn names_part_of(&self, name: &str) -> bool {
        self.files
            .iter()
            .chain(self.values)
            .any(|own| own.0.strip_prefix(name).is_some_and(|rest| rest.starts_with('.')))
    }

    /// Gives the `bytes` of one value what the options say. The rest keeps its `initial` values.
    pub fn fill(
        &mut self,
        name: &str,
        layout: &Layout,
        (at, bytes): (At, &mut [u8]),
        has_initial: bool,
    ) -> Result<(), String> {
        let file = find(self.files, name);
        match (layout, find(self.values, name)) {
            (Layout::Pointer(pointee), _) => return self.point(name, pointee.as_deref(), at),
            (Layout::Number(ty), Some(text)) => put(
                bytes,
                program::parse(*ty, text)
                    .ok_or_else(|| format!("--set {name}: `{text}` is not a value of type {ty}"))?,
            ),
            _ if let Some(file) = file => {
                let mut element = layout;
                while let Layout::Array(_, inner) = element {
                    element = inner;
                }
                let read = self.read(name, file, element)?.buffer;
                if read.as_bytes().len() != bytes.len() {
                    return Err(format!(
                        "`{name}` has {} elements, which {file} has not",
                        bytes.len() / element.bytes()
                    ));
                }
                bytes.copy_from_slice(read.as_bytes());
            }
            (Layout::Record(_, members), _) => {
                for member in members.iter() {
                    let name = if member.name.is_empty() {
                        name.into()
                    } else {
                        format!("{name}.{}", member.name)
                    };
                    // In a union, the members that no option names must leave the others alone.
                    let overlaps =
                        members.iter().filter(|other| other.offset == member.offset).count() > 1;
                    let place = (
                        at.plus(member.offset),
                        &mut bytes[member.offset..][..member.layout.bytes()],
                    );
                    self.fill(&name, &member.layout, place, has_initial || overlaps)?;
                }
                return Ok(());
            }
            (_, Some(_)) => {
                return Err(format!("`{name}` is not one number: give --in {name}=FILE.npy"));
            }
            _ if has_initial => {}
            (Layout::Number(ty), _) if ty.is_float() => {
                put(bytes, Value::from(DEFAULT_FLOAT).cast(*ty))
            }
            (Layout::Number(_), _) => {
                return Err(format!("`{name}` is missing a value: give it as in --set {name}=100"));
            }
            _ => randomize(layout, bytes, &mut self.random),
        }
        self.used.push(name.into());
        Ok(())
    }

    fn read(&mut self, name: &str, file: &str, layout: &Layout) -> Result<Block, String> {
        let (buffer, shape) = npy::read(Path::new(file), layout, number_type(layout))
            .map_err(|error| format!("`{name}` cannot be read from {file}: {error}"))?;
        self.used.push(name.into());
        Ok(Block { name: name.into(), layout: layout.clone(), buffer, shape })
    }

    /// Points the pointer `at` to its file, or to a structure if options name its members.
    fn point(&mut self, name: &str, pointee: Option<&Layout>, at: At) -> Result<(), String> {
        let (number, file) = (self.heap.blocks.len(), find(self.files, name));
        let empty = |layout: &Layout| Block {
            name: String::new(),
            layout: layout.clone(),
            buffer: Buffer::from(vec![0u8; layout.bytes()]),
            shape: Vec::new(),
        };
        match (pointee, file) {
            (Some(table @ Layout::Pointer(row)), _)
                if file.is_some() || self.reached.contains_key(name) =>
            {
                self.heap.blocks.push(empty(table));
                let rows = self.rows(name, row.as_deref(), At::Block(number, 0))?;
                self.heap.blocks[number].buffer = Buffer::from(vec![0u64; rows]);
            }
            (Some(layout), Some(file)) => {
                let block = self.read(name, file, layout)?;
                self.heap.blocks.push(block);
            }
            (None, Some(file)) => {
                let ty = npy::element_type(Path::new(file))
                    .map_err(|error| format!("`{name}` cannot be read from {file}: {error}"))?;
                let block = self.read(name, file, &Layout::Number(ty))?;
                self.heap.blocks.push(block);
            }
            (Some(layout), None) if self.names_part_of(name) => {
                let mut bytes = vec![0; layout.bytes()];
                self.heap.blocks.push(Block { name: name.into(), ..empty(layout) });
                self.fill(name, layout, (At::Block(number, 0), &mut bytes), false)?;
                self.heap.blocks[number].buffer = Buffer::from(bytes);
            }
            (Some(layout), None) if let Some(mut block) = self.random_rows(name, layout) => {
                block.shape.remove(0);
                self.heap.blocks.push(block);
            }
            _ => return Ok(()),
        }
        self.heap.links.push((at, number, 0));
        Ok(())
    }

    /// As many as the loops reach, if that is known.
    fn random_rows(&mut self, name: &str, layout: &Layout) -> Option<Block> {
        let (&[rows, bytes], size) = (self.reached.get(name)?, layout.bytes().max(1));
        let (columns, ty) = (bytes.div_ceil(size as u64), number_type(layout));
        let mut buffer = Buffer::zeroed(ty, (rows * columns) as usize * size / ty.bytes())?;
        for element in buffer.as_bytes_mut().unwrap_or_default().chunks_mut(size) {
            randomize(layout, element, &mut self.random);
        }
        Some(Block {
            name: name.into(),
            layout: layout.clone(),
            buffer,
            shape: vec![rows, columns],
        })
    }

    /// Points the table `at` to its rows, and gives how many those are.
    pub fn rows(&mut self, name: &str, element: Option<&Layout>, at: At) -> Result<usize, String> {
        let advice =
            || format!("`{name}` is a table of rows: give --in {name}=FILE.npy, with a matrix");
        let element =
            element.filter(|own| !matches!(own, Layout::Pointer(_))).ok_or_else(advice)?;
        let block = match find(self.files, name) {
            Some(file) => self.read(name, file, element)?,
            None => self.random_rows(name, element).ok_or_else(advice)?,
        };
        let &[rows, _, ..] = &block.shape[..] else { return Err(advice()) };
        let (rows, bytes) = (rows as usize, block.buffer.as_bytes().len());
        if rows > bytes.max(1 << 20) {
            return Err(format!("`{name}` has too many empty rows"));
        }
        self.heap.links.extend(
            (0..rows).map(|row| (at.plus(8 * row), self.heap.blocks.len(), row * (bytes / rows))),
        );
        self.heap.blocks.push(block);
        Ok(rows)
    }
}
