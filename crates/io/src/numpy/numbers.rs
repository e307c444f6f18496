//! The elements of an `.npy` array, whose bytes are never in memory as a whole.

use std::io::{self, Read};

use npyz::{Endianness, TypeChar};

use super::element::Decoder;
use super::header::Header;
use crate::error::Outcome;
use crate::input::check_size;
use crate::matrix::{room_for, zeros};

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
    fn read_onto(&mut self, values: &mut Vec<f64>) -> Outcome<bool> {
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

    /// All the elements, in the order of the file. They make a matrix of this shape.
    pub fn into_vec(mut self, (rows, columns): (usize, usize)) -> Outcome<Vec<f64>> {
        let element = &self.header.element;
        let is_native = (element.type_char(), element.size_field()) == (TypeChar::Float, 8)
            && element.endianness() == Endianness::of_machine();
        if !is_native {
            let mut values = room_for(rows, columns)?;
            while !self.read_onto(&mut values)? {}
            return Ok(values);
        }
        let mut values = zeros(rows, columns)?;
        let mut unfilled = bytemuck::cast_slice_mut(&mut values);
        check_size(unfilled.len() as u64)?;
        let unusable = |error| self.header.unusable(error);
        let mut reader = self.chunk.as_slice().chain(&mut self.reader);
        while let read @ 1.. = reader.read(unfilled).map_err(unusable)? {
            self.held += read as u64;
            unfilled = &mut unfilled[read..];
        }
        self.header
            .check_held(self.held + io::copy(&mut reader, &mut io::sink()).map_err(unusable)?)?;
        Ok(values)
    }

    /// Hands `take` all the elements, some at a time.
    pub fn try_for_each_chunk(
        mut self,
        mut take: impl FnMut(&[f64]) -> Outcome<()>,
    ) -> Outcome<()> {
        let (mut values, mut last) = (Vec::new(), false);
        while !last {
            values.clear();
            last = self.read_onto(&mut values)?;
            take(&values)?;
        }
        Ok(())
    }
}
