//! TypeScript and JavaScript, the script blocks of Vue, Svelte and Astro files, and their manifests.

mod aliases;
mod components;
mod loaders;
mod manifests;
mod names;
mod nesting;
mod parse;
mod read;
mod resolve;
pub mod settings;

use oxc_span::SourceType;

pub use manifests::shared_tsconfig;
pub use resolve::{export_aliases, is_default_export, is_global, mark_aliases};

use super::Language;
use crate::extract::Builder;
use crate::model::Problem;
use crate::model::path::{self, has_extension};

pub static LANGUAGES: &[&Language] = &[
    &Language {
        name: "typescript",
        claims: |file, _| has_extension(file, &["ts", "mts", "cts"]),
        extract: |out, _| extract(out, SourceType::ts()),
        rules: &resolve::ScriptRules,
    },
    &Language {
        name: "tsx",
        claims: |file, _| has_extension(file, &["tsx"]),
        extract: |out, _| extract(out, SourceType::tsx()),
        rules: &resolve::ScriptRules,
    },
    &Language {
        name: "javascript",
        claims: |file, _| has_extension(file, &["js", "jsx", "mjs", "cjs"]),
        extract: |out, _| extract(out, SourceType::jsx()),
        rules: &resolve::ScriptRules,
    },
    &Language {
        name: "component",
        claims: |file, _| has_extension(file, &["vue", "svelte"]),
        extract: |out, _| components::extract(out, 0..0, SourceType::jsx()),
        rules: &resolve::ScriptRules,
    },
    &Language {
        name: "astro",
        claims: |file, _| has_extension(file, &["astro"]),
        extract: |out, _| components::astro(out),
        rules: &resolve::ScriptRules,
    },
    &Language {
        name: "package.json",
        claims: |file, _| path::file_name(file) == "package.json",
        extract: |out, _| manifests::package(out),
        rules: &resolve::PackageRules,
    },
    &Language {
        name: "tsconfig",
        claims: |file, _| is_tsconfig(file),
        extract: |out, _| manifests::tsconfig(out),
        rules: &resolve::TsconfigRules,
    },
];

fn extract(out: &mut Builder, dialect: SourceType) -> Result<(), Problem> {
    let source = out.source();
    if source.starts_with("#!") {
        out.set_role(crate::extract::Role::EntryPoint);
    }
    // Qt's translations are XML files that end in `.ts`.
    if source.starts_with("<?xml") {
        return Ok(());
    }
    parse::with_program(out, source.into(), dialect, |out, program| {
        read::program(out, program, None);
        loaders::read(out, program);
        super::calls::read_program(out, program);
    })
}

/// A monorepo's shared settings have names like `base.json`, in a package that is named for them.
fn is_tsconfig(file: &str) -> bool {
    let is_named_so =
        |name: &str| ["tsconfig", "jsconfig", "typescript-config"].iter().any(|word| name.contains(word));
    has_extension(file, &["json"])
        && (is_named_so(path::file_name(file)) || is_named_so(path::file_name(path::parent(file))))
}

/// Whether the file exports anything, also what has no definition of its own.
pub fn exports_values(facts: &crate::extract::Facts) -> bool {
    let start = names::in_record(names::EXPORTS, "");
    facts.bindings().iter().any(|binding| facts.text(binding.name).starts_with(&start))
}
