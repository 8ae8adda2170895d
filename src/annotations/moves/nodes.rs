//! Finds the definitions that an update moves to another file, or under another class name.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::files::FileMoves;
use super::{Pairing, Update};
use crate::annotations::{Fingerprint, NodeAddress, NodeMove};
use crate::extract::{Facts, Symbol};
use crate::model::{NodeType, SymbolKey};

#[derive(Clone, Copy)]
struct Node<'a> {
    path: &'a Arc<str>,
    facts: &'a Facts,
    symbol: &'a Symbol,
    /// Its file's path after the update.
    file: &'a str,
}

impl<'a> Node<'a> {
    fn address(self) -> NodeAddress {
        NodeAddress::of(self.path, self.facts, self.symbol)
    }

    fn qualified_name(self) -> &'a str {
        self.facts.text(self.symbol.qualified_name)
    }

    /// The type that it is a member of, and its name there. A constructor has the empty name.
    fn as_member(self) -> Option<(&'a str, &'a str)> {
        let (owner, name) = self.qualified_name().rsplit_once('.')?;
        Some((owner, if owner.rsplit('.').next() == Some(name) { "" } else { name }))
    }
}

pub fn find(update: &Update, files: &FileMoves) -> BTreeSet<NodeMove> {
    let mut nodes = differences(update, files);
    pair_renamed_types(&mut nodes);
    nodes.pair_by(|node| Some((node.symbol.fingerprint, node.symbol.key)));
    nodes.pair_by(|node| Some(node.symbol.fingerprint));

    let mut found = Vec::new();
    for &(from, to) in &nodes.pairs {
        found.extend(addresses(update, from).into_iter().map(|from| NodeMove { from, to: to.address() }));
    }
    // Cutting and pasting takes two saves, in either order.
    let mut origins = BTreeMap::<&str, Vec<&str>>::new();
    for moved in &files.moves {
        origins.entry(&moved.to).or_default().push(&moved.from);
    }
    let is_same_file =
        |from: &str, to: &str| from == to || origins.get(to).is_some_and(|paths| paths.contains(&from));
    for &to in &nodes.arrived {
        let from = cut_earlier(update, to, |from| is_same_file(from, to.path));
        found.extend(from.map(|from| NodeMove { from, to: to.address() }));
    }
    for &from in &nodes.departed {
        let addresses = addresses(update, from);
        if !addresses.is_empty()
            && let Some(to) = pasted_earlier(update, from)
        {
            found.extend(addresses.into_iter().map(|from| NodeMove { from, to: to.clone() }));
        }
    }
    // What moves with its file needs no record of its own.
    found.retain(|NodeMove { from, to }| from.symbol != to.symbol || !is_same_file(&from.path, &to.path));
    found.into_iter().collect()
}

/// The definitions that each changed file has lost and gained.
fn differences<'u>(update: &'u Update, files: &'u FileMoves) -> Pairing<Node<'u>> {
    let only_in = |path, facts: &'u Facts, other: Option<&'u Facts>, file| {
        let symbols = facts.symbols().iter();
        let symbols =
            symbols.filter(move |symbol| other.is_none_or(|other| other.find_symbol(symbol.key).is_none()));
        symbols.map(move |symbol| Node { path, facts, symbol, file })
    };
    let next_paths: BTreeMap<_, _> = files.previous_paths.iter().map(|(to, from)| (from, to)).collect();
    // A file that was moved and edited is known by its resemblance alone.
    let resembling: BTreeMap<_, _> = files.moves.iter().map(|moved| (&moved.from, &moved.to)).collect();
    let (mut departed, mut arrived) = (Vec::new(), Vec::new());
    for (path, new) in &update.changes {
        if let Some(old) = update.before.facts_at(path).filter(|_| update.was_annotated(path)) {
            let moved_to = next_paths.get(path).or(resembling.get(path).filter(|_| new.is_none()));
            let next = moved_to.copied().unwrap_or(path);
            departed.extend(only_in(path, old, update.after(next), &**next));
        }
        if let Some(new) = new {
            let previous = files.previous_paths.get(path).unwrap_or(path);
            arrived.extend(only_in(path, new, update.before.facts_at(previous), &**path));
        }
    }
    Pairing::new(departed, arrived)
}

/// A file, and the qualified name of a type that has members in it.
type Owner<'a> = (&'a str, &'a str);

/// Pairs a type, and its members, with one of another name that has most of the same members.
fn pair_renamed_types(nodes: &mut Pairing<Node>) {
    if nodes.departed.is_empty() {
        return;
    }
    let (old_types, new_types) = (members_by_owner(&nodes.departed), members_by_owner(&nodes.arrived));
    let mut new_names = BTreeMap::new();
    for (&(file, old_name), old) in &old_types {
        let in_file = new_types.range((file, "")..).take_while(|((other, _), _)| *other == file);
        let mut scores: Vec<_> =
            in_file.filter_map(|(&(_, name), new)| Some((likeness(old, new)?, name))).collect();
        scores.sort_unstable_by_key(|&(score, _)| Reverse(score));
        if let Some([(_, new_name)]) = scores.chunk_by(|a, b| a.0 == b.0).next() {
            new_names.insert((file, old_name), *new_name);
        }
    }
    nodes.pair_across(
        |node| {
            let (owner, name) = node.as_member()?;
            Some((node.file, *new_names.get(&(node.file, owner))?, name, node.symbol.node_type))
        },
        |node| node.as_member().map(|(owner, name)| (node.file, owner, name, node.symbol.node_type)),
    );
    nodes.pair_across(
        |node| Some((node.file, *new_names.get(&(node.file, node.qualified_name()))?, node.symbol.node_type)),
        |node| Some((node.file, node.qualified_name(), node.symbol.node_type)),
    );
}

fn members_by_owner<'a>(nodes: &[Node<'a>]) -> BTreeMap<Owner<'a>, BTreeMap<&'a str, Node<'a>>> {
    let mut owners = BTreeMap::<_, BTreeMap<_, _>>::new();
    for &node in nodes {
        if let Some((owner, name)) = node.as_member() {
            owners.entry((node.file, owner)).or_default().insert(name, node);
        }
    }
    owners
}

/// How many members are unchanged, and how many keep their name. `None` for unrelated types.
fn likeness(old: &BTreeMap<&str, Node>, new: &BTreeMap<&str, Node>) -> Option<(usize, usize)> {
    let kept: Vec<_> = old.iter().filter_map(|(name, &old)| Some((old, *new.get(name)?))).collect();
    let unchanged = kept.iter().filter(|(old, new)| old.symbol.fingerprint == new.symbol.fingerprint).count();
    // A method that is defined outside its type names it, so the rename changes its source.
    let is_receiver_renamed = |&(old, new): &(Node, Node)| {
        is_outside_owner(old) && old.symbol.filled_lines == new.symbol.filled_lines
    };
    let is_related = unchanged > 0 || kept.iter().all(is_receiver_renamed);
    (is_related && kept.len() * 2 > old.len().max(new.len())).then_some((unchanged, kept.len()))
}

fn is_outside_owner(node: Node) -> bool {
    let owner = node
        .as_member()
        .and_then(|(owner, _)| node.facts.find_symbol(SymbolKey::new(NodeType::Class, owner)));
    owner.is_none_or(|owner| {
        let [first, last] = node.facts.symbol(owner).lines;
        !(first..=last).contains(&node.symbol.lines[0])
    })
}

/// Every address that annotations may know a departed node by.
fn addresses(update: &Update, node: Node) -> Vec<NodeAddress> {
    let (knowledge, symbol) = (update.knowledge, node.address().symbol);
    let applied = update.overlays.get(node.path).map_or(&[][..], |overlay| overlay.of(node.symbol.key));
    let mut addresses: Vec<_> = applied.iter().map(|applied| applied.note.subject.clone()).collect();
    for path in update.old_paths(node.path) {
        let arrivals =
            knowledge.history.nodes_into(&path).iter().filter(|arrival| arrival.moved.to.symbol == symbol);
        addresses.extend(arrivals.map(|arrival| arrival.moved.from.clone()));
        let address = NodeAddress { path, symbol: symbol.clone() };
        if knowledge.names(&address) {
            addresses.push(address);
        }
    }
    addresses
}

/// The one node that had the source of `node` and is gone, unless `node` has a note on it already.
fn cut_earlier(update: &Update, node: Node, is_same_file: impl Fn(&str) -> bool) -> Option<NodeAddress> {
    let knowledge = update.knowledge;
    let mut described = BTreeSet::new();
    for source in node.facts.fingerprints(node.symbol.key) {
        let notes = knowledge.notes.paths_with(source, "").flat_map(|path| knowledge.notes.in_file(path));
        let notes = notes.map(|stored| &stored.note).filter(|note| note.source == Some(Fingerprint(source)));
        described.extend(notes.map(|note| &note.subject).filter(|address| !address.symbol.is_empty()));
    }
    if described.iter().any(|address| address.key() == Some(node.symbol.key) && is_same_file(&address.path)) {
        return None;
    }
    described.retain(|address| {
        knowledge
            .history
            .whereabouts(address)
            .all(|(path, key)| update.after(path).is_none_or(|facts| facts.find_symbol(key).is_none()))
    });
    described.pop_first().filter(|_| described.is_empty()).cloned()
}

/// The one copy of `node` in a file that has changes since the last commit. Others are older code.
fn pasted_earlier(update: &Update, node: Node) -> Option<NodeAddress> {
    let mut copies = Vec::new();
    for path in update.before.definers(node.facts.text(node.symbol.name)) {
        let Some(facts) = update.after(&path).filter(|_| path != *node.path) else { continue };
        for symbol in facts.symbols().iter().filter(|symbol| symbol.fingerprint == node.symbol.fingerprint) {
            let address = NodeAddress::of(&path, facts, symbol);
            if update.knowledge.notes.on(&address).next().is_none()
                && (update.committed)(&path) != Some(facts.file().blob_id)
            {
                copies.push(address);
            }
        }
    }
    copies.pop().filter(|_| copies.is_empty())
}
