//! Finds the members of modules, records and symbols, and the names that scripts share.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::extract::{BindingKey, Expr, ExprId, Facts, Scope, Slot};
use crate::languages::javascript::names;
use crate::link::{Def, Key, Resolver, Source, Value, add_variants};
use crate::model::{Edge, EdgeType, FileId, NodeType, path};

/// How many types inside one another may make up a base.
const MAX_SUPERTYPE_DEPTH: usize = 6;

/// What `file` exports as `name`. One statement imports a name's value and its type, so where the
/// file has only one of them, that stands for the other.
pub fn export(resolver: &mut Resolver, file: FileId, name: &str) -> Option<Value> {
    if Slot::parse(name).is_some() || BindingKey::is_parameter(name) {
        return None;
    }
    own_export(resolver, file, name).or_else(|| {
        // A script's types may be in the declaration file beside it.
        let stem = resolver.source(file).path.strip_suffix(".js").filter(|_| name.starts_with(':'))?;
        let declarations = resolver.file(&[stem, ".d.ts"].concat())?;
        resolver.member(&Value::Module(declarations), name)
    })
}

fn own_export(resolver: &mut Resolver, file: FileId, name: &str) -> Option<Value> {
    let other = name.strip_prefix(':').map_or_else(|| BindingKey::Type(name).spelling(), str::to_owned);
    let mut own = |name| resolver.binding(file, None, names::in_record(names::EXPORTS, name));
    if let Some(bound) = own(name).or_else(|| own(&other)) {
        return resolver.evaluate(file, bound);
    }
    let is_default = name.trim_start_matches(':') == names::DEFAULT;
    match own(names::WHOLE_MODULE) {
        Some(whole) if is_default => resolver.evaluate(file, whole),
        Some(whole) => resolver.value(file, whole).and_then(|whole| resolver.member(&whole, name)),
        None if is_default || name == names::WHOLE_MODULE => Some(Value::Module(file)),
        None => [name, &other]
            .into_iter()
            .find_map(|name| resolver.member_of_wildcards(file, Slot::Wildcards, name, Key::name(name))),
    }
}

pub fn of_record(resolver: &mut Resolver, file: FileId, record: &str, name: &str) -> Option<Value> {
    match bound(resolver, name, |resolver, name| resolver.binding(file, None, names::in_record(record, name)))
    {
        Some(bound) => resolver.evaluate(file, bound),
        None => member_of_any(resolver, file, None, names::in_record(record, Slot::Fallbacks), name),
    }
}

/// A class or an enum's member is a value that serves as a type too.
fn bound(
    resolver: &mut Resolver,
    name: &str,
    binding: impl Fn(&mut Resolver, &str) -> Option<ExprId>,
) -> Option<ExprId> {
    binding(resolver, name).or_else(|| binding(resolver, name.strip_prefix(':')?))
}

pub fn of_symbol(resolver: &mut Resolver, class: Def, name: &str) -> Option<Option<Value>> {
    let (file, scope) = (class.file, Some(class.symbol));
    let is_function = resolver.symbol(class).node_type == NodeType::Function;
    if name == if is_function { Slot::Function } else { Slot::Class } {
        return Some(Some(Value::Symbol(class)));
    }
    if let Some(bound) = bound(resolver, name, |resolver, name| resolver.binding(file, scope, name)) {
        let member = resolver.evaluate(file, bound);
        if let Some(Value::Symbol(member)) = member
            && may_be_another(resolver, class, member, name)
        {
            resolver.note_guess();
        }
        return Some(member);
    }
    if is_function && matches!(name, "call" | "apply" | "bind") {
        return Some(Some(Value::Outside));
    }
    member_of_any(resolver, file, scope, Slot::Fallbacks, name)
        .or_else(|| of_unnamed_bases(resolver, class, name))
        .map(Some)
}

/// Any object with the right methods has an interface's type, without saying so. And a field
/// that a class only assigns to is the same property as its namesake in a base.
fn may_be_another(resolver: &mut Resolver, class: Def, member: Def, name: &str) -> bool {
    if resolver.symbol(member).node_type == NodeType::Function {
        return matches!(label(resolver, class), "interface" | "type");
    }
    label(resolver, member) == names::ASSIGNED_FIELD && resolver.member(&Value::Super(class), name).is_some()
}

fn label<'c>(resolver: &Resolver<'c>, def: Def) -> &'c str {
    resolver.source(def.file).facts.text(resolver.symbol(def).label)
}

/// A base may be an intersection or a list, which is in no class's ancestry.
fn of_unnamed_bases(resolver: &mut Resolver, class: Def, name: &str) -> Option<Value> {
    let bases = resolver.binding(class.file, Some(class.symbol), Slot::Bases)?;
    resolver.source(class.file).facts.leaves(bases).find_map(|base| {
        let base = resolver.value(class.file, base).filter(|base| base.definition().is_none())?;
        resolver.member(&base, name)
    })
}

/// The classes and interfaces in one of a class's lists, also behind aliases.
pub fn supertypes(resolver: &mut Resolver, class: Def, list: Slot) -> Vec<Value> {
    let mut found = Vec::new();
    for supertype in resolver.values(class.file, Some(class.symbol), list) {
        // The members of an intersection that is a base come with their type arguments by another way.
        add_supertypes(
            resolver,
            supertype,
            if list == Slot::Bases { 0 } else { MAX_SUPERTYPE_DEPTH },
            &mut found,
        );
    }
    found
}

fn add_supertypes(resolver: &mut Resolver, supertype: Value, depth: usize, found: &mut Vec<Value>) {
    found.extend(supertype.definition().map(Value::Symbol));
    let (Value::Record(file, fields), Some(depth)) = (supertype, depth.checked_sub(1)) else { return };
    let facts = &resolver.source(file).facts;
    for field in facts.leaves(fields) {
        if matches!(facts.expr(field), Expr::Field(_, name) if facts.text(name) == Slot::Wildcards)
            && let Some(part) = resolver.own_value(file, field)
        {
            add_supertypes(resolver, part, depth, found);
        }
    }
}

/// With `const api: Api = { load() {} }`, a use of `api.load` is one of `Api.load` too.
pub fn add_declared_members(resolver: &mut Resolver, edges: &mut Vec<Edge>) {
    let mut uses =
        Vec::from_iter(edges.iter().filter(|edge| is_use_of_object_member(resolver, edge)).cloned());
    let count = uses.len();
    add_variants(resolver, &mut uses, |resolver, used| {
        let (symbol, facts) = (resolver.symbol(used), &resolver.source(used.file).facts);
        let types = resolver.values(used.file, symbol.parent, Slot::Interfaces);
        types
            .iter()
            .filter_map(|declared| Some(resolver.member(declared, facts.text(symbol.name))?.plain()))
            .collect()
    });
    edges.extend(uses.drain(count..));
}

fn is_use_of_object_member(resolver: &Resolver, edge: &Edge) -> bool {
    let used = resolver.definition(edge.target).filter(|_| edge.edge_type != EdgeType::Overrides);
    let object = used.and_then(|used| Some(Def { symbol: resolver.symbol(used).parent?, ..used }));
    object.is_some_and(|object| label(resolver, object) == names::OBJECT)
}

/// The member `name` of the first of a binding's alternatives that has it.
fn member_of_any(
    resolver: &mut Resolver,
    file: FileId,
    scope: Scope,
    list: impl AsRef<str>,
    name: &str,
) -> Option<Value> {
    let facts = &resolver.source(file).facts;
    let mut options = SmallVec::<[_; 8]>::from_elem(resolver.binding(file, scope, list)?, 1);
    let mut opened = FxHashSet::default();
    while let Some(option) = options.pop() {
        if let Expr::AnyOf { .. } = facts.expr(option) {
            if opened.insert(option) {
                options.extend(facts.alternatives(option).rev());
            }
        } else if let Some(found) = resolver.value(file, option).and_then(|it| resolver.member(&it, name)) {
            return Some(found);
        }
    }
    None
}

/// The project-wide lookup for a member of one of the records that all files share.
pub fn shared_key(record: &str, name: &str) -> Key {
    Key::of(&["js-shared", record, name])
}

/// Each member of one of the file's records, with its value.
fn members_of<'f>(facts: &'f Facts, record: &'f str) -> impl Iterator<Item = (&'f str, ExprId)> {
    let bindings = facts.bindings().iter().take_while(|binding| binding.scope.is_none());
    bindings.filter_map(move |binding| {
        Some((facts.text(binding.name).strip_prefix(record)?.strip_prefix('.')?, binding.value))
    })
}

pub fn export_globals(source: &Source, export: &mut dyn FnMut(Key)) {
    for record in [names::GLOBALS, names::MODULES] {
        for (name, _) in members_of(&source.facts, record).filter(|(_, value)| value.is_known()) {
            export(shared_key(record, name));
        }
    }
}

pub fn mark_extensions(source: &Source, mark: &mut dyn FnMut(Key)) {
    for (name, _) in members_of(&source.facts, names::EXTENSIONS) {
        mark(shared_key(names::EXTENSIONS, name));
    }
}

/// The module that one of the project's files describes with `declare module`.
pub fn declared_module(resolver: &mut Resolver, specifier: &str) -> Option<Value> {
    let &file = resolver.providers(shared_key(names::MODULES, specifier)).first()?;
    of_record(resolver, file, names::MODULES, specifier)
}

pub fn is_default_export(facts: &Facts, name: &str) -> bool {
    let exported = facts.binding(None, names::in_record(names::EXPORTS, names::DEFAULT));
    exported.is_some_and(|exported| facts.last_name(exported) == name)
}

/// Whether other files can name the definition `name` without importing it.
pub fn is_global(facts: &Facts, name: &str) -> bool {
    let is_bound = |name: &str| facts.binding(None, names::in_record(names::GLOBALS, name)).is_some();
    is_bound(name) || is_bound(&BindingKey::Type(name).spelling())
}

/// A name that `file` does not bind. TypeScript has no type but the project's and its libraries'.
pub fn global(resolver: &mut Resolver, file: FileId, name: &str) -> Option<Value> {
    match *resolver.providers(shared_key(names::GLOBALS, name)) {
        [] => {
            let is_typescript =
                path::has_extension(&resolver.source(file).path, &["ts", "tsx", "mts", "cts"]);
            (is_typescript && name.starts_with(':')).then_some(Value::Outside)
        }
        [only] => of_record(resolver, only, names::GLOBALS, name),
        _ => None,
    }
}
