//! A matrix from an `.npy` array, whose bytes are never in memory as a whole.

use std::io::{self, Read};

use super::header::Header;
use crate::error::{Outcome, refuse};
use crate::input::check_size;
use crate::matrix::{Order, Values, room_for};

/// How much is decoded at a time: a multiple of every element's size that stays in the cache.
const CHUNK_BYTES: u64 = 256 << 10;

/// Reads an array of two axes, or of one as a column. `name` is that of an archive's member.
pub(crate) fn read_dense(name: Option<&str>, mut reader: impl Read) -> Outcome<Values> {
    let (header, mut chunk) = Header::read(name, &mut reader)?;
    let (rows, columns) = match header.shape()[..] {
        [rows] => (rows, 1),
        [rows, columns] => (rows, columns),
        ref shape => refuse!(
            "the array has {} axes, of sizes {shape:?}, but a matrix has two; reshape it to a row \
             for each observation",
            shape.len()
        ),
    };
    let decode = header.decoder()?;
    let mut values = room_for(rows, columns)?;
    let (wanted, mut held) = (header.bytes().unwrap_or(u64::MAX), 0);
    check_size(wanted)?;
    loop {
        reader.by_ref().take(CHUNK_BYTES - chunk.len() as u64).read_to_end(&mut chunk)?;
        held += chunk.len() as u64;
        if chunk.is_empty() || held > wanted {
            break;
        }
        decode(&chunk, &mut values);
        chunk.clear();
    }
    header.check_held(held + io::copy(&mut reader, &mut io::sink())?)?;
    let order = match header.declared.order() {
        npyz::Order::C => Order::RowMajor,
        npyz::Order::Fortran => Order::ColumnMajor,
    };
    Ok(Values::Dense { rows, columns, order, values })
}
