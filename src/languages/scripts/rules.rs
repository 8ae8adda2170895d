//! A script sees its own functions, those of the files it sources, and those of files that source it.

use super::paths::{OWN_FOLDER, ROOT, START};
use crate::extract::{Expr, Slot};
use crate::link::{Key, Resolver, Rules, Source, Value};
use crate::model::{FileId, path, test_names};

/// How many files that source a file, directly or not, are asked for a function.
const MAX_HOSTS: usize = 64;

pub struct ScriptRules {
    is_windows: bool,
}

pub static SHELL: ScriptRules = ScriptRules { is_windows: false };
pub static WINDOWS: ScriptRules = ScriptRules { is_windows: true };

impl Rules for ScriptRules {
    fn exports(&self, source: &Source, export: &mut dyn FnMut(Key)) {
        let facts = &source.facts;
        if self.is_windows {
            export(windows_path_key(&source.path));
        }

        if is_batch(&source.path) {
            return;
        }
        for binding in facts.bindings() {
            match facts.text(binding.name) {
                name if name == Slot::Wildcards => {
                    for sourced in facts.alternatives(binding.value) {
                        if let Expr::Module(file) = facts.expr(sourced) {
                            export(sourced_key(facts.text(file)));
                        }
                    }
                }
                name => export(self.function_key(name)),
            }
        }
    }

    fn marks(&self, source: &Source, mark: &mut dyn FnMut(Key)) {
        if path::has_extension(&source.path, &["psm1"]) {
            mark(module_key(path::parent(&source.path)));
        }
    }

    fn module(&self, resolver: &mut Resolver, from: FileId, specifier: &str) -> Option<Value> {
        let script = &resolver.source(from).path;
        let mut at = |folder, relative| self.file(resolver, &path::resolve(folder, relative)?);
        let file = match (specifier.strip_prefix(OWN_FOLDER), specifier.strip_prefix(ROOT)) {
            (Some(relative), _) => at(path::parent(script), relative),
            (_, Some(relative)) => at("", relative),
            // Scripts are run from their own folder or from one above it.
            _ => path::ancestors(script).find_map(|folder| at(folder, specifier.strip_prefix(START)?)),
        };
        file.map(Value::Module)
    }

    fn name(&self, resolver: &mut Resolver, file: FileId, name: &str) -> Option<Value> {
        if is_batch(&resolver.source(file).path) {
            return resolver.binding(file, None, name).and_then(|label| resolver.evaluate(file, label));
        }
        // Most commands are programs, which this one lookup settles.
        let definers = resolver.providers(self.function_key(name));
        if definers.is_empty() {
            return None;
        }
        if let Some(function) = resolver.member(&Value::Module(file), name) {
            return Some(function);
        }
        let hosts = resolver.remember(Key::of(&["script-hosts", &resolver.source(file).path]), |resolver| {
            hosts(resolver, file)
        });
        only(hosts.iter().filter_map(|host| resolver.member(host, name))).or_else(|| {
            // A PowerShell module loads the files in its folder, mostly by a wildcard.
            let module = module_folder(resolver, file).filter(|_| self.is_windows)?;
            only(definers.iter().filter_map(|&definer| {
                (can_rely_on(resolver, file, definer) && module_folder(resolver, definer) == Some(module))
                    .then(|| resolver.member(&Value::Module(definer), name))?
            }))
        })
    }
}

impl ScriptRules {
    fn function_key(&self, name: &str) -> Key {
        Key::of(&[if self.is_windows { "powershell-function" } else { "shell-function" }, name])
    }

    fn file(&self, resolver: &mut Resolver, place: &str) -> Option<FileId> {
        if !self.is_windows {
            return resolver.file(place);
        }
        let module = format!("/{}.psm1", path::file_name(place));
        let mut endings = ["", ".bat", ".cmd", ".psm1", &module].into_iter();
        endings.find_map(|ending| {
            resolver.providers(windows_path_key(&[place, ending].concat())).first().copied()
        })
    }
}

fn is_batch(file: &str) -> bool {
    path::has_extension(file, &["bat", "cmd"])
}

fn windows_path_key(file: &str) -> Key {
    Key::of(&["windows-script", &file.to_lowercase()])
}

fn module_key(folder: &str) -> Key {
    Key::of(&["powershell-module", folder])
}

fn sourced_key(file: &str) -> Key {
    Key::of(&["script-sources", &path::file_name(file).to_lowercase()])
}

/// A test may replace a program with a function, which is not what the tested code means.
fn can_rely_on(resolver: &Resolver, file: FileId, other: FileId) -> bool {
    let is_test = |file| test_names::is_test_code(&resolver.source(file).path);
    is_test(file) || !is_test(other)
}

/// The files that source `file`, directly or not.
fn hosts(resolver: &mut Resolver, file: FileId) -> Vec<Value> {
    let mut files = vec![file];
    let mut next = 0;
    while let Some(&guest) = files.get(next) {
        for &host in resolver.providers(sourced_key(&resolver.source(guest).path)) {
            if files.len() <= MAX_HOSTS
                && !files.contains(&host)
                && can_rely_on(resolver, file, host)
                && resolver.values(host, None, Slot::Wildcards).contains(&Value::Module(guest))
            {
                files.push(host);
            }
        }
        next += 1;
    }
    files.into_iter().skip(1).map(Value::Module).collect()
}

fn module_folder<'c>(resolver: &mut Resolver<'c>, file: FileId) -> Option<&'c str> {
    path::ancestors(&resolver.source(file).path).find(|folder| resolver.is_marked(module_key(folder)))
}

/// The value that all agree on.
fn only(mut values: impl Iterator<Item = Value>) -> Option<Value> {
    let first = values.next()?;
    values.all(|other| other == first).then_some(first)
}
