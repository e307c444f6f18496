use std::fmt::Display;
use std::io::{self, Write};

use npyz::{DType, Deserialize, NpyFile, NpyHeader, Order, TypeChar, TypeStr};
use npyz::{WriteOptions, WriterBuilder};

use crate::error::{Outcome, Problem, quoted};

/// An `.npy` array in row-major order that holds exactly what its header declares.
pub(crate) struct Array {
    name: String,
    header: NpyHeader,
    element: TypeStr,
    bytes: Vec<u8>,
    data_start: usize,
}

type Numbers<'a> = Box<dyn Iterator<Item = f64> + 'a>;

impl Array {
    pub fn parse(name: &str, bytes: Vec<u8>) -> Outcome<Self> {
        let mut data = bytes.as_slice();
        let header = flat_header(&bytes).and_then(|_| NpyHeader::from_reader(&mut data).ok());
        let header =
            header.ok_or_else(|| unusable(name, "its header is not that of a plain array"))?;
        let element = match header.dtype() {
            DType::Plain(element) if !element.uses_pickled_array() => element,
            _ => return Err(unusable(name, "it holds records or pickled objects")),
        };
        let (shape, held) = (header.shape(), data.len());
        let item = element.num_bytes().filter(|&size| size > 0).map(|size| size as u64);
        let size =
            item.and_then(|item| shape.iter().try_fold(item, |n, &axis| n.checked_mul(axis)));
        if size != Some(held as u64) {
            let cause =
                format!("its header declares {shape:?} of {element}, but {held} bytes follow");
            return Err(unusable(name, cause));
        }
        if header.order() == Order::Fortran && shape.len() > 1 {
            return Err(unusable(name, "it is in Fortran order; use numpy.ascontiguousarray"));
        }
        Ok(Self { name: name.into(), data_start: bytes.len() - held, header, element, bytes })
    }

    pub fn shape(&self) -> Vec<usize> {
        self.header.shape().iter().map(|&axis| axis as usize).collect()
    }

    pub fn len(&self) -> usize {
        self.header.len() as usize
    }

    /// The array, if it has this many elements.
    pub fn with_len(self, wanted: usize) -> Outcome<Self> {
        match self.len() {
            len if len == wanted => Ok(self),
            len => Err(unusable(&self.name, format!("it has {len} elements, not {wanted}"))),
        }
    }

    pub fn holds_strings(&self) -> bool {
        matches!(self.element.type_char(), TypeChar::UnicodeStr | TypeChar::ByteStr)
    }

    pub fn strings(&self) -> Outcome<Vec<String>> {
        self.file().into_vec().map_err(|error| unusable(&self.name, error))
    }

    /// The elements of an array of any real type.
    pub fn numbers(&self) -> Outcome<Numbers<'_>> {
        match (self.element.type_char(), self.element.size_field()) {
            (TypeChar::Float, 8) => self.converted(|value: f64| value),
            (TypeChar::Float, 4) => self.converted(<f64 as From<f32>>::from),
            (TypeChar::Int, 8) => self.converted(|value: i64| value as f64),
            (TypeChar::Int, 4) => self.converted(<f64 as From<i32>>::from),
            (TypeChar::Int, 2) => self.converted(<f64 as From<i16>>::from),
            (TypeChar::Int, 1) => self.converted(<f64 as From<i8>>::from),
            (TypeChar::Uint, 8) => self.converted(|value: u64| value as f64),
            (TypeChar::Uint, 4) => self.converted(<f64 as From<u32>>::from),
            (TypeChar::Uint, 2) => self.converted(<f64 as From<u16>>::from),
            (TypeChar::Uint, 1) => self.converted(<f64 as From<u8>>::from),
            (TypeChar::Bool, _) => Ok(Box::new(self.data().iter().map(|&byte| (byte != 0).into()))),
            _ => {
                let cause = format!("its type is {}; convert it to float64", self.element);
                Err(unusable(&self.name, cause))
            }
        }
    }

    fn converted<'a, T: Deserialize + 'a>(
        &'a self,
        convert: impl Fn(T) -> f64 + 'a,
    ) -> Outcome<Numbers<'a>> {
        let values = self.file().data().map_err(|error| unusable(&self.name, error))?;
        // Reading cannot fail: the length is checked, and any bytes make a number.
        Ok(Box::new(values.map_while(Result::ok).map(convert)))
    }

    fn file(&self) -> NpyFile<&[u8]> {
        NpyFile::with_header(self.header.clone(), self.data())
    }

    fn data(&self) -> &[u8] {
        &self.bytes[self.data_start..]
    }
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

fn unusable(name: &str, cause: impl Display) -> Problem {
    Problem::new(format!("the array {} is unusable: {cause}", quoted(name)))
}

/// Writes an `.npy` array of `<f8`.
pub(crate) fn write_numbers(out: impl Write, shape: &[usize], values: &[f64]) -> io::Result<()> {
    write_array(out, "<f8", shape, values.iter())
}

/// The number of characters to which NumPy pads each of these strings.
pub(crate) fn string_width(strings: &[String]) -> usize {
    strings.iter().map(|string| string.chars().count()).fold(1, usize::max)
}

/// Writes an `.npy` array of `<U`. Trailing NULs cannot be told from the padding.
pub(crate) fn write_strings(out: impl Write, strings: &[String]) -> io::Result<()> {
    let element = format!("<U{}", string_width(strings));
    write_array(out, &element, &[strings.len()], strings.iter().map(String::as_str))
}

fn write_array<'a, T: npyz::Serialize + ?Sized + 'a>(
    out: impl Write,
    element: &str,
    shape: &[usize],
    mut values: impl Iterator<Item = &'a T>,
) -> io::Result<()> {
    let element = DType::Plain(element.parse().map_err(io::Error::other)?);
    let shape: Vec<u64> = shape.iter().map(|&axis| axis as u64).collect();
    let out = io::BufWriter::with_capacity(1 << 16, out);
    let mut writer = WriteOptions::new().dtype(element).shape(&shape).writer(out).begin_nd()?;
    values.try_for_each(|value| writer.push(value))?;
    writer.finish()
}
