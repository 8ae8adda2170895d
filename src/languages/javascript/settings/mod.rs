//! The aliases in the settings of Vite, webpack, Babel, Jest and their like. Nothing is run.

mod constants;

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType};

use super::aliases::{Alias, Matching};
use super::loaders::find_property;
use super::{loaders, manifests, nesting, parse, read, resolve};
use crate::extract::{Builder, Slot};
use crate::languages::Language;
use crate::model::{Problem, path};
use constants::Constants;

/// A script is a tool's settings if its name has one of these as a word.
const TOOLS: &str = "vite vitest webpack rspack rsbuild rollup rolldown esbuild tsup babel babelrc jest craco metro \
    svelte vue nuxt astro next quasar";
const SETTINGS_WORDS: [&str; 3] = ["config", "conf", "workspace"];
/// A path is kept only if it is as short and plain as real ones are.
const MAX_TARGET_BYTES: usize = 255;

pub static LANGUAGES: &[&Language] = &[
    &Language {
        name: "typescript settings",
        claims: |file, _| path::has_extension(file, &["ts", "mts", "cts"]) && is_settings(file),
        extract: |out, _| script(out, SourceType::ts()),
        rules: &resolve::ScriptRules,
    },
    &Language {
        name: "javascript settings",
        claims: |file, _| path::has_extension(file, &["js", "mjs", "cjs"]) && is_settings(file),
        extract: |out, _| script(out, SourceType::jsx()),
        rules: &resolve::ScriptRules,
    },
    &Language {
        name: "json settings",
        claims: |file, _| {
            let name = path::file_name(file);
            matches!(name, ".babelrc" | ".babelrc.json" | "babel.config.json")
                || (name.starts_with("jest") && name.ends_with(".json"))
        },
        extract: |out, cache| {
            json(out);
            crate::languages::formats::plain_json(out, cache)
        },
        rules: &crate::languages::formats::FormatRules,
    },
];

fn is_settings(file: &str) -> bool {
    let (stem, folder) = (path::stem_and_extension(file).0, path::file_name(path::parent(file)));
    let has_word = |is_wanted: fn(&str) -> bool| stem.split(['.', '-']).any(is_wanted);
    let is_named_so = stem.starts_with("webpack.") || has_word(|word| SETTINGS_WORDS.contains(&word));
    (is_named_so && has_word(|word| TOOLS.split(' ').any(|tool| tool == word)))
        || matches!(
            (folder, stem),
            (_, ".babelrc" | "config-overrides") | (".storybook", "main") | (".vitepress", "config")
        )
}

fn script(out: &mut Builder, dialect: SourceType) -> Result<(), Problem> {
    parse::with_program(out, out.source().into(), dialect, |out, program| {
        read::program(out, program, None);
        loaders::read(out, program);
        crate::languages::calls::read_program(out, program);
        bind_aliases(out, program);
    })
}

/// Reads JSON as the expression that it also is, so that one reader serves both forms.
pub fn json(out: &mut Builder) {
    let keys = ["lias", "moduleNameMapper", "modulePaths", "moduleDirectories", "module-resolver"];
    let text = format!("({}\n)", out.source());
    if keys.iter().any(|key| text.contains(key)) && nesting::check(&text, false).is_ok() {
        let allocator = Allocator::new();
        bind_aliases(out, &Parser::new(&allocator, &text, SourceType::mjs()).parse().program);
    }
}

fn bind_aliases(out: &mut Builder, program: &Program) {
    let mut finder =
        AliasFinder { constants: Constants::of(program), root_dir: ".".into(), aliases: Vec::new() };
    finder.visit_program(program);
    manifests::bind_all(out, Slot::Aliases, finder.aliases.iter().map(String::as_str));
}

struct AliasFinder<'n, 'a> {
    constants: Constants<'n, 'a>,
    /// What Jest's `<rootDir>` stands for.
    root_dir: String,
    aliases: Vec<String>,
}

impl<'a> Visit<'a> for AliasFinder<'_, 'a> {
    fn visit_object_expression(&mut self, it: &ObjectExpression<'a>) {
        if let Some(root_dir) = find_property(it, "rootDir").and_then(|value| self.constants.text(value)) {
            self.root_dir = as_path(&root_dir);
        }
        for (key, value) in self.constants.properties(it) {
            self.setting(&key, value);
        }
        walk::walk_object_expression(self, it);
    }

    /// `["module-resolver", { root: ["./src"] }]`.
    fn visit_array_expression(&mut self, it: &ArrayExpression<'a>) {
        if let [plugin, ArrayExpressionElement::ObjectExpression(options), ..] = &it.elements[..]
            && self.constants.source(plugin.span()).contains("module-resolver")
            && let Some(roots) = find_property(options, "root")
        {
            self.roots(roots);
        }
        walk::walk_array_expression(self, it);
    }

    /// `config.resolve.alias = {…}` and `config.resolve.alias["@"] = …`.
    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        if let Some(member) = it.left.as_member_expression()
            && let Some(name) = member.static_property_name()
        {
            if self.constants.source(member.object().span()).ends_with(".alias") {
                self.alias(name, &it.right);
            } else {
                self.setting(name, &it.right);
            }
        }
        walk::walk_assignment_expression(self, it);
    }

    /// webpack-chain's `config.resolve.alias.set("@", …).set(…)`, and the plugins that take a table.
    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        let callee = self.constants.source(it.callee.span());
        let argument = |position: usize| it.arguments.get(position).and_then(Argument::as_expression);
        match (argument(0), argument(1)) {
            (Some(Expression::StringLiteral(name)), Some(target))
                if callee.ends_with(".set") && callee.contains(".alias") =>
            {
                self.alias(&name.value, target);
            }
            (Some(Expression::ObjectExpression(options)), None) if callee == "alias" => {
                if let Some(entries) = find_property(options, "entries") {
                    self.setting("alias", entries);
                }
            }
            (Some(table), None) if callee == "addWebpackAlias" => self.setting("alias", table),
            _ => {}
        }
        walk::walk_call_expression(self, it);
    }
}

impl<'a> AliasFinder<'_, 'a> {
    fn setting(&mut self, key: &str, value: &Expression<'a>) {
        match key {
            "alias" | "resolveAlias" | "extraNodeModules" | "_moduleAliases" => {
                for item in self.constants.items(value) {
                    let Expression::ObjectExpression(table) = item else { continue };
                    self.alias_table(table);
                }
            }
            "moduleNameMapper" => {
                let Expression::ObjectExpression(table) = self.constants.resolve(value) else { return };
                for (pattern, targets) in self.constants.properties(table) {
                    for target in self.constants.items(targets) {
                        self.add(Matching::WholePattern, &pattern, target);
                    }
                }
            }
            "modulePaths" | "moduleDirectories" => self.roots(value),
            "resolve" => {
                if let Expression::ObjectExpression(options) = self.constants.resolve(value)
                    && let Some(roots) = find_property(options, "modules")
                {
                    self.roots(roots);
                }
            }
            _ => {}
        }
    }

    /// A table of names, or one entry of Vite's and webpack's lists.
    fn alias_table(&mut self, table: &ObjectExpression<'a>) {
        let pair = |keys: [&str; 2]| Some((find_property(table, keys[0])?, find_property(table, keys[1])?));
        match pair(["find", "replacement"]).or_else(|| pair(["name", "alias"])) {
            Some((Expression::RegExpLiteral(find), target)) => {
                self.add(Matching::Pattern, &find.regex.pattern.text, target);
            }
            Some((find, target)) => {
                if let Some(name) = self.constants.text(find) {
                    self.alias(&name, target);
                }
            }
            None => {
                for (name, targets) in self.constants.properties(table) {
                    self.alias(&name, targets);
                }
            }
        }
    }

    fn alias(&mut self, name: &str, targets: &Expression<'a>) {
        let (matching, name) = match name.strip_suffix('$') {
            // Babel's resolver takes a name with an anchor at its start as a pattern.
            _ if name.starts_with('^') => (Matching::Pattern, name),
            Some(exact) if !exact.is_empty() => (Matching::Exact, exact),
            _ => (Matching::Prefix, name.trim_end_matches("/*").trim_end_matches('/')),
        };
        for target in self.constants.items(targets) {
            self.add(matching, name, target);
        }
    }

    fn roots(&mut self, folders: &Expression<'a>) {
        for folder in self.constants.items(folders) {
            self.add(Matching::Root, "", folder);
        }
    }

    fn add(&mut self, matching: Matching, name: &str, target: &Expression<'a>) {
        let Some(written) = self.constants.text(target) else { return };
        let written = written.replace("<rootDir>", &self.root_dir).replace('\\', "$");
        let written = written.trim_end_matches("/**").trim_end_matches("/*");
        // Vite takes a leading slash as the project's folder.
        let target = if matching == Matching::Root || written.starts_with('/') {
            as_path(written)
        } else {
            written.into()
        };
        let is_plain = |c: char| c.is_alphanumeric() || "_-./@$~#+[]() ".contains(c);
        if target.len() <= MAX_TARGET_BYTES
            && target.chars().all(is_plain)
            && !target.contains("node_modules")
            && !name.contains('\t')
        {
            self.aliases.push(Alias { matching, name, target: &target }.spelling());
        }
    }
}

fn as_path(text: &str) -> String {
    if text.starts_with('.') { text.to_owned() } else { format!("./{}", text.trim_start_matches('/')) }
}
