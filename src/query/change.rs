//! What `impact` and `tests` start from: the targets given, or else what changed in the tree.

use anyhow::{Result, ensure};

use super::comparison::Comparison;
use super::target::{Finder, Targets};
use super::{BadRequest, Response, Service};
use crate::git::Git;
use crate::graph::{ChangedFiles, Clock, Snapshot};
use crate::params::StartParams;
use crate::params::fork_point;

pub enum Origin<'a> {
    Named(&'a Targets),
    Changed(&'a Comparison),
}

impl Origin<'_> {
    pub fn unindexed(&self) -> Result<ChangedFiles> {
        match self {
            Self::Named(_) => Ok(ChangedFiles::default()),
            Self::Changed(comparison) => comparison.unindexed(),
        }
    }

    /// The branch to name in `--since`, if a bare question finds all of the work committed.
    pub fn ahead_of(
        &self,
        service: &Service,
        since: Option<&str>,
        unindexed: &ChangedFiles,
    ) -> Option<String> {
        let Self::Changed(comparison) = self else { return None };
        if since.is_some() || !comparison.nodes.is_empty() || unindexed.paths().next().is_some() {
            return None;
        }
        let dirs = service.live.engine().layout().git.clone()?;
        Git::open(&dirs).ok()?.branch_behind_head().map(str::to_owned)
    }
}

/// Compares with HEAD, or with the commit at which HEAD's history left `since`.
pub fn compare(service: &Service, since: Option<&str>) -> Result<Comparison> {
    Comparison::with(service, &since.map_or("HEAD".into(), fork_point))
}

pub fn has_commit(graph: &Snapshot) -> bool {
    graph.header.context.head.iter().any(|head| head.commit.is_some())
}

/// Runs `work` on today's graph, with what it is to start from.
pub fn examine(
    service: &Service,
    StartParams { targets, since, cwd }: &StartParams,
    work: impl FnOnce(&Snapshot, Origin) -> Result<Response>,
) -> Result<(Clock, Response)> {
    if targets.is_empty() {
        ensure!(
            has_commit(&service.snapshot()),
            BadRequest(
                "there is no git commit to compare with; name the symbols or files to start from".into()
            )
        );
        let comparison = compare(service, since.as_deref())?;
        let clock = comparison.after.header.clock;
        return Ok((clock, work(&comparison.after, Origin::Changed(&comparison))?));
    }
    ensure!(since.is_none(), BadRequest("give either targets or `since`, not both".into()));
    let graph = &service.snapshot();
    let targets = Finder { graph, root: &service.live.root, cwd }.targets(targets)?;
    Ok((graph.header.clock, work(graph, Origin::Named(&targets))?))
}
