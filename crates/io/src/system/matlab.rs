//! MATLAB's level 5 files, which `save -v6` and `save -v7` write.
//!
//! A file is a header and a run of elements, each a type, a length and that many bytes. A variable is an element,
//! perhaps compressed, that holds others: its flags, its sizes, its name and its numbers.

use std::io::{self, BufReader, Read};

use flate2::read::ZlibDecoder;
use rankwise_core::Csr;

use super::variables::{Variables, is_wanted};
use crate::error::{Outcome, Problem, quoted, refuse};
use crate::input::Source;
use crate::matrix::room_for;
use crate::{Order, Values};

const HEADER_BYTES: usize = 128;

// Types of element.
const VARIABLE: u32 = 14;
const COMPRESSED: u32 = 15;

// Classes of variable, and its flags.
const STRUCT: u32 = 2;
const SPARSE: u32 = 5;
const NUMERIC: std::ops::RangeInclusive<u32> = 6..=15;
const OPAQUE: u32 = 17;
const LOGICAL: u32 = 0x200;
const COMPLEX: u32 = 0x800;

/// The most that a variable's flags, sizes or name may take.
const LABEL_BYTES: usize = 4096;
/// The most rows that a sparse matrix may have beyond one for each entry. Each takes memory.
const SPARE_ROWS: usize = 1 << 24;

const HOW_TO_SAVE: &str = "save('system.mat', 'A', 'B', 'C', 'D', '-v7')";

pub(super) fn read_matlab(source: Source) -> Outcome<Variables> {
    let big_endian = is_big_endian(source.head())?;
    let mut file = Elements { reader: BufReader::new(source), big_endian };
    file.bytes(HEADER_BYTES)?;
    let (mut variables, mut container) = (Variables::default(), None);
    while !io::BufRead::fill_buf(&mut file.reader)?.is_empty() {
        let (kind, length) = (file.word()?, file.word()?);
        let mut body = file.reader.by_ref().take(length.into());
        let reader: Box<dyn Read> = match kind {
            VARIABLE => Box::new(&mut body),
            COMPRESSED => Box::new(ZlibDecoder::new(&mut body)),
            _ => return Err(damaged("an element is not a variable")),
        };
        let mut elements = Elements { reader, big_endian };
        if kind == COMPRESSED && [elements.word()?, elements.word()?][0] != VARIABLE {
            return Err(damaged("an element is not a variable"));
        }
        let label = elements.label()?;
        if is_wanted(&label.name) {
            variables.add(&label.name, elements.matrix(&label)?);
            // The checksum is at the end.
            elements.skip_rest()?;
        } else if !label.name.is_empty() {
            variables.pass_over(&label.name);
            container = container.or(matches!(label.class(), STRUCT | OPAQUE).then_some(label));
        }
        drop(elements);
        io::copy(&mut body, &mut io::sink())?;
        if body.limit() > 0 {
            return Err(damaged("it ends early"));
        }
    }
    match container.filter(|_| !variables.has("A")) {
        Some(Label { name, .. }) => refuse!(
            "it has no matrix A, and {} is a struct or an object; take the matrices out of it, by \
             ssdata if it is a model, and then {HOW_TO_SAVE}",
            quoted(&name)
        ),
        None => Ok(variables),
    }
}

fn is_big_endian(head: &[u8]) -> Outcome<bool> {
    match head.get(HEADER_BYTES - 4..HEADER_BYTES) {
        Some(b"\x00\x01IM") => Ok(false),
        Some(b"\x01\x00MI") => Ok(true),
        Some(b"\x00\x02IM" | b"\x02\x00MI") => {
            refuse!("this is a MATLAB 7.3 file, which is HDF5; load it, and then {HOW_TO_SAVE}")
        }
        _ => refuse!(
            "a system comes as a folder with A.mtx, B.mtx and C.mtx, an .npz or a MATLAB 5 file, and \
             this is none of them; in MATLAB or Octave, {HOW_TO_SAVE}"
        ),
    }
}

fn damaged(cause: impl std::fmt::Display) -> Problem {
    Problem::new(format!(
        "the MATLAB file is truncated or damaged ({cause}); copy or save it again"
    ))
}

/// What a variable says of itself.
struct Label {
    flags: u32,
    sizes: Vec<usize>,
    name: String,
}

impl Label {
    fn class(&self) -> u32 {
        self.flags & 0xff
    }
}

struct Elements<R> {
    reader: R,
    big_endian: bool,
}

impl<R: Read> Elements<R> {
    fn label(&mut self) -> Outcome<Label> {
        let flags = *self.indices(LABEL_BYTES)?.first().ok_or_else(|| damaged("no flags"))? as u32;
        let sizes = if flags & 0xff == OPAQUE { Vec::new() } else { self.indices(LABEL_BYTES)? };
        let name = String::from_utf8_lossy(&self.element(LABEL_BYTES)?.1).into();
        Ok(Label { flags, sizes, name })
    }

    fn matrix(&mut self, label: &Label) -> Outcome<Values> {
        let name = quoted(&label.name);
        if label.class() != SPARSE && !NUMERIC.contains(&label.class()) {
            refuse!("{name} is not a matrix of numbers; convert it, or leave it out of the file");
        }
        if label.flags & COMPLEX != 0 {
            refuse!(
                "{name} is complex, but a system must be real; save a real realisation, or its real \
                 part if the rest is rounding"
            );
        }
        let [rows, columns] = label.sizes[..] else {
            refuse!("{name} has the sizes {:?}, but a matrix has two", label.sizes);
        };
        if label.class() == SPARSE {
            return self.sparse((rows, columns), label.flags & LOGICAL != 0).map(Values::Sparse);
        }
        let values = self.numbers(rows.saturating_mul(columns))?;
        if Some(values.len()) != rows.checked_mul(columns) {
            return Err(damaged(format!("{name} does not have {rows} × {columns} numbers")));
        }
        Ok(Values::Dense { rows, columns, order: Order::ColumnMajor, values })
    }

    /// A matrix in compressed columns, whose arrays may have room to spare.
    fn sparse(&mut self, (rows, columns): (usize, usize), logical: bool) -> Outcome<Csr> {
        let (indices, offsets) = (self.indices(usize::MAX)?, self.indices(columns + 1)?);
        let entries = offsets.last().copied().unwrap_or_default();
        if offsets.len() != columns + 1 || entries > indices.len() || rows > entries + SPARE_ROWS {
            return Err(damaged("a sparse matrix does not have the size that it claims"));
        }
        // MATLAB gives the values of a logical matrix the wrong type. They are all true.
        let mut values = if logical { vec![1.0; entries] } else { self.numbers(indices.len())? };
        values.truncate(entries);
        let indices = indices[..entries].iter().map(|&index| index as u32).collect();
        Csr::new(rows, offsets, indices, values).and_then(|t| t.view().transpose()).map_err(damaged)
    }

    fn indices(&mut self, most: usize) -> Outcome<Vec<usize>> {
        let whole = |number: f64| (f64::from(number as u32) == number).then_some(number as usize);
        let indices: Option<_> = self.numbers(most)?.into_iter().map(whole).collect();
        indices.ok_or_else(|| damaged("a size or an index is not a whole number"))
    }

    /// An element's numbers. Whatever a variable's class, they may be stored in any type that holds them.
    fn numbers(&mut self, most: usize) -> Outcome<Vec<f64>> {
        let (kind, bytes) = self.element(most.saturating_mul(size_of::<f64>()))?;
        macro_rules! widen {
            ($($kind:literal => $type:ty),*) => {
                match kind {
                    $($kind => {
                        let read =
                            if self.big_endian { <$type>::from_be_bytes } else { <$type>::from_le_bytes };
                        let items = bytes.as_chunks().0;
                        let mut values = room_for(items.len(), 1)?;
                        values.extend(items.iter().map(|&item| read(item) as f64));
                        Ok(values)
                    })*
                    _ => Err(damaged(format!("{kind} is not a type of number"))),
                }
            };
        }
        widen!(1 => i8, 2 => u8, 3 => i16, 4 => u16, 5 => i32, 6 => u32, 7 => f32, 9 => f64, 12 => i64, 13 => u64)
    }

    /// The type and bytes of the next element.
    fn element(&mut self, most_bytes: usize) -> Outcome<(u32, Vec<u8>)> {
        // An element of up to four bytes has its type and length in one word.
        let (kind, length, tag_bytes) = match self.word()? {
            word if word > 0xffff => (word & 0xffff, word as usize >> 16, 4),
            kind => (kind, self.word()? as usize, 8),
        };
        if length > most_bytes {
            return Err(damaged("an element is longer than its variable allows"));
        }
        let bytes = self.bytes(length)?;
        let padding = (tag_bytes + length).next_multiple_of(8) - tag_bytes - length;
        io::copy(&mut self.reader.by_ref().take(padding as u64), &mut io::sink())
            .map_err(damaged)?;
        Ok((kind, bytes))
    }

    fn word(&mut self) -> Outcome<u32> {
        let mut word = [0; 4];
        word.copy_from_slice(&self.bytes(4)?);
        Ok(if self.big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) })
    }

    /// Memory is taken as the bytes arrive, and not on the file's word.
    fn bytes(&mut self, count: usize) -> Outcome<Vec<u8>> {
        let mut bytes = Vec::new();
        self.reader.by_ref().take(count as u64).read_to_end(&mut bytes).map_err(damaged)?;
        if bytes.len() == count { Ok(bytes) } else { Err(damaged("it ends early")) }
    }

    fn skip_rest(&mut self) -> Outcome<()> {
        io::copy(&mut self.reader, &mut io::sink()).map(drop).map_err(damaged)
    }
}
