use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::Result;
use crate::error::{Outcome, Problem, refuse};
use crate::input::is_stdin;

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes a file atomically: it appears whole or not at all. A link is followed, and a device or
/// pipe is written to, not replaced.
pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = Target::of(path).and_then(|target| target.write(|out| out.write_all(bytes)));
    written.map_err(|problem| problem.in_file(path))
}

/// Whether a path leads to where standard output goes.
pub fn is_standard_output(path: &Path) -> bool {
    // Opening a named pipe to ask would wait for a writer, so this goes by names alone.
    let target = |path: &Path| path.canonicalize().ok();
    let known = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "-"].map(Path::new);
    known.contains(&path) || target(path).is_some_and(|file| Some(file) == target(known[0]))
}

/// Where an output path leads.
pub(crate) enum Target {
    /// A regular file, which may not exist yet, by a path without links.
    File(PathBuf),
    /// A device, a pipe or an open descriptor.
    Stream(PathBuf),
}

impl Target {
    pub fn of(path: &Path) -> Outcome<Self> {
        if is_stdin(path) {
            return Ok(Self::Stream(path.into()));
        }
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            refuse!("this is a folder; name a file in it");
        }
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Ok(Self::Stream(path.into()));
        }
        // Links are followed one by one, as the last may point to a file that is yet to be written.
        let mut path = std::path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
                refuse!("this is not the name of a file");
            };
            let folder = folder.canonicalize().map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => {
                    Problem::new("its folder does not exist; create it first")
                }
                _ => unwritable(error),
            })?;
            let file = folder.join(name);
            match fs::read_link(&file) {
                // Such as /dev/stdout, whose file the shell holds open.
                _ if folder.starts_with("/proc") => return Ok(Self::Stream(file)),
                Ok(link) => path = folder.join(link),
                Err(_) => return Ok(Self::File(file)),
            }
        }
        refuse!("its links go round in a circle")
    }

    /// Tries the first step of writing, and leaves no trace.
    pub fn probe(&self) -> Outcome<()> {
        let Self::File(path) = self else { return Ok(()) };
        if path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
            refuse!("the file is read-only");
        }
        AtomicWriteFile::open(path).and_then(AtomicWriteFile::discard).map_err(unwritable)
    }

    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome<()> {
        let written = match self {
            Self::File(path) => AtomicWriteFile::open(path).and_then(|mut file| {
                fill(&mut file)?;
                file.commit()
            }),
            Self::Stream(path) => {
                open_stream(path).and_then(|mut out| fill(&mut out).and_then(|()| out.flush()))
            }
        };
        delivered(written).map(drop)
    }
}

pub(super) fn open_stream(path: &Path) -> io::Result<Box<dyn Write + Send>> {
    // Opened anew, a redirected file would have an offset of its own, and the shell's next command
    // would write over the result.
    Ok(if is_standard_output(path) {
        Box::new(io::stdout())
    } else {
        Box::new(OpenOptions::new().append(true).open(path)?)
    })
}

/// Whether all was read. A reader such as `head` may stop when it has seen enough.
pub(super) fn delivered(written: io::Result<()>) -> Outcome<bool> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).map_err(unwritable),
    }
}

fn unwritable(error: io::Error) -> Problem {
    Problem::new(format!("cannot write it: {error}"))
}
