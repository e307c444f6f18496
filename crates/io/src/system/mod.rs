//! Linear systems: named matrices from a folder, a NumPy archive or a MATLAB file.

mod folder;
mod matlab;
mod variables;

use std::path::Path;

use variables::{Variables, is_wanted};

use crate::error::{Outcome, Problem, refuse, with_notes};
use crate::input::Source;
use crate::numpy::{Archive, ZIP_MAGIC, read_dense};
use crate::{Format, Order, Result, Values};

/// The matrices of E·dx/dt = Ax + Bu, y = Cx + Du, or of its like in discrete time.
///
/// A vector has been turned to fit, but whether the sizes agree is for the caller to check.
#[derive(Clone, Debug, PartialEq)]
pub struct SystemFile {
    /// The state matrix.
    pub a: Values,
    /// The input matrix.
    pub b: Values,
    /// The output matrix.
    pub c: Values,
    /// The feedthrough, unless it is absent, empty or a single 0.
    pub d: Option<Values>,
    /// The descriptor matrix, unless it is absent or empty.
    pub e: Option<Values>,
    /// The sample time, if one is stored. It is 0 for a system that is said to be continuous.
    pub dt: Option<f64>,
    /// What the user should know. Each note names its file and is safe to print on a terminal.
    pub notes: Vec<String>,
}

/// Reads a system from a folder, a file or standard input (`-`). A file's content tells its format.
pub fn read_system(path: &Path) -> Result<SystemFile> {
    let mut notes = Vec::new();
    let variables = if path.is_dir() {
        folder::read_folder(path, &mut notes)?
    } else {
        read_file(path).map_err(|problem| problem.in_file(path))?
    };
    let system = with_notes(path, &mut notes, |notes| variables.into_system(notes))?;
    Ok(SystemFile { notes, ..system })
}

fn read_file(path: &Path) -> Outcome<Variables> {
    let source = Source::open(path)?;
    match Format::from_file_name(path) {
        _ if source.head().starts_with(ZIP_MAGIC) => read_archive(Archive::open(source)?),
        Some(Format::MatrixMarket | Format::Npy) => {
            refuse!("this is one matrix; name the folder that holds A, B and C")
        }
        _ => matlab::read_matlab(source),
    }
}

fn read_archive(mut archive: Archive) -> Outcome<Variables> {
    let members: Vec<String> = archive.member_names().map(|name| name.as_ref().into()).collect();
    let mut variables = Variables::default();
    for member in &members {
        match member.strip_suffix(".npy") {
            Some(name) if is_wanted(name) => {
                let values =
                    read_member(&mut archive, name).map_err(|Problem { cause, .. }| {
                        Problem::new(format!(
                            "{cause} (an .npz takes real, dense arrays; save sparse ones with \
                         scipy.io.savemat)"
                        ))
                    })?;
                variables.add(name, values);
            }
            name => variables.pass_over(name.unwrap_or(member)),
        }
    }
    Ok(variables)
}

fn read_member(archive: &mut Archive, name: &str) -> Outcome<Values> {
    if archive.numbers(name)?.len() == 1 {
        let values = archive.numbers(name)?.into_vec((1, 1))?;
        return Ok(Values::Dense { rows: 1, columns: 1, order: Order::RowMajor, values });
    }
    read_dense(Some(name), archive.reader(&format!("{name}.npy"))?)
}
