//! How classes and methods are found by their bases or their shape.

use super::is_among;
use crate::extract::{Dispatch, Slot, Symbol};
use crate::languages::family;
use crate::languages::implicit_calls::active_decorators;
use crate::link::Source;

/// Words in the name of a class that imitates another, whose methods it must then have.
const STAND_IN_WORDS: &str = "Mock Fake Stub Dummy Null Proxy Wrapper Adapter Shim Protocol";

/// How many bases and interfaces the class names.
pub fn base_count(source: &Source, class: &Symbol) -> usize {
    let (facts, scope) = (&source.facts, source.facts.find_symbol(class.key));
    let lists = [Slot::Bases, Slot::Interfaces].into_iter().filter_map(|slot| facts.binding(scope, slot));
    lists.map(|list| facts.alternatives(list).count()).sum()
}

/// Whether metaclasses or scanners of assemblies commonly find a class of this file by its base.
pub fn scans_for_heirs(source: &Source) -> bool {
    !matches!(family(&source.class), "javascript" | "go" | "rust" | "c")
}

/// Whether defining a class that extends this one may run code which keeps it.
pub fn may_register_heirs(source: &Source, class: &Symbol) -> bool {
    has_metaclass(source, class)
        || active_decorators(source, class).next().is_some()
        || source.facts.binding(source.facts.find_symbol(class.key), "__init_subclass__").is_some()
}

pub(super) fn has_metaclass(source: &Source, class: &Symbol) -> bool {
    let signature = source.facts.text(class.signature);
    (signature.contains("metaclass") && !signature.contains("ABCMeta"))
        || source.facts.binding(source.facts.find_symbol(class.key), "__metaclass__").is_some()
}

/// Whether code that knows nothing of the method's class may call it.
pub fn is_duck_typed(source: &Source, method: &Symbol) -> bool {
    match family(&source.class) {
        "javascript" => method.dispatch != Dispatch::Static,
        language => matches!(language, "python" | "ruby" | "php"),
    }
}

/// Whether any object that has the type's members is one of that type.
pub fn describes_shape(source: &Source, class: &Symbol) -> bool {
    is_among(source.facts.text(class.label), "interface type")
        || source.facts.text(class.signature).contains("Protocol")
}

pub fn is_stand_in(class_name: &str) -> bool {
    STAND_IN_WORDS.split(' ').any(|word| class_name.contains(word))
}
