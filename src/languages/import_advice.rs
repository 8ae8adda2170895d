//! What a user can do about an import that looks like the project's own and leads nowhere.

pub fn remedy(language: &str, specifier: &str) -> &'static str {
    const MISSING: &str = "the file is missing, generated or excluded; `status PATH` says which, and \
        `!PATH` in `exclude` brings it in";
    match language {
        _ if specifier.starts_with('.') => MISSING,
        "python" => "the module is generated, or its folder is not known; add that folder to `import_roots`",
        "javascript" | "typescript" | "vue" | "svelte" | "astro" => {
            "if it is an alias or is built from other files, map it to its source under `paths` in \
             tsconfig.json or jsconfig.json"
        }
        "go" => "the package is generated or excluded, or its module needs a `use` in go.work or a `replace`",
        "rust" => "a macro or build script makes it, or the `path` in Cargo.toml or `#[path]` is wrong",
        _ => MISSING,
    }
}
