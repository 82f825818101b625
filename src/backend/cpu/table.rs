//! A data object of words and addresses, through which code in a module finds everything else.

use cranelift_module::{DataDescription, DataId, FuncId, Module};

use super::Error;
use super::ssa::{CallSite, Import, Routine};

pub(super) enum Word<'a> {
    Number(usize),
    Function(FuncId),
    Data(DataId),
    /// The address of these bytes, which follow the words.
    Bytes(&'a [u8]),
}

/// What an import needs from outside its program.
pub(super) enum Outside<'a> {
    Routine(Routine),
    Site(&'a CallSite),
}

/// A word for each import of the program with these units.
pub(super) fn imports<'a>(
    imports: &'a [Import],
    units: &[FuncId],
    mut find: impl FnMut(Outside<'a>) -> Result<Word<'a>, Error>,
) -> Result<Vec<Word<'a>>, Error> {
    let word = |import: &'a Import| match import {
        Import::Routine(routine) => find(Outside::Routine(*routine)),
        Import::Site(site) => find(Outside::Site(site)),
        Import::Unit(unit) => Ok(Word::Function(units[*unit as usize])),
        Import::Table(table) => Ok(Word::Bytes(bytemuck::cast_slice(table))),
    };
    imports.iter().map(word).collect()
}

pub(super) fn define(module: &mut impl Module, words: &[Word]) -> Result<DataId, Error> {
    let id = module.declare_anonymous_data(false, false)?;
    let (mut data, mut bytes) = (DataDescription::new(), vec![0; 8 * words.len().max(1)]);
    for (at, word) in (0..).step_by(8).zip(words) {
        match *word {
            Word::Number(number) => {
                bytes[at as usize..][..8].copy_from_slice(&number.to_le_bytes())
            }
            Word::Function(function) => {
                let function = module.declare_func_in_data(function, &mut data);
                data.write_function_addr(at, function);
            }
            Word::Data(other) => {
                let other = module.declare_data_in_data(other, &mut data);
                data.write_data_addr(at, other, 0);
            }
            Word::Bytes(more) => {
                let own = module.declare_data_in_data(id, &mut data);
                bytes.resize(bytes.len().next_multiple_of(16), 0);
                data.write_data_addr(at, own, bytes.len() as i64);
                bytes.extend(more);
            }
        }
    }
    data.define(bytes.into());
    data.set_align(16);
    module.define_data(id, &data)?;
    Ok(id)
}
