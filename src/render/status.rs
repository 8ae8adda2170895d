//! The text of `status` and `adopt`.

use super::count;
use crate::query::{Adopted, Answer, Freshness};

const PROBLEMS_SHOWN: usize = 10;

pub fn adopted(adopted: &Adopted) -> String {
    let (nodes, edges) = (count(adopted.unmatched_nodes, "node"), count(adopted.unmatched_edges, "edge"));
    format!("{} adopted; {nodes} and {edges} match nothing, and are kept", count(adopted.nodes, "node"))
}

pub fn freshness(Answer { state, clock, result, .. }: &Answer<Freshness>) -> Vec<String> {
    if let Some(paths) = &result.paths {
        let reason =
            |reason: &Option<String>| reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        return paths
            .iter()
            .map(|path| format!("{:9} {}{}", path.state.to_string(), path.path, reason(&path.reason)))
            .collect();
    }
    let counts = [
        count(result.counts.files, "file"),
        count(result.counts.nodes, "node"),
        count(result.counts.edges, "edge"),
    ]
    .join(", ");
    let mut lines = vec![match (&result.cause, result.progress) {
        (Some(cause), _) => format!("{state}: {cause}"),
        (_, Some(progress)) => format!("{state}: {} of {}", progress.done, count(progress.total, "file")),
        _ if result.pending > 0 => format!("{state}: {} pending; {counts}", count(result.pending, "change")),
        _ => format!("{state}: {counts}"),
    }];
    let mut row = |label: &str, value: String| lines.push(format!("{label:9} {value}"));
    row("root", result.root.clone());
    if let Some(head) = &result.head {
        let commit = head.commit.as_deref().map_or("no commits", |commit| commit.get(..12).unwrap_or(commit));
        let operation =
            head.operation.as_ref().map(|operation| format!(", {operation} in progress")).unwrap_or_default();
        row("head", format!("{} ({commit}{operation})", head.branch.as_deref().unwrap_or("detached")));
    }
    row(
        "daemon",
        match (result.pid, &result.socket) {
            (Some(pid), Some(socket)) => format!("pid {pid}, {} watch, {socket}", result.watch),
            _ => "not running".into(),
        },
    );
    row("clock", clock.clone());
    if let Some(update) = result.last_update.filter(|update| update.changed > 0) {
        let milliseconds = update.micros as f64 / 1000.0;
        row(
            "update",
            format!(
                "{} changed, {} parsed, {} linked in {milliseconds:.1} ms",
                update.changed, update.parsed, update.linked
            ),
        );
    }
    // Answers never come from this file, so its age must not read as a verdict on them.
    let file = &result.published.path;
    row(
        "file",
        if result.published.current {
            format!("{file} holds this graph")
        } else {
            format!("`freshgraph index` saves this graph to {file}")
        },
    );
    let summaries = &result.summaries;
    if summaries.current + summaries.outdated > 0 {
        row(
            "summaries",
            format!(
                "{} current, {} outdated, {} derived",
                summaries.current, summaries.outdated, summaries.derived
            ),
        );
    }
    if let Some(figures) = &result.adopted {
        row("adopted", adopted(figures));
    }
    if let Some(verdict) = &result.ua {
        let changed = verdict["changedFileCount"]
            .as_u64()
            .map(|files| format!("{} changed", count(files as usize, "file")));
        let detail = changed.as_deref().or(verdict["reason"].as_str()).unwrap_or_default();
        row("ua graph", format!("{} ({detail})", verdict["status"].as_str().unwrap_or_default()));
    }
    for listed in result.problems.iter().take(PROBLEMS_SHOWN) {
        row("problem", format!("{}: {}", listed.path, listed.problem.message));
    }
    if result.problem_count > PROBLEMS_SHOWN {
        row(
            "",
            format!("and {} more; `status --json` lists more of them", result.problem_count - PROBLEMS_SHOWN),
        );
    }
    lines
}
