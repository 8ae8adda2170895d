//! Scores each unit as a weighted sum of its evidence and its file's.
//!
//! A score is a logarithm of odds, so only differences count. The weights were fitted to issues and
//! the functions that their fixes changed. `bench/retrieval.py` measures a change to them.

use petgraph::Direction::Outgoing;
use rustc_hash::FxHashMap;

use super::clues::Clues;
use super::evidence::{BlockEvidence, FileEvidence, Matches, UnitEvidence, saturated};
use super::index::{Index, file_id};
use super::places::Places;
use super::terms::{Term, Tokenizer, each_phrase};
use super::units::{Standing, Unit, UnitRef};
use crate::graph::Snapshot;
use crate::model::{EdgeType, FileId, NodeRef};

/// How many of the best units pass credit on to what they use.
const CREDITORS: usize = 20;
/// A file gains nothing from having fewer terms than this.
const SHORT_FILE: u32 = 150;

#[derive(Clone, Copy)]
pub struct Scored {
    pub score: f32,
    pub unit: UnitRef,
}

/// The units that fit a text.
pub struct Ranking {
    /// In no meaningful order.
    pub scores: Vec<Scored>,
    worths: FxHashMap<Term, f32>,
    places: Places,
}

impl Ranking {
    /// How much a line of source has to do with the text.
    pub fn relevance(&self, line: &str, tokenizer: &mut Tokenizer) -> f32 {
        let mut terms = Vec::new();
        tokenizer.each_term(line, |term| terms.push(term));
        each_phrase(line, |term| terms.push(term));
        terms.sort_unstable();
        terms.dedup();
        terms.iter().filter_map(|term| self.worths.get(term)).fold(0.0, |sum, worth| sum + worth)
    }

    /// The line of the definition that a stack frame names.
    pub fn named_line(&self, graph: &Snapshot, node: NodeRef) -> Option<u32> {
        self.places.lines.get(&UnitRef { file: node.file, scope: graph.locate(node)?.1 }).copied()
    }
}

impl Index {
    pub fn rank(&self, graph: &Snapshot, clues: &Clues) -> Ranking {
        let matches = Matches::of(self.blocks.iter().map(|block| &**block), clues);
        let (evidence, places) = (matches.evidence(), Places::of(graph, &clues.places));
        let scorer = Scorer::new(self, &evidence, clues.length);
        let tested = self.imported_by_matching_tests(graph, &evidence);
        let mut scores = Vec::new();
        for (number, (block, evidence)) in self.blocks.iter().zip(&evidence).enumerate() {
            for (slot, indexed) in block.files.iter().enumerate() {
                let file = file_id(number, slot);
                let certainty = places.files.get(&file).copied();
                let of_file = scorer.file(&evidence.files[slot], indexed.length)
                    + 0.6 * certainty.unwrap_or_default()
                    + 2.0 * tested.get(&file).copied().unwrap_or_default();
                for place in indexed.units.clone().map(|place| place as usize) {
                    let (unit, own) = (block.units[place], &evidence.units[place]);
                    if certainty.is_none() && *own == UnitEvidence::default() {
                        continue;
                    }
                    let unit_ref = UnitRef { file, scope: unit.scope };
                    let framed = certainty.and_then(|_| places.definitions.get(&unit_ref).copied());
                    let score = of_file + scorer.unit(own, unit) + 4.0 * framed.unwrap_or_default();
                    scores.push(Scored { score, unit: unit_ref });
                }
            }
        }
        credit_used(graph, &mut scores);
        let worths = matches.terms.iter().map(|query| (query.term, matches.worth(query))).collect();
        Ranking { scores, worths, places }
    }

    /// Tests speak of a feature as its users do, and import the code that has it. Each such file
    /// gets up to 1, and less where the test imports many.
    fn imported_by_matching_tests(
        &self,
        graph: &Snapshot,
        evidence: &[BlockEvidence],
    ) -> FxHashMap<FileId, f32> {
        let mut tests = Vec::new();
        for (number, (block, evidence)) in self.blocks.iter().zip(evidence).enumerate() {
            for (slot, file) in
                block.files.iter().enumerate().filter(|(slot, _)| evidence.files[*slot].words > 0.0)
            {
                let units = file.units.start as usize..file.units.end as usize;
                if block.units[units.start].standing == Standing::Test {
                    let best_unit = evidence.units[units].iter().map(|unit| unit.words).fold(0.0, f32::max);
                    tests.push((file_id(number, slot), evidence.files[slot].words * best_unit));
                }
            }
        }
        let highest = tests.iter().map(|&(_, fit)| fit).fold(0.0, f32::max);
        let mut imported = FxHashMap::<FileId, f32>::default();
        for (test, fit) in tests.into_iter().filter(|&(_, fit)| fit > highest / 5.0) {
            let entry = graph.entry(test);
            let share = fit / highest / (entry.imports().count() as f32).sqrt();
            for file in entry.imports() {
                let known = imported.entry(file).or_default();
                *known = known.max(share);
            }
        }
        imported
    }
}

/// The `limit` highest scores in order. Equal ones go by place, and never by history.
pub fn best(graph: &Snapshot, scores: &[Scored], limit: usize) -> Vec<Scored> {
    let mut best = scores.to_vec();
    if limit < best.len() {
        // Finding a unit's place is slow, so only those that may be listed get one.
        let least = best.select_nth_unstable_by(limit, |a, b| b.score.total_cmp(&a.score)).1.score;
        best.retain(|scored| scored.score >= least);
    }
    best.sort_by_cached_key(|scored| (graph.path(scored.unit.file), scored.unit.scope));
    best.sort_by(|a, b| b.score.total_cmp(&a.score));
    best.truncate(limit);
    best
}

/// A text often describes a function whose fault lies in one that it calls.
fn credit_used(graph: &Snapshot, scores: &mut [Scored]) {
    let creditors = best(graph, scores, CREDITORS);
    let mut credits = FxHashMap::default();
    for creditor in &creditors {
        let credit = 1.5 * (0.6 * (creditor.score - creditors[0].score)).exp();
        for usage in graph.uses(creditor.unit.node(graph), Outgoing) {
            if matches!(usage.edge_type, EdgeType::Calls | EdgeType::References | EdgeType::Reads)
                && usage.used != usage.user
                && let Some((_, scope)) = graph.locate(usage.used)
            {
                credits.entry(UnitRef { file: usage.used.file, scope }).or_insert(credit);
            }
        }
    }
    for scored in scores {
        scored.score += credits.get(&scored.unit).copied().unwrap_or_default();
    }
}

/// Sums of words have no scale of their own, so each counts as a share of the highest.
struct Scorer {
    /// The highest of [`unit_sums`] and of [`file_sums`].
    in_units: [f32; 4],
    in_files: [f32; 4],
    /// How many words the text has.
    length: f32,
}

fn unit_sums(unit: &UnitEvidence) -> [f32; 4] {
    [unit.words, unit.title_words, unit.block_words, unit.container_words]
}

fn file_sums(file: &FileEvidence) -> [f32; 4] {
    [file.words, file.name_words, file.path_words, file.pairs]
}

impl Scorer {
    fn new(index: &Index, evidence: &[BlockEvidence], length: usize) -> Self {
        let (mut in_units, mut in_files) = ([f32::MIN_POSITIVE; 4], [f32::MIN_POSITIVE; 4]);
        let raise = |highest: &mut [f32; 4], sums: [f32; 4], unit: &Unit| {
            // A test's or a document's match sets the scale only if it is far better than the code's.
            let share = if unit.standing == Standing::Code { 1.0 } else { 0.5 };
            for (highest, sum) in highest.iter_mut().zip(sums) {
                *highest = highest.max(share * sum);
            }
        };
        for (block, evidence) in index.blocks.iter().zip(evidence) {
            for (unit, own) in block.units.iter().zip(&evidence.units) {
                raise(&mut in_units, unit_sums(own), unit);
            }
            for (file, own) in
                block.files.iter().zip(&evidence.files).filter(|(file, _)| !file.units.is_empty())
            {
                raise(&mut in_files, file_sums(own), &block.units[file.units.start as usize]);
            }
        }
        // One common pair is as likely chance, even if no file has more.
        in_files[3] += 10.0;
        Self { in_units, in_files, length: length.max(1) as f32 }
    }

    fn file(&self, file: &FileEvidence, length: u32) -> f32 {
        let [words, name_words, path_words, pairs] = shares(file_sums(file), self.in_files);
        // A long file has many definitions that could be the one.
        let prior = -0.6 * (length.max(SHORT_FILE) as f32).ln();
        2.0 * words
            + 0.7 * name_words
            + 1.1 * path_words
            + 1.6 * pairs
            + 0.7 * saturated(file.phrases, 2.0)
            + 0.9 * file.named
            + self.likeness_to_task() * prior
    }

    fn unit(&self, own: &UnitEvidence, unit: Unit) -> f32 {
        let [words, title_words, block_words, container_words] = shares(unit_sums(own), self.in_units);
        let prior = 1.9 * f32::from(unit.is_function) + 0.6 * f32::from(unit.statements).ln_1p();
        // A text that is little more than a name asks for that very definition.
        let asked_for = own.named.max(2.0 * own.named_in_full) / (self.length * self.length);
        let standing = match unit.standing {
            Standing::Code => 0.0,
            Standing::Aside => -2.8,
            Standing::Test => -5.0,
        };
        1.2 * words
            + 1.9 * title_words
            + 1.7 * block_words
            + 1.2 * container_words
            + 1.4 * own.name_words / (f32::from(unit.name_length) + 0.5)
            + 1.4 * own.named_in_full
            + 0.8 * own.container_named
            + 1.2 * saturated(own.phrases, 2.0)
            + 10.0 * asked_for
            + self.likeness_to_task() * prior
            + standing
    }

    /// Tasks mostly end in long functions, while a few words may as well seek a constant or a type.
    fn likeness_to_task(&self) -> f32 {
        saturated(self.length, 2.0)
    }
}

fn shares(sums: [f32; 4], highest: [f32; 4]) -> [f32; 4] {
    std::array::from_fn(|index| (sums[index] / highest[index]).min(1.0))
}
