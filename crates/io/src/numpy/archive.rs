use std::io::Read;

use zip::ZipArchive;

use super::array::Array;
use super::numbers::Numbers;
use crate::error::{Outcome, Problem, listed, quoted, refuse};
use crate::input::{Shared, Source, check_size};

pub(crate) const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

/// A zip archive whose members together are within the size limit. A clone reads on its own.
#[derive(Clone)]
pub(crate) struct Archive(ZipArchive<Shared>);

impl Archive {
    pub fn open(source: Source) -> Outcome<Self> {
        if !source.head().starts_with(ZIP_MAGIC) {
            refuse!("this is not an .npz archive");
        }
        let archive = ZipArchive::new(source.into_shared()?).map_err(|error| {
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

    /// The member of an archive of one array. Any other is said to be `negation` "a single array".
    pub fn only_array(&self, negation: &str) -> Outcome<String> {
        let members: Vec<String> = self.member_names().map(|name| name.as_ref().into()).collect();
        match &members[..] {
            [only] if only.ends_with(".npy") => Ok(only.clone()),
            _ => refuse!(
                "it is {negation} a single array; its members are {}; save the one you want with \
                 numpy.save",
                listed(members)
            ),
        }
    }

    /// A member's bytes, as they are decompressed.
    pub fn reader(&mut self, member: &str) -> Outcome<impl Read + use<'_>> {
        let file = self.0.by_name(member).map_err(|error| unusable(member, Problem::new(error)))?;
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
        read().map_err(|problem| unusable(member, problem))
    }

    /// An array's elements, as they are decompressed.
    pub fn numbers(&mut self, name: &str) -> Outcome<Numbers<impl Read>> {
        Numbers::new(Some(name), self.reader(&format!("{name}.npy"))?)
    }

    pub fn array(&mut self, name: &str) -> Outcome<Array> {
        Array::parse(name, self.bytes(&format!("{name}.npy"))?)
    }
}

fn unusable(member: &str, problem: Problem) -> Problem {
    Problem::new(format!("the member {} is unusable: {}", quoted(member), problem.cause))
}
