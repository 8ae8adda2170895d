//! Finds the files that an update moves.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::sync::Arc;

use super::{Pairing, Update};
use crate::annotations::Move;
use crate::annotations::notes::path_ends;
use crate::annotations::origins::{Age, Origins, is_another_file};
use crate::extract::Facts;
use crate::model::{SymbolKey, path};

type File<'a> = (&'a Arc<str>, &'a Facts);

#[derive(Default)]
pub struct FileMoves {
    pub moves: BTreeSet<Move>,
    /// Files that resemble one that left, but were there beside it.
    pub distinct: BTreeSet<Move>,
    /// The path that each moved file had just before, annotated or not.
    pub previous_paths: BTreeMap<Arc<str>, Arc<str>>,
}

pub fn find(update: &Update) -> FileMoves {
    let departed = departed(update);
    let mut found = FileMoves::default();
    for ((from, _), (to, _)) in pair(update, departed.clone()) {
        found.previous_paths.insert(to.clone(), from.clone());
    }
    let paired: BTreeSet<_> = found.previous_paths.values().flat_map(|from| update.old_paths(from)).collect();
    let vacated: BTreeSet<_> = departed.iter().map(|&(path, _)| path).collect();
    for &from in vacated.iter().filter(|from| update.knowledge.concerns(from)) {
        for to in update.before.possible_heirs(from) {
            // A copy that is not committed yet may be the first half of a move.
            let is_older = !vacated.contains(&to) && (update.committed)(&to).is_some();
            if is_older && !update.knowledge.history.origins_of(&to).contains(from) && to != *from {
                found.distinct.insert(Move { from: from.clone(), to });
            }
        }
    }
    for (to, facts) in &update.changes {
        let mut origins = update.old_paths(to);
        let previous = found.previous_paths.get(to);
        origins.extend(previous.into_iter().flat_map(|from| update.old_paths(from)));
        if let Some(facts) = facts {
            let is_new = update.before.facts_at(to).is_none() || vacated.contains(to);
            let age = if is_new { Age::New } else { Age::Unknown };
            for from in Origins::of(update.knowledge, to, facts, age, |path| update.after(path)).taken {
                let suggestion = Move { from, to: to.clone() };
                if origins.contains(&suggestion.from) || found.distinct.contains(&suggestion) {
                    continue;
                }
                if previous.is_some() || paired.contains(&suggestion.from) {
                    found.distinct.insert(suggestion);
                } else {
                    origins.push(suggestion.from);
                }
            }
        }
        origins.retain(|from| from != to && update.knowledge.concerns(from));
        found.moves.extend(origins.into_iter().map(|from| Move { from, to: to.clone() }));
    }
    found
}

/// The files that are gone or have given way to another.
fn departed<'u>(update: &'u Update) -> Vec<File<'u>> {
    let old_files = update.changes.keys().filter_map(|path| Some((path, update.before.facts_at(path)?)));
    let old_sources: BTreeSet<_> = old_files.clone().filter_map(source).collect();
    let has_left = |&(path, old): &File| {
        update.after(path).is_none_or(|new| {
            new.file().fingerprint != old.file().fingerprint
                && (old_sources.contains(&new.file().fingerprint) || is_another_file(new, &definitions(old)))
        })
    };
    old_files.filter(has_left).collect()
}

fn definitions(facts: &Facts) -> BTreeSet<SymbolKey> {
    facts.symbols().iter().map(|symbol| symbol.key).collect()
}

/// `None` for an empty file, since all of those are alike.
fn source((_, facts): File) -> Option<u64> {
    (facts.file().filled_lines > 0).then_some(facts.file().fingerprint)
}

/// Pairs the departed files with the changed ones, on the strongest evidence first.
fn pair<'u>(update: &'u Update, departed: Vec<File<'u>>) -> Vec<(File<'u>, File<'u>)> {
    if !departed.iter().any(|(path, _)| update.was_annotated(path)) {
        return Vec::new();
    }
    let changed = update.changes.iter().filter_map(|(path, facts)| Some((path, (*facts)?)));
    let is_other = |&(path, new): &File| {
        update.before.facts_at(path).is_none_or(|old| old.file().fingerprint != new.file().fingerprint)
    };
    let mut files = Pairing::new(departed, changed.filter(is_other).collect());
    pair_by_path_end(&mut files, source);
    files.pair_by(source);

    files.arrived.retain(|(path, _)| update.before.facts_at(path).is_none());
    // A move that was committed still shows in HEAD when the file has been edited since.
    files.pair_across(
        |file| source(file).map(|_| file.1.file().blob_id),
        |(path, _)| (update.committed)(path),
    );
    // Moving a file often changes its imports, and nothing else.
    pair_by_path_end(&mut files, |(_, facts)| {
        facts.symbols().iter().map(|symbol| symbol.fingerprint).reduce(u64::wrapping_add)
    });
    pair_by_folder(&mut files);
    files.pairs
}

/// Of files that are alike, only the path can tell which one went where.
fn pair_by_path_end<'u, K: Hash + Eq>(
    files: &mut Pairing<File<'u>>,
    content: impl Fn(File<'u>) -> Option<K>,
) {
    let deepest = files.departed.iter().map(|(path, _)| path_ends(path).count()).max().unwrap_or(0);
    for depth in (0..deepest).rev() {
        files.pair_by(|file| Some((content(file)?, path_ends(file.0).nth(depth)?)));
    }
}

/// Takes the empty and the edited files of a folder along with those that were recognised.
fn pair_by_folder(files: &mut Pairing<File>) {
    let mut old_folders = BTreeMap::<&str, BTreeSet<&str>>::new();
    for ((from, _), (to, _)) in &files.pairs {
        let shared = path_ends(from).zip(path_ends(to)).take_while(|(a, b)| a == b).last();
        if let Some((end, _)) = shared {
            let [from, to] = [from, to].map(|path| path[..path.len() - end.len()].trim_end_matches('/'));
            old_folders.entry(to).or_default().insert(from);
        }
    }
    let departed: BTreeMap<&str, &Facts> =
        files.departed.iter().map(|&(path, facts)| (&**path, facts)).collect();
    let mut old_paths = BTreeMap::new();
    for &(to, new) in &files.arrived {
        let candidates = path::ancestors(to).flat_map(|folder| {
            let rest = to[folder.len()..].trim_start_matches('/');
            old_folders.get(folder).into_iter().flatten().map(move |old_folder| path::join(old_folder, rest))
        });
        let found = candidates.filter_map(|from| departed.get_key_value(&*from)).next();
        if let Some((&from, _)) = found.filter(|(_, old)| !is_another_file(new, &definitions(old))) {
            old_paths.insert(&**to, from);
        }
    }
    files.pair_across(|(path, _)| Some(&**path), |(path, _)| old_paths.get(&**path).copied());
}
