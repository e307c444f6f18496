//! A system as a folder with a file for each matrix.

use std::path::Path;

use super::variables::{Variables, is_wanted};
use crate::error::{Problem, with_notes};
use crate::input::Source;
use crate::sparse::{Layout, MatrixMarket};
use crate::{Format, MatrixOptions, Result, read_matrix};

pub(super) fn read_folder(folder: &Path, notes: &mut Vec<String>) -> Result<Variables> {
    let list = || folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<_, _>>();
    let mut paths: Vec<_> = list().map_err(|error: Problem| error.in_file(folder))?;
    paths.sort();
    let (mut variables, mut unread) = (Variables::default(), Vec::new());
    for path in &paths {
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = file_name.split('.').next().unwrap_or_default();
        let format = Format::from_file_name(path).filter(|_| is_wanted(name));
        match format {
            Some(Format::MatrixMarket | Format::Npy | Format::Npz) if variables.has(name) => {
                let cause = format!("another file in the folder also holds {name}; keep one");
                return Err(Problem::new(cause).in_file(path));
            }
            // Unlike other matrices, D and E may be empty.
            Some(Format::MatrixMarket) => {
                let read = |notes: &mut _| {
                    MatrixMarket::open(Source::open(path)?, Layout::default())?.into_values(notes)
                };
                variables.add(name, with_notes(path, notes, read)?);
            }
            Some(Format::Npy | Format::Npz) => {
                let file = read_matrix(path, &MatrixOptions::default())?;
                notes.extend(file.notes);
                variables.add(name, file.values);
            }
            _ => {
                variables.pass_over(&file_name);
                unread.extend(is_wanted(name).then(|| (name.to_owned(), path)));
            }
        }
    }
    match unread.into_iter().find(|(name, _)| !variables.has(name)) {
        Some((name, path)) => {
            let cause = format!("it cannot be read as {name}; save it as {name}.mtx, or move it");
            Err(Problem::new(cause).in_file(path))
        }
        None => Ok(variables),
    }
}
