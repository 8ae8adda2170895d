//! From a task's text to the definitions that matter, within a budget of tokens.

mod excerpt;
pub mod overview;
mod surroundings;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::items::{Described, Item, Link, List};
use super::source_text::source_text;
use super::{BadRequest, Service};
use crate::graph::Snapshot;
use crate::model::NodeRef;
use crate::params::{ExploreParams, bound};
use crate::search::{Clues, Index, Outdated, Ranking, Scored, best};
use crate::system::tokens;
pub use excerpt::Excerpt;
use excerpt::Excerpts;
use overview::Overview;

/// Less would not hold one definition's place and name.
const MIN_BUDGET: usize = 50;
/// Unless a limit is given, one definition is listed for each this many tokens of the budget.
const TOKENS_PER_HIT: usize = 170;
/// No definition's source is worth showing in fewer tokens.
const MIN_SOURCE_TOKENS: usize = 60;
/// What the text of an entry takes besides its names.
const ENTRY_TOKENS: usize = 7;

#[derive(Default, Serialize, Deserialize)]
pub struct Explored {
    /// Best first.
    pub hits: List<Hit>,
    /// The uses among the best hits. Each leads to the user.
    pub links: Vec<Link>,
    /// The tests that are nearest to the best hits.
    pub tests: Vec<Item>,
    /// The answer when there is no text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overview: Option<Overview>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    #[serde(flatten)]
    pub described: Described,
    pub line_range: [u32; 2],
    /// All its lines, or those that have most to do with the text. Only the best hits have any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub source: Vec<Excerpt>,
}

impl Service {
    /// The first call builds the search index, and later ones read the files that have changed.
    pub(super) fn search_index(&self, graph: &Snapshot) -> Index {
        let update = |outdated: Outdated| outdated.update(|source| source_text(&self.live.root, source));
        self.search.of(graph, |outdated| {
            if outdated.is_large() { self.at_length(|| update(outdated)) } else { update(outdated) }
        })
    }
}

pub fn answer(service: &Service, graph: &Snapshot, params: &ExploreParams) -> Result<Explored> {
    let (text, budget) = (params.query.as_deref().unwrap_or_default(), params.budget());
    ensure!(
        text.len() <= ExploreParams::MAX_QUERY_BYTES,
        BadRequest("the text is over 64 KB; give its title, its error and the lines around that".into())
    );
    ensure!(budget >= MIN_BUDGET, BadRequest(format!("a budget is at least {MIN_BUDGET} tokens")));
    let suited = (budget / TOKENS_PER_HIT).clamp(3, 50);
    if text.trim().is_empty() {
        let overview = Overview::of(graph, &service.live.root, bound(params.limit, 2 * suited));
        return Ok(Explored { overview: Some(overview), ..Explored::default() });
    }
    let ranking = service.search_index(graph).rank(graph, &Clues::of(text));
    let ranked = best_first(graph, &ranking.scores, bound(params.limit, suited));
    let nodes = ranked.items.clone();
    let mut hits = ranked.map(|node| {
        let (source, symbol) = graph.definition(node);
        let line_range = symbol.map_or([1, source.facts.file().lines.max(1)], |symbol| symbol.lines);
        Hit { described: Described::briefly(graph, node), line_range, source: Vec::new() }
    });

    let shown = &nodes[..nodes.len().min(suited)];
    let links = surroundings::links(graph, shown, suited / 2);
    let tests = surroundings::nearest_tests(graph, shown, suited / 3);
    let entry = |first: &str, second: &str| ENTRY_TOKENS + tokens::in_line(first) + tokens::in_line(second);
    let listed = hits.items.iter().take(suited).map(|hit| &hit.described.item).chain(&tests);
    let reserved = listed.map(|item| entry(&item.file_path, &item.name)).sum::<usize>()
        + links.iter().map(|link| entry(&link.item.name, &link.via_name)).sum::<usize>();
    add_source(service, graph, &ranking, shown, &mut hits.items, budget.saturating_sub(reserved));
    Ok(Explored { hits, links, tests, overview: None })
}

pub(super) fn best_first(graph: &Snapshot, scores: &[Scored], limit: usize) -> List<NodeRef> {
    let items: Vec<_> = best(graph, scores, limit).iter().map(|scored| scored.unit.node(graph)).collect();
    List { more: scores.len() - items.len(), items }
}

/// Each hit in turn may take a share of what is left, so the best get the most.
fn add_source(
    service: &Service,
    graph: &Snapshot,
    ranking: &Ranking,
    nodes: &[NodeRef],
    hits: &mut [Hit],
    mut room: usize,
) {
    let mut excerpts = Excerpts::new(&service.live.root, graph, ranking);
    for (index, (hit, &node)) in hits.iter_mut().zip(nodes).enumerate() {
        if room < MIN_SOURCE_TOKENS {
            break;
        }
        let share = (room / (nodes.len() - index).min(3)).max(room.min(3 * MIN_SOURCE_TOKENS));
        hit.source = excerpts.of(node, share);
        room = room.saturating_sub(hit.source.iter().map(Excerpt::tokens).sum());
    }
}
