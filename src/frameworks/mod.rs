//! What frameworks do by convention: a table for each, and the one mechanism that applies them.
//!
//! After a file's walk, `read` applies the tables to its calls and adds their meaning to its facts.
//! `linking` applies them to the names that the language leaves open. `routing` joins the routes
//! and requests of all files.

mod family;
pub mod full_names;
mod generated;
mod linking;
mod provided;
mod read;
mod routing;
mod table;
mod tables;
mod words;

pub use family::{Family, Mentions};
pub use routing::RouteTable;

use crate::extract::FrameworkSet;
use crate::model::FileClass;
use table::Framework;
use tables::*;

pub static PYTHON: Family = Family::new(&[
    &django::DJANGO,
    &fastapi::FASTAPI,
    &flask::FLASK,
    &celery::CELERY,
    &pytest::PYTEST,
    &clients::PYTHON,
    &settings::PYTHON,
]);
pub static JAVASCRIPT: Family = Family::new(&[
    &express::EXPRESS,
    &nest::NEST,
    &nest::URI_VERSIONS,
    &angular::ANGULAR,
    &stores::PINIA,
    &stores::ZUSTAND,
    &auto_imports::NUXT,
    &auto_imports::UNPLUGIN,
    &clients::JAVASCRIPT,
])
.with_browser_clients();
pub static GO: Family = Family::new(&[&go::CHI, &go::GIN, &go::ECHO, &go::NET_HTTP, &clients::GO]);
pub static JVM: Family = Family::new(&[&spring::SPRING, &lombok::LOMBOK, &clients::JVM]);
pub static RUBY: Family = Family::new(&[&rails::RAILS, &clients::RUBY]).with_bare_calls();
pub static PHP: Family = Family::new(&[&laravel::LARAVEL, &clients::PHP]);
pub static HTML: Family = Family::new(&[&angular::TEMPLATES, &clients::TEMPLATES]);
pub static XML: Family = Family::new(&[&mybatis::MYBATIS]);
static OTHERS: Family = Family::new(&[]);

static FAMILIES: [&Family; 8] = [&PYTHON, &JAVASCRIPT, &GO, &JVM, &RUBY, &PHP, &HTML, &XML];

/// The frameworks of a file's language.
pub fn family_of(class: &FileClass) -> &'static Family {
    match &*class.language {
        "python" => &PYTHON,
        "javascript" | "typescript" | "vue" | "svelte" | "astro" => &JAVASCRIPT,
        "go" => &GO,
        "java" | "kotlin" | "scala" => &JVM,
        "ruby" => &RUBY,
        "php" => &PHP,
        "html" => &HTML,
        _ => &OTHERS,
    }
}

/// Every framework. Its position is its bit in a [`FrameworkSet`].
fn all() -> impl Iterator<Item = &'static Framework> {
    FAMILIES.iter().flat_map(|family| family.frameworks).copied()
}

fn set_of(framework: &Framework) -> FrameworkSet {
    FrameworkSet(all().position(|other| std::ptr::eq(other, framework)).map_or(0, |bit| 1 << bit))
}

fn members_of(FrameworkSet(set): FrameworkSet) -> impl Iterator<Item = &'static Framework> {
    all().enumerate().filter(move |(bit, _)| set >> bit & 1 == 1).map(|(_, framework)| framework)
}
