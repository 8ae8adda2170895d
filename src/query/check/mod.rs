//! What an edit broke, and which imports go against the project's rules.

mod blocks;
mod contracts;
mod conversions;
mod cycles;
mod imports;
mod inherited;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use self::conversions::Rejected;
use super::broken::Broken;
use super::change::{compare, has_commit};
use super::comparison::{Change, Comparison};
use super::freshness::ListedProblem;
use super::items::{Link, List};
use super::paths::Chain;
use super::{BadRequest, Response, Service, impact};
use crate::graph::{Clock, Snapshot};
use crate::params::{CheckParams, SHORT_LIMIT, bound};
use crate::project::rules::Rule;

#[derive(Default, Serialize, Deserialize)]
pub struct Check {
    /// The lines that used a definition or a file, and now find nothing.
    pub broken: List<Link>,
    pub forbidden: List<ForbiddenImport>,
    pub cycles: List<ForbiddenCycle>,
    /// The lines that may have broken. They are no findings.
    pub possible: List<Link>,
    /// The changed files that could not be read in full.
    pub problems: Vec<ListedProblem>,
}

#[derive(Serialize, Deserialize)]
pub struct ForbiddenImport {
    /// The importer, whose `via` is the imported file.
    #[serde(flatten)]
    pub link: Link,
    pub rule: BrokenRule,
}

#[derive(Serialize, Deserialize)]
pub struct ForbiddenCycle {
    /// A shortest circle that starts with a new import.
    pub example: Chain,
    pub rule: BrokenRule,
}

#[derive(Serialize, Deserialize)]
pub struct BrokenRule {
    /// In `freshgraph.toml`.
    pub line: usize,
    /// Its reason, or else what it forbids.
    pub text: String,
}

impl BrokenRule {
    fn new(rule: &Rule, forbidden: impl FnOnce() -> String) -> Self {
        Self { line: rule.line, text: rule.reason.clone().unwrap_or_else(forbidden) }
    }
}

pub fn answer(service: &Service, params: &CheckParams) -> Result<(Clock, Response)> {
    let (rules, current) = (rules(service)?, service.snapshot());
    ensure!(
        current.header.context.head.is_some() || !rules.is_empty(),
        BadRequest("there is nothing to check, since this project is not in git and has no rules".into())
    );
    let since = params.since.as_deref();
    // Before the first commit, nothing can have broken, and every import is new.
    let comparison =
        (since.is_some() || has_commit(&current)).then(|| compare(service, since)).transpose()?;
    let graph = comparison.as_ref().map_or(&current, |comparison| &comparison.after);
    for rule in &rules {
        ensure_names_files(graph, rule)?;
    }
    let limit = bound(params.limit, 0);
    let mut check = Check {
        forbidden: imports::forbidden(graph, &rules, comparison.as_ref().filter(|_| since.is_some()), limit),
        cycles: cycles::forbidden(graph, &rules, comparison.as_ref(), limit),
        ..Check::default()
    };
    if let Some(comparison) = &comparison {
        let (mut broken, rejected) = (comparison.broken(), conversions::rejected(comparison, service));
        broken.extend(inherited::lost(comparison, &broken));
        broken.extend(contracts::unmet(comparison, &rejected));
        broken.extend(blocks::unmet(comparison));
        check.broken = links(comparison, &broken, &rejected, true, limit);
        let limit = bound(params.limit, SHORT_LIMIT);
        check.possible = links(comparison, &broken, &rejected, false, limit);
        let undecided = undecided_uses(comparison, &broken, limit - check.possible.items.len());
        check.possible.items.extend(undecided.items);
        check.possible.more += undecided.more;
        check.problems = comparison.problems();
    }
    Ok((graph.header.clock, Response::Check(check)))
}

/// The last good rules would let a mistake in the new ones pass.
fn rules(service: &Service) -> Result<Vec<Rule>> {
    let engine = service.live.engine();
    match engine.settings_fault() {
        Some(fault) => bail!(BadRequest(fault.to_owned())),
        None => Ok(engine.settings().rules.clone()),
    }
}

fn ensure_names_files(graph: &Snapshot, rule: &Rule) -> Result<()> {
    let fault = |what: String| {
        BadRequest(format!(
            "freshgraph.toml, line {}: {what} no indexed file; correct or remove it",
            rule.line
        ))
    };
    for set in rule.sets() {
        for pattern in &set.0 {
            let mut files = graph.files_starting_with(pattern.prefix().to_owned());
            let names_one = files.any(|file| pattern.holder_of(graph.path(file)).is_some());
            ensure!(names_one, fault(format!("`{}` in this rule names", pattern.text)));
        }
        ensure!(imports::files_of(graph, set).next().is_some(), fault("a list in this rule names".into()));
    }
    Ok(())
}

/// The lines that surely broke, or else the doubtful ones.
fn links(
    comparison: &Comparison,
    broken: &[Broken],
    rejected: &[Rejected],
    is_certain: bool,
    limit: usize,
) -> List<Link> {
    let mut links = List::default();
    for broken in broken.iter().filter(|broken| broken.is_certain == is_certain) {
        links.push(limit, || comparison.link_of(broken));
    }
    for rejected in rejected.iter().filter(|rejected| rejected.is_certain == is_certain) {
        links.push(limit, || rejected.link(&comparison.after));
    }
    links
}

/// The undecided uses of the names that are gone.
fn undecided_uses(comparison: &Comparison, broken: &[Broken], limit: usize) -> List<Link> {
    let (before, graph) = (&comparison.before, &comparison.after);
    let removed =
        comparison.nodes.iter().filter(|(node, change)| *change == Change::Removed && !node.is_file());
    let gone = removed.filter(|(node, _)| graph.named(before.name(*node)).next().is_none());
    impact::undecided(graph, gone.map(|&(node, _)| (node, before)), broken, limit)
}
