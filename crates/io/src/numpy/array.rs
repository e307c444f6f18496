use npyz::{NpyFile, Order, TypeChar};

use super::header::Header;
use crate::error::Outcome;

/// How much is decoded at a time: a multiple of every element's size.
const CHUNK_BYTES: usize = 8 << 10;

/// An archive's array, in row-major order, that holds exactly what its header declares.
pub(crate) struct Array {
    header: Header,
    bytes: Vec<u8>,
    data_start: usize,
}

impl Array {
    pub fn parse(name: &str, bytes: Vec<u8>) -> Outcome<Self> {
        let mut unread = bytes.as_slice();
        let (header, read_ahead) = Header::read(Some(name), &mut unread)?;
        let held = read_ahead.len() + unread.len();
        header.check_held(held as u64)?;
        if header.declared.order() == Order::Fortran && header.shape().len() > 1 {
            return Err(header.unusable("it is in Fortran order; use numpy.ascontiguousarray"));
        }
        Ok(Self { data_start: bytes.len() - held, header, bytes })
    }

    pub fn shape(&self) -> Vec<usize> {
        self.header.shape()
    }

    pub fn holds_strings(&self) -> bool {
        matches!(self.header.element.type_char(), TypeChar::UnicodeStr | TypeChar::ByteStr)
    }

    pub fn strings(&self) -> Outcome<Vec<String>> {
        let file = NpyFile::with_header(self.header.declared.clone(), self.data());
        file.into_vec().map_err(|error| self.header.unusable(error))
    }

    /// The elements of an array of any real type.
    pub fn numbers(&self) -> Outcome<impl Iterator<Item = f64>> {
        let decode = self.header.decoder()?;
        Ok(self.data().chunks(CHUNK_BYTES).flat_map(move |chunk| {
            let mut values = Vec::new();
            decode(chunk, &mut values);
            values
        }))
    }

    fn data(&self) -> &[u8] {
        &self.bytes[self.data_start..]
    }
}
