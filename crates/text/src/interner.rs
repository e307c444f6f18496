//! Numbers distinct strings in order of arrival, without an allocation for each.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Default)]
pub(crate) struct Interner {
    text: String,
    ends: Vec<usize>,
    /// Each number with its hash, so that growing reads no string.
    table: HashTable<(u32, u32)>,
}

impl Interner {
    /// The string's number, and whether it is new.
    pub(crate) fn intern(&mut self, string: &str) -> (u32, bool) {
        let hash = FxBuildHasher.hash_one(string) as u32;
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_same = |&(id, other): &(u32, u32)| other == hash && self.get(id) == string;
        if let Some(&(id, _)) = self.table.find(widen(hash), is_same) {
            return (id, false);
        }
        let id = self.ends.len() as u32;
        self.text.push_str(string);
        self.ends.push(self.text.len());
        self.table.insert_unique(widen(hash), (id, hash), |&(_, hash)| widen(hash));
        (id, true)
    }

    pub(crate) fn get(&self, id: u32) -> &str {
        let start = id.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.text[start..self.ends[id as usize]]
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len() as u32).map(|id| self.get(id))
    }
}
