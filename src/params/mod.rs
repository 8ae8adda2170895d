//! The params of each question about the code. One struct is the command's arguments, the socket
//! method's params and the MCP tool's schema, and its doc comments are their help.

mod check;
mod cycles;
mod diff;
mod explore;
mod export;
mod find;
mod impact;
mod path;
mod refs;
mod relations;
mod routes;
mod show;
mod start;
mod tests;
mod unused;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use check::CheckParams;
pub use cycles::CyclesParams;
pub use diff::DiffParams;
pub use explore::ExploreParams;
pub use export::{ExportFormat, ExportParams};
pub use find::FindParams;
pub use impact::ImpactParams;
pub use path::PathParams;
pub use refs::RefsParams;
pub use relations::RelationsParams;
pub use routes::RoutesParams;
pub use show::ShowParams;
pub use start::StartParams;
pub use tests::TestsParams;
pub use unused::UnusedParams;

/// How many entries a list holds when the question does not say.
pub const USUAL_LIMIT: usize = 50;
/// The same, where each entry takes more room.
pub const SHORT_LIMIT: usize = 20;

/// A limit or depth as asked: 0 lifts it.
pub fn bound(asked: Option<usize>, default: usize) -> usize {
    match asked.unwrap_or(default) {
        0 => usize::MAX,
        bound => bound,
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, strum::VariantNames)]
#[serde(tag = "method", content = "params", rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Question {
    Explore(ExploreParams),
    Find(FindParams),
    Show(ShowParams),
    Refs(RefsParams),
    Callers(RelationsParams),
    Callees(RelationsParams),
    Imports(RelationsParams),
    Importers(RelationsParams),
    Impact(ImpactParams),
    Tests(TestsParams),
    Check(CheckParams),
    Unused(UnusedParams),
    Path(PathParams),
    Cycles(CyclesParams),
    Routes(RoutesParams),
    Diff(DiffParams),
    Export(ExportParams),
}

impl Question {
    /// Makes the question's relative paths start at this folder of the project.
    pub fn asked_in(mut self, folder: &str) -> Self {
        match &mut self {
            Self::Find(FindParams { cwd, .. })
            | Self::Show(ShowParams { cwd, .. })
            | Self::Refs(RefsParams { cwd, .. })
            | Self::Callers(RelationsParams { cwd, .. })
            | Self::Callees(RelationsParams { cwd, .. })
            | Self::Imports(RelationsParams { cwd, .. })
            | Self::Importers(RelationsParams { cwd, .. })
            | Self::Impact(ImpactParams { start: StartParams { cwd, .. }, .. })
            | Self::Tests(TestsParams { start: StartParams { cwd, .. }, .. })
            | Self::Unused(UnusedParams { cwd, .. })
            | Self::Path(PathParams { cwd, .. })
            | Self::Cycles(CyclesParams { cwd, .. })
            | Self::Export(ExportParams { cwd, .. }) => folder.clone_into(cwd),
            Self::Check(_) | Self::Explore(_) | Self::Routes(_) | Self::Diff(_) => {}
        }
        self
    }
}

/// The revision that `since` stands for. What the other branch has gained since the fork is not our change.
pub fn fork_point(since: &str) -> String {
    if since.contains("..") { since.to_owned() } else { format!("{since}...") }
}
