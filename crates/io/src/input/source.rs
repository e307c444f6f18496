use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use rankwise_core::prefer_huge_pages;

use super::Shared;
use super::text::{self, Text};
use crate::Result;
use crate::error::{Outcome, Problem, refuse};

/// The most that one file may hold, once decompressed.
const MAX_BYTES: u64 = 16 << 30;

/// How much of a long read one thread does at a time: a huge page.
#[cfg(unix)]
const TASK_BYTES: usize = 2 << 20;

const HEAD_BYTES: u64 = 8 << 10;
pub(super) const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Reads a whole text file, such as a list of stop words, in whatever encoding it has. It may be
/// gzipped, and `-` is standard input.
pub fn read_text(path: &Path) -> Result<String> {
    let text = Source::open(path).and_then(Source::into_text);
    text.map(|text| text.content).map_err(|problem| problem.in_file(path))
}

pub(crate) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(crate) fn check_size(bytes: u64) -> Outcome<()> {
    if bytes > MAX_BYTES {
        refuse!("it holds more than {} GiB, the limit for one file", MAX_BYTES >> 30);
    }
    Ok(())
}

/// An empty vector on huge pages, with room for so many items if the system gives it.
pub(crate) fn room<T>(count: usize) -> Vec<T> {
    let mut items = Vec::new();
    if items.try_reserve_exact(count).is_ok() {
        prefer_huge_pages(items.as_ptr(), count);
    }
    items
}

/// The decompressed bytes of a file or of standard input.
pub(crate) struct Source {
    reader: Box<dyn Read + Send>,
    gzipped: bool,
    /// Bytes read ahead of the caller, so that a format can be recognised in a pipe.
    head: Vec<u8>,
    total: u64,
    rewinder: Option<Rewinder>,
}

/// A regular file, which unlike a pipe can be read again.
pub(crate) struct Rewinder(File);

impl Rewinder {
    /// The file from its start. An earlier source of it must not be read any further.
    pub fn source(&self) -> Outcome<Source> {
        let mut file = self.0.try_clone()?;
        file.rewind()?;
        Source::new(Box::new(file))
    }
}

impl Source {
    pub fn open(path: &Path) -> Outcome<Self> {
        if is_stdin(path) {
            return Self::new(Box::new(io::stdin()));
        } else if path.is_dir() {
            refuse!("this is a folder; name a file in it");
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        check_size(metadata.len())?;
        // Only a file that goes on past the head is worth a second descriptor.
        let is_long = metadata.is_file() && metadata.len() > HEAD_BYTES;
        let rewinder = is_long.then(|| file.try_clone().map(Rewinder)).transpose()?;
        Ok(Self { rewinder, ..Self::new(Box::new(file))? })
    }

    pub fn new(mut reader: Box<dyn Read + Send>) -> Outcome<Self> {
        let mut head = Vec::with_capacity(HEAD_BYTES as usize);
        reader.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        if !head.starts_with(&GZIP_MAGIC) {
            return Ok(Self {
                reader,
                gzipped: false,
                total: head.len() as u64,
                head,
                rewinder: None,
            });
        }
        let reader = Box::new(MultiGzDecoder::new(Cursor::new(head).chain(reader)));
        let mut source = Self { reader, gzipped: true, head: Vec::new(), total: 0, rewinder: None };
        let mut head = Vec::new();
        source.read_onto(&mut head, HEAD_BYTES)?;
        Ok(Self { head, ..source })
    }

    /// The number of bytes, if the file is long and that is known without reading it.
    pub fn length(&self) -> Option<u64> {
        let Rewinder(file) = self.rewinder.as_ref().filter(|_| !self.gzipped)?;
        Some(file.metadata().ok()?.len())
    }

    /// The means to read the file again, unless it is a pipe or very short.
    pub fn take_rewinder(&mut self) -> Option<Rewinder> {
        self.rewinder.take()
    }

    /// The first few kilobytes.
    pub fn head(&self) -> &[u8] {
        &self.head
    }

    /// The first few kilobytes as text, or why the file is not text.
    pub fn preview(&self) -> Outcome<Cow<'_, str>> {
        text::preview(&self.head)
    }

    /// Appends the bytes read ahead and up to `limit` more. Returns whether the end was reached.
    pub fn read_onto(&mut self, bytes: &mut Vec<u8>, limit: u64) -> Outcome<bool> {
        bytes.append(&mut self.head);
        let read = self.reader.by_ref().take(limit).read_to_end(bytes);
        let read = read.map_err(|error| self.explain(error))? as u64;
        self.total += read;
        check_size(self.total)?;
        Ok(read < limit)
    }

    pub fn into_bytes(mut self) -> Outcome<Vec<u8>> {
        let mut bytes = room(self.length().map_or(0, |length| length as usize + 1));
        self.read_onto(&mut bytes, MAX_BYTES + 1)?;
        Ok(bytes)
    }

    /// The content, to seek in. It is held in memory only if it is a pipe, gzipped or very short.
    pub fn into_shared(mut self) -> Outcome<Shared> {
        match self.take_rewinder().filter(|_| !self.gzipped) {
            Some(Rewinder(file)) => Ok(Shared::new(file)),
            None => Ok(Shared::new(Cursor::new(self.into_bytes()?))),
        }
    }

    pub fn into_text(self) -> Outcome<Text> {
        self.try_into_text()?
    }

    /// The outer problem is a failure to read, the inner one that the file is not text.
    pub fn try_into_text(self) -> Outcome<Outcome<Text>> {
        if let Err(binary) = self.preview() {
            return Ok(Err(binary));
        }
        let text = text::decode(self.into_bytes()?);
        Ok(text::check_no_nul(&text.content).map(|()| text))
    }

    fn explain(&self, error: io::Error) -> Problem {
        match error.kind() {
            io::ErrorKind::UnexpectedEof if self.gzipped => {
                Problem::new("the gzip data is truncated; copy or download the file again")
            }
            io::ErrorKind::InvalidInput if self.gzipped => {
                Problem::new(format!("the gzip data is damaged ({error})"))
            }
            _ => error.into(),
        }
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.head.is_empty() {
            let read = self.head.as_slice().read(buffer)?;
            self.head.drain(..read);
            return Ok(read);
        }
        let read = match &self.rewinder {
            #[cfg(unix)]
            Some(Rewinder(file)) if !self.gzipped && buffer.len() > 2 * TASK_BYTES => {
                read_in_parallel(file, buffer)
            }
            _ => self.reader.read(buffer),
        };
        let read = read.map_err(|error| io::Error::new(error.kind(), self.explain(error).cause))?;
        self.total += read as u64;
        check_size(self.total).map_err(|problem| io::Error::other(problem.cause))?;
        Ok(read)
    }
}

/// Clearing fresh pages and copying into them takes longer than the disk's cache, so threads share it.
#[cfg(unix)]
fn read_in_parallel(mut file: &File, buffer: &mut [u8]) -> io::Result<usize> {
    use std::os::unix::fs::FileExt;

    use rayon::prelude::*;

    let start = file.stream_position()?;
    let count = file.metadata()?.len().saturating_sub(start).min(buffer.len() as u64) as usize;
    let chunks = buffer[..count].par_chunks_mut(TASK_BYTES).enumerate();
    chunks.try_for_each(|(task, chunk)| {
        file.read_exact_at(chunk, start + (task * TASK_BYTES) as u64)
    })?;
    file.seek_relative(count as i64)?;
    Ok(count)
}
