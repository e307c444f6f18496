use rankwise_core::Csr;

use super::entries::{Entries, Places};
use super::shape::{Layout, Shape};
use crate::error::{Outcome, listed, quoted, refuse};
use crate::input::room;
use crate::numpy::Archive;

pub(crate) fn is_scipy(archive: &Archive) -> bool {
    archive.contains("format.npy")
}

/// Reads what `scipy.sparse.save_npz` writes for a CSR, CSC or COO matrix.
pub(crate) fn read_scipy(
    mut archive: Archive,
    layout: Layout,
    notes: &mut Vec<String>,
) -> Outcome<Csr> {
    if !is_scipy(&archive) {
        let members = listed(archive.member_names());
        refuse!("this is not a matrix from scipy.sparse.save_npz; its members are {members}");
    }
    let format = archive.array("format")?.strings()?.concat();
    let sizes: Vec<f64> = archive.array("shape")?.numbers()?.collect();
    let [rows, columns] = sizes[..] else { refuse!("the array does not have two axes") };
    let shape = Shape::new(rows, columns, layout)?;
    let length = archive.numbers("data")?.len();
    let (places, values) = rayon::join(
        || read_places(&archive, &format, shape, length),
        || archive.clone().numbers("data")?.into_vec((length, 1)),
    );
    let ([rows, columns], values) = (places?, values?);
    if let Some((entry, problem)) = values
        .iter()
        .enumerate()
        .find_map(|(at, &value)| Some((at, layout.check_value(value).err()?)))
    {
        let (row, column) = (rows.into_list()[entry], columns.into_list()[entry]);
        refuse!("at [{row}, {column}] {}", problem.cause);
    }
    let (rows, columns) = if layout.transpose { (columns, rows) } else { (rows, columns) };
    Entries::listed(rows, columns.into_list(), values, layout).into_matrix(shape, notes)
}

/// The rows and the columns of so many entries.
fn read_places(
    archive: &Archive,
    format: &str,
    shape: Shape,
    length: usize,
) -> Outcome<[Places; 2]> {
    let list = |name, axis| -> Outcome<_> {
        let mut indices = room(length);
        let mut archive = archive.clone();
        let numbers = archive.numbers(name)?.with_len(length)?;
        numbers.try_for_each_chunk(|numbers| shape.extend_indices(&mut indices, axis, numbers))?;
        Ok(Places::Listed(indices))
    };
    Ok(match format {
        "csr" => [compressed(archive.clone(), shape.rows, length)?, list("indices", 1)?],
        "csc" => [list("indices", 0)?, compressed(archive.clone(), shape.columns, length)?],
        "coo" if archive.contains("coords.npy") => {
            let both = Vec::from_iter(archive.clone().array("coords")?.numbers()?);
            if both.len() != length.saturating_mul(2) {
                refuse!("\"coords\" does not have two numbers for each of the {length} entries");
            }
            let (mut rows, mut columns) = (Vec::new(), Vec::new());
            shape.extend_indices(&mut rows, 0, &both[..length])?;
            shape.extend_indices(&mut columns, 1, &both[length..])?;
            [rows, columns].map(Places::Listed)
        }
        "coo" => [list("row", 0)?, list("col", 1)?],
        other => refuse!("the sparse format is {}; save matrix.tocsr() instead", quoted(other)),
    })
}

/// The rows of a CSR matrix, or the columns of a CSC matrix.
fn compressed(mut archive: Archive, size: u32, entries: usize) -> Outcome<Places> {
    let offsets: Vec<f64> = archive.array("indptr")?.numbers()?.collect();
    let spans = offsets.first() == Some(&0.0) && offsets.last() == Some(&(entries as f64));
    if offsets.len() != size as usize + 1 || !spans || !offsets.is_sorted() {
        refuse!("\"indptr\" must rise from 0 to {entries} in {size} steps");
    }
    Ok(Places::Counted(
        offsets.windows(2).map(|span| span[1] as usize - span[0] as usize).collect(),
    ))
}
