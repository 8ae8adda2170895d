//! The hashes that annotations are bound to. They are part of the annotation format, so no change
//! here or in an extractor may alter one; `tests/e2e/annotations/fingerprints.rs` pins them.
//!
//! A container, the file included, is hashed as its own lines and its *parts*, and parts may be
//! reordered. Which definitions are parts is frozen. Any other definition is plain text to its
//! containers, which is why an extractor can learn new kinds without outdating a summary.

mod placement;
mod version1;

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::facts::Version1Fingerprint;
use super::{Facts, Symbol, SymbolId, Text};
use crate::model::{NodeType, SymbolKey};
use placement::Container;

/// One definition's bytes. Overloads are several parts of one symbol.
pub struct Part {
    pub symbol: SymbolId,
    /// As it was defined, whatever its symbol is called later.
    pub name: Text,
    pub span: Range<usize>,
    pub signature: Text,
}

pub struct FileFingerprints {
    pub file: u64,
    /// Version 1 of each node's fingerprint, where it differs from today's, sorted by key.
    pub version1: Vec<Version1Fingerprint>,
}

/// Whether definitions of this type are parts, unless their extractor says otherwise.
pub fn is_part_type(node_type: NodeType) -> bool {
    use NodeType::{Class, Endpoint, Function, Module, Resource, Schema, Service, Step, Table};
    matches!(node_type, Function | Class | Module | Service | Table | Endpoint | Schema | Resource | Step)
}

/// Sets each symbol's fingerprint. `text_of` reads the symbols' strings.
pub fn assign<'t>(
    source: &str,
    mut parts: Vec<Part>,
    symbols: &mut [Symbol],
    text_of: impl Fn(Text) -> &'t str,
) -> FileFingerprints {
    let source = source.as_bytes();
    parts.sort_by_key(|part| (part.span.start, Reverse(part.span.end)));
    let children = children(&parts);
    let text_hash = |part: &Part| xxh3_64(&source[part.span.clone()]);

    // Parts follow their containers, so a backward pass hashes the inner ones first.
    let mut hashes = vec![PartHashes::default(); parts.len() + 1];
    for index in (0..parts.len()).rev().chain([parts.len()]) {
        let (span, inner) =
            (parts.get(index).map_or(0..source.len(), |part| part.span.clone()), &children[index]);
        if inner.is_empty() {
            let hash = parts.get(index).map_or_else(|| xxh3_64(source), text_hash);
            hashes[index] = PartHashes { version1: hash, own: hash, ..hashes[index] };
            continue;
        }
        let names = inner.iter().map(|&child| text_of(parts[child].name));
        let mut container = Container::new(names);
        let mut old = version1::Container::default();
        let mut hashed_to = span.start;
        for &child in inner {
            let (part, hashes) = (&parts[child], &mut hashes[child]);
            let symbol = &symbols[part.symbol.index()];
            let gap = source.get(hashed_to..part.span.start).unwrap_or_default();
            old.add_text(gap);
            old.add_part(hashes.version1);
            container.add_text(gap);
            hashes.place = container.add_part(part, text_of(part.name), text_of(symbol.label), hashes.own);
            hashed_to = part.span.end;
        }
        let rest = source.get(hashed_to..span.end).unwrap_or_default();
        old.add_text(rest);
        container.add_text(rest);
        (hashes[index].version1, hashes[index].own) = (old.finish(), container.finish());
    }

    let file = hashes[parts.len()];
    let old = combine(&parts, &hashes, symbols);
    add_members(&old, symbols, text_of);
    let of_symbols =
        symbols.iter().zip(old).filter_map(|(symbol, old)| Some((symbol.key, old?, symbol.fingerprint)));
    let all = of_symbols.chain([(SymbolKey::FILE, file.version1, file.own)]);
    let mut version1: Vec<_> = all
        .filter(|(_, old, new)| old != new)
        .map(|(of, hash, _)| Version1Fingerprint { of, hash })
        .collect();
    version1.sort_unstable();
    FileFingerprints { file: file.own, version1 }
}

#[derive(Clone, Copy, Default)]
struct PartHashes {
    version1: u64,
    own: u64,
    /// Where the part stands in its container.
    place: u64,
}

/// The parts directly inside each part, and last those directly in the file.
fn children(parts: &[Part]) -> Vec<Vec<usize>> {
    let mut children = vec![Vec::new(); parts.len() + 1];
    let mut open: Vec<usize> = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        while open.pop_if(|&mut outer| part.span.end > parts[outer].span.end).is_some() {}
        children[open.last().copied().unwrap_or(parts.len())].push(index);
        open.push(index);
    }
    children
}

/// Gives each symbol the hash of its parts, and returns version 1 of it for those that have any.
fn combine(parts: &[Part], hashes: &[PartHashes], symbols: &mut [Symbol]) -> Vec<Option<u64>> {
    let mut by_symbol: Vec<_> = parts.iter().map(|part| part.symbol).zip(hashes).collect();
    by_symbol.sort_by_key(|&(symbol, _)| symbol);
    let mut version1 = vec![None; symbols.len()];
    for symbol in &mut *symbols {
        symbol.fingerprint = symbol.source_hash;
    }
    for namesakes in by_symbol.chunk_by(|a, b| a.0 == b.0) {
        let index = namesakes[0].0.index();
        version1[index] = Some(sum(namesakes.iter().map(|(_, hashes)| hashes.version1)));
        symbols[index].fingerprint = match namesakes {
            [(_, only)] => only.own,
            // Overloads that stand together may be reordered. Those in different places may not.
            _ => namesakes
                .chunk_by(|a, b| a.1.place == b.1.place)
                .fold(0, |hash, together| mix(sum(together.iter().map(|(_, hashes)| hashes.own)), hash)),
        };
    }
    version1
}

/// Makes each type stand for its methods too, which Go, Rust and C++ define outside it.
fn add_members<'t>(version1: &[Option<u64>], symbols: &mut [Symbol], text_of: impl Fn(Text) -> &'t str) {
    let mut members = FxHashMap::<&str, u64>::default();
    for (symbol, _) in symbols.iter().zip(version1).filter(|(_, old)| old.is_some()) {
        if let Some((owner, _)) = text_of(symbol.qualified_name).rsplit_once('.') {
            let hash = members.entry(owner).or_default();
            *hash = hash.wrapping_add(symbol.fingerprint);
        }
    }
    // A type with no methods is mixed too, or it would pass for version 1 of itself once it has some.
    for symbol in symbols.iter_mut().filter(|symbol| symbol.node_type == NodeType::Class) {
        let members = members.get(text_of(symbol.qualified_name)).copied();
        symbol.fingerprint = mix(symbol.fingerprint, members.unwrap_or(0));
    }
}

fn mix(value: u64, seed: u64) -> u64 {
    xxh3_64_with_seed(&value.to_le_bytes(), seed)
}

fn sum(hashes: impl Iterator<Item = u64>) -> u64 {
    hashes.fold(0, u64::wrapping_add)
}

impl Facts {
    /// The fingerprint of a symbol or of the file. `None` if there is no such node.
    pub fn fingerprint_of(&self, key: SymbolKey) -> Option<u64> {
        if key == SymbolKey::FILE {
            return Some(self.file().fingerprint);
        }
        Some(self.symbol(self.find_symbol(key)?).fingerprint)
    }

    /// Version 1 of a node's fingerprint, if that is not the same as today's.
    pub fn version1_fingerprint(&self, key: SymbolKey) -> Option<u64> {
        let all = self.version1_fingerprints();
        Some(all[all.binary_search_by_key(&key, |fingerprint| fingerprint.of).ok()?].hash)
    }

    /// Every hash that a note on this node's source may hold.
    pub fn fingerprints(&self, key: SymbolKey) -> impl Iterator<Item = u64> + use<> {
        self.fingerprint_of(key).into_iter().chain(self.version1_fingerprint(key))
    }
}
