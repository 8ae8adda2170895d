//! The order of the tests: first those with a short chain to the change, words like those near it,
//! and much code. The weights were fitted to traced runs.

use std::collections::BTreeMap;

use petgraph::graph::NodeIndex;
use rustc_hash::FxHashMap;

use super::selection::Selection;
use super::steps::Vertex;
use crate::model::{FileId, path};

/// What a bit of rarity is worth, in the cost of a chain, and the most that all are worth together.
#[derive(Clone, Copy)]
struct Bonus {
    weight: f64,
    most: f64,
}

/// For the words that a test's path shares with what changed.
const PATH_BONUS: Bonus = Bonus { weight: 0.6, most: 6.0 };
/// For the words that the names in a test share with the code near the change.
const NAMES_BONUS: Bonus = Bonus { weight: 0.4, most: 12.0 };
/// What a test gains by being twice as long, since it then runs more.
const SIZE_WEIGHT: f64 = 0.5;
/// Code is near the change up to this cost.
const NEAR_COST: u32 = 12;
/// The words of near code count half as much for each such cost.
const HALVING_COST: f64 = 3.0;

impl Selection<'_> {
    pub fn ranked(&self) -> Vec<FileId> {
        let affected = self.affected();
        let files: Vec<_> = affected.iter().map(|&(file, _)| file).collect();
        if files.len() < 2 {
            return files;
        }
        let costs = self.ranking_costs();
        let source = |file: FileId| &*self.graph.entry(file).source;
        let mut changed_words = Words::default();
        for subject in &self.subjects {
            changed_words.add(subject, 1.0);
        }
        let by_path = changed_words.matches(&files, |file| [self.graph.path(file)].into_iter());
        let by_names = self.near_words(&costs).matches(&files, |file| {
            let facts = &source(file).facts;
            facts.major_symbols().map(|symbol| facts.text(symbol.name))
        });
        // A large change shares words with every test, which must not outweigh the chains.
        let best_by_names = by_names.iter().copied().fold(1.0, f64::max);
        let names_weight = NAMES_BONUS.weight.min(NAMES_BONUS.most / best_by_names);
        let mut scored = Vec::new();
        for (position, &(file, index)) in affected.iter().enumerate() {
            let score = (by_path[position] * PATH_BONUS.weight).min(PATH_BONUS.most)
                + by_names[position] * names_weight
                + f64::from(source(file).facts.file().filled_lines + 1).log2() * SIZE_WEIGHT
                - f64::from(costs[index.index()].unwrap_or(u32::MAX));
            scored.push((self.steps.contains_edge(self.change, index), score, self.graph.path(file), file));
        }
        scored.sort_unstable_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)).then(a.2.cmp(b.2)));
        scored.into_iter().map(|(.., file)| file).collect()
    }

    /// A step from something that is widely used says less about one user.
    fn ranking_costs(&self) -> Vec<Option<u32>> {
        let mut users = vec![0_u32; self.steps.node_count()];
        for arrow in self.steps.raw_edges().iter().filter(|arrow| arrow.source() != self.change) {
            users[arrow.source().index()] += 1;
        }
        self.costs(|_| true, |used| users[used.index()].max(1).ilog2() / 3)
    }

    /// The words of the product's definitions and files that are near the change.
    fn near_words(&self, costs: &[Option<u32>]) -> Words {
        let (mut words, mut files) = (Words::default(), FxHashMap::<_, f64>::default());
        for (index, cost) in costs.iter().enumerate() {
            if let (Vertex::Node(node), Some(cost @ 1..=NEAR_COST)) =
                (self.steps[NodeIndex::new(index)], *cost)
                && !self.graph.entry(node.file).source.is_test_code
            {
                let (path, _, name, _) = self.graph.place(node);
                let weight = (-f64::from(cost - 1) / HALVING_COST).exp2();
                words.add(name, weight);
                let most = files.entry(path).or_default();
                *most = most.max(weight);
            }
        }
        for (path, weight) in files {
            words.add(path, weight);
        }
        words
    }
}

/// Words, each with the highest weight that it was given.
#[derive(Default)]
struct Words {
    weights: FxHashMap<String, f64>,
    buffer: String,
}

impl Words {
    fn add(&mut self, text: &str, weight: f64) {
        for_each_word(text, &mut self.buffer, |word| match self.weights.get_mut(word) {
            Some(most) => *most = most.max(weight),
            None => _ = self.weights.insert(word.to_owned(), weight),
        });
    }

    /// For each file, the weights of the words that its texts have. A word that few have counts for more.
    fn matches<'t, T: Iterator<Item = &'t str>>(
        mut self,
        files: &[FileId],
        texts: impl Fn(FileId) -> T,
    ) -> Vec<f64> {
        let mut holders = FxHashMap::<&str, Vec<usize>>::default();
        for (position, &file) in files.iter().enumerate() {
            for text in texts(file) {
                for_each_word(text, &mut self.buffer, |word| {
                    if let Some((word, _)) = self.weights.get_key_value(word) {
                        let holders = holders.entry(word).or_default();
                        holders.extend((holders.last() != Some(&position)).then_some(position));
                    }
                });
            }
        }
        let mut scores = vec![0.0; files.len()];
        // The order of a sum decides its last digits, so it must not depend on history.
        for (word, holders) in holders.into_iter().collect::<BTreeMap<_, _>>() {
            let score = self.weights[word] * (files.len() as f64 / holders.len() as f64).log2();
            for position in holders {
                scores[position] += score;
            }
        }
        scores
    }
}

/// Gives the words of a path or a name, in lower case and in the singular.
fn for_each_word(text: &str, buffer: &mut String, mut take: impl FnMut(&str)) {
    let extension = if text.contains('/') { path::stem_and_extension(text).1 } else { "" };
    let mut previous = ' ';
    for c in text[..text.len() - extension.len()].chars().chain([' ']) {
        if !c.is_alphanumeric() || (c.is_uppercase() && previous.is_lowercase()) {
            let word = buffer.trim_end_matches('s');
            if word.len() > 1 && word != "test" {
                take(word);
            }
            buffer.clear();
        }
        if c.is_alphanumeric() {
            buffer.extend(c.to_lowercase());
        }
        previous = c;
    }
}
