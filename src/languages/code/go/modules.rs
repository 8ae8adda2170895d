//! Which folder an import path names, by `go.mod` and `go.work` or without them.

use super::constraints::{Constraint, can_share_a_build};
use super::interfaces;
use crate::extract::{BindingKey, Builder, Dispatch, Expr, ExprId, ParseCache, Slot};
use crate::languages::Language;
use crate::languages::code::manifest::{bind_list, bind_package};
use crate::languages::code::names;
use crate::languages::code::scoping::{
    Scoping, beside, bound, containers, export_bindings, key, listed, nearest, read_list,
};
use crate::link::{Def, Key, Resolver, Rules, Source, Value};
use crate::model::{Edge, EdgeType, FileId, NodeType, Problem, path};

pub static MANIFEST: Language = Language {
    name: "go.mod",
    claims: |file, _| matches!(path::file_name(file), "go.mod" | "go.work"),
    extract: read_manifest,
    rules: &ManifestRules,
};

/// The types, constants and functions that need no import.
pub const PREDECLARED: [&str; 41] = [
    "append",
    "make",
    "new",
    "any",
    "bool",
    "byte",
    "comparable",
    "complex64",
    "complex128",
    "error",
    "float32",
    "float64",
    "int",
    "int8",
    "int16",
    "int32",
    "int64",
    "rune",
    "string",
    "uint",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uintptr",
    "nil",
    "cap",
    "clear",
    "close",
    "complex",
    "copy",
    "delete",
    "imag",
    "len",
    "max",
    "min",
    "panic",
    "print",
    "println",
    "real",
    "recover",
];

/// Hosts where a module's path is the host, the owner and the repository.
const FORGES: [&str; 4] = ["github.com", "gitlab.com", "bitbucket.org", "golang.org"];
/// The standard library's folders that have packages below them.
const STANDARD_FOLDERS: &str = "archive compress container crypto database debug encoding go hash html image \
    index io log math mime net os path regexp runtime sync testing text time unicode";

/// The kinds of file that may name a folder's package, best first. A program cannot be imported,
/// and one beside a library is a generator.
const NAMING_FILES: [&str; 3] = ["library", "tagged library", "program"];

fn read_manifest(out: &mut Builder, _: &mut ParseCache) -> Result<(), Problem> {
    let (mut module, mut required, mut used, mut replaced) = (None, Vec::new(), Vec::new(), Vec::new());
    let mut block = None;
    for line in out.source().lines() {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let words = code.split([' ', '\t', '(', '"', '`']).filter(|word| !word.is_empty());
        match block.into_iter().chain(words).collect::<Vec<_>>()[..] {
            [_, ")"] => block = None,
            [verb] if code.contains('(') => block = Some(verb),
            ["module", name] => module = Some(name),
            ["require", name, ..] if comment.trim() != "indirect" => required.push(name.to_owned()),
            ["use", folder] => used.push(folder.to_owned()),
            ["replace", name, .., "=>", folder] if folder.starts_with('.') => {
                replaced.push(format!("{name} {folder}"))
            }
            _ => {}
        }
    }
    bind_package(out, module, None, required);
    bind_list(out, Slot::UsedModules, used);
    bind_list(out, Slot::Replacements, replaced);
    Ok(())
}

struct ManifestRules;

impl Rules for ManifestRules {
    fn marks(&self, source: &Source, mark: &mut dyn FnMut(Key)) {
        for module in listed(source, Slot::PackageName) {
            mark(module_key(module));
        }
    }
}

fn module_key(module: &str) -> Key {
    Key::of(&["go module", module])
}

pub struct Go;

impl Scoping for Go {
    const FAMILY: &'static str = "go";
    /// Build constraints choose among them.
    const ACCEPTS_TIES: bool = true;
    const IMPORTS_SHOW_SUBJECT: bool = false;
    /// A variable that holds a function is there to be replaced, as tests do.
    const CALLS_THROUGH_ALIASES: bool = false;
    const HAS_CLOSED_COLLECTIONS: bool = true;

    fn compilation_unit(file: &str) -> &str {
        path::parent(file)
    }

    fn exports(source: &Source, export: &mut dyn FnMut(Key)) {
        export_bindings::<Self>(source, export, names::is_shared);
        interfaces::export(source, export);
        let constraint = Constraint::of(&source.path, listed(source, Slot::BuildConstraint).next());
        let Some(package) = listed(source, Slot::Package).next() else { return };
        if !is_test(&source.path) && constraint != Some(Constraint::Ignored) {
            let [library, tagged_library, program] = NAMING_FILES;
            let kind = match (package, constraint) {
                (".main", _) => program,
                (_, Some(Constraint::Tagged)) => tagged_library,
                _ => library,
            };
            export(naming_key(path::parent(&source.path), kind));
            export(naming_key(path::parent(&source.path), package));
        }
    }

    fn module(resolver: &mut Resolver, from: FileId, import: &str) -> Option<Value> {
        let Some(folder) = folder_of(resolver, from, import) else {
            return is_library(resolver, from, import).then_some(Value::Library);
        };
        let file = *package_files(resolver, &folder).first()?;
        let package =
            *read_list(resolver, file, Slot::Package).first().filter(|package| !package.is_empty())?;
        Some(Value::Space(file, package.into()))
    }

    fn files(resolver: &mut Resolver, module: Value) -> Vec<FileId> {
        match module {
            Value::Space(file, package) => {
                resolver.providers(naming_key(path::parent(&resolver.source(file).path), &package)).to_vec()
            }
            _ => Vec::new(),
        }
    }

    fn unresolved_import(resolver: &mut Resolver, from: FileId, target: ExprId) -> Option<String> {
        let facts = &resolver.source(from).facts;
        let Expr::Module(import) = facts.expr(target) else { return None };
        let import = facts.text(import);
        // A module below ours that is not in the tree, such as its next major version, is a dependency.
        let required =
            nearest(resolver, from, "go.mod").map(|own| read_list(resolver, own, Slot::Dependencies));
        let folder = folder_of(resolver, from, import)?;
        let is_required = required.into_iter().flatten().any(|module| path::is_within(import, module));
        (!is_required || resolver.has_folder(&folder)).then(|| import.to_owned())
    }

    fn rank(resolver: &mut Resolver, _: FileId, provider: FileId, _: &str) -> Option<usize> {
        let is_ignored = constraint(resolver, provider) == Some(Constraint::Ignored);
        let [linking, provider] = [resolver.linking(), provider].map(|file| &*resolver.source(file).path);
        let is_visible =
            !is_test(provider) || (is_test(linking) && path::parent(linking) == path::parent(provider));
        // `poll_linux.go` goes with `file_linux.go`.
        is_visible.then(|| usize::from(!is_ignored) + usize::from(can_share_a_build(linking, provider)))
    }

    /// Each platform may have its own definition of a name.
    fn variants(resolver: &mut Resolver, callee: Def) -> Vec<Value> {
        if callee.file == resolver.linking() || constraint(resolver, callee.file).is_none() {
            return Vec::new();
        }
        let (source, user) = (resolver.source(callee.file), resolver.source(resolver.linking()));
        let Some(&package) = read_list(resolver, callee.file, Slot::Package).first() else {
            return Vec::new();
        };
        let symbol = resolver.symbol(callee);
        let qualified_name = source.facts.text(symbol.qualified_name);
        let (name, member) = match qualified_name.split_once('.') {
            Some((owner, member)) if symbol.parent.is_some() => {
                (names::qualified(package, owner), Some(member))
            }
            Some((owner, method)) => (names::added(owner, method), None),
            None => (names::qualified(package, qualified_name), None),
        };
        let mut variants = Vec::new();
        for &file in resolver.providers(key::<Self>(&source.path, &name)) {
            let other = &resolver.source(file).path;
            if is_test(other)
                || !can_share_a_build(&user.path, other)
                || constraint(resolver, file) == Some(Constraint::Ignored)
            {
                continue;
            }
            variants.extend(bound(resolver, file, None, &name).and_then(|found| match member {
                Some(member) => resolver.member(&found, BindingKey::Field(member).spelling()),
                None => Some(found),
            }));
        }
        variants
    }

    /// An import goes by the name in its package clause, which its path need not show.
    fn last_resort(resolver: &mut Resolver, file: FileId, name: &str) -> Option<Value> {
        let is_named =
            |package: &&Value| matches!(package, Value::Space(_, space) if space[1..] == *names::plain(name));
        if let Some(package) = containers(resolver, file, Slot::UnnamedImports).iter().find(is_named) {
            return Some(package.clone());
        }
        let ends_in_name = |import: &&str| {
            import.rsplit('/').take(2).flat_map(|part| part.split(['.', '-'])).any(|word| word == name)
        };
        let import = read_list(resolver, file, Slot::UnnamedImports).into_iter().find(ends_in_name)?;
        resolver.module(file, import).filter(Value::is_outside)
    }

    fn is_outside(_: &mut Resolver, key: &str) -> bool {
        PREDECLARED.contains(&key)
    }

    /// A type has what the one that it is defined by has, but for the methods declared on that one.
    fn missing_member(resolver: &mut Resolver, class: Def, name: &str) -> Option<Value> {
        let underlying = resolver.binding(class.file, Some(class.symbol), Slot::Value)?;
        let underlying = resolver.value(class.file, underlying).filter(|value| !value.is_outside())?;
        if let Some(member) = resolver.member(&underlying, name) {
            let is_declared_method = |def| resolver.symbol(def).dispatch == Dispatch::Final;
            return (!member.definition().is_some_and(is_declared_method)).then_some(member);
        }
        // In a literal of a map type, a key looks like a field and is a constant.
        resolver.member(&underlying, Slot::Element)?;
        let user = resolver.linking();
        let package = Value::Space(user, read_list(resolver, user, Slot::Package).pop()?.into());
        let is_constant = |resolver: &Resolver, def| resolver.symbol(def).node_type == NodeType::Constant;
        resolver
            .member(&package, name)
            .filter(|key| key.definition().is_some_and(|def| is_constant(resolver, def)))
    }

    fn complete(resolver: &mut Resolver, file: FileId, edges: &mut Vec<Edge>) {
        // A literal's key may turn out to be a constant, or an embedded type.
        for edge in edges.iter_mut().filter(|edge| edge.edge_type == EdgeType::Writes) {
            match resolver.definition(edge.target).map(|def| resolver.symbol(def).node_type) {
                Some(NodeType::Constant) => edge.edge_type = EdgeType::Reads,
                Some(NodeType::Class) => edge.edge_type = EdgeType::References,
                _ => {}
            }
        }
        interfaces::add_edges(resolver, file, edges);
    }
}

/// Whether an import that names no folder is surely not the project's. Another module of the tree
/// may be meant, though no workspace joins the two.
fn is_library(resolver: &mut Resolver, from: FileId, import: &str) -> bool {
    let is_standard = !import.split('/').next().unwrap_or_default().contains('.') && !import.starts_with('.');
    let mut modules = path::ancestors(import).chain([import]).filter(|module| !module.is_empty());
    (is_standard || nearest(resolver, from, "go.mod").is_some())
        && !modules.any(|module| resolver.is_marked(module_key(module)))
}

pub fn is_test(file: &str) -> bool {
    file.ends_with("_test.go")
}

fn constraint(resolver: &mut Resolver, file: FileId) -> Option<Constraint> {
    let bound = read_list(resolver, file, Slot::BuildConstraint).pop();
    Constraint::of(&resolver.source(file).path, bound)
}

/// The key of a folder's files of one of the [`NAMING_FILES`], or of one package.
fn naming_key(folder: &str, kind: &str) -> Key {
    Key::of(&["go package", folder, kind])
}

/// The files that name the package in `folder`.
fn package_files<'c>(resolver: &mut Resolver<'c>, folder: &str) -> &'c [FileId] {
    let mut kinds = NAMING_FILES.into_iter().map(|kind| resolver.providers(naming_key(folder, kind)));
    kinds.find(|files| !files.is_empty()).unwrap_or_default()
}

fn folder_of(resolver: &mut Resolver, from: FileId, import: &str) -> Option<String> {
    if import.starts_with('.') {
        return path::resolve(path::parent(&resolver.source(from).path), import);
    }
    let Some(own) = nearest(resolver, from, "go.mod") else { return guess_folder(resolver, import) };
    let workspace = nearest(resolver, from, "go.work");
    let mut manifests = vec![own];
    if let Some(workspace) = workspace {
        let used = read_list(resolver, workspace, Slot::UsedModules);
        manifests.extend(
            used.into_iter().filter_map(|folder| beside(resolver, workspace, &path::join(folder, "go.mod"))),
        );
    }
    let mut modules = Vec::new();
    for manifest in manifests.into_iter().chain(workspace) {
        let home = path::parent(&resolver.source(manifest).path);
        modules.extend(
            read_list(resolver, manifest, Slot::PackageName).into_iter().map(|name| (name, home, ".")),
        );
        let replaced = read_list(resolver, manifest, Slot::Replacements)
            .into_iter()
            .filter_map(|pair| pair.split_once(' '));
        modules.extend(replaced.map(|(name, folder)| (name, home, folder)));
    }
    let (name, home, folder) = modules
        .into_iter()
        .filter(|(name, ..)| path::is_within(import, name))
        .max_by_key(|(name, ..)| name.len())?;
    path::resolve(home, &[folder, &import[name.len()..]].concat())
}

/// With no module's path to go by, the package is the longest end of the import that is a folder.
fn guess_folder(resolver: &mut Resolver, import: &str) -> Option<String> {
    let (first, _) = import.split_once('/')?;
    let mut ends = import.match_indices('/').map(|(slash, _)| &import[slash + 1..]);
    let candidates: Vec<_> = match first {
        _ if STANDARD_FOLDERS.split_whitespace().any(|folder| folder == first) => return None,
        _ if FORGES.contains(&first) => ends.nth(2).into_iter().collect(),
        _ => ends.collect(),
    };
    let in_gopath = [path::join("src", import), import.to_owned()];
    let mut folders = in_gopath.into_iter().chain(candidates.into_iter().map(str::to_owned));
    folders.find(|folder| !package_files(resolver, folder).is_empty())
}
