use std::fmt::Debug;
use std::io::{Cursor, Write};
use std::path::PathBuf;

use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::test_runner::{Config, RngSeed};
use rankwise_io::{Corpus, CorpusOptions, Result, read_corpus};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn read(
        &self,
        name: &str,
        content: impl AsRef<[u8]>,
        options: &CorpusOptions,
    ) -> Result<Corpus> {
        read_corpus(&self.file(name, content), options)
    }

    /// A line of a snapshot, without the folder's name.
    pub fn line(&self, message: &str) -> String {
        message.replace(self.path("").to_str().unwrap(), "") + "\n"
    }

    pub fn error<T: Debug>(&self, result: Result<T>) -> String {
        self.line(&result.unwrap_err().to_string())
    }

    pub fn notes(&self, corpus: &Corpus) -> String {
        corpus.notes.iter().map(|note| self.line(note)).collect()
    }
}

pub fn plain() -> CorpusOptions {
    CorpusOptions::default()
}

pub fn seeded() -> Config {
    Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn zip(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, SimpleFileOptions::DEFAULT).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn npy(element: &str, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{element}', 'fortran_order': False, 'shape': {shape}, }}\n");
    let mut bytes = b"\x93NUMPY\x01\x00".to_vec();
    bytes.extend((header.len() as u16).to_le_bytes());
    bytes.extend(header.bytes().chain(data));
    bytes
}
