//! Understand-Anything's naming conventions for tests and the files that they test.

use super::path;

const SCRIPT_EXTENSIONS: [&str; 7] = ["ts", "tsx", "js", "jsx", "mjs", "cjs", "vue"];
const KINDS_OF_TEST: [&str; 12] = [
    "acceptance",
    "api",
    "browser",
    "contract",
    "e2e",
    "functional",
    "integration",
    "regression",
    "smoke",
    "system",
    "ui",
    "unit",
];

/// The stem of the file that `file` tests by name: `test_store.py` gives `store`.
pub fn subject_stem(file: &str) -> Option<&str> {
    let (stem, extension) = path::stem_and_extension(file);
    let (prefix, suffixes): (Option<&str>, &[&str]) = match extension {
        "py" | "c" => (Some("test_"), &["_test"]),
        "cpp" | "cc" | "cxx" => (Some("test_"), &["_test", "_unittest", "_tests", "Test"]),
        // Cargo takes each file there for a test.
        "rs" if path::file_name(path::parent(file)) == "tests" && !matches!(stem, "mod" | "main") => {
            (None, &["_test", ""])
        }
        "go" | "dart" | "rs" => (None, &["_test"]),
        "rb" => (Some("test_"), &["_test", "_spec"]),
        "java" => (None, &["Tests", "Test", "IT"]),
        "kt" | "cs" | "swift" | "php" => (None, &["Tests", "Test"]),
        "scala" => (None, &["Spec", "Suite", "Tests", "Test"]),
        _ if SCRIPT_EXTENSIONS.contains(&extension) => (None, &[".test", ".spec"]),
        _ => return None,
    };
    prefix
        .and_then(|prefix| stem.strip_prefix(prefix))
        .or_else(|| suffixes.iter().find_map(|suffix| stem.strip_suffix(suffix)))
        .filter(|subject| !subject.is_empty())
}

/// Whether the file's own name marks it as a test.
pub fn is_test(file: &str) -> bool {
    subject_stem(file).is_some()
}

/// Whether the file is a test, or supports tests from a test folder.
pub fn is_test_code(file: &str) -> bool {
    is_test(file)
        || matches!(path::file_name(file), "tests.py" | "conftest.py")
        || path::parent(file).split('/').enumerate().any(|(depth, folder)| {
            // Deeper down, `test` is as often a library's support for its users' tests.
            matches!(folder, "tests" | "Tests" | "__tests__" | "__mocks__" | "testdata")
                || [".Tests", ".UnitTests"].iter().any(|ending| folder.ends_with(ending))
                // Deeper down, `affected_tests` is as likely to be code about tests.
                || folder.strip_suffix("_tests").is_some_and(|kind| depth == 0 || KINDS_OF_TEST.contains(&kind))
                || (depth == 0 && matches!(folder, "test" | "spec" | "e2e" | "cypress"))
        })
        || file.contains("src/test/")
}

/// Where the file that a test is named after may lie, likeliest first.
pub fn subject_candidates(test: &str) -> Vec<String> {
    let Some(stem) = subject_stem(test) else { return Vec::new() };
    let extension = path::stem_and_extension(test).1;
    let mut extensions = vec![extension];
    if SCRIPT_EXTENSIONS.contains(&extension) {
        extensions.extend(SCRIPT_EXTENSIONS.iter().filter(|other| **other != extension));
    }
    subject_folders(path::parent(test), extension)
        .iter()
        .flat_map(|folder| {
            extensions.iter().map(move |extension| path::join(folder, &format!("{stem}.{extension}")))
        })
        .filter(|candidate| !is_test(candidate))
        .collect()
}

fn subject_folders(folder: &str, extension: &str) -> Vec<String> {
    let (top, below_top) = folder.split_once('/').unwrap_or((folder, ""));
    let mut folders = vec![folder.to_owned()];
    match extension {
        "go" | "c" | "cpp" | "cc" | "cxx" => {}
        "rs" if path::file_name(folder) == "tests" => {
            folders.extend(["src", ""].map(|source| path::join(path::parent(folder), source)))
        }
        "dart" | "rb" => {
            if let Some((above, below)) = split_at_folder(folder, &["test", "spec", "tests"]) {
                folders.extend(
                    ["lib", "lib/src", "app", "src", ""]
                        .map(|source| path::join(&path::join(above, source), below)),
                );
            }
        }
        "java" | "kt" | "scala" => {
            if folder.contains("src/test/") {
                folders.insert(0, folder.replacen("src/test/", "src/main/", 1));
            }
        }
        "cs" => {
            if let Some((above, below)) = split_at_folder(folder, &["test", "tests"]) {
                folders.extend([above.to_owned(), path::join(&path::join(above, "src"), below)]);
            }
            let project = top.strip_suffix(".Tests").or(top.strip_suffix(".Test"));
            folders.extend(project.map(|project| path::join(project, below_top)));
        }
        _ => {
            let is_test_folder = |name| {
                matches!(name, "tests" | "test")
                    || (extension != "py" && matches!(name, "__tests__" | "spec"))
            };
            if is_test_folder(path::file_name(folder)) {
                folders.push(path::parent(folder).to_owned());
            }
            if is_test_folder(top) {
                folders.extend(["src", "app", "lib", ""].map(|source| path::join(source, below_top)));
            }
        }
    }
    folders
}

/// What lies above and below the last folder with one of these names.
fn split_at_folder<'f>(folder: &'f str, names: &[&str]) -> Option<(&'f str, &'f str)> {
    let has_name =
        |folder: &&str| names.iter().any(|name| name.eq_ignore_ascii_case(path::file_name(folder)));
    let found = std::iter::once(folder).chain(path::ancestors(folder)).find(has_name)?;
    Some((path::parent(found), folder[found.len()..].trim_start_matches('/')))
}
