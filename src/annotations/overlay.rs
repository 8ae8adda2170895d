//! Decides which notes apply to one file as it is today.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::notes::StoredNote;
use super::origins::{Age, Origins};
use super::{Fingerprint, Knowledge, Note, Origin, OutsideMethods};
use crate::extract::Facts;
use crate::model::SymbolKey;
use crate::model::ua::SummaryState;

#[derive(Clone)]
pub struct Applied {
    pub key: SymbolKey,
    pub note: Arc<Note>,
    pub is_current: bool,
}

impl Applied {
    pub fn state(&self) -> SummaryState {
        if self.is_current { SummaryState::Current } else { SummaryState::Outdated }
    }
}

#[derive(Clone, Default)]
pub struct Overlay {
    pub origins: Origins,
    /// By key. A node has the best note of each origin, the one that speaks for it first.
    pub applied: Vec<Applied>,
}

/// A note that may apply to a node.
struct Candidate {
    applied: Applied,
    /// Whether it was written about this very node, and not about another that had its address.
    fits: bool,
    position: usize,
}

impl Overlay {
    /// `None` if nothing that is held concerns the file. `file_at` gives the file at a path.
    pub fn new<'f>(
        knowledge: &Knowledge,
        path: &Arc<str>,
        facts: &Facts,
        methods: OutsideMethods,
        file_at: impl Fn(&str) -> Option<&'f Facts>,
    ) -> Option<Self> {
        if knowledge.is_empty() {
            return None;
        }
        let origins = Origins::of(knowledge, path, facts, Age::Unknown, file_at);
        let mut candidates = candidates(knowledge, path, &origins.taken, facts, methods);
        let group = |candidate: &Candidate| (candidate.applied.key, candidate.applied.note.origin);
        candidates.sort_by_key(group);
        let mut best: Vec<_> = candidates
            .chunk_by(|a, b| group(a) == group(b))
            .filter_map(|rivals| best_of(knowledge, rivals))
            .collect();
        best.sort_by_key(|Candidate { applied: Applied { key, note, is_current }, fits, position }| {
            let has_summary = !note.text.summary.is_empty();
            (*key, Reverse((has_summary, is_current.then_some(note.origin), *fits, *position)))
        });
        let applied: Vec<_> = best.into_iter().map(|candidate| candidate.applied.clone()).collect();
        (!applied.is_empty() || !origins.possible.is_empty()).then_some(Self { origins, applied })
    }

    pub fn of(&self, key: SymbolKey) -> &[Applied] {
        let rest = &self.applied[self.applied.partition_point(|applied| applied.key < key)..];
        &rest[..rest.iter().take_while(|applied| applied.key == key).count()]
    }

    /// For each node with a written summary, the note that gives it.
    pub fn summaries(&self) -> impl Iterator<Item = &Applied> {
        self.applied
            .chunk_by(|a, b| a.key == b.key)
            .map(|notes| &notes[0])
            .filter(|applied| !applied.note.text.summary.is_empty())
    }
}

fn best_of<'c>(knowledge: &Knowledge, rivals: &'c [Candidate]) -> Option<&'c Candidate> {
    rivals.iter().max_by_key(|Candidate { applied: Applied { note, is_current, .. }, fits, position }| {
        let asks_graphs = rivals.len() > 1 && note.origin == Origin::Adopted;
        (*is_current, *fits, asks_graphs.then(|| knowledge.graphs.strength_of(note)), *position)
    })
}

fn candidates(
    knowledge: &Knowledge,
    path: &Arc<str>,
    origins: &[Arc<str>],
    facts: &Facts,
    methods: OutsideMethods,
) -> Vec<Candidate> {
    let history = &knowledge.history;
    let candidate = |StoredNote { note, position }: &StoredNote, key, fits| {
        let is_current = knowledge.describes(&note.subject.path, note.source, facts, key, methods);
        Candidate { applied: Applied { key, note: note.clone(), is_current }, fits, position: *position }
    };
    let is_here = |key: &SymbolKey| facts.fingerprint_of(*key).is_some();
    let (mut candidates, mut orphans) = (Vec::new(), Vec::new());
    for source_path in origins.iter().chain([path]) {
        let (is_own, left_at) = (source_path == path, history.left_at(source_path));
        for stored in knowledge.notes.in_file(source_path) {
            // A path's notes from before a move are about the file that left, and later ones are not.
            let fits = left_at.map_or(is_own, |left_at| (stored.position > left_at) == is_own);
            match stored.note.subject.key().filter(is_here) {
                Some(key) => candidates.push(candidate(stored, key, fits)),
                None => orphans.push(stored),
            }
        }
        let mut by_symbol = BTreeMap::<&str, BTreeMap<&str, Vec<_>>>::new();
        for arrival in history.nodes_into(source_path) {
            let (from, Some(key)) = (&arrival.moved.from, arrival.moved.to.key().filter(is_here)) else {
                continue;
            };
            let notes = by_symbol.entry(&from.path).or_insert_with(|| notes_by_symbol(knowledge, &from.path));
            for stored in notes.get(&*from.symbol).into_iter().flatten() {
                candidates.push(candidate(stored, key, stored.position < arrival.position));
            }
        }
    }
    let renamed = renamed(&orphans, facts, &candidates);
    candidates.extend(renamed.into_iter().map(|(stored, key)| candidate(stored, key, true)));
    candidates
}

fn notes_by_symbol<'k>(knowledge: &'k Knowledge, path: &str) -> BTreeMap<&'k str, Vec<&'k StoredNote>> {
    let mut notes = BTreeMap::<_, Vec<_>>::new();
    for stored in knowledge.notes.in_file(path) {
        notes.entry(&*stored.note.subject.symbol).or_default().push(stored);
    }
    notes
}

/// Matches notes whose symbol is gone with the one undescribed symbol that has their source, as
/// after a class was renamed while nobody watched.
fn renamed<'k>(
    orphans: &[&'k StoredNote],
    facts: &Facts,
    placed: &[Candidate],
) -> Vec<(&'k StoredNote, SymbolKey)> {
    if orphans.is_empty() {
        return Vec::new();
    }
    let described: BTreeSet<_> = placed.iter().map(|candidate| candidate.applied.key).collect();
    let mut by_source = BTreeMap::<_, (Vec<&StoredNote>, Vec<SymbolKey>)>::new();
    for &stored in orphans {
        if let Some(Fingerprint(source)) = stored.note.source {
            by_source.entry(source).or_default().0.push(stored);
        }
    }
    for symbol in facts.symbols().iter().filter(|symbol| !described.contains(&symbol.key)) {
        for source in facts.fingerprints(symbol.key) {
            by_source.entry(source).and_modify(|(_, keys)| keys.push(symbol.key));
        }
    }
    let mut matched = Vec::new();
    for (notes, keys) in by_source.into_values() {
        if let [key] = keys[..]
            && notes.iter().all(|stored| stored.note.subject.symbol == notes[0].note.subject.symbol)
        {
            matched.extend(notes.into_iter().map(|stored| (stored, key)));
        }
    }
    matched
}
