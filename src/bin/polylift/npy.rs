//! Arrays in NumPy's `.npy` files.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter};
use std::ops::Range;
use std::path::Path;

use npyz::{NpyFile, Order, WriterBuilder};
use polylift::ir::{Buffer, Element, Type};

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

/// The elements in row-major order, and the shape.
pub fn read(path: &Path, ty: Type) -> io::Result<(Buffer, Vec<u64>)> {
    let file = NpyFile::new(BufReader::new(File::open(path)?))?;
    let shape = file.shape().to_vec();
    if shape.iter().copied().fold(1, u64::saturating_mul) != file.len() {
        return Err(io::Error::other("its shape is too large"));
    }
    Ok((for_type!(ty, read_elements(file))?, shape))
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
        for_type!(output.buffer.ty(), write_elements(file, output))?;
    }
    for name in outputs.iter().map(file_name) {
        fs::rename(aside.path().join(&name), directory.join(&name))?;
    }
    Ok(())
}

fn write_elements<T: Element + npyz::AutoSerialize>(file: File, output: &Output) -> io::Result<()> {
    let elements = output.buffer.as_slice::<T>().unwrap_or_default();
    let mut writer = npyz::WriteOptions::new()
        .default_dtype()
        .shape(output.shape)
        .writer(BufWriter::new(file))
        .begin_nd()?;
    writer.extend(elements[output.range.clone()].iter().copied())?;
    writer.finish()
}
