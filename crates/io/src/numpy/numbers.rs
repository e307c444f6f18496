//! The elements of an `.npy` array, whose bytes are never in memory as a whole.

use std::io::{self, Read};

use super::element::Decoder;
use super::header::Header;
use crate::error::Outcome;
use crate::input::check_size;

/// How much is decoded at a time: a multiple of every element's size that stays in the cache.
const CHUNK_BYTES: u64 = 256 << 10;

pub(crate) struct Numbers<R> {
    pub(super) header: Header,
    reader: R,
    decode: Decoder,
    chunk: Vec<u8>,
    held: u64,
}

impl<R: Read> Numbers<R> {
    /// `name` is that of an archive's member.
    pub fn new(name: Option<&str>, mut reader: R) -> Outcome<Self> {
        let (header, chunk) = Header::read(name, &mut reader)?;
        Ok(Self { decode: header.decoder()?, header, reader, chunk, held: 0 })
    }

    /// The number of elements that the header declares.
    pub fn len(&self) -> usize {
        self.header.shape().into_iter().fold(1, usize::saturating_mul)
    }

    /// The same, if it declares this many elements.
    pub fn with_len(self, wanted: usize) -> Outcome<Self> {
        match self.len() {
            len if len == wanted => Ok(self),
            len => Err(self.header.unusable(format!("it has {len} elements, not {wanted}"))),
        }
    }

    /// Appends some more elements, and says whether they were the last. The file must hold exactly those declared.
    pub fn read_onto(&mut self, values: &mut Vec<f64>) -> Outcome<bool> {
        let wanted = self.header.bytes().unwrap_or(u64::MAX);
        check_size(wanted)?;
        let unusable = |error| self.header.unusable(error);
        let room = CHUNK_BYTES - self.chunk.len() as u64;
        self.reader.by_ref().take(room).read_to_end(&mut self.chunk).map_err(unusable)?;
        self.held += self.chunk.len() as u64;
        let last = self.held >= wanted || (self.chunk.len() as u64) < CHUNK_BYTES;
        if last {
            self.header.check_held(
                self.held + io::copy(&mut self.reader, &mut io::sink()).map_err(unusable)?,
            )?;
        }
        (self.decode)(&self.chunk, values);
        self.chunk.clear();
        Ok(last)
    }

    /// Each element in the order of the file.
    pub fn each(mut self) -> impl Iterator<Item = Outcome<f64>> {
        let (mut values, mut next, mut last) = (Vec::new(), 0, false);
        std::iter::from_fn(move || {
            if next == values.len() && !last {
                values.clear();
                (next, last) = (0, true);
                match self.read_onto(&mut values) {
                    Ok(ended) => last = ended,
                    Err(problem) => return Some(Err(problem)),
                }
            }
            let value = *values.get(next)?;
            next += 1;
            Some(Ok(value))
        })
    }
}
