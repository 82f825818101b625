//! Arrays in NumPy's `.npy` files.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read};
use std::ops::Range;
use std::path::Path;

use npyz::{DType, Field, NpyFile, NpyHeader, Order, TypeChar, WriterBuilder};
use polylift::ir::{Buffer, Element, Layout, Type};

/// Calls a function that is generic over the element type.
macro_rules! for_type {
    ($ty:expr, $function:ident($($argument:expr),*)) => {
        match $ty {
            polylift::ir::Type::Bool => $function::<bool>($($argument),*),
            polylift::ir::Type::I8 => $function::<i8>($($argument),*),
            polylift::ir::Type::I16 => $function::<i16>($($argument),*),
            polylift::ir::Type::I32 => $function::<i32>($($argument),*),
            polylift::ir::Type::I64 => $function::<i64>($($argument),*),
            polylift::ir::Type::U8 => $function::<u8>($($argument),*),
            polylift::ir::Type::U16 => $function::<u16>($($argument),*),
            polylift::ir::Type::U32 => $function::<u32>($($argument),*),
            polylift::ir::Type::U64 => $function::<u64>($($argument),*),
            polylift::ir::Type::F32 => $function::<f32>($($argument),*),
            polylift::ir::Type::F64 => $function::<f64>($($argument),*),
            other => Err(std::io::Error::other(format!("NumPy has no type for {other}"))),
        }
    };
}

/// The type of the numbers in a file.
pub fn element_type(path: &Path) -> io::Result<Type> {
    fn holds<T: npyz::Deserialize>(dtype: &npyz::DType) -> io::Result<bool> {
        Ok(T::reader(dtype).is_ok())
    }
    use Type::*;
    let dtype = NpyFile::new(BufReader::new(File::open(path)?))?.dtype();
    let mut types = [F64, F32, I64, I32, I16, I8, U64, U32, U16, U8].into_iter();
    let found = types.find(|&ty| for_type!(ty, holds(&dtype)).unwrap_or(false));
    found.ok_or_else(|| io::Error::other(format!("it holds {}, not numbers", dtype.descr())))
}

/// The elements in row-major order, as numbers of type `ty`, and the shape.
pub fn read(path: &Path, layout: &Layout, ty: Type) -> io::Result<(Buffer, Vec<u64>)> {
    let mut reader = BufReader::new(File::open(path)?);
    let header = NpyHeader::from_reader(&mut reader)?;
    let shape = header.shape().to_vec();
    if shape.iter().copied().fold(1, u64::saturating_mul) != header.len() {
        return Err(io::Error::other("its shape is too large"));
    }
    match layout {
        Layout::Number(_) => {
            Ok((for_type!(ty, read_elements(NpyFile::with_header(header, reader)))?, shape))
        }
        _ => Ok((read_structured(&header, reader, layout, ty)?, shape)),
    }
}

/// NumPy's type for a C type. Of a union it has the first member, and of `__bf16` the bits.
fn dtype(layout: &Layout) -> DType {
    let plain = |kind: char| {
        DType::Plain(
            format!("{}{kind}{}", if layout.bytes() == 1 { '|' } else { '<' }, layout.bytes())
                .parse()
                .expect("NumPy has this type"),
        )
    };
    match layout {
        Layout::Number(Type::Bool) => plain('b'),
        Layout::Number(ty) if ty.is_signed() => plain('i'),
        Layout::Number(Type::F32 | Type::F64) | Layout::Float16 => plain('f'),
        Layout::Complex(_) => plain('c'),
        Layout::Array(count, element) => DType::Array(*count as u64, Box::new(dtype(element))),
        Layout::Record(bytes, members) => {
            let padding = |bytes: usize| {
                (bytes > 0).then(|| Field {
                    name: String::new(),
                    dtype: DType::Plain(format!("|V{bytes}").parse().expect("NumPy has this type")),
                })
            };
            let (mut fields, mut end) = (Vec::new(), 0);
            for member in members.iter().filter(|member| member.layout.bytes() > 0) {
                let Some(gap) = member.offset.checked_sub(end) else { continue };
                let name = if member.name.is_empty() {
                    format!("f{}", fields.len())
                } else {
                    member.name.clone()
                };
                fields.extend(
                    padding(gap).into_iter().chain([Field { name, dtype: dtype(&member.layout) }]),
                );
                end = member.offset + member.layout.bytes();
            }
            DType::Record(fields.into_iter().chain(padding(bytes - end)).collect())
        }
        _ => plain('u'),
    }
}

/// One number in an element.
struct Number {
    /// The names of the fields that lead to it.
    path: String,
    offset: usize,
    kind: TypeChar,
    bytes: usize,
}

/// Finds the numbers in an element, up to one more than `most`.
fn numbers(
    dtype: &DType,
    (path, offset): (&str, usize),
    most: usize,
    found: &mut Vec<Number>,
) -> Option<()> {
    let mut end = offset;
    let mut part = |dtype: &DType, path: &str, found: &mut Vec<_>| {
        numbers(dtype, (path, end), most, found)?;
        end = end.checked_add(dtype.num_bytes().filter(|bytes| *bytes > 0)?)?;
        (found.len() <= most).then_some(())
    };
    match dtype {
        DType::Plain(ty) if ty.type_char() == TypeChar::RawData => {}
        DType::Plain(ty) if ty.endianness() == npyz::Endianness::Big => return None,
        DType::Plain(ty) => found.push(Number {
            path: path.into(),
            offset,
            kind: ty.type_char(),
            bytes: ty.num_bytes()?,
        }),
        DType::Array(count, element) => {
            (0..(*count).min(most as u64 + 1)).try_for_each(|_| part(element, path, found))?
        }
        DType::Record(fields) => fields
            .iter()
            .try_for_each(|field| part(&field.dtype, &format!("{path}.{}", field.name), found))?,
    }
    Some(())
}

/// Pairs the numbers by name or, if their names differ, in order.
fn pairs(from: Vec<Number>, to: Vec<Number>) -> Option<Vec<(Number, Number)>> {
    let names = |list: &[Number]| BTreeSet::from_iter(list.iter().map(|own| own.path.clone()));
    let (is_by_name, mut lists) = (names(&from) == names(&to), [from, to]);
    if is_by_name {
        lists.iter_mut().for_each(|list| list.sort_by(|a, b| a.path.cmp(&b.path)));
    }
    let [from, to] = lists;
    let form = |own: &Number| (own.kind, own.bytes);
    from.iter().map(form).eq(to.iter().map(form)).then(|| from.into_iter().zip(to).collect())
}

/// The file may be packed where C pads.
fn read_structured(
    header: &NpyHeader,
    reader: impl Read,
    layout: &Layout,
    ty: Type,
) -> io::Result<Buffer> {
    let (theirs, ours, size) = (header.dtype(), dtype(layout), layout.bytes());
    let [from, to] = [&theirs, &ours].map(|dtype| {
        let mut found = Vec::new();
        numbers(dtype, ("", 0), size, &mut found).map(|()| found)
    });
    let paired = from.zip(to).and_then(|(from, to)| pairs(from, to));
    let Some((paired, stride @ 1..)) = paired.zip(theirs.num_bytes()) else {
        return Err(io::Error::other(format!(
            "it holds {}, but the argument holds {}",
            theirs.descr(),
            ours.descr()
        )));
    };
    let (mut bytes, wanted) = (Vec::new(), header.len().saturating_mul(stride as u64));
    if reader.take(wanted).read_to_end(&mut bytes)? as u64 != wanted {
        return Err(io::Error::other("it is shorter than its header says"));
    }
    let mut elements = Vec::from_iter(bytes.chunks(stride));
    if header.order() == Order::Fortran {
        elements = row_major(&elements, header.shape());
    }
    let mut buffer =
        Buffer::zeroed(ty, elements.len() * size / ty.bytes()).ok_or(io::ErrorKind::OutOfMemory)?;
    for (element, source) in
        buffer.as_bytes_mut().unwrap_or_default().chunks_mut(size).zip(elements)
    {
        for (from, to) in &paired {
            element[to.offset..][..to.bytes].copy_from_slice(&source[from.offset..][..to.bytes]);
        }
    }
    Ok(buffer)
}

/// The bytes of an element, which are written as they are.
struct Raw<'a>(&'a [u8]);

impl<'a> npyz::Serialize for Raw<'a> {
    type TypeWriter = Raw<'a>;

    fn writer(_: &DType) -> Result<Raw<'a>, npyz::DTypeError> {
        Ok(Raw(&[]))
    }
}

impl<'a> npyz::TypeWrite for Raw<'a> {
    type Value = Raw<'a>;

    fn write_one<W: io::Write>(&self, mut writer: W, value: &Raw<'a>) -> io::Result<()> {
        writer.write_all(value.0)
    }
}

fn read_elements<T: Element + npyz::Deserialize>(
    file: NpyFile<BufReader<File>>,
) -> io::Result<Buffer> {
    let (dtype, order, shape) = (file.dtype(), file.order(), file.shape().to_vec());
    let wrong_type = |_| format!("it holds {}, but the argument holds {}", dtype.descr(), T::TYPE);
    let reader = file.data::<T>().map_err(wrong_type).map_err(io::Error::other)?;
    let elements: io::Result<Vec<T>> = reader.collect();
    let elements = elements.map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => io::Error::other("it is shorter than its header says"),
        _ => error,
    })?;
    Ok(Buffer::from(match order {
        Order::C => elements,
        Order::Fortran => row_major(&elements, &shape),
    }))
}

fn row_major<T: Copy>(column_major: &[T], shape: &[u64]) -> Vec<T> {
    // The last subscript is the lowest digit of one position, and the highest of the other.
    let element = |mut position: usize| {
        let mut source = 0;
        for extent in shape.iter().rev().map(|&extent| extent as usize) {
            source = source * extent + position % extent;
            position /= extent;
        }
        column_major[source]
    };
    (0..column_major.len()).map(element).collect()
}

/// Some elements of a buffer, to be written as `NAME.npy`.
pub struct Output<'a> {
    pub name: &'a str,
    pub buffer: &'a Buffer,
    pub layout: Layout,
    /// In elements of that layout.
    pub range: Range<usize>,
    pub shape: &'a [u64],
}

/// Writes the files aside, and moves them into `directory` only when all are complete.
pub fn write_all(directory: &Path, outputs: &[Output]) -> io::Result<()> {
    fs::create_dir_all(directory)?;
    let aside = tempfile::tempdir_in(directory)?;
    let file_name = |output: &Output| format!("{}.npy", output.name);
    for output in outputs {
        let file = File::create(aside.path().join(file_name(output)))?;
        let (size, options) =
            (output.layout.bytes(), npyz::WriteOptions::new().dtype(dtype(&output.layout)));
        let mut writer = options.shape(output.shape).writer(BufWriter::new(file)).begin_nd()?;
        writer.extend(
            output.buffer.as_bytes()[size * output.range.start..size * output.range.end]
                .chunks(size)
                .map(Raw),
        )?;
        writer.finish()?;
    }
    for name in outputs.iter().map(file_name) {
        fs::rename(aside.path().join(&name), directory.join(&name))?;
    }
    Ok(())
}
