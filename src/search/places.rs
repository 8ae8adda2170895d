//! Finds the project's files and definitions at the places that a text names.

use rustc_hash::FxHashMap;

use super::clues::Place;
use super::terms::words;
use super::units::{UnitRef, owns_lines};
use crate::extract::{Symbol, SymbolId};
use crate::graph::Snapshot;
use crate::link::Source;
use crate::model::{FileId, NodeType};

/// A name that fits more files says nothing.
const MAX_NAMESAKES: usize = 4;

/// How surely the text points at each, up to 1.
#[derive(Default)]
pub struct Places {
    pub files: FxHashMap<FileId, f32>,
    /// The further out a stack frame is, the less it says.
    pub definitions: FxHashMap<UnitRef, f32>,
    /// The line that the innermost frame gives in a definition.
    pub lines: FxHashMap<UnitRef, u32>,
}

impl Places {
    pub fn of(graph: &Snapshot, places: &[Place]) -> Self {
        let (mut found, mut depth) = (Self::default(), 1.0);
        for place in places {
            let (files, mut is_frame) = (files_at(graph, place.path), false);
            let share = 1.0 / files.len() as f32;
            for file in files {
                let (source, certainty) = (&graph.entry(file).source, found.files.entry(file).or_default());
                *certainty = certainty.max(share);
                if let Some(id) = definition_at(source, place) {
                    let unit = UnitRef { file, scope: Some(id) };
                    let certainty = found.definitions.entry(unit).or_default();
                    *certainty = certainty.max(share / depth);
                    if let Some(line) = place.line {
                        found.lines.entry(unit).or_insert(line);
                    }
                    is_frame |= !source.is_test_code;
                }
            }
            depth += f32::from(is_frame);
        }
        found
    }
}

/// The files whose paths end most like `asked`, which may come from another machine.
fn files_at(graph: &Snapshot, asked: &str) -> Vec<FileId> {
    let asked_parts: Vec<_> = asked.split(['/', '\\']).collect();
    let mut fits = Vec::new();
    for file in graph.files_with_name(asked_parts.last().copied().unwrap_or_default()) {
        let parts: Vec<_> = graph.path(file).split('/').collect();
        let shared = shared_end(&parts, &asked_parts);
        // Where both have folders and none agree, the file is another project's.
        if shared > 1 || shared == parts.len().min(asked_parts.len()) {
            fits.push((shared, file));
        }
    }
    let best = fits.iter().map(|&(shared, _)| shared).max();
    fits.retain(|&(shared, _)| Some(shared) == best);
    if fits.len() > MAX_NAMESAKES { Vec::new() } else { fits.into_iter().map(|(_, file)| file).collect() }
}

fn shared_end(first: &[&str], second: &[&str]) -> usize {
    first.iter().rev().zip(second.iter().rev()).take_while(|(a, b)| a == b).count()
}

/// The text may be of another version of the file, so a name beside the path beats the number.
fn definition_at(source: &Source, place: &Place) -> Option<SymbolId> {
    if place.line.is_none() && !place.context.contains(" in ") {
        return None;
    }
    let (facts, line) = (&source.facts, place.line.unwrap_or_default());
    let in_path: Vec<_> = words(&source.path).chain(words(place.path)).collect();
    let names: Vec<_> = words(place.context).filter(|word| !in_path.contains(word)).take(64).collect();
    let units = facts.major_symbols().filter(|symbol| owns_lines(facts, symbol));
    let distance =
        |symbol: &Symbol| symbol.lines[0].saturating_sub(line).max(line.saturating_sub(symbol.lines[1]));
    // Containers come first, so from the end the innermost one is met first.
    let named = units.clone().rev().filter(|symbol| names.contains(&facts.text(symbol.name)));
    let nearest = named.min_by_key(|symbol| (symbol.node_type != NodeType::Function, distance(symbol)));
    facts.find_symbol(nearest.or_else(|| units.rev().find(|symbol| distance(symbol) == 0))?.key)
}
