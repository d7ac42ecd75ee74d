//! Finds a position in a list by the ID that stands there.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// It keeps no copy of the IDs, so it fits the processor's cache even for a million.
/// Each call is given `id_at`, which tells the ID at a position.
#[derive(Debug, Default)]
pub struct IdTable(HashTable<u32>);

impl IdTable {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(HashTable::with_capacity(capacity))
    }

    pub fn find<'a>(&self, id: &str, id_at: impl Fn(usize) -> &'a str) -> Option<usize> {
        self.0.find(FxBuildHasher.hash_one(id), |known| id_at(*known as usize) == id).map(|known| *known as usize)
    }

    /// The first position that has `id`; `position`, if the ID is new.
    pub fn add<'a>(&mut self, id: &str, position: usize, id_at: impl Fn(usize) -> &'a str) -> usize {
        let (hash, id_at) = (|id: &str| FxBuildHasher.hash_one(id), |known: &u32| id_at(*known as usize));
        let entry = self.0.entry(hash(id), |known| id_at(known) == id, |known| hash(id_at(known)));
        *entry.or_insert(position as u32).get() as usize
    }
}
