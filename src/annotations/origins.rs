//! The paths that a file had before: those on record, or else the one that its source suggests.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Knowledge, Move};
use crate::extract::{Facts, Symbol, is_part_type};
use crate::model::{SymbolKey, path};

/// A file is where this share of its definitions are.
const SAME_FILE_PERCENT: usize = 30;

#[derive(Clone, Default)]
pub struct Origins {
    /// The paths whose annotations the file has.
    pub taken: Vec<Arc<str>>,
    /// Those, and every other path whose file decides what is taken.
    pub possible: Vec<Arc<str>>,
}

/// What is known of a file's age. One that may have been there all along has more to prove.
#[derive(Clone, Copy, PartialEq)]
pub enum Age {
    New,
    Unknown,
}

impl Origins {
    /// `file_at` gives the file that is at a path now.
    pub fn of<'f>(
        knowledge: &Knowledge,
        path: &Arc<str>,
        facts: &Facts,
        age: Age,
        file_at: impl Fn(&str) -> Option<&'f Facts>,
    ) -> Self {
        let history = &knowledge.history;
        let mut taken = history.origins_of(path).to_vec();
        let mut possible = Vec::new();
        if taken.is_empty() || age == Age::New {
            let mut candidates = resembled(knowledge, path, facts, age);
            candidates.retain(|(origin, _)| {
                !history.are_distinct(&Move { from: origin.clone(), to: path.clone() })
            });
            for (origin, _) in &candidates {
                possible.extend(history.destinations_of(origin).iter().chain([origin]).cloned());
            }
            candidates.retain(|(origin, _)| {
                let definitions = described(knowledge, origin);
                let mut places = history.destinations_of(origin).iter().chain([origin]);
                places.all(|place| file_at(place).is_none_or(|there| is_another_file(there, &definitions)))
            });
            if let Some(origin) = likeliest(knowledge, &candidates) {
                taken.extend(history.origins_of(origin).iter().chain([origin]).cloned());
            }
        }
        taken.retain(|origin| origin != path);
        possible.extend_from_slice(&taken);
        Self { taken, possible }
    }
}

/// Whether too few of a file's `definitions` are left, in any version, for it to be `there` still.
pub fn is_another_file(there: &Facts, definitions: &BTreeSet<SymbolKey>) -> bool {
    !is_enough(definitions.iter().filter(|&&key| there.find_symbol(key).is_some()).count(), definitions.len())
}

fn is_enough(part: usize, whole: usize) -> bool {
    part * 100 >= whole * SAME_FILE_PERCENT
}

fn described(knowledge: &Knowledge, path: &str) -> BTreeSet<SymbolKey> {
    let keys = knowledge.notes.in_file(path).iter().filter_map(|stored| stored.note.subject.key());
    keys.filter(|&key| key != SymbolKey::FILE).collect()
}

/// How well a file fits an origin: by unchanged definitions, then by the end and start of its path.
type Likeness = (usize, usize, usize);

/// The other paths whose notes describe this source or enough of it, likeliest first.
fn resembled(knowledge: &Knowledge, path: &str, facts: &Facts, age: Age) -> Vec<(Arc<str>, Likeness)> {
    let sharers = |key, path_end| {
        let paths =
            facts.fingerprints(key).flat_map(move |source| knowledge.notes.paths_with(source, path_end));
        paths.filter(|other| ***other != *path)
    };
    let mut unchanged = BTreeMap::<_, BTreeSet<_>>::new();
    for symbol in facts.symbols() {
        for other in sharers(symbol.key, "") {
            unchanged.entry(other).or_default().insert(symbol.key);
        }
    }
    unchanged.retain(|other, unchanged| {
        let definitions = described(knowledge, other);
        let renamed = renamed_classes(facts, unchanged, age);
        let is_kept = |symbol: &&Symbol| {
            [&*unchanged, &definitions, &renamed].iter().any(|keys| keys.contains(&symbol.key))
        };
        let has_most = facts.symbols().iter().filter(is_kept).count() * 2 > definitions.len();
        is_enough(unchanged.len(), definitions.len())
            && match age {
                Age::New => has_most || path::file_name(other) == path::file_name(path),
                Age::Unknown => {
                    has_most
                        && code_lines(facts.symbols().iter().filter(is_kept)) * 2
                            > code_lines(facts.symbols().iter())
                }
            }
    });
    let mut counts: BTreeMap<_, _> = unchanged.into_iter().map(|(other, keys)| (other, keys.len())).collect();
    // All empty files are alike.
    if facts.file().filled_lines > 0 {
        counts.extend(sharers(SymbolKey::FILE, path).map(|other| (other, usize::MAX)));
    }
    let likeness = |other: &str, count| {
        let ends = other.rsplit('/').zip(path.rsplit('/')).take_while(|(a, b)| a == b);
        (count, ends.count(), other.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count())
    };
    let mut origins: Vec<_> =
        counts.into_iter().map(|(other, count)| (other.clone(), likeness(other, count))).collect();
    origins.sort_by_key(|&(_, likeness)| Reverse(likeness));
    origins
}

/// The classes that enough `unchanged` members show to be old ones, whatever their name is now.
fn renamed_classes(facts: &Facts, unchanged: &BTreeSet<SymbolKey>, age: Age) -> BTreeSet<SymbolKey> {
    let mut majorities = BTreeMap::<_, isize>::new();
    for symbol in facts.symbols().iter().filter(|symbol| is_part_type(symbol.node_type)) {
        if let Some(parent) = symbol.parent {
            let vote = if unchanged.contains(&symbol.key) { 1 } else { -1 };
            *majorities.entry(facts.symbol(parent).key).or_default() += vote;
        }
    }
    let least = isize::from(age == Age::Unknown);
    majorities.into_iter().filter(|&(_, majority)| majority >= least).map(|(key, _)| key).collect()
}

/// Constants and fields are left out, since they are seldom described.
fn code_lines<'f>(symbols: impl Iterator<Item = &'f Symbol>) -> u64 {
    let is_code = |symbol: &&Symbol| is_part_type(symbol.node_type);
    symbols.filter(is_code).map(|symbol| u64::from(symbol.filled_lines)).sum()
}

/// The best of the `candidates`, unless an unrelated one is just as good.
fn likeliest<'c>(knowledge: &Knowledge, candidates: &'c [(Arc<str>, Likeness)]) -> Option<&'c Arc<str>> {
    let best = candidates.chunk_by(|a, b| a.1 == b.1).next()?;
    best.iter().map(|(origin, _)| origin).find(|&origin| {
        best.iter().all(|(other, _)| other == origin || knowledge.history.origins_of(origin).contains(other))
    })
}
