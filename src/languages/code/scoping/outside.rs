//! Proves that a name is not the project's, in languages whose types are written with a capital.

use super::Scoping;
use crate::extract::{Slot, Symbol, SymbolId};
use crate::languages::code::names;
use crate::link::{Key, Resolver, Source};

fn capitalised_key<S: Scoping>(name: &str) -> Key {
    Key::of(&[S::FAMILY, "capitalised", name])
}

fn capitalised_value_key<S: Scoping>(name: &str) -> Key {
    Key::of(&[S::FAMILY, "capitalised value", name])
}

fn extension_key<S: Scoping>(name: &str) -> Key {
    Key::of(&[S::FAMILY, "extension", name])
}

/// Marks the file's extensions, and those of its symbols with a capital that `may_be_type` accepts.
pub fn mark<S: Scoping>(source: &Source, mark: &mut dyn FnMut(Key), may_be_type: fn(&Symbol) -> bool) {
    let facts = &source.facts;
    for (index, symbol) in facts.symbols().iter().enumerate() {
        let name = facts.text(symbol.name);
        if name.starts_with(char::is_uppercase) && may_be_type(symbol) {
            mark(capitalised_key::<S>(name));
        }
        if facts.binding(Some(SymbolId::new(index)), Slot::Extension).is_some() {
            mark(extension_key::<S>(name));
        }
    }
}

/// As [`mark`], for [`is_foreign`]. Fields are kept apart, since one called `Type` is never a type.
pub fn mark_types_and_values<S: Scoping>(source: &Source, mark: &mut dyn FnMut(Key)) {
    fn is_value(symbol: &Symbol) -> bool {
        !symbol.is_alias && (symbol.is_variable() || symbol.is_property)
    }
    self::mark::<S>(source, mark, |symbol| !is_value(symbol));
    for symbol in source.facts.symbols().iter().filter(|symbol| is_value(symbol)) {
        let name = source.facts.text(symbol.name);
        if name.starts_with(char::is_uppercase) {
            mark(capitalised_value_key::<S>(name));
        }
    }
}

/// Whether `key` asks for a name with a capital that nothing of that kind in the project has.
pub fn is_foreign<S: Scoping>(resolver: &mut Resolver, key: &str) -> bool {
    let name = names::plain(key);
    is_foreign_type::<S>(resolver, name)
        && (name == key || !resolver.is_marked(capitalised_value_key::<S>(name)))
}

/// Whether `name` looks like a type's, and nothing in the project that could be one has it.
pub fn is_foreign_type<S: Scoping>(resolver: &mut Resolver, name: &str) -> bool {
    name.starts_with(char::is_uppercase) && !resolver.is_marked(capitalised_key::<S>(name))
}

pub fn is_extension<S: Scoping>(resolver: &mut Resolver, key: &str) -> bool {
    resolver.is_marked(extension_key::<S>(names::plain(key)))
}
