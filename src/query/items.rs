//! The pieces that answers are made of.

use serde::{Deserialize, Serialize};

use crate::graph::{Snapshot, Use, node_id};
use crate::model::ua::{SummaryState, Word};
use crate::model::{NodeRef, NodeType};
use crate::ua::view;

#[derive(Serialize, Deserialize)]
pub struct List<T> {
    pub items: Vec<T>,
    /// How many the limit left out.
    pub more: usize,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: Vec::new(), more: 0 }
    }
}

impl<T> List<T> {
    /// Only the items that are kept get built.
    pub(super) fn first(limit: usize, all: impl ExactSizeIterator<Item = T>) -> Self {
        Self { more: all.len().saturating_sub(limit), items: all.take(limit).collect() }
    }

    /// The `limit` items with the least keys, in order. The others are only counted.
    pub(super) fn least<K: Ord>(limit: usize, all: Vec<T>, key: impl Fn(&T) -> K) -> Self {
        let (mut kept, mut more) = (Vec::<(K, T)>::new(), 0);
        let by_key = |a: &(K, T), b: &(K, T)| a.0.cmp(&b.0);
        for item in all {
            let key = key(&item);
            // After a cut, the item at `limit` is no less than any of those before it.
            if more > 0 && key > kept[limit].0 {
                more += 1;
                continue;
            }
            kept.push((key, item));
            if kept.len() / 2 > limit {
                kept.select_nth_unstable_by(limit, by_key);
                more += kept.len() - (limit + 1);
                kept.truncate(limit + 1);
            }
        }
        kept.sort_unstable_by(by_key);
        more += kept.len().saturating_sub(limit);
        Self { items: kept.into_iter().take(limit).map(|(_, item)| item).collect(), more }
    }

    pub(super) fn map<U>(self, convert: impl FnMut(T) -> U) -> List<U> {
        List { items: self.items.into_iter().map(convert).collect(), more: self.more }
    }

    /// The item is built only if it is kept.
    pub(super) fn push(&mut self, limit: usize, item: impl FnOnce() -> T) {
        if self.items.len() < limit { self.items.push(item()) } else { self.more += 1 }
    }

    pub fn total(&self) -> usize {
        self.items.len() + self.more
    }
}

/// The most that each list may show for all to fit the limit, short ones leaving room to long ones.
pub(super) fn fair_share(mut lengths: Vec<usize>, limit: usize) -> usize {
    /// However many lists share the limit, each may show this many entries.
    const LEAST_SHARE: usize = 3;
    lengths.sort_unstable();
    let mut room = limit;
    for (done, &length) in lengths.iter().enumerate() {
        let share = room / (lengths.len() - done);
        if length > share {
            return share.max(LEAST_SHARE.min(limit));
        }
        room -= length;
    }
    limit
}

/// A key that puts tests last, and otherwise orders nodes by place.
pub(super) fn reading_order(graph: &Snapshot, node: NodeRef) -> impl Ord + Copy + '_ {
    (graph.entry(node.file).source.is_test_code, graph.place(node))
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub id: String,
    #[serde(rename = "type")]
    pub node_type: NodeType,
    /// A symbol's qualified name, or a file's path.
    pub name: String,
    pub file_path: String,
    pub line: u32,
}

impl Item {
    pub(super) fn of(graph: &Snapshot, node: NodeRef) -> Self {
        let (source, symbol) = graph.definition(node);
        Self {
            id: node_id(source, symbol),
            node_type: symbol.map_or(source.class.node_type, |symbol| symbol.node_type),
            name: symbol.map_or(&*source.path, |symbol| source.facts.text(symbol.qualified_name)).to_owned(),
            file_path: source.path.to_string(),
            line: symbol.map_or(1, |symbol| symbol.lines[0]),
        }
    }

    pub fn is_file(&self) -> bool {
        self.id.split_once(':').is_some_and(|(_, rest)| rest == self.file_path)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Described {
    #[serde(flatten)]
    pub item: Item,
    /// The qualified name with what follows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
    pub summary: String,
    pub summary_state: SummaryState,
}

impl Described {
    pub(super) fn of(graph: &Snapshot, node: NodeRef) -> Self {
        let (item, viewed) = (Item::of(graph, node), view::node(graph, node, false));
        let (source, symbol) = graph.definition(node);
        let after_name = symbol.map(|symbol| source.facts.text(symbol.signature));
        Self {
            signature: after_name.filter(|text| !text.is_empty()).map(|text| [&item.name, text].concat()),
            item,
            summary: viewed.summary,
            summary_state: viewed.summary_state,
        }
    }

    /// For lists, where a symbol's summary is left empty if it would only restate its name.
    pub(super) fn briefly(graph: &Snapshot, node: NodeRef) -> Self {
        let mut described = Self::of(graph, node);
        let (source, symbol) = graph.definition(node);
        if described.summary_state == SummaryState::Derived
            && symbol.is_some_and(|symbol| source.facts.text(symbol.summary).is_empty())
        {
            described.summary.clear();
        }
        described
    }
}

/// A node that was reached from another, and the use that joins them.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    #[serde(flatten)]
    pub item: Item,
    pub relation: Word,
    pub depth: usize,
    /// The id of the node that it was reached from.
    pub via: String,
    pub via_name: String,
    /// The file that `lines` are in.
    pub used_in: String,
    pub lines: Vec<u32>,
    /// The use led to `via` before the change, and no longer does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lost: bool,
    /// Why the use is only possible.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

impl Link {
    /// `node` is either end of `usage`.
    pub(super) fn to(graph: &Snapshot, node: NodeRef, usage: &Use, depth: usize) -> Self {
        Self::new(graph, [Item::of(graph, node), Item::of(graph, usage.other_end(node))], usage, depth)
    }

    /// A link to the user, where what it uses is in `holder`, another version of the graph.
    pub(super) fn between(graph: &Snapshot, holder: &Snapshot, usage: &Use, depth: usize) -> Self {
        let ends = [Item::of(graph, usage.user), Item::of(holder, usage.used)];
        // A use that is owned by the used file may have gone with it.
        let usage = if graph.get(usage.owner).is_some() {
            *usage
        } else {
            Use { owner: usage.user.file, lines: &[], ..*usage }
        };
        Self::new(graph, ends, &usage, depth)
    }

    fn new(graph: &Snapshot, [item, via]: [Item; 2], usage: &Use, depth: usize) -> Self {
        Self {
            item,
            relation: usage.relation().into(),
            depth,
            via: via.id,
            via_name: via.name,
            used_in: graph.path(usage.owner).to_owned(),
            lines: usage.lines.to_vec(),
            lost: false,
            why: usage.doubt.map(|doubt| doubt.explain(graph)),
        }
    }

    pub(super) fn add_lines<'g>(&mut self, uses: impl Iterator<Item = &'g Use<'g>>) {
        self.lines.extend(uses.flat_map(|usage| usage.lines));
        self.lines.sort_unstable();
        self.lines.dedup();
    }
}

/// A target that names nothing in the graph.
#[derive(Serialize, Deserialize)]
pub struct Unknown {
    pub target: String,
    pub suggestions: Vec<Item>,
}
