//! One definition with its source and neighbours, or one file with its outline.

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::items::{Described, Link, List, Unknown, reading_order};
use super::source_text::source_text;
use super::target::{AskedLines, Finder};
use crate::graph::{Snapshot, Use};
use crate::model::{EdgeType, NodeRef};
use crate::params::{SHORT_LIMIT, ShowParams, bound};
use crate::system::text::{MAX_LINE_CHARS, shortened};
use petgraph::Direction::{Incoming, Outgoing};

/// Source and outline may be this many times as long as a list of neighbours.
const LINES_PER_ENTRY: usize = 10;
/// How many lines are shown on each side of one that is in no definition.
const LINES_AROUND: u32 = 20;

#[derive(Serialize, Deserialize)]
pub struct Shown {
    pub definitions: List<Definition>,
    pub unknown: Vec<Unknown>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    pub node: Described,
    pub line_range: [u32; 2],
    /// `None` for a file unless asked for, for secrets, and if the file has changed meanwhile.
    pub source: Option<List<String>>,
    /// The number of the first line of `source`.
    pub source_from: u32,
    pub outline: List<Member>,
    pub incoming: List<Link>,
    /// The uses that may mean it, one link for each user.
    pub possible: List<Link>,
    pub outgoing: List<Link>,
}

#[derive(Serialize, Deserialize)]
pub struct Member {
    #[serde(flatten)]
    pub described: Described,
    /// 0 for a direct member.
    pub level: usize,
}

pub fn answer(finder: &Finder, params: &ShowParams) -> Result<Shown> {
    let (graph, targets) = (finder.graph, finder.targets([&params.target])?);
    let limit = bound(params.limit, SHORT_LIMIT);
    let share = limit.div_ceil(targets.nodes.len().clamp(1, limit));
    let (asked, room) = (finder.lines(&params.target), share.saturating_mul(LINES_PER_ENTRY));
    let definitions = targets.nodes.iter().map(|&node| {
        let mut definition = describe(graph, node, share);
        if params.source || asked.is_some() || !node.is_file() {
            let range = shown_lines(node, definition.line_range, asked, room);
            let text = source_text(finder.root, &graph.entry(node.file).source);
            definition.source = text.map(|text| excerpt(&text, range, room));
            definition.source_from = range[0];
        }
        definition
    });
    Ok(Shown { definitions: List::first(limit, definitions), unknown: targets.unknown(graph) })
}

/// The lines to show, of which the first `room` fit. A line that was asked for is always among those.
fn shown_lines(node: NodeRef, [first, last]: [u32; 2], asked: Option<AskedLines>, room: usize) -> [u32; 2] {
    let room = u32::try_from(room).unwrap_or(u32::MAX);
    match asked {
        Some(AskedLines { from, to: Some(to) }) => [from, to],
        Some(AskedLines { from: line, .. }) if node.is_file() => {
            let around = LINES_AROUND.min((room - 1) / 2);
            [line.saturating_sub(around).max(1), line + around]
        }
        Some(AskedLines { from: line, .. }) => {
            [line.saturating_sub(room / 2).min((last + 1).saturating_sub(room)).max(first), last]
        }
        // A file's last line may lack the line feed that it is counted by.
        None if node.is_file() => [1, u32::MAX],
        None => [first, last],
    }
}

fn describe(graph: &Snapshot, node: NodeRef, limit: usize) -> Definition {
    let (source, symbol) = graph.definition(node);
    let neighbours = |direction| {
        let uses = graph.uses(node, direction).filter(|usage| usage.edge_type != EdgeType::MemberOf);
        let order = |usage: &Use| (usage.relation(), reading_order(graph, usage.other_end(node)));
        List::least(limit, uses.collect(), order)
            .map(|usage| Link::to(graph, usage.other_end(node), &usage, 1))
    };
    let mut levels = FxHashMap::default();
    let mut members = graph.with_members(&[node]).split_off(1);
    members.sort_by_cached_key(|member| {
        (member.file != node.file, graph.path(member.file), graph.place(*member).1)
    });
    let members = members.into_iter().map(|member| {
        let level =
            graph.container(member).and_then(|container| levels.get(&container)).map_or(0, |level| level + 1);
        levels.insert(member, level);
        Member { described: Described::briefly(graph, member), level }
    });
    Definition {
        node: Described::of(graph, node),
        line_range: symbol.map_or([1, source.facts.file().lines.max(1)], |symbol| symbol.lines),
        source: None,
        source_from: symbol.map_or(1, |symbol| symbol.lines[0]),
        outline: List::first(limit.saturating_mul(LINES_PER_ENTRY), members),
        incoming: neighbours(Incoming),
        possible: possible_users(graph, node, limit),
        outgoing: neighbours(Outgoing),
    }
}

fn possible_users(graph: &Snapshot, node: NodeRef, limit: usize) -> List<Link> {
    let [_, mut uses] = graph.sure_and_possible_uses(node);
    uses.sort_unstable_by_key(|usage| (usage.user, usage.lines, usage.edge_type));
    let users = uses.chunk_by(|a, b| a.user == b.user).collect();
    List::least(limit, users, |uses| reading_order(graph, uses[0].user)).map(|uses| {
        let mut link = Link::to(graph, uses[0].user, &uses[0], 1);
        link.add_lines(uses.iter());
        link
    })
}

fn excerpt(text: &str, [first, last]: [u32; 2], limit: usize) -> List<String> {
    let lines: Vec<_> = text.lines().take(last as usize).skip(first as usize - 1).collect();
    List::first(limit, lines.into_iter().map(|line| shortened(line, MAX_LINE_CHARS)))
}
