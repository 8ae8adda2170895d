//! Runs a tool. Its arguments become the socket's params, and its answer the command line's text.

use anyhow::{Context, Result};
use rmcp::model::JsonObject;
use serde_json::{Value, from_str, from_value, json};

use super::arguments::{
    AnnotateArguments, ChangesArguments, FreshnessArguments, OutdatedArguments, RelationsArguments,
};
use super::connections::Connections;
use super::projects::{Choice, Projects};
use super::tools::Tool;
use crate::annotations::Taken;
use crate::engine::FileProgress;
use crate::params::{Question, USUAL_LIMIT};
use crate::query::analysis::Work;
use crate::query::impact::Impact;
use crate::query::{Request, adoption_notice};
use crate::render::{Report, WorkingDir, count, printable, status};

/// Some agents cut the middle out of an answer over 10 KB. This leaves room for the message around it.
const MAX_ANSWER_BYTES: usize = 9500;
/// A prompt has a heading too, and would otherwise have an agent describe code that it never saw.
const MAX_PROMPT_BYTES: usize = 8500;

pub fn call(
    tool: Tool,
    mut arguments: JsonObject,
    projects: &Projects,
    on_progress: &mut dyn FnMut(FileProgress),
) -> Result<String> {
    drop_nulls(&mut arguments);
    let Choice { daemon, notice } = projects.choose(&mut arguments)?;
    let may_be_cut = tool.takes_limit()
        && !arguments.contains_key("limit")
        && arguments.get("tests") != Some(&true.into());
    let sizes_up_tests = !arguments.contains_key("tests");
    let (mut request, syncs) = request(tool, arguments, &daemon).context("wrong arguments")?;
    let answer = daemon.ask(&request, syncs, on_progress)?;
    let most_tests = match &request {
        Request::Question(Question::Impact(params)) if sizes_up_tests => Some(params.limit()),
        _ => None,
    };
    let mut text = text_of(&request, answer.get(), most_tests, &daemon.working_dir)?;
    if may_be_cut && escaped_size(&text) > MAX_ANSWER_BYTES {
        let mut shorter: Value = from_str(answer.get())?;
        let mut limit = USUAL_LIMIT;
        while escaped_size(&text) > MAX_ANSWER_BYTES && limit > 1 {
            limit = (limit * MAX_ANSWER_BYTES / escaped_size(&text)).max(1);
            if let Request::Question(Question::Show(params)) = &mut request {
                // The limit also decides which lines of the source are shown, and asking is cheap.
                params.limit = Some(limit);
                shorter = from_str(daemon.ask(&request, syncs, on_progress)?.get())?;
            } else {
                cut_lists(&mut shorter, limit);
            }
            text = text_of(&request, &shorter.to_string(), most_tests.map(|_| limit), &daemon.working_dir)?;
        }
    }
    let notices =
        adoption_notice(&answer).map(|notice| printable(notice).into_owned()).into_iter().chain(notice);
    Ok([text].into_iter().chain(notices).collect::<Vec<_>>().join("\n"))
}

/// Shortens every list of an answer, at any depth. Each then says how much it leaves out.
fn cut_lists(answer: &mut Value, limit: usize) {
    match answer {
        Value::Object(fields) => {
            if let Some(more) = fields.get("more").and_then(Value::as_u64)
                && let Some((_, Value::Array(items))) =
                    fields.iter_mut().find(|(key, _)| matches!(key.as_str(), "items" | "tests"))
            {
                let left_out = items.drain(limit.min(items.len())..).len();
                fields["more"] = (more + left_out as u64).into();
            }
            for field in fields.values_mut() {
                cut_lists(field, limit);
            }
        }
        Value::Array(items) => {
            for item in items {
                cut_lists(item, limit);
            }
        }
        _ => {}
    }
}

/// Some clients send null for each argument that is left out.
fn drop_nulls(arguments: &mut JsonObject) {
    arguments.retain(|_, value| !value.is_null());
}

fn escaped_size(text: &str) -> usize {
    Value::from(text).to_string().len()
}

/// `most_tests` is given for an `impact` that lists its tests only if they are few.
fn text_of(
    request: &Request,
    answer: &str,
    most_tests: Option<usize>,
    working_dir: &WorkingDir,
) -> Result<String> {
    let lines = match (request, most_tests) {
        (_, Some(limit)) => impact_in_brief(from_str(answer)?, limit, working_dir),
        (Request::Question(question), _) => {
            let report = Report::of(question, answer, working_dir)?;
            [report.lines, report.remarks].concat()
        }
        (Request::Outdated { .. }, _) => assignment(&from_str(answer)?),
        (Request::Annotate { .. }, _) => vec![receipt(&from_str(answer)?)],
        _ => status::freshness(&from_str(answer)?),
    };
    Ok(lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n"))
}

/// The socket request that a tool stands for, and whether it passes the barrier.
fn request(tool: Tool, mut arguments: JsonObject, daemon: &Connections) -> Result<(Request, bool)> {
    let locate = |paths: Vec<String>| paths.iter().map(|asked| daemon.locate(asked)).collect();
    let ask = |(method, mut params): (Value, Value)| {
        if let Value::Object(params) = &mut params {
            drop_nulls(params);
        }
        let question: Question = from_value(json!({"method": method, "params": params}))?;
        anyhow::Ok(Request::Question(question.asked_in(daemon.working_dir.folder())))
    };
    if tool == Tool::Impact {
        arguments.entry("tests").or_insert(true.into());
    }
    let request = match tool {
        Tool::Freshness => {
            let FreshnessArguments { paths, sync } = from_value(arguments.into())?;
            return Ok((Request::Freshness { paths: paths.map(locate) }, sync.unwrap_or(true)));
        }
        Tool::Outdated => {
            let OutdatedArguments { paths, language } = from_value(arguments.into())?;
            Request::Outdated {
                paths: paths.map(locate),
                limit: Some(1),
                language,
                max_bytes: Some(MAX_PROMPT_BYTES),
            }
        }
        Tool::Annotate => {
            let AnnotateArguments { ticket, nodes, edges } = from_value(arguments.into())?;
            Request::Annotate { ticket, fragment: json!({"nodes": nodes, "edges": edges}) }
        }
        Tool::Relations => ask(from_value::<RelationsArguments>(arguments.into())?.into_call())?,
        Tool::Changes => ask(from_value::<ChangesArguments>(arguments.into())?.into_call())?,
        _ => ask((<&str>::from(tool).into(), arguments.into()))?,
    };
    Ok((request, true))
}

/// Part of the list of tests would pass for all of it, so a long one is only counted.
fn impact_in_brief(mut impact: Impact, limit: usize, working_dir: &WorkingDir) -> Vec<String> {
    let too_many = impact.tests.take_if(|tests| tests.len() > limit);
    let mut report = Report::new(working_dir);
    report.impact(&impact);
    let offer = too_many.map(|tests| format!("tests to run ({}): `tests: true` lists them", tests.len()));
    [report.lines, Vec::from_iter(offer), report.remarks].concat()
}

fn assignment(Work { batches, remaining }: &Work) -> Vec<String> {
    let Some(batch) = batches.first() else { return vec!["no summary is outdated or missing".into()] };
    let heading = [
        format!("ticket: {}", batch.ticket),
        format!("left after this batch: {}", count(*remaining, "file")),
        "Give the answer's `nodes` and `edges` to the tool `annotate`, with this ticket.".into(),
        String::new(),
    ];
    heading.into_iter().chain(batch.prompt.lines().map(str::to_owned)).collect()
}

fn receipt(taken: &Taken) -> String {
    let both = |nodes, edges| format!("{} and {}", count(nodes, "node"), count(edges, "edge"));
    let mut stored = format!("annotated {}", both(taken.annotated, taken.edges));
    if taken.drafts > 0 {
        stored += &format!("; kept {} for the next part", count(taken.drafts, "draft"));
    }
    match (taken.ignored_nodes, taken.ignored_edges) {
        (0, 0) => stored,
        (nodes, edges) => format!("{stored}; ignored {}", both(nodes, edges)),
    }
}
