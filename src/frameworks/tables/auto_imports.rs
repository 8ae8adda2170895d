//! The names that Nuxt and the unplugin packages import by themselves.

use crate::frameworks::provided;
use crate::frameworks::read::Reader;
use crate::frameworks::table::Framework;
use crate::frameworks::words::pascal_case;
use crate::link::{Resolver, Source, Value};
use crate::model::{FileId, path};

const NUXT_NAME: &str = "nuxt:";
const DECLARED_NAME: &str = "global:";
const SCRIPT_FOLDERS: [&str; 3] = ["composables", "utils", "stores"];

pub static NUXT: Framework = Framework {
    name: "nuxt",
    packages: "nuxt",
    imports: &["defineNuxtConfig"],
    provides: Some(provides),
    names: &[("", find_by_folder)],
    ..Framework::NONE
};

/// They list what they import in a declaration file, which says so in its header.
pub static UNPLUGIN: Framework = Framework {
    name: "unplugin",
    packages: "unplugin-vue-components unplugin-auto-import",
    imports: &["by unplugin-"],
    files: &[("interface GlobalComponents", declarations), ("by unplugin-auto-import", declarations)],
    names: &[("", |resolver, file, name| provided::nearest(resolver, file, &[DECLARED_NAME, name].concat()))],
    ..Framework::NONE
};

/// Reads the lines like `Name: typeof import('./file')['export']`.
fn declarations(reader: &mut Reader) {
    for line in reader.out.source().lines() {
        let Some((name, rest)) = line.split_once(": typeof import(") else { continue };
        let mut quoted = rest.split(['"', '\'']).skip(1).step_by(2);
        let Some(specifier) = quoted.next().filter(|specifier| specifier.starts_with('.')) else { continue };
        let export = quoted.next().or_else(|| rest.rsplit_once(").").map(|(_, export)| export.trim_end()));
        let module = reader.out.module(specifier);
        let value = reader.out.member(module, export.unwrap_or("default"));
        let name = name.trim().trim_start_matches("const ").trim_matches(['"', '\'']);
        provided::provide(reader.out, &[DECLARED_NAME, name].concat(), value);
    }
}

/// The application's folder, and the file's path inside its folder of components.
fn as_component(file: &str) -> Option<(&str, &str)> {
    let folder = path::ancestors(file).filter(|folder| path::file_name(folder) == "components").last()?;
    Some((path::parent(folder), file[folder.len() + 1..].strip_suffix(".vue")?))
}

/// The application's folder, if the file's exports are imported everywhere in it.
fn as_script(file: &str) -> Option<&str> {
    let folder = path::parent(file);
    SCRIPT_FOLDERS.contains(&path::file_name(folder)).then(|| path::parent(folder))
}

/// `shop/PriceTag` is `ShopPriceTag`. Folders that the file's name repeats are left out.
fn component_name(inner: &str) -> String {
    let inner = inner.trim_end_matches(".client").trim_end_matches(".server").trim_end_matches("/index");
    let (mut folders, own) = (
        Vec::from_iter(path::parent(inner).split('/').map(pascal_case)),
        pascal_case(path::file_name(inner)),
    );
    let repeated = (0..folders.len()).find(|&start| own.starts_with(&folders[start..].concat()));
    folders.truncate(repeated.unwrap_or(folders.len()));
    folders.concat() + &own
}

fn provides(source: &Source, provide: &mut dyn FnMut(&str)) {
    if let Some((_, inner)) = as_component(&source.path) {
        provide(&[NUXT_NAME, &component_name(inner)].concat());
    } else if as_script(&source.path).is_some() {
        for symbol in source.facts.symbols().iter().filter(|symbol| symbol.exported) {
            provide(&[NUXT_NAME, &script_name(&source.path, source.facts.text(symbol.name))].concat());
        }
    }
}

/// A default export is known by its file's name.
fn script_name(file: &str, export: &str) -> String {
    let stem = path::stem_and_extension(file).0;
    let (first, rest) = stem.split_once('-').unwrap_or((stem, ""));
    if export == "default" { [first, &pascal_case(rest)].concat() } else { export.to_owned() }
}

fn find_by_folder(resolver: &mut Resolver, file: FileId, name: &str) -> Option<Value> {
    let names = [name, name.strip_prefix("Lazy").unwrap_or(name)];
    let providers =
        names.iter().flat_map(|name| provided::providers(resolver, file, &[NUXT_NAME, name].concat()));
    Vec::from_iter(providers).into_iter().find_map(|provider| {
        let other = &resolver.source(provider).path;
        let application =
            as_component(other).map(|(application, _)| application).or_else(|| as_script(other))?;
        if !path::is_within(&resolver.source(file).path, application) {
            return None;
        }
        let named =
            as_component(other).is_none().then(|| resolver.member(&Value::Module(provider), name)).flatten();
        named.or_else(|| resolver.member(&Value::Module(provider), "default"))
    })
}
