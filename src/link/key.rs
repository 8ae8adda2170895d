use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::model::SymbolKey;

/// Starts the hash that stands for a name in a path. No file's name has it.
const VEILED: char = '\0';

/// The hash of one lookup that linking can make in the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(pub(super) u64);

impl Key {
    pub(super) const IMPORT_ROOTS: Self = Self(0);
    /// What the project's own folder is called.
    pub(super) const PROJECT_NAME: Self = Self(7);

    /// Whether the project's own folder has this name.
    pub(super) fn project_named(name: &str) -> Self {
        Self(6).with(name)
    }

    /// A language's own lookup, such as `["java-class", package, name]`.
    pub fn of(parts: &[&str]) -> Self {
        parts.iter().fold(Self(1), |key, part| key.with(part))
    }

    /// A path that finds the same file as `path`, but holds only the hashes of its names.
    pub fn veil(path: &str) -> String {
        let names = path.split('/').map(|name| match name {
            "" | "." | ".." => name.to_owned(),
            _ => format!("{VEILED}{:x}", xxh3_64(name.as_bytes())),
        });
        names.collect::<Vec<_>>().join("/")
    }

    /// A name without its namespace, as a wildcard brings it in.
    pub fn name(name: &str) -> Self {
        Self(4).with(name)
    }

    pub(super) fn file(path: &str) -> Self {
        path.split('/').fold(Self(2), |folder, name| {
            let veiled = name.strip_prefix(VEILED).and_then(|hash| u64::from_str_radix(hash, 16).ok());
            let hash = veiled.unwrap_or_else(|| xxh3_64(name.as_bytes()));
            Self(xxh3_64_with_seed(&hash.to_le_bytes(), folder.0))
        })
    }

    pub(super) fn folder(path: &str) -> Self {
        Self(3).with(path)
    }

    /// Which files are in a folder, at any depth.
    pub(super) fn listing(folder: &str) -> Self {
        Self(5).with(folder)
    }

    /// A name in one scope of the file that has this key.
    pub(super) fn binding(self, scope: SymbolKey, name: &str) -> Self {
        Self(self.0 ^ scope.0).with(name)
    }

    /// Which names one scope binds, in the file that has this key.
    pub(super) fn names_in(self, scope: SymbolKey) -> Self {
        Self(self.0 ^ scope.0).with_number(0)
    }

    /// The index of the list that has this key. Of a file's key, it says that some list has one.
    pub(super) fn index(self) -> Self {
        self.with_number(1)
    }

    /// The first entries of the indexed list that has this key.
    pub(super) fn start(self) -> Self {
        self.with_number(2)
    }

    /// The entries that may have a name, in the indexed list that has this key.
    pub(super) fn candidates(self, short_name: u32) -> Self {
        self.with_number(3).with_number(short_name)
    }

    /// The first byte is in no UTF-8 text, so no name gives the same key.
    fn with_number(self, number: u32) -> Self {
        let bytes = (u64::from(number) << 8 | 0xff).to_le_bytes();
        Self(xxh3_64_with_seed(&bytes, self.0))
    }

    fn with(self, part: &str) -> Self {
        Self(xxh3_64_with_seed(part.as_bytes(), self.0))
    }

    /// The form that is stored. A collision only links a file that did not need it.
    pub(super) fn short(self) -> u32 {
        self.0 as u32
    }
}
