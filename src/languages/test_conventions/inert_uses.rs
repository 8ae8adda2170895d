//! The lines that name a definition without running it, and without making an object of it.

use rustc_hash::FxHashSet;

use crate::extract::{Expr, Facts, Reference};
use crate::languages::family;
use crate::link::Source;
use crate::model::EdgeType;

/// What becomes of a type annotation when the program runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Annotations {
    /// It is gone, unless a decorator keeps it.
    Erased,
    /// Whoever holds the function or class can read it, as frameworks do.
    Readable,
    /// It may itself make an object, by a default value, a conversion or inference.
    Active,
}

impl Annotations {
    pub fn of(source: &Source) -> Self {
        match family(&source.class) {
            "javascript" => Self::Erased,
            "python" => Self::Readable,
            _ => Self::Active,
        }
    }
}

/// Each line with a name that it has only as a type, in a list of exports, or to label what is
/// named, as in `Panel.displayName = "Panel"`. Sorted.
pub fn unevaluated_names(facts: &Facts) -> Vec<(u32, &str)> {
    let (mut names, mut evaluated) = (Vec::new(), Vec::new());
    // An assignment outside all functions may define the member that it sets.
    let owners: FxHashSet<_> = facts
        .symbols()
        .iter()
        .filter_map(|member| Some((member.name_line, facts.symbol(member.parent?))))
        .filter(|(line, owner)| !(owner.lines[0]..=owner.lines[1]).contains(line))
        .map(|(line, owner)| (line, owner.name))
        .collect();
    let mut references = facts.references().peekable();
    while let Some(reference) = references.next() {
        let Some((name, _)) = reference.name else { continue };
        let labels_it = |next: &Reference| match facts.expr(next.target) {
            Expr::Member(owner, member) if owner == reference.target && next.line == reference.line => {
                next.edge_type == EdgeType::Writes || matches!(facts.text(member), "__doc__" | "__name__")
            }
            _ => false,
        };
        if reference.edge_type == EdgeType::References
            || references.peek().is_some_and(labels_it)
            || (reference.from.is_none() && owners.contains(&(reference.line, name)))
        {
            names.push((reference.line, name));
        } else {
            evaluated.push((reference.line, name));
        }
    }
    evaluated.sort_by_key(|&(line, _)| line);
    names.retain(|&(line, name)| {
        let rest = &evaluated[evaluated.partition_point(|other| other.0 < line)..];
        rest.iter().take_while(|other| other.0 == line).all(|other| other.1 != name)
    });
    let mut names: Vec<_> = names.into_iter().map(|(line, name)| (line, facts.text(name))).collect();
    names.sort_unstable();
    names
}

/// For a language that has them, tells the lines outside all definitions that only speak to the
/// compiler: Go's `var _ Shape = &Box{}`, and the heading of Rust's `impl`.
pub fn declaration_test(source: &Source) -> Option<fn(&str) -> bool> {
    match &*source.class.language {
        "go" => Some(|line| {
            let mut words = line.split_whitespace().skip_while(|&word| word == "var");
            words.next() == Some("_") && words.next().is_some_and(|word| word != "=")
        }),
        "rust" => Some(|line| {
            let mut words = line.split([' ', '\t', '<']).filter(|word| !matches!(*word, "" | "unsafe"));
            words.next() == Some("impl")
        }),
        _ => None,
    }
}
