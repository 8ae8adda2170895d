//! The name resolution that these languages share. Each supplies the rest through [`Scoping`].

mod edges;
pub mod members;
pub mod outside;
mod rules;
pub mod unresolved;

pub use members::name_of;
pub use rules::Scoped;

pub use crate::model::path::shared_folders;

use super::names;
use crate::extract::{Expr, ExprId, Scope};
use crate::link::{Contents, Def, Key, Resolver, Source, Value};
use crate::model::{Edge, FileId, path};

/// What is particular to one language. By default, namespaces span the files that declare them.
#[allow(unused_variables)]
pub trait Scoping: Sized + 'static {
    /// Languages of one family see each other's definitions.
    const FAMILY: &'static str;
    /// Whether several definitions of one name are parts or variants of one thing, so any will do.
    const ACCEPTS_TIES: bool = false;
    const IMPORTS_SHOW_SUBJECT: bool = true;
    const CALLS_THROUGH_ALIASES: bool = true;
    /// Whether a list or a map has no member of the project's, but for [`outside::mark`]ed extensions.
    const HAS_CLOSED_COLLECTIONS: bool = false;
    /// Whether [`Self::marks`] calls [`outside::mark`] for the language's extensions.
    const MARKS_EXTENSIONS: bool = false;
    /// Whether an import from a package that no file declares is surely a library's.
    const NAMES_PACKAGES_IN_FULL: bool = false;

    /// The unit that a file's namespaces belong to. Namesakes in two units have nothing in common.
    fn compilation_unit(file: &str) -> &str {
        ""
    }

    fn exports(source: &Source, export: &mut dyn FnMut(Key)) {
        export_bindings::<Self>(source, export, names::is_shared);
    }

    fn marks(source: &Source, mark: &mut dyn FnMut(Key)) {
        mark_definitions::<Self>(source, mark);
    }

    /// What a specifier of the language's own means.
    fn module(resolver: &mut Resolver, from: FileId, specifier: &str) -> Option<Value> {
        None
    }

    /// The files that importing `module` leads to.
    fn files(resolver: &mut Resolver, module: Value) -> Vec<FileId> {
        module.into_file().into_iter().collect()
    }

    /// The spelling of an import that means nothing, if it looks like one of the project's own.
    fn unresolved_import(resolver: &mut Resolver, from: FileId, target: ExprId) -> Option<String> {
        unresolved::missing_file_or_type(resolver, from, target)
    }

    /// How well `provider` suits as the one that defines `name` for `origin`; `None` if it is not visible.
    fn rank(resolver: &mut Resolver, origin: FileId, provider: FileId, name: &str) -> Option<usize> {
        Some(0)
    }

    fn member(resolver: &mut Resolver, origin: FileId, space: &str, name: &str) -> Option<Value> {
        namespace_member::<Self>(resolver, origin, space, name)
    }

    /// What a wildcard may bring in from `namespace`, in a language whose files pass names on.
    fn contents(resolver: &mut Resolver, namespace: &Value) -> Option<Contents> {
        None
    }

    /// The names, any of which may be an alias, of the types that get an extension `member`.
    fn extended_aliases<'c>(resolver: &mut Resolver<'c>, origin: FileId, member: &str) -> Vec<&'c str> {
        Vec::new()
    }

    /// The other definitions that a use of `callee` reaches in some build.
    fn variants(resolver: &mut Resolver, callee: Def) -> Vec<Value> {
        Vec::new()
    }

    /// Whether a key that resolves to nothing is surely a built-in or a library's.
    fn is_outside(resolver: &mut Resolver, key: &str) -> bool {
        false
    }

    /// See [`crate::link::Rules::library`].
    fn library() -> Option<&'static Source> {
        None
    }

    /// Whether the project may add a member with this key to a library's object.
    fn may_be_extension(resolver: &mut Resolver, key: &str) -> bool {
        Self::MARKS_EXTENSIONS && outside::is_extension::<Self>(resolver, key)
    }

    /// A member of `class` itself, wherever it is written.
    fn own_member(resolver: &mut Resolver, class: Def, name: &str) -> Option<Value> {
        members::own::<Self>(resolver, class, name)
    }

    /// A member of `class` that neither it nor any of its bases has.
    fn fallback_member(resolver: &mut Resolver, class: Def, name: &str) -> Option<Value> {
        None
    }

    /// A member that `class` neither declares nor gets from an extension.
    fn missing_member(resolver: &mut Resolver, class: Def, name: &str) -> Option<Value> {
        None
    }

    /// Amends the edges of `file`, after those that all these languages share.
    fn complete(resolver: &mut Resolver, file: FileId, edges: &mut Vec<Edge>) {}

    /// A name that no enclosing scope and no wildcard import has.
    fn last_resort(resolver: &mut Resolver, file: FileId, name: &str) -> Option<Value> {
        if !is_declared::<Self>(resolver, file, name) {
            return None;
        }
        namespace::<Self>(resolver, file, &names::qualified("", names::plain(name)))
    }
}

/// The key under which files export or mark `name`, as seen from the file at this path.
pub fn key<S: Scoping>(file: &str, name: &str) -> Key {
    Key::of(&[S::FAMILY, S::compilation_unit(file), name])
}

pub fn top_level_bindings(source: &Source) -> impl Iterator<Item = (&str, ExprId)> {
    let bindings = source.facts.bindings().iter().take_while(|binding| binding.scope.is_none());
    bindings.map(|binding| (source.facts.text(binding.name), binding.value))
}

/// The specifiers and literals that a list in the file's own scope holds.
pub fn listed<K: AsRef<str>>(source: &Source, name: K) -> impl Iterator<Item = &str> + use<'_, K> {
    let facts = &source.facts;
    let items = facts.binding(None, name).into_iter().flat_map(|list| facts.alternatives(list));
    items.filter_map(|item| match facts.expr(item) {
        Expr::Literal(text) | Expr::Module(text) => Some(facts.text(text)),
        _ => None,
    })
}

/// Reads a list as [`listed`] does, and records the lookup.
pub fn read_list<'c>(resolver: &mut Resolver<'c>, file: FileId, name: impl AsRef<str>) -> Vec<&'c str> {
    let name = name.as_ref();
    resolver.binding(file, None, name);
    listed(resolver.source(file), name).collect()
}

/// Exports the file's bindings that other files can find without naming the file.
pub fn export_bindings<S: Scoping>(
    source: &Source,
    export: &mut dyn FnMut(Key),
    is_shared: fn(&str) -> bool,
) {
    for (name, _) in top_level_bindings(source) {
        if is_shared(name) && names::owner_in(name).is_none() {
            export(key::<S>(&source.path, name));
        }
    }
}

/// Marks the file's namespaces and names, and the types that it adds members to.
pub fn mark_definitions<S: Scoping>(source: &Source, mark: &mut dyn FnMut(Key)) {
    mark_namespaces::<S>(source, mark);
    mark_names::<S>(source, mark);
    for (name, _) in top_level_bindings(source) {
        if names::owner_in(name).is_some() {
            mark(key::<S>(&source.path, name));
        }
    }
}

/// Marks the last name of each of the file's definitions, and every name in their namespaces.
fn mark_names<S: Scoping>(source: &Source, mark: &mut dyn FnMut(Key)) {
    let mut previous = "";
    for (name, _) in top_level_bindings(source).filter(|(name, _)| name.starts_with('.')) {
        let (space, last) = name.rsplit_once('.').unwrap_or_default();
        mark(name_key::<S>(&source.path, last));
        if space != std::mem::replace(&mut previous, space) {
            for part in space.split('.') {
                mark(name_key::<S>(&source.path, part));
            }
        }
    }
}

fn name_key<S: Scoping>(file: &str, name: &str) -> Key {
    Key::of(&[S::FAMILY, S::compilation_unit(file), "name", name])
}

/// Whether any namespace has something called `name`. For a name from outside the project, this
/// one lookup takes the place of several for each enclosing namespace and each wildcard.
pub fn is_declared<S: Scoping>(resolver: &mut Resolver, origin: FileId, name: &str) -> bool {
    let last = names::plain(name).rsplit('.').next().unwrap_or_default();
    resolver.is_marked(name_key::<S>(&resolver.source(origin).path, last))
}

/// The definitions and inner namespaces that `file` has directly in `space`, for [`Contents`].
pub fn names_in_space(resolver: &mut Resolver, file: FileId, space: &str) -> Vec<Key> {
    let prefix = names::qualified(space, "");
    let declared = resolver.names_in(file, None).filter_map(|name| name.strip_prefix(&prefix));
    declared.map(|name| Key::name(names::plain(name.split('.').next().unwrap_or(name)))).collect()
}

/// Marks the namespaces that the file has definitions in.
pub fn mark_namespaces<S: Scoping>(source: &Source, mark: &mut dyn FnMut(Key)) {
    for space in namespaces_of(source) {
        mark(key::<S>(&source.path, space));
    }
}

/// The namespaces that the file has definitions in, and those around them.
pub fn namespaces_of(source: &Source) -> Vec<&str> {
    let (mut spaces, mut previous) = (Vec::new(), "");
    for (name, _) in top_level_bindings(source) {
        if let Some((space, _)) = name.trim_start_matches(names::PROTOTYPE).rsplit_once('.')
            && space.starts_with('.')
            && space != std::mem::replace(&mut previous, space)
        {
            let ends = space.match_indices('.').skip(1).map(|(end, _)| end).chain([space.len()]);
            spaces.extend(ends.map(|end| &space[..end]));
        }
    }
    spaces
}

/// A binding's value. One that cannot be followed still counts as found, and so hides namesakes.
pub fn bound(resolver: &mut Resolver, file: FileId, scope: Scope, name: impl AsRef<str>) -> Option<Value> {
    let value = resolver.binding(file, scope, name)?;
    Some(resolver.evaluate(file, value).unwrap_or_else(opaque))
}

/// The value of a binding that exists but cannot be followed.
pub fn opaque() -> Value {
    Value::Literal("".into())
}

/// The namespace `space`, if any file declares it.
pub fn namespace<S: Scoping>(resolver: &mut Resolver, origin: FileId, space: &str) -> Option<Value> {
    let key = key::<S>(&resolver.source(origin).path, space);
    resolver.is_marked(key).then(|| Value::Space(origin, space.into()))
}

/// A definition in `space`, else a namespace in it.
pub fn namespace_member<S: Scoping>(
    resolver: &mut Resolver,
    origin: FileId,
    space: &str,
    name: &str,
) -> Option<Value> {
    if !is_declared::<S>(resolver, origin, name) {
        return None;
    }
    let full_name = names::qualified(space, names::plain(name));
    match provider::<S>(resolver, origin, &full_name) {
        Some(file) => bound(resolver, file, None, &full_name),
        None => namespace::<S>(resolver, origin, &full_name),
    }
}

/// The file whose definition of `full_name` is the one that `origin` sees.
fn provider<S: Scoping>(resolver: &mut Resolver, origin: FileId, full_name: &str) -> Option<FileId> {
    let origin_path = &resolver.source(origin).path;
    let providers = resolver.providers(key::<S>(origin_path, full_name));
    if providers.contains(&origin) {
        return Some(origin);
    }
    let name = full_name.rsplit('.').next().unwrap_or_default();
    let ranked = providers.iter().filter_map(|&file| {
        let path = &resolver.source(file).path;
        let rank = S::rank(resolver, origin, file, full_name)?;
        let is_home = S::ACCEPTS_TIES && is_named_after(path, name);
        Some(((rank, is_home, shared_folders(origin_path, path)), file))
    });
    best(ranked, S::ACCEPTS_TIES)
}

fn is_named_after(file: &str, name: &str) -> bool {
    let letters = |text| str::bytes(text).filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase());
    letters(path::stem_and_extension(file).0).eq(letters(name))
}

/// The item of the highest rank. With several, the first if ties are accepted, and else none.
pub fn best<R: Ord, T>(ranked: impl IntoIterator<Item = (R, T)>, accepts_ties: bool) -> Option<T> {
    let (mut leader, mut is_tied) = (None::<(R, T)>, false);
    for (rank, item) in ranked {
        match leader.as_ref().map(|(top, _)| rank.cmp(top)) {
            None | Some(std::cmp::Ordering::Greater) => (leader, is_tied) = (Some((rank, item)), false),
            Some(order) => is_tied |= order.is_eq(),
        }
    }
    leader.filter(|_| accepts_ties || !is_tied).map(|(_, item)| item)
}

/// The nearest file called `name` in a folder around `file`.
pub fn nearest(resolver: &mut Resolver, file: FileId, name: &str) -> Option<FileId> {
    path::ancestors(&resolver.source(file).path).find_map(|folder| resolver.file(&path::join(folder, name)))
}

/// The file at `relative` from the folder that `from` is in.
pub fn beside(resolver: &mut Resolver, from: FileId, relative: &str) -> Option<FileId> {
    resolver.file(&path::resolve(path::parent(&resolver.source(from).path), relative)?)
}

/// The member `name` of the first container that has it, among those that `file` lists.
pub fn member_of_any(
    resolver: &mut Resolver,
    file: FileId,
    list: impl AsRef<str>,
    name: &str,
) -> Option<Value> {
    let containers = containers(resolver, file, list);
    containers.iter().find_map(|container| resolver.member(container, name))
}

/// The values in a list of the file's own scope, resolved once for the file being linked.
pub fn containers(resolver: &mut Resolver, file: FileId, list: impl AsRef<str>) -> std::rc::Rc<[Value]> {
    let key = Key::of(&[&resolver.source(file).path, list.as_ref()]);
    resolver.remember(key, |resolver| resolver.values(file, None, list))
}
