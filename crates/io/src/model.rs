//! Model files: an `.npz` archive with a manifest.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Cursor};
use std::path::Path;

use rankwise_core::{Part, Parts};
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::error::{Outcome, Problem, quoted, refuse};
use crate::input::{Source, check_size};
use crate::numpy::{Archive, string_width, write_numbers, write_strings};
use crate::{Result, write_bytes};

const FORMAT_VERSION: u64 = 1;
const MANIFEST: &str = "manifest.json";

#[derive(Serialize, Deserialize)]
struct Manifest {
    kind: String,
    format_version: u64,
    /// The parts that are `.npy` members.
    arrays: BTreeSet<String>,
    /// All other parts.
    values: BTreeMap<String, Value>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Value {
    Number(f64),
    Text(String),
    Strings(Vec<String>),
}

/// All that a reader may assume of a later version's manifest.
#[derive(Deserialize)]
struct Version {
    format_version: u64,
}

/// Saves a model, atomically, as an `.npz` that `numpy.load` opens without pickle. The same parts
/// give the same bytes.
pub fn write_model(path: &Path, parts: &Parts) -> Result<()> {
    write_bytes(path, &encode(parts).map_err(|problem| problem.in_file(path))?)
}

/// Reads exactly the parts that [`write_model`] saved.
pub fn read_model(path: &Path) -> Result<Parts> {
    Source::open(path).and_then(decode).map_err(|problem| problem.in_file(path))
}

fn encode(parts: &Parts) -> Outcome<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
    // Padding deflates well and quickly; floats do neither.
    let deflated =
        stored.compression_method(CompressionMethod::Deflated).compression_level(Some(1));
    let (mut arrays, mut values) = (BTreeSet::new(), BTreeMap::new());
    for (name, part) in parts.iter() {
        let mut start_member = |options: SimpleFileOptions| {
            arrays.insert(name.to_owned());
            zip.start_file(format!("{name}.npy"), options.large_file(true)).map_err(Problem::new)
        };
        let value = match part {
            Part::Array { shape, values } => {
                start_member(stored)?;
                write_numbers(&mut zip, shape, values)?;
                continue;
            }
            Part::Strings(strings) if suits_numpy(strings) => {
                start_member(deflated)?;
                write_strings(&mut zip, strings)?;
                continue;
            }
            Part::Strings(strings) => Value::Strings(strings.clone()),
            Part::Number(number) if number.is_finite() => Value::Number(*number),
            Part::Number(number) => refuse!("{} is {number}, which cannot be saved", quoted(name)),
            Part::Text(text) => Value::Text(text.clone()),
        };
        values.insert(name.to_owned(), value);
    }
    let kind = parts.kind().into();
    let manifest = Manifest { kind, format_version: FORMAT_VERSION, arrays, values };
    zip.start_file(MANIFEST, stored).map_err(Problem::new)?;
    serde_json::to_writer_pretty(&mut zip, &manifest).map_err(io::Error::from)?;
    let bytes = zip.finish().map_err(Problem::new)?.into_inner();
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

/// NumPy drops trailing NULs, and pads every string to the longest, which one outlier makes ruinous.
fn suits_numpy(strings: &[String]) -> bool {
    let text: usize = strings.iter().map(String::len).sum();
    let padded = string_width(strings).saturating_mul(strings.len());
    padded <= 16 * text + (1 << 24) && !strings.iter().any(|string| string.ends_with('\0'))
}

fn decode(source: Source) -> Outcome<Parts> {
    let mut archive = Archive::open(source)?;
    if !archive.contains(MANIFEST) {
        refuse!("this is not a Rankwise model: it has no {MANIFEST}");
    }
    let json = archive.bytes(MANIFEST)?;
    let foreign = |error| Problem::new(format!("{MANIFEST} is not a Rankwise model's ({error})"));
    let Version { format_version } = serde_json::from_slice(&json).map_err(foreign)?;
    if format_version != FORMAT_VERSION {
        refuse!(
            "the model has format version {format_version}, but this Rankwise reads version \
             {FORMAT_VERSION}; upgrade it"
        );
    }
    let manifest: Manifest = serde_json::from_slice(&json).map_err(foreign)?;
    let mut parts = Parts::new(manifest.kind);
    for (name, value) in manifest.values {
        let part = match value {
            Value::Number(number) => Part::Number(number),
            Value::Text(text) => Part::Text(text),
            Value::Strings(strings) => Part::Strings(strings),
        };
        parts.insert(name, part);
    }
    for name in manifest.arrays {
        let array = archive.array(&name)?;
        let part = if array.holds_strings() {
            Part::Strings(array.strings()?)
        } else {
            Part::Array { shape: array.shape(), values: array.numbers()?.collect() }
        };
        parts.insert(name, part);
    }
    Ok(parts)
}
