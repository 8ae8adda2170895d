//! PowerShell.

mod outline;

use std::cell::LazyCell;
use std::ops::Range;

use super::paths::words;
use super::script::Script;
use crate::extract::{Builder, Definition, SymbolId};
use crate::languages::working_folder::Move;
use crate::model::{NodeType, Problem, ProblemKind};
use outline::{Defines, Item, outline};

/// How far from a function's start its help is looked for.
const MAX_HELP_BYTES: usize = 16 << 10;
/// How much of a line is looked at for a path.
const MAX_LINE_BYTES: usize = 512;
const MAX_NESTED_DEFINITIONS: usize = 100;

pub fn extract(out: &mut Builder) -> Result<(), Problem> {
    let source = out.source();
    let line_from = |offset: usize| {
        let rest = &source[offset..source.floor_char_boundary(offset + MAX_LINE_BYTES)];
        rest.lines().next().unwrap_or_default().trim()
    };
    let mut script = Script::new(out, true);
    let mut owners = Vec::new();
    for item in outline(source) {
        match item {
            Item::Definition(..) if owners.len() == MAX_NESTED_DEFINITIONS => {
                let message = format!(
                    "more than {MAX_NESTED_DEFINITIONS} nested definitions; flatten or exclude the file"
                );
                return Err(Problem::new(ProblemKind::TooDeep, message));
            }
            Item::Definition(defines, name, span) => {
                owners.push((script.owner, script.paths.folder.clone()));
                script.owner = Some(define(&mut script, defines, name, span));
            }
            Item::End if let Some(outer) = owners.pop() => (script.owner, script.paths.folder) = outer,
            Item::Command(offset) => command(&mut script, line_from(offset), offset),
            // A module's manifest names the file that has its code.
            Item::Assignment("RootModule" | "ModuleToProcess", offset) => {
                if let Some(file) = words(line_from(offset)).first() {
                    script.source(file, offset);
                }
            }
            Item::Assignment(name, offset) if let Some(variable) = name.strip_prefix('$') => {
                script.paths.assign(variable, line_from(offset))
            }
            Item::Assignment(..) | Item::End => {}
        }
    }
    match help_at(source).filter(|(_, after)| !starts_function(after)) {
        Some((help, _)) => script.out.describe(&synopsis(help)),
        None => script.describe(),
    }
    script.finish();
    Ok(())
}

fn define<'s>(script: &mut Script<'_, 's>, defines: Defines, name: &'s str, span: Range<usize>) -> SymbolId {
    let doc = doc(script, &span);
    let (node_type, label, parent) = match defines {
        // Without its scope, as in `global:Name`.
        Defines::Function => {
            return script.define("function", name.rsplit(':').next().unwrap_or(name), span, doc);
        }
        Defines::Class => (NodeType::Class, "class", None),
        Defines::Method => (NodeType::Function, "method", script.owner),
    };
    let (name, doc, exported) = (name.into(), doc.into(), parent.is_none());
    script.out.define(Definition { node_type, label, parent, name, span, signature: "", doc, exported })
}

fn command<'s>(script: &mut Script<'_, 's>, line: &'s str, offset: usize) {
    let operands =
        LazyCell::new(|| words(line).into_iter().filter(|word| !word.starts_with('-')).collect::<Vec<_>>());
    let operand = |position: usize| operands.get(position).copied().unwrap_or_default();
    let name = line.split([' ', '\t', ';', '|', '(', ')', '{', '}', '`']).next().unwrap_or_default();
    let is_path = |word: &str| word.contains(['/', '\\', '$', '(', '.']);
    match &*name.to_ascii_lowercase() {
        command if let Some(step) = Move::of(command) => script.paths.change_folder(step, operand(1)),
        "." if is_path(operand(1)) => script.source(operand(1), offset),
        "&" if is_path(operand(1)) => script.run(operand(1), offset),
        "." | "&" => script.call(operand(1), offset),
        "import-module" if is_path(operand(1)) => script.source(operand(1), offset),
        "using" if operand(1).eq_ignore_ascii_case("module") => script.source(operand(2), offset),
        _ if name.contains(['/', '\\']) => script.run(name.trim_start_matches('&'), offset),
        _ => script.call(name, offset),
    }
}

/// Help stands at the start of a function's body, or above it.
fn doc(script: &Script, span: &Range<usize>) -> String {
    let (source, start) = (script.out.source(), span.start);
    let inside = &source[start..source.floor_char_boundary(span.end.min(start + MAX_HELP_BYTES))];
    let above = &source[source.floor_char_boundary(start.saturating_sub(MAX_HELP_BYTES))..start];
    let help = inside.split_once('{').and_then(|(_, body)| Some(help_at(body)?.0));
    let help = help.or_else(|| Some(above.trim_end().strip_suffix("#>")?.rsplit_once("<#")?.1));
    help.map_or_else(|| script.comment_above(start), synopsis)
}

/// The block comment that `text` starts with, and what follows it.
fn help_at(text: &str) -> Option<(&str, &str)> {
    text.trim_start().strip_prefix("<#")?.split_once("#>")
}

fn starts_function(text: &str) -> bool {
    let line = text.strip_prefix('\n').unwrap_or(text);
    line.get(..8).is_some_and(|word| word.eq_ignore_ascii_case("function"))
}

fn synopsis(help: &str) -> String {
    let start = help.to_ascii_lowercase().find(".synopsis").map_or(0, |at| at + ".synopsis".len());
    help[start..]
        .lines()
        .take_while(|line| !line.trim_start().starts_with('.'))
        .collect::<Vec<_>>()
        .join("\n")
}
