//! The languages that share one tree-sitter walker and one set of scoping rules.
//!
//! Each is a [`table::Table`] of what its syntax nodes mean, a [`dialect::Dialect`], and a
//! [`scoping::Scoping`] for how its files find each other.

mod c;
mod csharp;
pub mod cuda;
mod dart;
mod dialect;
mod go;
mod jvm;
mod manifest;
mod names;
mod php;
pub mod razor;
mod ruby;
mod rust;
mod scoping;
mod swift;
mod table;
mod walk;

pub use go::misfits;
pub use rust::required_methods;

use super::Language;

pub static LANGUAGES: &[&Language] = &[
    &c::C,
    &c::HEADER,
    &c::CPP,
    &csharp::LANGUAGE,
    &cuda::LANGUAGE,
    &razor::LANGUAGE,
    &dart::LANGUAGE,
    &dart::MANIFEST,
    &go::LANGUAGE,
    &go::MANIFEST,
    &jvm::JAVA,
    &jvm::KOTLIN,
    &jvm::SCALA,
    &php::LANGUAGE,
    &php::MANIFEST,
    &ruby::LANGUAGE,
    &rust::LANGUAGE,
    &rust::MANIFEST,
    &swift::LANGUAGE,
];

/// A language from its name, its extensions, its dialect and its scoping.
macro_rules! language {
    ($name:literal, $extensions:expr, $dialect:expr, $scoping:ty) => {
        $crate::languages::Language {
            name: $name,
            // Gradle's scripts are read as manifests.
            claims: |file, _| {
                $crate::model::path::has_extension(file, &$extensions) && !file.ends_with(".gradle.kts")
            },
            extract: |out, cache| $crate::languages::code::walk::extract(&$dialect, out, cache),
            rules: &$crate::languages::code::scoping::Scoped::<$scoping>::RULES,
        }
    };
}
use language;
