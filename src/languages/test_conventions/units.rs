//! The files that a language builds or loads together, without any import.

use super::set_up::JVM;
use crate::extract::Role;
use crate::link::Source;
use crate::model::path;

/// What is built with a file, and so changes with it.
pub enum Unit {
    /// Its folder, as in Go. A test shares its code only with the other tests there.
    Folder { only_tests: bool },
    /// Its header, since users include that and are linked with the file.
    Header,
}

pub fn unit_of(source: &Source) -> Option<Unit> {
    match &*source.class.language {
        "go" => Some(Unit::Folder { only_tests: source.path.ends_with("_test.go") }),
        "c" | "cpp" => Some(Unit::Header),
        _ => None,
    }
}

/// The folder whose code has this resource on its class path, and the languages of that code.
pub fn class_path_of(file: &str) -> Option<(&str, &'static [&'static str])> {
    let (module, _) = file.split_once("src/main/resources/")?;
    Some((&file[..module.len() + "src".len()], JVM))
}

/// Which tests can start a file's code. Python is kept apart, since most of its projects also hold
/// scripts for a browser.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Runtime {
    Python,
    Other,
}

impl Runtime {
    pub fn of(source: &Source) -> Self {
        if source.class.language == "python" { Self::Python } else { Self::Other }
    }
}

/// The outermost package that a loader may find the file in by its name.
pub fn package_of(source: &Source, exists: impl Fn(&str) -> bool) -> Option<&str> {
    let outermost = package_files(source).filter(|file| exists(file)).last()?;
    Some(&source.path[..path::parent(&outermost).len()])
}

/// The files that would make packages of the folders above a Python file, nearest first.
pub fn package_files(source: &Source) -> impl Iterator<Item = String> {
    let folders = path::ancestors(&source.path).filter(|_| Runtime::of(source) == Runtime::Python);
    folders.map(|folder| path::join(folder, "__init__.py"))
}

/// Whether the file is made to be run as a program.
pub fn is_command(source: &Source) -> bool {
    source.facts.role() == Some(Role::EntryPoint) || path::file_name(&source.path) == "__main__.py"
}

/// Whether the file is a page that a browser may be sent.
pub fn is_page(source: &Source) -> bool {
    source.class.language == "html"
}
