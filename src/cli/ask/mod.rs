//! The commands that ask about the code.

mod explore;

use anyhow::Result;
use clap::{Subcommand, ValueEnum};

use super::{Cli, Outcome, output};
use crate::daemon::session;
use crate::notation::Notation;
use crate::params::{
    CheckParams, CyclesParams, DiffParams, ExploreParams, ExportParams, FindParams, ImpactParams, PathParams,
    Question, RefsParams, RelationsParams, RoutesParams, ShowParams, TestsParams, UnusedParams,
};
use crate::query::Request;
use crate::query::export::Export;
use crate::query::impact::Impact;
use crate::render::{Report, WorkingDir, drawings};

#[derive(Subcommand)]
pub enum Command {
    /// Find the code for a question, an error or an issue; without one, give an overview
    Explore {
        #[command(flatten)]
        params: ExploreParams,
        /// More words of the text
        #[arg(value_name = "WORD")]
        words: Vec<String>,
    },
    /// Search names, paths and summaries, and then the code's text
    Find {
        #[command(flatten)]
        params: FindParams,
        /// More words of the query
        #[arg(value_name = "WORD")]
        words: Vec<String>,
    },
    /// Show a symbol with its source and neighbours, or a file's outline
    Show(ShowParams),
    /// List every line that uses a definition, sure or possible
    Refs(RefsParams),
    /// List what calls a function or constructs a class
    Callers(RelationsParams),
    /// List what a function, class or file calls
    Callees(RelationsParams),
    /// List the files that a file imports
    Imports(RelationsParams),
    /// List the files that import a file
    Importers(RelationsParams),
    /// List what depends on some symbols or files, or on your changes
    Impact {
        #[command(flatten)]
        params: ImpactParams,
        /// The output format
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
    },
    /// List the test files that a change can affect, likeliest to fail first
    Tests {
        #[command(flatten)]
        params: TestsParams,
        /// End each entry with a NUL, for `xargs -0`
        #[arg(short = '0', long, conflicts_with = "why")]
        null: bool,
    },
    /// List the lines that your changes broke, and the imports that break a rule
    Check(CheckParams),
    /// List the definitions and files that nothing uses
    Unused(UnusedParams),
    /// Show a shortest chain of dependencies from one symbol or file to another
    Path {
        #[command(flatten)]
        params: PathParams,
        /// The output format
        #[arg(long, value_enum, default_value = "text")]
        format: Format,
    },
    /// List circular imports
    Cycles {
        #[command(flatten)]
        params: CyclesParams,
        /// Exit with status 1 if there are any
        #[arg(long)]
        exit_code: bool,
    },
    /// List the routes of a web application, or find those that take a URL
    Routes(RoutesParams),
    /// List the symbols and dependencies that differ from a git revision's
    Diff {
        #[command(flatten)]
        params: DiffParams,
        /// Exit with status 1 if there are any
        #[arg(long)]
        exit_code: bool,
    },
    /// Print or draw the graph, or a part of it
    Export(ExportParams),
    /// Serve a coding agent over the Model Context Protocol, on stdin and stdout
    Mcp,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Dot,
    Mermaid,
}

pub(super) fn run(cli: &Cli, command: Command) -> Result<Outcome> {
    let notation = match command {
        Command::Impact { format, .. } | Command::Path { format, .. } => match format {
            Format::Text => None,
            Format::Dot => Some(Notation::Dot),
            Format::Mermaid => Some(Notation::Mermaid),
        },
        _ => None,
    };
    let fails_on_findings = matches!(
        command,
        Command::Check(_) | Command::Cycles { exit_code: true, .. } | Command::Diff { exit_code: true, .. }
    );
    let ends_with_nul = matches!(command, Command::Tests { null: true, .. });
    let question = match command {
        Command::Mcp => return crate::mcp::serve(cli.layout()).map(|()| Outcome::Yes),
        Command::Explore { params, words } => Question::Explore(explore::with_text(params, words)?),
        Command::Find { params, words } => {
            Question::Find(FindParams { query: [vec![params.query], words].concat().join(" "), ..params })
        }
        Command::Show(params) => Question::Show(params),
        Command::Refs(params) => Question::Refs(params),
        Command::Callers(params) => Question::Callers(params),
        Command::Callees(params) => Question::Callees(params),
        Command::Imports(params) => Question::Imports(params),
        Command::Importers(params) => Question::Importers(params),
        Command::Impact { params, .. } => Question::Impact(params),
        Command::Tests { params, .. } => Question::Tests(params),
        Command::Check(params) => Question::Check(params),
        Command::Unused(params) => Question::Unused(params),
        Command::Path { params, .. } => Question::Path(params),
        Command::Cycles { params, .. } => Question::Cycles(params),
        Command::Routes(params) => Question::Routes(params),
        Command::Diff { params, .. } => Question::Diff(params),
        Command::Export(params) => Question::Export(params),
    };
    let layout = cli.layout()?;
    let working_dir = WorkingDir::here(&layout.root);
    let request = Request::Question(question.clone().asked_in(working_dir.folder()));
    let mut bar = output::ProgressBar::default();
    let answer = session::ask(&layout, &request, true, &mut |progress| bar.show(progress))?;
    drop(bar);

    let report = print(cli, &question, answer.get(), notation, ends_with_nul, &working_dir)?;
    for remark in &report.remarks {
        output::note(format_args!("{remark}"));
    }
    Ok((report.is_found && !(fails_on_findings && report.has_findings)).into())
}

fn print<'a>(
    cli: &Cli,
    question: &Question,
    answer: &str,
    notation: Option<Notation>,
    ends_with_nul: bool,
    working_dir: &'a WorkingDir,
) -> Result<Report<'a>> {
    let mut report = Report::of(question, answer, working_dir)?;
    match (question, notation) {
        (Question::Export(_), _) => {
            let Export { graph, drawing, .. } = serde_json::from_str(answer)?;
            let document = graph.map(|graph| graph.get().replace('\t', "\n")).or(drawing);
            document.map_or(Ok(()), |document| output::raw(&document))
        }
        _ if cli.json => output::raw(answer),
        (Question::Impact(_), Some(notation)) => {
            let impact: Impact = serde_json::from_str(answer)?;
            let more = impact.changed.more + impact.affected.more;
            report
                .remarks
                .extend((more > 0).then(|| format!("{more} more are not drawn; `--limit 0` draws all")));
            output::raw(&drawings::impact(&impact).write(notation))
        }
        (Question::Path(_), Some(notation)) => {
            output::raw(&drawings::path(&serde_json::from_str(answer)?).write(notation))
        }
        _ if ends_with_nul => output::nul_terminated(&report.lines),
        _ => output::lines(&report.lines),
    }?;
    Ok(report)
}
