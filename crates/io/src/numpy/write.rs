use std::io::{self, Write};

use npyz::{DType, WriteOptions, WriterBuilder};

/// How many numbers are encoded at a time.
const CHUNK_VALUES: usize = 8 << 10;

/// Writes an `.npy` array of `<f8`.
pub(crate) fn write_numbers(
    mut out: impl Write,
    shape: &[usize],
    values: &[f64],
) -> io::Result<()> {
    write_number_header(&mut out, shape)?;
    values.chunks(CHUNK_VALUES).try_for_each(|chunk| out.write_all(&number_bytes(chunk)))
}

/// Starts an `.npy` array of `<f8`, which [`number_bytes`] then fill.
pub(crate) fn write_number_header(out: impl Write, shape: &[usize]) -> io::Result<()> {
    let shape: Vec<u64> = shape.iter().map(|&axis| axis as u64).collect();
    let options = WriteOptions::new_header_only().dtype(plain("<f8")?).shape(&shape);
    options.writer(out).write_header_only().map(drop)
}

pub(crate) fn number_bytes(values: &[f64]) -> Vec<u8> {
    values.iter().map(|value| value.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}

/// The number of characters to which NumPy pads each of these strings.
pub(crate) fn string_width(strings: &[String]) -> usize {
    strings.iter().map(|string| string.chars().count()).fold(1, usize::max)
}

/// Writes an `.npy` array of `<U`. Trailing NULs cannot be told from the padding.
pub(crate) fn write_strings(out: impl Write, strings: &[String]) -> io::Result<()> {
    let element = plain(&format!("<U{}", string_width(strings)))?;
    let options = WriteOptions::new().dtype(element).shape(&[strings.len() as u64]);
    let mut writer = options.writer(io::BufWriter::with_capacity(1 << 16, out)).begin_nd()?;
    strings.iter().try_for_each(|string| writer.push(string.as_str()))?;
    writer.finish()
}

fn plain(element: &str) -> io::Result<DType> {
    element.parse().map(DType::Plain).map_err(io::Error::other)
}
