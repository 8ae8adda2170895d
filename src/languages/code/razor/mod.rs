//! Razor components and views. Each is read as a C# class called `component`, and other files
//! find it by its file's name.

mod markup;

pub use markup::as_csharp;

use super::csharp;
use super::scoping::{best, bound, member_of_any, shared_folders};
use crate::extract::{Expr, Slot};
use crate::languages::Language;
use crate::link::{Key, Resolver, Source, Value};
use crate::model::{FileId, path};

/// Its extractor takes what [`as_csharp`] gives.
pub static LANGUAGE: Language = Language {
    name: "razor",
    claims: |file, _| is_razor(file),
    extract: csharp::LANGUAGE.extract,
    rules: csharp::LANGUAGE.rules,
};

const CLASS: &str = "component";
/// The files whose directives apply to all others below them.
const IMPORTS_FILES: [&str; 2] = ["_Imports.razor", "_ViewImports.cshtml"];

pub fn is_razor(file: &str) -> bool {
    path::has_extension(file, &["razor", "cshtml"])
}

fn component_key(name: &str) -> Key {
    Key::of(&["razor component", name])
}

fn any_component_key() -> Key {
    Key::of(&["razor"])
}

pub fn export(source: &Source, export: &mut dyn FnMut(Key)) {
    if let (name, "razor") = path::stem_and_extension(&source.path) {
        export(component_key(name));
    }
}

/// Spares a project that has no components the search for them.
pub fn mark(mark: &mut dyn FnMut(Key)) {
    mark(any_component_key());
}

/// What a name means by Razor's rules, once C#'s own have found nothing.
pub fn name(resolver: &mut Resolver, file: FileId, key: &str) -> Option<Value> {
    let own_path = &*resolver.source(file).path;
    let is_markup = is_razor(own_path);
    // A component and the partial class beside it are one class.
    let other_half = match own_path.strip_suffix(".razor.cs") {
        Some(stem) => {
            resolver.file(&format!("{stem}.razor")).and_then(|markup| class_in(resolver, markup, CLASS))
        }
        None if is_markup => resolver
            .file(&format!("{own_path}.cs"))
            .and_then(|code| class_in(resolver, code, path::stem_and_extension(own_path).0)),
        None => None,
    };
    other_half
        .and_then(|class| resolver.member(&class, key))
        .or_else(|| is_markup.then(|| imported(resolver, own_path, key))?)
        .or_else(|| component(resolver, file, super::names::plain(key)))
}

fn class_in(resolver: &mut Resolver, file: FileId, class: &str) -> Option<Value> {
    let mut declared = resolver.names_in(file, None);
    let name = declared.find(|name| name.starts_with('.') && name.rsplit('.').next() == Some(class))?;
    bound(resolver, file, None, name)
}

/// A name from the imports files above, or from the namespace that the file's folder stands for.
fn imported(resolver: &mut Resolver, file: &str, key: &str) -> Option<Value> {
    path::ancestors(file).find_map(|folder| {
        let imports = IMPORTS_FILES.iter().find_map(|name| resolver.file(&path::join(folder, name)));
        let from_imports = imports.and_then(|imports| {
            let injected = class_in(resolver, imports, CLASS).and_then(|class| resolver.member(&class, key));
            injected.or_else(|| member_of_any(resolver, imports, Slot::Wildcards, key))
        });
        from_imports.or_else(|| in_folder_namespace(resolver, file, folder, key))
    })
}

/// A component's namespace is its project's name and then its folders, and it sees those around it.
fn in_folder_namespace(resolver: &mut Resolver, file: &str, project: &str, key: &str) -> Option<Value> {
    let name = if project.is_empty() { resolver.folder_name() } else { path::file_name(project) };
    resolver.file(&path::join(project, &format!("{name}.csproj")))?;
    let origin = resolver.linking();
    path::ancestors(&file[project.len()..]).find_map(|folders| {
        let space = path::name_parts(name).into_iter().chain(path::name_parts(folders));
        let space: String = space.flat_map(|part| [".", part]).collect();
        resolver.member(&Value::Space(origin, space.into()), key)
    })
}

/// The nearest component of this name. C# code must be near it, or name its folder as a namespace.
fn component(resolver: &mut Resolver, user: FileId, name: &str) -> Option<Value> {
    let source = resolver.source(user);
    if !name.starts_with(char::is_uppercase) || !resolver.is_marked(any_component_key()) {
        return None;
    }
    let ranked = resolver.providers(component_key(name)).iter().filter_map(|&file| {
        let component = &*resolver.source(file).path;
        let folder = path::name_parts(path::file_name(path::parent(component))).pop();
        let is_named = source.facts.exprs().any(|expr| {
            matches!(expr, Expr::Member(_, part) if Some(super::names::plain(source.facts.text(part))) == folder)
        });
        let is_visible = is_named || is_razor(&source.path) || path::is_within(&source.path, path::parent(component));
        is_visible.then(|| ((is_named, shared_folders(&source.path, component)), file))
    });
    let file = best(ranked.collect::<Vec<_>>(), false)?;
    class_in(resolver, file, CLASS)
}
