//! The types of other crates. `standard_library.txt` declares the well-known ones, and stands for
//! every crate that is not the project's.

pub mod required;

use std::sync::{Arc, LazyLock};

use tree_sitter::Node;

use super::modules::{EXTERN, Rust};
use super::{LANGUAGE, members};
use crate::extract::{self, BindingKey, Dispatch, ExprId, ParseCache};
use crate::languages::code::names;
use crate::languages::code::scoping::{bound, outside};
use crate::languages::code::walk::Walker;
use crate::link::{ContentKey, LIBRARY, Resolver, Source, Value};

pub const SLICE: &str = "Slice";
pub const FOREIGN: &str = "Foreign";
/// What a foreign type may dereference to.
pub const HELD: &str = "Held";
pub const DERIVED: &str = "Derived";
pub const FUNCTION: &str = "Function";

/// The associated types that operators and loops go through.
const ITEM: &str = "Item";
const OUTPUT: &str = "Output";
const UNWRAPPED: &str = "Unwrapped";
pub const TARGET: &str = "Target";
pub const OPERATOR_TYPES: [&str; 4] = [ITEM, OUTPUT, UNWRAPPED, TARGET];

/// The names that need no import.
const PRELUDE: &str = "AsMut AsRef Box Clone Copy Default DoubleEndedIterator Drop Eq Err ExactSizeIterator Extend \
    From FromIterator Into IntoIterator Iterator None Ok Option Ord PartialEq PartialOrd Result Send Sized Some \
    String Sync ToOwned ToString TryFrom TryInto Unpin Vec drop";

pub static SOURCE: LazyLock<Arc<Source>> = LazyLock::new(|| {
    let (path, text) = ("standard.rs", include_bytes!("standard_library.txt"));
    let facts = extract::extract(text, Some(LANGUAGE.extract), &mut ParseCache::default());
    let mut symbols = facts.symbols().to_vec();
    // The project may implement the methods of these traits.
    for index in 0..facts.symbols().len() {
        let parent = facts.symbols()[index].parent.map(|parent| facts.symbol(parent));
        if parent.is_some_and(|it| {
            facts.text(it.label) == members::TRAIT && ![DERIVED, FUNCTION].contains(&facts.text(it.name))
        }) {
            symbols[index].dispatch = Dispatch::Virtual;
        }
    }
    let content = ContentKey::new(text, LANGUAGE.name);
    crate::languages::source(path.into(), content, facts.with_symbols(&symbols))
});

/// A module or a crate. Only its own name counts, not the path to it.
pub fn module(name: &str) -> Value {
    Value::Space(LIBRARY, names::qualified("", name).into())
}

/// The item of this name at the top of the library.
pub fn declared(resolver: &mut Resolver, name: &str) -> Option<Value> {
    bound(resolver, LIBRARY, None, names::qualified("", name))
}

/// A member of one of the library's modules, which have all names.
pub fn member(resolver: &mut Resolver, space: &str, key: &str) -> Option<Value> {
    let name = names::plain(key);
    if !name.starts_with(char::is_alphabetic) && !name.starts_with('_') {
        return None;
    }
    if name == "super" || matches!(BindingKey::parse(key), Some(BindingKey::Field(_))) {
        return Some(module(name));
    }
    bound(resolver, LIBRARY, None, names::qualified(space, name))
        .or_else(|| declared(resolver, name))
        .or_else(|| {
            if super::paths::is_capitalised(name) { declared(resolver, FOREIGN) } else { Some(module(name)) }
        })
}

/// What a name means that nothing in scope binds. It may also come from another crate's glob.
pub fn unimported(resolver: &mut Resolver, name: &str) -> Option<Value> {
    if PRELUDE.split(' ').any(|known| known == name) {
        return member(resolver, "", name);
    }
    let known = declared(resolver, name).filter(|known| known.definition().is_some())?;
    (name.starts_with(char::is_lowercase) || outside::is_foreign_type::<Rust>(resolver, name))
        .then_some(known)
}

/// The library's type of this name, whatever else has that name where the walk is.
pub fn item<'s>(w: &mut Walker<'_, 's, '_>, name: &'s str) -> ExprId {
    let standard = w.out.module([EXTERN, "std"].concat());
    w.out.member(standard, name)
}

pub fn generic<'s>(w: &mut Walker<'_, 's, '_>, name: &'s str, argument: ExprId) -> ExprId {
    let class = item(w, name);
    w.out.with_type_arguments(class, &[argument])
}

/// What a loop over `collection` takes.
pub fn item_of(w: &mut Walker, collection: ExprId) -> ExprId {
    w.out.member(collection, ITEM)
}

pub fn indexed(w: &mut Walker, collection: ExprId) -> ExprId {
    w.out.member(collection, OUTPUT)
}

/// What `result?` gives.
pub fn unwrapped(w: &mut Walker, result: ExprId) -> ExprId {
    w.out.member(result, UNWRAPPED)
}

pub fn literal(w: &mut Walker, node: Node) -> ExprId {
    let is_bytes = w.text(node).starts_with('b');
    match node.kind() {
        "string_literal" | "raw_string_literal" if is_bytes => item(w, SLICE),
        "string_literal" | "raw_string_literal" => item(w, "str"),
        "char_literal" => item(w, if is_bytes { "u8" } else { "char" }),
        "boolean_literal" => item(w, "bool"),
        // A number takes its type from where it is used.
        _ => ExprId::UNKNOWN,
    }
}
