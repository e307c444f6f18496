use std::fmt::Display;
use std::io::Read;

use npyz::{DType, NpyHeader, TypeChar, TypeStr};

use super::element::{Decoder, decoder};
use crate::error::{Outcome, Problem, quoted};

pub(crate) const NPY_MAGIC: &[u8] = b"\x93NUMPY";

/// The magic, the version and the length, and then the longest text that is accepted.
const MAX_HEADER_BYTES: u64 = 12 + u16::MAX as u64;

/// What an `.npy` array says of itself.
pub(super) struct Header {
    /// Its name, if it is a member of an archive.
    name: Option<String>,
    pub declared: NpyHeader,
    pub element: TypeStr,
}

impl Header {
    /// The header, and the bytes after it that were read with it.
    pub fn read(name: Option<&str>, reader: impl Read) -> Outcome<(Self, Vec<u8>)> {
        let mut bytes = Vec::new();
        reader.take(MAX_HEADER_BYTES).read_to_end(&mut bytes)?;
        let mut rest = bytes.as_slice();
        let declared = flat_header(&bytes).and_then(|_| NpyHeader::from_reader(&mut rest).ok());
        let declared =
            declared.ok_or_else(|| unusable(name, "its header is not that of a plain array"))?;
        let element = match declared.dtype() {
            DType::Plain(element) if !element.uses_pickled_array() => element,
            _ => return Err(unusable(name, "it holds records or pickled objects")),
        };
        Ok((Self { name: name.map(String::from), declared, element }, rest.to_vec()))
    }

    pub fn shape(&self) -> Vec<usize> {
        self.declared.shape().iter().map(|&axis| axis.try_into().unwrap_or(usize::MAX)).collect()
    }

    /// The size of the data, if it is one that a file could have.
    pub fn bytes(&self) -> Option<u64> {
        let item = self.element.num_bytes().filter(|&size| size > 0)? as u64;
        self.declared.shape().iter().try_fold(item, |size, &axis| size.checked_mul(axis))
    }

    /// Refuses data of another size than the one declared.
    pub fn check_held(&self, held: u64) -> Outcome<()> {
        if self.bytes() == Some(held) {
            return Ok(());
        }
        let (shape, element) = (self.declared.shape(), &self.element);
        Err(self.unusable(format!(
            "its header declares {shape:?} of {element}, but {held} bytes follow"
        )))
    }

    pub fn decoder(&self) -> Outcome<Decoder> {
        let element = &self.element;
        decoder(element)
            .ok_or_else(|| self.unusable(format!("its type is {element}; convert it to float64")))
    }

    pub fn unusable(&self, cause: impl Display) -> Problem {
        unusable(self.name.as_deref(), cause)
    }
}

/// Whether the start of a file declares an array of integers or booleans.
pub(crate) fn holds_integers(start: &[u8]) -> bool {
    Header::read(None, start).is_ok_and(|(header, _)| {
        matches!(header.element.type_char(), TypeChar::Int | TypeChar::Uint | TypeChar::Bool)
    })
}

/// The header's text, if it is all there and nests no deeper than a shape in a dictionary. The
/// parser allocates whatever length is declared, and its time is exponential in the depth.
fn flat_header(bytes: &[u8]) -> Option<&[u8]> {
    let (length, rest) = match *bytes.get(6..)? {
        [1, _, a, b, ref rest @ ..] => (u16::from_le_bytes([a, b]), rest),
        [_, _, a, b, 0, 0, ref rest @ ..] => (u16::from_le_bytes([a, b]), rest),
        _ => return None,
    };
    let text = rest.get(..length.into())?;
    (text.iter().filter(|byte| b"{[(".contains(byte)).count() <= 2).then_some(text)
}

fn unusable(name: Option<&str>, cause: impl Display) -> Problem {
    let name = name.map(|name| format!(" {}", quoted(name))).unwrap_or_default();
    Problem::new(format!("the array{name} is unusable: {cause}"))
}
