//! A type's members: its own, those of the traits that it implements, and those behind `Deref`.

use super::library::{self, DERIVED, FOREIGN, OPERATOR_TYPES, TARGET};
use super::modules::Rust;
use super::{paths, variants};
use crate::extract::{BindingKey, Slot};
use crate::languages::code::scoping::{bound, members, shared_folders};
use crate::link::{Def, Key, LIBRARY, Resolver, Source, Value};
use crate::model::NodeType;

pub const TRAIT: &str = "trait";

/// Starts a [`choice_key`] that the expected type answers to.
const OF_RESULT: &str = "<-";

/// The key of a member that an `impl` of some trait gives. One of no trait comes before it.
pub fn trait_key(name: &str) -> String {
    BindingKey::Entry(Slot::Interfaces, name).spelling()
}

/// The key of a record with the function that `Path::function(…)` means when a type decides it: as
/// the type of the first argument, or with `of_result` as the type that is expected.
pub fn choice_key(path: &str, function: &str, of_result: bool) -> String {
    [if of_result { OF_RESULT } else { "<" }, path, ">", function].concat()
}

fn declared_key(name: &str) -> Key {
    Key::of(&["rust trait member", name])
}

fn implemented_key(name: &str) -> Key {
    Key::of(&["rust implemented member", name])
}

/// Marks the names that the file's traits declare, and those that it implements for any trait.
pub fn mark(source: &Source, mark: &mut dyn FnMut(Key)) {
    let facts = &source.facts;
    for binding in facts.bindings() {
        let key = facts.text(binding.name);
        let key =
            if let Some(BindingKey::Added { member, .. }) = BindingKey::parse(key) { member } else { key };
        if let Some(BindingKey::Entry(Slot::Interfaces, name)) = BindingKey::parse(key) {
            mark(implemented_key(name));
        } else if binding.scope.is_some_and(|scope| facts.text(facts.symbol(scope).label) == TRAIT) {
            mark(declared_key(key));
            mark(implemented_key(key));
        }
    }
}

/// Whether another crate's type or trait may lead to a member of the project that has this name.
pub fn is_implemented(resolver: &mut Resolver, name: &str) -> bool {
    resolver.is_marked(implemented_key(name))
}

pub fn label<'c>(resolver: &Resolver<'c>, def: Def) -> &'c str {
    resolver.source(def.file).facts.text(resolver.symbol(def).label)
}

/// Whether a key is the name of a method, a constant, a variant or an associated type.
fn is_item(key: &str) -> bool {
    key.starts_with(|first: char| first.is_alphabetic() || first == '_') && !key.contains('.')
}

pub fn own(resolver: &mut Resolver, class: Def, key: &str) -> Option<Value> {
    if resolver.symbol(class).node_type != NodeType::Class
        || (class.file == LIBRARY && key == Slot::Wildcards)
    {
        return None;
    }
    // A variant is a function that gives its enum.
    if key == Slot::Result && label(resolver, class) == "enum" {
        return Some(Value::Instance(class));
    }
    let scope = Some(class.symbol);
    if let Some(member) = bound(resolver, class.file, scope, key) {
        return Some(member);
    }
    if key.starts_with('<') {
        // See `of_traits` for why another crate's trait does not count.
        let function = key.rsplit('>').next().unwrap_or_default();
        if key.starts_with(OF_RESULT) && class.file == LIBRARY && !resolver.is_marked(declared_key(function))
        {
            return None;
        }
        return members::additions::<Rust>(resolver, class, key).pop().map(|(_, member)| member);
    }
    if !is_item(key) {
        return bound(resolver, class.file, scope, struct_field(key)?);
    }
    if class.file != LIBRARY {
        let mut inherent = members::additions::<Rust>(resolver, class, key);
        // Namesakes in several files are each some platform's.
        let here = &resolver.source(resolver.linking()).path;
        inherent
            .sort_by_key(|&(file, _)| std::cmp::Reverse(shared_folders(here, &resolver.source(file).path)));
        if let Some(position) = inherent.iter().position(|&(file, _)| file == resolver.linking()) {
            return Some(inherent.swap_remove(position).1);
        }
        if let Some(member) =
            variants::choose(resolver, inherent.into_iter().map(|(_, member)| member).collect())
        {
            return Some(member);
        }
    }
    of_traits(resolver, class, key)
}

/// The key in a struct for a [`super::items::payload_key`].
fn struct_field(key: &str) -> Option<String> {
    let (constructor, field) = key.split_once('.')?;
    match constructor {
        "Some" | "Ok" | "Err" => None,
        _ if BindingKey::without_field(key) != key => Some(BindingKey::Field(field).spelling()),
        _ => Some(field.to_owned()),
    }
}

/// The one implementation of this name. Among several, only the arguments' types could choose.
fn of_traits(resolver: &mut Resolver, class: Def, name: &str) -> Option<Value> {
    let key = trait_key(name);
    let own = bound(resolver, class.file, Some(class.symbol), &key);
    // For another crate's type, the project can implement another crate's trait only for some arguments.
    if class.file == LIBRARY && (own.is_some() || !resolver.is_marked(declared_key(name))) {
        return own;
    }
    let added = members::additions::<Rust>(resolver, class, &key);
    let mut all: Vec<_> = own.into_iter().chain(added.into_iter().map(|(_, member)| member)).collect();
    if all.len() > 1 && paths::is_capitalised(name) {
        // The code in an `impl` means that block's own associated type.
        let is_here = |member: &Value| member.definition().is_some_and(|def| def.file == resolver.linking());
        let position = all.iter().position(is_here).unwrap_or(0);
        return Some(all.swap_remove(position));
    }
    if all.len() == 1 { all.pop() } else { None }
}

/// A member of one of the library's traits.
fn common(resolver: &mut Resolver, name: &str, key: &str) -> Option<Value> {
    let declaring = library::declared(resolver, name)?.definition()?;
    bound(resolver, LIBRARY, Some(declaring.symbol), key)
}

/// A member that neither `class` nor any of its traits declares.
pub fn fallback(resolver: &mut Resolver, class: Def, key: &str) -> Option<Value> {
    if resolver.symbol(class).node_type == NodeType::Function && is_item(key) {
        return common(resolver, library::FUNCTION, key);
    }
    let is_of_content = is_item(key) || BindingKey::without_field(key) != key || key.parse::<u8>().is_ok();
    let is_of_function = key == Slot::Result || key == Slot::Content || BindingKey::is_parameter(key);
    if resolver.symbol(class).node_type != NodeType::Class
        || key == TARGET
        || !(is_of_content || is_of_function)
    {
        return None;
    }
    // Another of a type's bounds may have it.
    if label(resolver, class) == TRAIT {
        return None;
    }
    let is_foreign = class.file == LIBRARY && members::name_of(resolver, class) == FOREIGN;
    if is_foreign && is_implemented(resolver, key) {
        return None;
    }
    if let Some(member) = common(resolver, DERIVED, key).or_else(|| common(resolver, "From", key)) {
        return Some(member);
    }
    if let Some(target) = own(resolver, class, TARGET) {
        let target = resolver.held(target)?;
        return resolver.member(&target, key);
    }
    if class.file != LIBRARY || !is_item(key) || OPERATOR_TYPES.contains(&key) {
        return None;
    }
    if is_foreign
        && let Some(held) = own(resolver, class, library::HELD).and_then(|held| resolver.held(held))
        && resolver
            .member(&held, key)
            .and_then(|member| member.definition())
            .is_some_and(|it| it.file != LIBRARY)
    {
        return None;
    }
    match paths::is_capitalised(key) {
        _ if is_implemented(resolver, key) => None,
        true => library::declared(resolver, FOREIGN),
        false => Some(Value::Outside),
    }
}
