use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::array::Array;
use crate::error::{Outcome, Problem, quoted, refuse};
use crate::input::{Source, check_size};

pub(crate) const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

/// A zip archive whose members together are within the size limit.
pub(crate) struct Archive(ZipArchive<Cursor<Vec<u8>>>);

impl Archive {
    pub fn open(source: Source) -> Outcome<Self> {
        let bytes = source.into_bytes()?;
        if !bytes.starts_with(ZIP_MAGIC) {
            refuse!("this is not an .npz archive");
        }
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| {
            Problem::new(format!("the archive is truncated or damaged ({error})"))
        })?;
        let size = archive.decompressed_size().unwrap_or_default();
        check_size(size.try_into().unwrap_or(u64::MAX))?;
        Ok(Self(archive))
    }

    pub fn contains(&self, member: &str) -> bool {
        self.0.index_for_name(member).is_some()
    }

    pub fn member_names(&self) -> impl Iterator<Item = impl AsRef<str>> {
        self.0.file_names().flatten()
    }

    /// A member's bytes, as they are decompressed.
    pub fn reader(&mut self, member: &str) -> Outcome<impl Read> {
        let file = self.0.by_name(member).map_err(Problem::new)?;
        let size = file.size();
        Ok(file.take(size.saturating_add(1)))
    }

    pub fn bytes(&mut self, member: &str) -> Outcome<Vec<u8>> {
        let mut read = || -> Outcome<_> {
            let file = self.0.by_name(member).map_err(Problem::new)?;
            let (size, mut bytes) = (file.size(), Vec::new());
            check_size(size)?;
            // Asking for one byte more reaches the end, where the checksum is compared.
            if file.take(size + 1).read_to_end(&mut bytes)? as u64 != size {
                refuse!("its size is not the one recorded");
            }
            Ok(bytes)
        };
        read().map_err(|problem| {
            Problem::new(format!("the member {} is unusable: {}", quoted(member), problem.cause))
        })
    }

    pub fn array(&mut self, name: &str) -> Outcome<Array> {
        Array::parse(name, self.bytes(&format!("{name}.npy"))?)
    }
}
