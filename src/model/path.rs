//! Project paths: UTF-8, relative to the root and `/`-separated. The root itself is `""`.

/// For strings this short, several times as fast as `rsplit_once`, and every stage uses it.
fn split_at_last(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().rposition(|byte| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}

pub fn parent(path: &str) -> &str {
    split_at_last(path, b'/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    split_at_last(path, b'/').map_or(path, |(_, name)| name)
}

/// A file's name split at its last dot. A dotfile has no extension.
pub fn stem_and_extension(path: &str) -> (&str, &str) {
    let name = file_name(path);
    split_at_last(name, b'.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((name, ""))
}

/// Whether the extension is one of these, in any letter case.
pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let own = stem_and_extension(path).1;
    extensions.iter().any(|extension| extension.eq_ignore_ascii_case(own))
}

pub fn join(folder: &str, name: &str) -> String {
    match (folder, name) {
        ("", only) | (only, "") => only.to_owned(),
        _ => [folder, "/", name].concat(),
    }
}

/// How the path of everything in `folder` starts.
pub fn prefix(folder: &str) -> String {
    if folder.is_empty() { String::new() } else { format!("{folder}/") }
}

/// The folders around `path`, nearest first, ending with the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path))).skip(1)
}

/// Whether `path` is `folder` or lies in it.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// How many folders two files have in common, from the root down.
pub fn shared_folders(one: &str, other: &str) -> usize {
    let folders = |file| parent(file).split('/');
    folders(one).zip(folders(other)).take_while(|(one, other)| one == other).count()
}

/// Follows `relative` from `folder`, through `.` and `..`. `None` when it leaves the project.
pub fn resolve(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// What languages and tools put between the parts of a qualified name.
pub const NAME_SEPARATORS: [char; 5] = ['.', ':', '#', '/', '\\'];

pub fn name_parts(name: &str) -> Vec<&str> {
    name.split(NAME_SEPARATORS).filter(|part| !part.is_empty()).collect()
}

/// Whether the file is what an import of its folder gives.
pub fn stands_for_folder(file: &str) -> bool {
    matches!(stem_and_extension(file).0, "__init__" | "index" | "mod")
}

/// The parts of the module name that a file's path spells: `app` and `store` for `app/store.py`.
pub fn module_parts(file: &str) -> Vec<&str> {
    let (mut parts, stem) = (name_parts(parent(file)), stem_and_extension(file).0);
    if !stands_for_folder(file) {
        parts.extend(name_parts(stem));
    }
    parts
}
