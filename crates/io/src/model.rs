//! Model files: an `.npz` archive with a manifest.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use rankwise_core::{Part, Parts};
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::Result;
use crate::error::{Outcome, Problem, quoted, refuse};
use crate::input::{Source, check_size};
use crate::numpy::{Archive, string_width, write_numbers, write_strings};
use crate::output::Target;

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
    let write = || {
        let manifest = Manifest::of(parts)?;
        Target::of(path)?.write(|out| encode(out, parts, &manifest))
    };
    write().map_err(|problem| problem.in_file(path))
}

/// Whether a file is an `.npz` with the manifest that [`write_model`] saves.
pub fn is_model(path: &Path) -> bool {
    let named = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("npz"));
    let file = (named && path.is_file()).then(|| std::fs::File::open(path).ok()).flatten();
    let archive = file.and_then(|file| zip::ZipArchive::new(io::BufReader::new(file)).ok());
    archive.is_some_and(|archive| archive.index_for_name(MANIFEST).is_some())
}

/// Reads exactly the parts that [`write_model`] saved.
pub fn read_model(path: &Path) -> Result<Parts> {
    Source::open(path).and_then(decode).map_err(|problem| problem.in_file(path))
}

impl Manifest {
    /// The manifest of parts that can be saved and read again.
    fn of(parts: &Parts) -> Outcome<Self> {
        let (mut arrays, mut values, mut bytes) = (BTreeSet::new(), BTreeMap::new(), 0);
        for (name, part) in parts.iter() {
            let mut member = |size: usize| {
                arrays.insert(name.to_owned());
                bytes += size as u64;
                None
            };
            let value = match part {
                Part::Array { shape, values }
                    if shape.iter().product::<usize>() != values.len() =>
                {
                    refuse!("{} does not have the shape {shape:?}", quoted(name))
                }
                Part::Array { values, .. } => member(size_of_val(values.as_slice())),
                Part::Strings(strings) if suits_numpy(strings) => {
                    member(size_of::<char>() * string_width(strings) * strings.len())
                }
                Part::Strings(strings) => Some(Value::Strings(strings.clone())),
                Part::Number(number) if number.is_finite() => Some(Value::Number(*number)),
                Part::Number(number) => {
                    refuse!("{} is {number}, which cannot be saved", quoted(name))
                }
                Part::Text(text) => Some(Value::Text(text.clone())),
            };
            values.extend(value.map(|value| (name.to_owned(), value)));
        }
        check_size(bytes)?;
        Ok(Self { kind: parts.kind().into(), format_version: FORMAT_VERSION, arrays, values })
    }
}

fn encode(out: &mut dyn Write, parts: &Parts, manifest: &Manifest) -> io::Result<()> {
    let mut zip = ZipWriter::new_stream(BufWriter::new(FailsOnce(Some(out))));
    let stored = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
    // Padding deflates well and quickly; floats do neither.
    let deflated =
        stored.compression_method(CompressionMethod::Deflated).compression_level(Some(1));
    for (name, part) in parts.iter().filter(|(name, _)| manifest.arrays.contains(*name)) {
        let member = format!("{name}.npy");
        if let Part::Array { shape, values } = part {
            zip.start_file(member, stored.large_file(true))?;
            write_numbers(&mut zip, shape, values)?;
        } else if let Part::Strings(strings) = part {
            zip.start_file(member, deflated.large_file(true))?;
            write_strings(&mut zip, strings)?;
        }
    }
    zip.start_file(MANIFEST, stored)?;
    serde_json::to_writer_pretty(&mut zip, manifest)?;
    zip.finish()?.flush()
}

/// Discards what is written after a failure. A `ZipWriter` that is dropped writes again, and prints
/// if that fails.
struct FailsOnce<'a>(Option<&'a mut dyn Write>);

impl Write for FailsOnce<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(out) = self.0.take() {
            out.write_all(bytes)?;
            self.0 = Some(out);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.as_mut().map_or(Ok(()), |out| out.flush())
    }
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
