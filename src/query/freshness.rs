use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Answer, Response, Service};
use crate::annotations::Overview;
use crate::engine::{Engine, EngineHandle, FileProgress, State, UpdateFigures, WatchMode};
use crate::graph::{Counts, WrittenCounts};
use crate::model::{Head, Problem, path};
use crate::system::work;

const MAX_LISTED_PROBLEMS: usize = 200;

#[derive(Clone)]
pub struct DaemonInfo {
    pub socket: PathBuf,
    pub pid: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Freshness {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progress: Option<FileProgress>,
    pub root: String,
    pub socket: Option<String>,
    pub pid: Option<u32>,
    pub watch: WatchMode,
    pub pending: usize,
    pub head: Option<Head>,
    pub counts: Counts,
    pub last_update: Option<UpdateFigures>,
    /// How often a debug build has read the graph. See [`work`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub work: Option<u64>,
    pub problems: Vec<ListedProblem>,
    pub problem_count: usize,
    pub summaries: Summaries,
    pub published: PublishedFile,
    pub ua: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adopted: Option<Adopted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paths: Option<Vec<PathStatus>>,
}

#[derive(Serialize, Deserialize)]
pub struct ListedProblem {
    pub path: String,
    #[serde(flatten)]
    pub problem: Problem,
}

#[derive(Serialize, Deserialize)]
pub struct Summaries {
    pub current: usize,
    pub outdated: usize,
    pub derived: usize,
}

/// What adopted graphs gave, and what in them matches nothing.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Adopted {
    pub nodes: usize,
    pub unmatched_nodes: usize,
    pub unmatched_edges: usize,
}

impl Adopted {
    pub(super) fn of<'a>(overviews: impl Iterator<Item = &'a Overview>) -> Option<Self> {
        overviews.fold(None, |sum: Option<Self>, overview| {
            let sum = sum.unwrap_or_default();
            Some(Self {
                nodes: sum.nodes + overview.adopted_nodes,
                unmatched_nodes: sum.unmatched_nodes + overview.unmatched_nodes.len(),
                unmatched_edges: sum.unmatched_edges + overview.unmatched_edges.len(),
            })
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct PublishedFile {
    pub path: String,
    pub current: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum PathState {
    Fresh,
    Stale,
    Excluded,
    Missing,
}

#[derive(Serialize, Deserialize)]
pub struct PathStatus {
    pub path: String,
    pub state: PathState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// A failure is this question's answer, not an error. Without `syncs` it still looks at the
/// tree, so that `fresh` is never a guess, but it waits for no update.
pub fn answer(service: &Service, paths: Option<&[String]>, syncs: bool) -> Result<Answer> {
    let live = &*service.live;
    let (state, pending) = match syncs {
        true => (live.sync().map_or(State::Failed, |()| State::Fresh), 0),
        false => live.check_pending(),
    };
    let statuses = paths.map(|paths| {
        let engine = if syncs { Some(live.engine()) } else { live.idle_engine() };
        let engine = engine.as_deref().filter(|_| matches!(state, State::Fresh | State::Stale));
        paths.iter().map(|path| path_status(live, engine, path)).collect()
    });
    describe(service, state, pending, statuses)
}

pub fn describe(
    service: &Service,
    state: State,
    pending: usize,
    paths: Option<Vec<PathStatus>>,
) -> Result<Answer> {
    let (live, daemon) = (&*service.live, service.daemon.as_ref());
    let status = live.status();
    let ua = live.ua_verdict();
    let graph = &live.contents().graph;
    let WrittenCounts { current, outdated } = graph.written_counts();
    let problems =
        status.problems.iter().map(|(path, problem)| (&**path, problem.clone())).chain(graph.problems());
    let freshness = Freshness {
        cause: status.failure.clone().filter(|_| state == State::Failed),
        progress: (state == State::Indexing).then(|| live.progress()),
        root: live.root.to_string_lossy().into_owned(),
        socket: daemon.map(|daemon| daemon.socket.to_string_lossy().into_owned()),
        pid: daemon.map(|daemon| daemon.pid),
        watch: status.watch,
        pending,
        head: graph.header.context.head.clone(),
        counts: graph.counts(),
        last_update: status.last_update,
        work: work::total(),
        problems: problems
            .take(MAX_LISTED_PROBLEMS)
            .map(|(path, problem)| ListedProblem { path: path.to_owned(), problem })
            .collect(),
        problem_count: status.problems.len() + graph.problems().len(),
        summaries: Summaries { current, outdated, derived: graph.counts().nodes - current - outdated },
        published: PublishedFile {
            path: status.graph_file_name.clone(),
            current: status.published == Some(graph.header.clock),
        },
        ua,
        adopted: Adopted::of(graph.knowledge().overviews()),
        paths,
    };
    Ok(Answer {
        state,
        clock: graph.header.clock.to_string(),
        adopting: status.is_adopting,
        result: Response::Freshness(Box::new(freshness)),
    })
}

/// `asked` is absolute or relative to the root.
fn path_status(live: &EngineHandle, engine: Option<&Engine>, asked: &str) -> PathStatus {
    let Some(path) = super::project_path(&live.root, asked) else {
        return PathStatus {
            path: asked.to_owned(),
            state: PathState::Excluded,
            reason: Some("is outside the project".into()),
        };
    };
    let (state, reason) = match engine {
        None => (PathState::Stale, Some("has not been checked yet".into())),
        Some(engine) if engine.scanner().suspects.iter().any(|suspect| path::is_within(suspect, &path)) => {
            (PathState::Stale, None)
        }
        Some(engine) => match (live.contents().graph.at_path(&path), engine.exclusion(&path)) {
            (Some(entry), _) => {
                (PathState::Fresh, entry.source.facts.problem().map(|problem| problem.message.clone()))
            }
            (None, Some(exclusion)) => (PathState::Excluded, Some(exclusion.to_string())),
            (None, None) if engine.scanner().files().contains_key(&*path) => {
                (PathState::Excluded, Some("is a binary file".into()))
            }
            (None, None) if live.root.join(&path).is_dir() => (PathState::Fresh, None),
            (None, None) => (PathState::Missing, None),
        },
    };
    PathStatus { path: if path.is_empty() { ".".into() } else { path }, state, reason }
}
