//! POSIX shell and Bash, and as much of Zsh as they share.

use std::borrow::Cow;
use std::sync::LazyLock;

use tree_sitter::Node;

use super::paths::START;
use super::script::Script;
use super::variables::{Declaration, Variables};
use crate::extract::{Builder, Kinds, ParseCache, Role, SyntaxErrors};
use crate::languages::working_folder::Move;
use crate::model::{EdgeType, Problem, ProblemKind, path};

const MAX_PIPES: usize = 2000;
const SHELLS: [&str; 6] = ["sh", "bash", "zsh", "dash", "ksh", "ash"];

/// The commands whose words are surely no functions to run.
const TEXT_COMMANDS: [&str; 8] = ["echo", "printf", "cd", "read", "set", "shopt", "test", "trap"];

#[derive(Clone, Copy, Default)]
enum Kind {
    #[default]
    Other,
    Function,
    Subshell,
    Command,
    Assignment,
    Declaration,
    Variable,
    Loop,
    Comment,
}

static GRAMMAR: LazyLock<tree_sitter::Language> = LazyLock::new(|| tree_sitter_bash::LANGUAGE.into());

static KINDS: LazyLock<Kinds<Kind>> = LazyLock::new(|| {
    Kinds::new(&GRAMMAR, |name, _| match name {
        "function_definition" => Kind::Function,
        "subshell" | "command_substitution" | "process_substitution" => Kind::Subshell,
        "command" => Kind::Command,
        "variable_assignment" => Kind::Assignment,
        "declaration_command" | "unset_command" => Kind::Declaration,
        "variable_name" => Kind::Variable,
        "for_statement" => Kind::Loop,
        "comment" => Kind::Comment,
        _ => Kind::Other,
    })
});

pub fn has_shebang(text: &str) -> bool {
    let line = text.strip_prefix("#!").and_then(|rest| rest.lines().next()).unwrap_or_default();
    line.split_whitespace().any(|word| SHELLS.contains(&path::file_name(word)))
}

pub fn extract(out: &mut Builder) -> Result<(), Problem> {
    check_pipelines(out.source())?;
    // The scanner keeps here-documents that its saved state has dropped, so no old tree is reused.
    let tree =
        out.parse(&mut ParseCache::default(), &GRAMMAR, &in_ascii(out.source()), SyntaxErrors::AreFaults)?;
    if out.source().starts_with("#!") && !tree.root_node().has_error() && runs_commands(tree.root_node()) {
        out.set_role(Role::EntryPoint);
    }
    let mut script = Script::new(out, false);
    let mut variables = Variables::default();
    visit(&mut script, &mut variables, tree.root_node());
    variables.finish(&mut script);
    script.describe();
    script.finish();
    Ok(())
}

/// An unfinished pipeline takes the parser memory in the square of its length.
fn check_pipelines(text: &str) -> Result<(), Problem> {
    let mut stages = 0;
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        stages += line.matches('|').count() - 2 * line.matches("||").count();
        if stages > MAX_PIPES {
            let message = format!("more than {MAX_PIPES} `|` in one command; split it or exclude the file");
            return Err(Problem::new(ProblemKind::TooComplex, message));
        }
        if !line.ends_with(['|', '&', '\\', '{', '(']) {
            stages = 0;
        }
    }
    Ok(())
}

/// The scanner passes whole code points to `isdigit`, which reads past its table for large ones.
fn in_ascii(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    text.bytes().map(|byte| if byte.is_ascii() { char::from(byte) } else { '_' }).collect()
}

/// A library ends with a definition, and a program with something to run.
fn runs_commands(root: Node) -> bool {
    let mut cursor = root.walk();
    let statements = root.named_children(&mut cursor).map(|node| KINDS.of(node));
    matches!(
        statements.filter(|kind| !matches!(kind, Kind::Comment)).last(),
        Some(Kind::Command | Kind::Declaration | Kind::Loop | Kind::Other)
    )
}

fn visit<'s>(script: &mut Script<'_, 's>, variables: &mut Variables<'s>, node: Node) {
    let (outer, source) = (script.owner, script.out.source());
    let text = |node: Node| source.get(node.byte_range()).unwrap_or_default();
    let field = |name| node.child_by_field_name(name);
    let kind = KINDS.of(node);
    // Nothing says when a function runs, so its `cd` is not followed out of it either.
    let outer_folder = matches!(kind, Kind::Function | Kind::Subshell).then(|| script.paths.folder.clone());
    let outer_locals = matches!(kind, Kind::Function).then(|| std::mem::take(&mut variables.locals));
    let mut assigned = None;
    match kind {
        Kind::Function if let Some(name) = field("name") => {
            let doc = script.comment_above(node.start_byte());
            script.owner = Some(script.define("function", text(name), node.byte_range(), doc));
        }
        Kind::Command if let Some(name) = field("name") => {
            let arguments: Vec<_> = node.children_by_field_name("argument", &mut node.walk()).collect();
            let words: Vec<_> = [name].into_iter().chain(arguments.iter().copied()).map(text).collect();
            command(script, &words, name.start_byte());
            if !TEXT_COMMANDS.contains(&text(name)) {
                let mut follows_option = false;
                for &word in &arguments {
                    follows_option |= text(word).starts_with('-');
                    script.may_name_function(word.byte_range(), follows_option);
                }
            }
        }
        Kind::Assignment if let Some(name) = field("name") => {
            if let Some(value) = field("value") {
                script.paths.assign(text(name), text(value));
                script.may_name_function(value.byte_range(), true);
                if value.kind() == "array" {
                    for word in value.named_children(&mut value.walk()) {
                        script.may_name_function(word.byte_range(), true);
                    }
                }
            }
            assigned = Some(name.child_by_field_name("name").unwrap_or(name));
        }
        Kind::Loop => assigned = field("variable"),
        Kind::Variable => variables.mention(script, text(node), EdgeType::Reads, node.start_byte()),
        Kind::Comment if let Some(file) = text(node).strip_prefix("# shellcheck source=") => {
            let file = file.split_whitespace().next().unwrap_or_default();
            script.source(&[START, "/", file].concat(), node.start_byte())
        }
        _ => {}
    }
    let declared = std::mem::take(&mut variables.declaration);
    for child in node.named_children(&mut node.walk()) {
        match (kind, KINDS.of(child)) {
            _ if Some(child) == assigned => {
                variables.declaration = declared;
                let statement = if let Kind::Loop = kind { child } else { node };
                variables.assign(script, text(child), statement);
            }
            // An assignment before a command lasts only as long as that.
            (Kind::Command, Kind::Assignment) => {
                for part in child.named_children(&mut child.walk()) {
                    visit(script, variables, part);
                }
            }
            (Kind::Declaration, inner) => match (Declaration::of(text(node), outer.is_some()), inner) {
                (Declaration::Function, Kind::Variable) => {
                    script.use_function(text(child), EdgeType::References, child.start_byte());
                }
                (Declaration::Local, Kind::Variable) => _ = variables.locals.insert(text(child)),
                (declaration, _) => {
                    variables.declaration = declaration;
                    visit(script, variables, child);
                }
            },
            _ => visit(script, variables, child),
        }
        variables.declaration = Declaration::Global;
    }
    script.owner = outer;
    if let Some(folder) = outer_folder {
        script.paths.folder = folder;
    }
    if let Some(locals) = outer_locals {
        variables.locals = locals;
    }
}

fn command<'s>(script: &mut Script<'_, 's>, words: &[&'s str], offset: usize) {
    let is_prefix = |word: &&str| matches!(*word, "time" | "exec" | "nohup" | "sudo" | "builtin");
    let mut words = words.iter().copied().skip_while(is_prefix);
    let Some(name) = words.next() else { return };
    let operand = words.find(|word| *word == "-" || !word.starts_with('-')).unwrap_or_default();
    match name {
        "source" | "." | "\\." => script.source(operand, offset),
        "trap" => {
            let handler = operand.trim_matches(['"', '\'']).split([' ', ';']).next();
            if let Some(handler) = handler {
                script.call(handler, offset);
            }
        }
        _ if SHELLS.contains(&path::file_name(name)) => script.run(operand, offset),
        _ if let Some(step) = Move::of(name) => script.paths.change_folder(step, operand),
        _ if name.contains(['/', '$']) && !script.paths.is_bare(name) => script.run(name, offset),
        _ => script.call(name, offset),
    }
}
