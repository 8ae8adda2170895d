//! From what a person types to the nodes that it means.

use std::path::Path;

use anyhow::{Result, ensure};

use super::items::{Unknown, reading_order};
use super::{BadRequest, project_path};
use super::{routes, suggestions};
use crate::extract::{Expr, Facts, Slot, Symbol};
use crate::graph::Snapshot;
use crate::model::NodeType;
use crate::model::path::{NAME_SEPARATORS, module_parts, name_parts};
use crate::model::{FileId, NodeRef, path};

/// Far above any real path or name, and it bounds the ways to split one.
pub const MAX_TARGET_BYTES: usize = 4096;

#[derive(Default)]
pub struct Targets {
    /// Tests last, and otherwise by place.
    pub nodes: Vec<NodeRef>,
    missed: Vec<String>,
}

impl Targets {
    pub fn are_all_known(&self) -> bool {
        self.missed.is_empty()
    }

    /// Each target that names nothing, with the names that are close to it.
    pub fn unknown(&self, graph: &Snapshot) -> Vec<Unknown> {
        /// A list of paths from another tool may hold any number that are not indexed.
        const ADVISED: usize = 5;
        let describe = |(index, target): (usize, &String)| Unknown {
            target: target.clone(),
            suggestions: if index < ADVISED { suggestions::near(graph, target) } else { Vec::new() },
        };
        self.missed.iter().enumerate().map(describe).collect()
    }
}

#[derive(Clone, Copy)]
pub struct AskedLines {
    pub from: u32,
    /// `None` if one line was named.
    pub to: Option<u32>,
}

impl AskedLines {
    fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.split(':').next()?.split('-').map(|number| number.parse::<u32>().ok());
        let (one, other) = (numbers.next()??, numbers.next().flatten());
        Some(Self { from: other.map_or(one, |other| one.min(other)), to: other.map(|other| one.max(other)) })
    }
}

pub struct Finder<'a> {
    pub graph: &'a Snapshot,
    pub root: &'a Path,
    /// The folder that relative paths start at.
    pub cwd: &'a str,
}

impl Finder<'_> {
    pub fn targets<'t>(&self, asked: impl IntoIterator<Item = &'t String>) -> Result<Targets> {
        let mut targets = Targets::default();
        for target in asked {
            ensure!(
                (1..=MAX_TARGET_BYTES).contains(&target.len()),
                BadRequest(format!(
                    "a target holds 1 to {MAX_TARGET_BYTES} bytes; give a name, a path, path:line or an id"
                ))
            );
            let nodes = self.nodes(target);
            targets.missed.extend(nodes.is_empty().then(|| target.clone()));
            targets.nodes.extend(nodes);
        }
        targets.nodes.sort_by_cached_key(|&node| reading_order(self.graph, node));
        targets.nodes.dedup();
        Ok(targets)
    }

    /// The folder or file that a question is limited to; without one, the root.
    pub fn scope(&self, asked: Option<&str>) -> Result<String> {
        let Some(asked) = asked else { return Ok(String::new()) };
        let holds_files = |path: &String| {
            path.is_empty()
                || self.graph.at_path(path).is_some()
                || self.graph.files_in(path).next().is_some()
        };
        let complaint = || format!("no indexed file is in `{asked}`; `freshgraph status {asked}` says why");
        Ok(self.readings(asked).find(holds_files).ok_or_else(|| BadRequest(complaint()))?)
    }

    /// The most exact reading that finds anything wins.
    fn nodes(&self, target: &str) -> Vec<NodeRef> {
        let readings: [&dyn Fn() -> Vec<NodeRef>; 8] = [
            &|| self.graph.find(target).into_iter().collect(),
            // The name of an endpoint lacks the prefixes from other files, so whole routes come first.
            &|| if target.contains(" /") { routes::endpoints(self.graph, target) } else { Vec::new() },
            &|| self.file(target).map(NodeRef::file).into_iter().chain(self.graph.named(target)).collect(),
            &|| self.inside_file(target),
            &|| self.folder(target),
            &|| routes::endpoints(self.graph, target),
            &|| self.qualified(target.strip_suffix("()").unwrap_or(target)),
            &|| self.modules(target),
        ];
        readings.iter().map(|reading| reading()).find(|nodes| !nodes.is_empty()).unwrap_or_default()
    }

    /// The project paths that `asked` may mean: from the current folder, then from the root.
    fn readings(&self, asked: &str) -> impl Iterator<Item = String> {
        let readings = if asked.starts_with('/') {
            let real = Path::new(asked).canonicalize().ok();
            [Some(asked), real.as_deref().and_then(Path::to_str)].map(|path| project_path(self.root, path?))
        } else {
            [path::resolve(self.cwd, asked), path::resolve("", asked)]
        };
        readings.into_iter().flatten()
    }

    /// The file on disk that `asked` names, whether or not it is indexed.
    pub fn file_on_disk(&self, asked: &str) -> Option<String> {
        self.readings(asked).find(|path| self.root.join(path).is_file())
    }

    fn file(&self, asked: &str) -> Option<FileId> {
        self.readings(asked).find_map(|path| self.graph.by_path().get(&*path).copied())
    }

    fn folder(&self, asked: &str) -> Vec<NodeRef> {
        let mut contents =
            self.readings(asked).map(|folder| self.graph.files_in(&folder).map(NodeRef::file).collect());
        contents.find(|files: &Vec<_>| !files.is_empty()).unwrap_or_default()
    }

    /// The lines that `path:line`, `path:line:column` or `path:from-to` names.
    pub fn lines(&self, target: &str) -> Option<AskedLines> {
        AskedLines::parse(self.file_and_rest(target)?.1)
    }

    fn file_and_rest<'t>(&self, target: &'t str) -> Option<(FileId, &'t str)> {
        let mut colons = target.match_indices(':');
        colons.find_map(|(colon, _)| Some((self.file(&target[..colon])?, target[colon..].trim_matches(':'))))
    }

    /// Some lines of a file, `path:Name` or pytest's `path::Class::name`.
    fn inside_file(&self, target: &str) -> Vec<NodeRef> {
        let Some((file, rest)) = self.file_and_rest(target) else { return Vec::new() };
        let facts = &self.graph.entry(file).source.facts;
        let keys: Vec<_> = match AskedLines::parse(rest).map(|lines| lines.from) {
            Some(line) if line == 0 || line - 1 > facts.file().lines => Vec::new(),
            Some(line) => {
                let holds_line = |symbol: &&Symbol| (symbol.lines[0]..=symbol.lines[1]).contains(&line);
                // A line of a method is the method's, though it may also define a field.
                let function = facts
                    .major_symbols()
                    .rfind(holds_line)
                    .filter(|symbol| symbol.node_type == NodeType::Function);
                let around = function.or_else(|| facts.symbols().iter().rfind(holds_line));
                vec![around.map_or(facts.scope_key(None), |symbol| symbol.key)]
            }
            None => {
                let dotted = rest.replace("::", ".");
                let is_meant = |name| [rest, &dotted].contains(&facts.text(name));
                let mut meant: Vec<_> =
                    facts.symbols().iter().filter(|symbol| is_meant(symbol.qualified_name)).collect();
                if meant.is_empty() {
                    meant.extend(facts.symbols().iter().filter(|symbol| is_meant(symbol.name)));
                }
                meant.into_iter().map(|symbol| symbol.key).collect()
            }
        };
        keys.into_iter().map(|symbol| NodeRef { file, symbol }).collect()
    }

    /// `Store.open` or `app.store.load`. Failing that, parts may be skipped, as a package's
    /// public name skips the module that it takes the definition from.
    fn qualified(&self, target: &str) -> Vec<NodeRef> {
        let (mut exact, mut loose) = (Vec::new(), Vec::new());
        for start in std::iter::once(0).chain(target.match_indices(NAME_SEPARATORS).map(|(at, _)| at + 1)) {
            let asked = name_parts(&target[..start]);
            for node in self.graph.named(&target[start..]) {
                let (source, symbol) = self.graph.definition(node);
                let qualified_name = symbol.map_or("", |symbol| source.facts.text(symbol.qualified_name));
                // A method that is defined apart from its type has the type in its name too.
                let container = qualified_name.strip_suffix(&target[start..]).unwrap_or_default();
                let mut whole = module_parts(&source.path);
                whole.extend(name_parts(container));
                let mut remaining = whole.iter();
                if whole.ends_with(&asked) || is_in_namespace(&source.facts, &asked, container) {
                    exact.push(node);
                } else if asked.iter().all(|part| remaining.any(|own| own == part)) && container.is_empty() {
                    loose.push(node);
                }
            }
        }
        if exact.is_empty() { loose } else { exact }
    }

    /// The end of a path, or a module's dotted name.
    fn modules(&self, target: &str) -> Vec<NodeRef> {
        let asked = name_parts(target);
        let Some(last) = asked.last() else { return Vec::new() };
        let is_meant = |path: &str| {
            path.strip_suffix(target).is_some_and(|start| start.ends_with('/'))
                || module_parts(path).ends_with(&asked)
        };
        let files =
            [path::file_name(target), last].into_iter().flat_map(|name| self.graph.files_with_name(name));
        files.filter(|&file| is_meant(self.graph.path(file))).map(NodeRef::file).collect()
    }
}

/// Whether `asked` is `container` in the namespace that the file declares, whatever its path is.
fn is_in_namespace(facts: &Facts, asked: &[&str], container: &str) -> bool {
    let Some(Expr::Literal(namespace)) = facts.binding(None, Slot::Package).map(|bound| facts.expr(bound))
    else {
        return false;
    };
    [name_parts(facts.text(namespace)), name_parts(container)].concat().ends_with(asked)
}
