//! Ranked search over names, paths and summaries, and where those fail over the text of the code.

use std::cmp::Reverse;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::explore::best_first;
use super::items::{Described, Item, List};
use super::target::{Finder, MAX_TARGET_BYTES};
use super::{BadRequest, Service, suggestions};
use crate::extract::{Scope, Symbol};
use crate::graph::{NodeText, Snapshot, TextBlock, squash};
use crate::link::Source;
use crate::model::{NodeRef, NodeType, path};
use crate::params::{FindParams, SHORT_LIMIT, bound};
use crate::search::{Clues, Scored, is_unspaced};
use memchr::memmem;

const MAX_WORDS: usize = 32;

#[derive(Serialize, Deserialize)]
pub struct Found {
    pub hits: List<Described>,
    /// Near misses, when there is no hit.
    pub suggestions: Vec<Item>,
    /// When there is no hit, how many there are without the type and the folder.
    #[serde(default)]
    pub filtered: usize,
}

pub fn answer(service: &Service, finder: &Finder, params: &FindParams) -> Result<Found> {
    let graph = finder.graph;
    let search = Search::new(params, finder.scope(params.folder.as_deref())?)?;
    let hits = search.best(service, graph, bound(params.limit, SHORT_LIMIT));
    let (mut suggestions, mut filtered) = (Vec::new(), 0);
    if hits.items.is_empty() {
        search.check_type(graph)?;
        if search.node_type.is_some() || !search.folder.is_empty() {
            filtered =
                Search { node_type: None, folder: String::new(), ..search }.best(service, graph, 1).total();
        }
        if filtered == 0 {
            suggestions = suggestions::near(graph, &params.query);
        }
    }
    Ok(Found { hits: hits.map(|node| Described::briefly(graph, node)), suggestions, filtered })
}

struct Word {
    lower: String,
    squashed: String,
    /// One for each of those forms that can be found.
    finders: Vec<memmem::Finder<'static>>,
}

impl Word {
    fn new(text: &str) -> Self {
        let (lower, squashed) = (text.to_lowercase(), squash(&text.replace("::", ".")));
        let is_distinct = !squashed.is_empty() && squashed != lower;
        let forms = std::iter::once(&lower).chain(is_distinct.then_some(&squashed));
        let finders = forms.map(|form| memmem::Finder::new(form).into_owned()).collect();
        Self { lower, squashed, finders }
    }

    fn is_in(&self, squashed: &str) -> bool {
        !self.squashed.is_empty() && squashed.contains(&self.squashed)
    }

    /// At the start of a word of an identifier: `user` in `getUser`, but not in `amuser`.
    fn starts_word_of(&self, name: &str) -> bool {
        let length = self.squashed.chars().count();
        let before = std::iter::once('_').chain(name.chars());
        let mut starts = name.char_indices().zip(before).filter(|((_, letter), before)| {
            !before.is_alphabetic() || (letter.is_uppercase() && !before.is_uppercase())
        });
        starts.any(|((at, _), _)| {
            let letters =
                name[at..].chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase);
            letters.take(length).eq(self.squashed.chars())
        })
    }

    /// In prose, only where a word starts: `load` is not in "upload".
    fn starts_word_in(&self, prose: &str) -> bool {
        let continues_word = |letter: char| letter.is_alphabetic() && !is_unspaced(letter);
        prose.contains(&self.lower)
            && prose.match_indices(&self.lower).any(|(at, _)| !prose[..at].ends_with(continues_word))
    }
}

struct Hit<'g> {
    node: NodeRef,
    /// How many of the query's words it has.
    words: usize,
    rank: (Reverse<u32>, usize, &'g str, Scope),
}

struct Search<'q> {
    query: &'q str,
    whole: Word,
    words: Vec<Word>,
    node_type: Option<String>,
    folder: String,
}

impl<'q> Search<'q> {
    fn new(params: &'q FindParams, folder: String) -> Result<Self> {
        let query = params.query.trim();
        let words: Vec<_> = query.split_whitespace().map(Word::new).collect();
        ensure!(
            (1..=MAX_WORDS).contains(&words.len()) && query.len() <= MAX_TARGET_BYTES,
            BadRequest(format!("a query holds 1 to {MAX_WORDS} words, in at most {MAX_TARGET_BYTES} bytes"))
        );
        let node_type = params.node_type.as_deref().map(str::to_lowercase);
        Ok(Self { query, whole: Word::new(query), words, node_type, folder })
    }

    /// A misspelt type is an error, where an empty answer would mislead.
    fn check_type(&self, graph: &Snapshot) -> Result<()> {
        let Some(asked) = self.node_type.as_deref() else { return Ok(()) };
        let mut all_facts = graph.entries().map(|(_, entry)| &entry.source.facts);
        ensure!(
            asked.parse::<NodeType>().is_ok()
                || all_facts
                    .any(|facts| facts.symbols().iter().any(|symbol| facts.text(symbol.label) == asked)),
            BadRequest(format!(
                "nothing here has the type `{asked}`; try function, method, class, file, config or document"
            ))
        );
        Ok(())
    }

    /// The hits by name or summary. Unless those have every word, hits in the text come first.
    fn best(&self, service: &Service, graph: &Snapshot, limit: usize) -> List<NodeRef> {
        let blocks = (0..graph.text_block_count()).into_par_iter();
        let mut hits: Vec<_> =
            blocks.flat_map_iter(|block| self.hits(graph, graph.text_block(block))).collect();
        let most_words = hits.iter().map(|hit| hit.words).max().unwrap_or_default();
        hits.retain(|hit| hit.words == most_words);
        let mut best = List::default();
        if most_words < self.words.len() {
            let scores = self.in_text(service, graph, self.words.len() - most_words);
            let found: FxHashSet<_> = scores.iter().map(|scored| scored.unit.node(graph)).collect();
            hits.retain(|hit| !found.contains(&hit.node));
            best = best_first(graph, &scores, limit);
        }
        let by_name = List::least(limit - best.items.len(), hits, |hit| hit.rank);
        best.items.extend(by_name.items.iter().map(|hit| hit.node));
        best.more += by_name.more;
        best
    }

    /// The definitions whose text lacks the fewest words, and fewer than `lacking`, with their scores.
    fn in_text(&self, service: &Service, graph: &Snapshot, lacking: usize) -> Vec<Scored> {
        let index = service.search_index(graph);
        let mut matches = index.with_most_words(self.query);
        matches.retain(|&(unit, lacks)| {
            let source = &graph.entry(unit.file).source;
            lacks < lacking && self.admits(source, unit.scope.map(|id| source.facts.symbol(id)))
        });
        let Some(fewest) = matches.iter().map(|&(_, lacks)| lacks).min() else { return Vec::new() };
        let units: FxHashSet<_> =
            matches.into_iter().filter(|&(_, lacks)| lacks == fewest).map(|(unit, _)| unit).collect();
        let mut scores = index.rank(graph, &Clues::of(self.query)).scores;
        scores.retain(|scored| units.contains(&scored.unit));
        scores
    }

    /// Whether the node has the type and lies in the folder that were asked for.
    fn admits(&self, source: &Source, symbol: Option<&Symbol>) -> bool {
        let (node_type, label) = match symbol {
            Some(symbol) => (symbol.node_type, source.facts.text(symbol.label)),
            None => (source.class.node_type, "file"),
        };
        self.node_type.as_deref().is_none_or(|asked| asked == node_type.name() || asked == label)
            && path::is_within(&source.path, &self.folder)
    }

    fn hits<'g>(&self, graph: &'g Snapshot, block: &TextBlock) -> Vec<Hit<'g>> {
        let finders = self.words.iter().flat_map(|word| &word.finders);
        let mut candidates: Vec<_> = finders.flat_map(|finder| block.containing(finder)).collect();
        candidates.sort_unstable();
        candidates.dedup();
        candidates
            .into_iter()
            .filter_map(|index| self.hit(graph, block.node(index), block.file_of(index).qualified_name))
            .collect()
    }

    fn hit<'g>(&self, graph: &'g Snapshot, texts: NodeText, squashed_path: &str) -> Option<Hit<'g>> {
        let source = &*graph.entry(texts.file).source;
        let symbol = texts.scope.map(|id| source.facts.symbol(id));
        if !self.admits(source, symbol) {
            return None;
        }
        let [name, qualified_name] = match symbol {
            Some(symbol) => [symbol.name, symbol.qualified_name].map(|text| source.facts.text(text)),
            None => [path::file_name(&source.path), &source.path],
        };
        let (words, score) = self.score(texts, squashed_path, name)?;
        let score = (score + 50 * u32::from(name == self.query)) * if source.is_test_code { 1 } else { 2 };
        let rank = (Reverse(score), qualified_name.len(), &*source.path, texts.scope);
        Some(Hit { node: texts.node(graph), words, rank })
    }

    /// How many words match, and how well. Most of them must.
    fn score(&self, texts: NodeText, squashed_path: &str, name: &str) -> Option<(usize, u32)> {
        let (mut words, mut score, mut is_its_own) = (0, 0, false);
        for word in &self.words {
            let in_name = match word.is_in(texts.name) {
                true if word.starts_word_of(name) => 100,
                true => 45,
                false => 70 * u32::from(word.is_in(texts.qualified_name)),
            };
            let own = in_name + 40 * u32::from(word.starts_word_in(texts.summary));
            // A path alone finds the file, and not each of its symbols.
            is_its_own |= own > 0;
            let worth = if own == 0 && word.is_in(squashed_path) { 30 } else { own };
            (words, score) = (words + usize::from(worth > 0), score + worth);
        }
        if !is_its_own || 2 * words <= self.words.len() {
            return None;
        }
        let whole = &*self.whole.squashed;
        let stem = if texts.scope.is_none() { path::stem_and_extension(texts.name).0 } else { texts.name };
        let bonus = match () {
            _ if whole.is_empty() => 0,
            _ if whole == texts.name || whole == texts.qualified_name => 1000,
            _ if whole == stem => 700,
            _ if texts.name.starts_with(whole) => 300,
            _ if texts.name.ends_with(whole) => 200,
            _ if texts.name.contains(whole) => 100,
            _ if self.words.len() > 1 && self.whole.starts_word_in(texts.summary) => 150,
            _ => 0,
        };
        Some((words, score + bonus))
    }
}
