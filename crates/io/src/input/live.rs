//! The lines of a pipe, each as soon as it is complete.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use memchr::memchr2;

use super::source::GZIP_MAGIC;
use super::{Source, is_stdin, text};
use crate::error::{Outcome, refuse};
use crate::numpy::{NPY_MAGIC, ZIP_MAGIC};

const BUFFER_BYTES: usize = 64 << 10;
const MAX_LINE_BYTES: usize = 64 << 20;

/// How input starts that is not plain lines. The last two are UTF-16.
const MAGICS: [&[u8]; 6] =
    [&GZIP_MAGIC, NPY_MAGIC, ZIP_MAGIC, b"%%Matrix", b"\xff\xfe", b"\xfe\xff"];

type Pipe = Box<dyn Read + Send>;

/// How an input can be read.
pub(crate) enum Arrival {
    Whole(Source),
    Live(LiveLines),
}

pub(crate) struct LiveLines {
    pipe: BufReader<Pipe>,
    /// Whether an LF would only finish the last line's ending.
    after_cr: bool,
    doubted_encoding: bool,
}

impl LiveLines {
    /// Follows a pipe or device, if that is `wanted` and it has lines that can be cut at a byte.
    pub fn open(path: &Path, wanted: bool) -> Outcome<Arrival> {
        let is_pipe = is_stdin(path) || (path.exists() && !path.is_file() && !path.is_dir());
        if !(wanted && is_pipe) {
            return Source::open(path).map(Arrival::Whole);
        }
        let pipe: Pipe =
            if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let (mut start, mut pipe) = peek(pipe)?;
        if start == GZIP_MAGIC {
            (start, pipe) = peek(Box::new(MultiGzDecoder::new(BufReader::new(pipe))))?;
        }
        Ok(if MAGICS.contains(&&start[..]) {
            Arrival::Whole(Source::new(pipe)?)
        } else {
            let pipe = BufReader::with_capacity(BUFFER_BYTES, pipe);
            Arrival::Live(Self { pipe, after_cr: false, doubted_encoding: false })
        })
    }

    /// Whether a line can be had without waiting.
    pub fn has_line(&self) -> bool {
        let held = self.pipe.buffer();
        memchr2(b'\n', b'\r', held.strip_prefix(b"\n").unwrap_or(held)).is_some()
    }

    /// Waits for the next line, and gives it without its ending.
    pub fn next(&mut self, notes: &mut Vec<String>) -> Outcome<Option<String>> {
        if std::mem::take(&mut self.after_cr) && self.pipe.fill_buf()?.starts_with(b"\n") {
            self.pipe.consume(1);
        }
        let mut line = Vec::new();
        loop {
            let held = self.pipe.fill_buf()?;
            let (end, length) = (memchr2(b'\n', b'\r', held), held.len());
            line.extend(&held[..end.unwrap_or(length)]);
            self.after_cr = end.is_some_and(|end| held[end] == b'\r');
            self.pipe.consume(end.map_or(length, |end| end + 1));
            Self::check_length(line.len())?;
            // DOS ends a file with a control character.
            if length == 0 && matches!(line[..], [] | [0x1a]) {
                return Ok(None);
            } else if end.is_some() || length == 0 {
                break;
            }
        }
        let mut line = text::decode(line);
        if line.doubtful_encoding.is_some() && std::mem::replace(&mut self.doubted_encoding, true) {
            line.doubtful_encoding = None;
        }
        Ok(Some(line.noted(notes)))
    }

    pub fn check_length(bytes: usize) -> Outcome<()> {
        if bytes > MAX_LINE_BYTES {
            refuse!("it goes on for {} MiB without a complete row", MAX_LINE_BYTES >> 20);
        }
        Ok(())
    }
}

/// No more of the first bytes than can show one of the [`MAGICS`], and the whole pipe again.
fn peek(mut pipe: Pipe) -> io::Result<(Vec<u8>, Pipe)> {
    let mut start = Vec::new();
    while MAGICS.iter().any(|magic| magic.len() > start.len() && magic.starts_with(&start))
        && pipe.by_ref().take(1).read_to_end(&mut start)? > 0
    {}
    Ok((start.clone(), Box::new(Cursor::new(start).chain(pipe))))
}
