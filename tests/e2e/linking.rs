//! Linking grows no faster than the code, however files pass names on to each other.

use freshgraph::extract::{ParseCache, extract};
use freshgraph::languages;
use freshgraph::link::{Catalog, ContentKey, link};
use freshgraph::model::{Context, EdgeType, FileClass, FileId};

use crate::support::Sandbox;

/// More than the longest list that is searched without an index.
const MODULES: usize = 80;

/// A project in which each of many users calls a function of one of as many modules, through a
/// barrel. In the texts, `@` stands for the number of the module or user.
struct Shape {
    fixed: &'static [(&'static str, &'static str)],
    /// The barrel's path, and its line for each module.
    barrel: Option<(&'static str, &'static str)>,
    module: (&'static str, &'static str),
    /// It calls the function of its module, and `missing`, which the project does not define.
    user: (&'static str, &'static str),
}

fn numbered((path, text): (&str, &str), number: usize) -> (String, String) {
    (path.replace('@', &number.to_string()), text.replace('@', &number.to_string()))
}

impl Shape {
    fn barrel_of(&self, modules: usize) -> Option<(String, String)> {
        let barrel = self.barrel?;
        Some((barrel.0.to_owned(), (0..modules).map(|number| numbered(barrel, number).1).collect()))
    }

    fn files(&self, modules: usize) -> Vec<(String, String)> {
        let mut files: Vec<_> = self.fixed.iter().map(|&file| numbered(file, 0)).collect();
        files.extend(self.barrel_of(modules));
        for number in 0..modules {
            files.extend([numbered(self.module, number), numbered(self.user, number)]);
        }
        files
    }

    /// The lookups that linking every file records, and the calls that it finds between files.
    fn lookups_and_calls(&self, modules: usize) -> (usize, usize) {
        let mut catalog = Catalog::default();
        catalog.set_context(&Context::default());
        let files = self.files(modules);
        let ids = (0..files.len() as u32).map(FileId);
        for (file, (path, text)) in ids.clone().zip(&files) {
            let language = languages::for_file(path, &FileClass::of(path)).unwrap();
            let facts = extract(text.as_bytes(), Some(language.extract), &mut ParseCache::default());
            let content = ContentKey::new(text.as_bytes(), language.name);
            catalog.replace(file, Some(languages::source(path.as_str().into(), content, facts)));
        }
        let (mut lookups, mut calls) = (0, 0);
        for file in ids {
            let links = link(&catalog, file);
            lookups += links.findings.lookups().len();
            let found = links.edges.iter().filter(|edge| edge.edge_type == EdgeType::Calls);
            calls += found.filter(|edge| edge.target.file != file).count();
        }
        (lookups, calls)
    }

    fn assert_lookups_are_linear(&self) {
        let [(few, _), (many, calls)] = [MODULES, 4 * MODULES].map(|modules| self.lookups_and_calls(modules));
        assert_eq!(calls, 4 * MODULES);
        assert!(many < 5 * few, "four times the code took {many} lookups in place of {few}");
    }

    fn assert_edits_link_few_files(&self) {
        let sandbox = Sandbox::plain("");
        for (path, text) in self.files(MODULES) {
            sandbox.write(path, text);
        }
        // The daemon starts from a store, which has the lookups but not the indexes behind them.
        sandbox.run(&["index"]).ok();
        let mut daemon = sandbox.watch();
        daemon.freshness();
        let mut linked_after = |(path, text): (String, String)| {
            sandbox.write(path, text);
            daemon.work()[2]
        };

        let (path, text) = numbered(self.module, MODULES - 1);
        assert_eq!(linked_after((path.clone(), text.replace("return 1", "return 1 + 2"))), 1);
        // The module stops being what one user calls, and becomes what all of them missed.
        let renamed = text.replace(&format!("Fn{}", MODULES - 1), "missing");
        assert!(linked_after((path.clone(), renamed)) > MODULES as u64);
        sandbox.assert_equals_cold();
        linked_after((path, text));

        assert_eq!(linked_after(numbered(self.user, MODULES)), 1);
        let mut linked = linked_after(numbered(self.module, MODULES));
        linked += self.barrel_of(MODULES + 1).map_or(0, &mut linked_after);
        assert!(linked <= 6, "one more module linked {linked} files");
        sandbox.assert_equals_cold();

        if let Some(shorter) = self.barrel_of(MODULES - 1) {
            assert!(linked_after(shorter) <= 7);
            sandbox.assert_equals_cold();
        }
        sandbox.remove(&numbered(self.module, 1).0);
        sandbox.assert_equals_cold();
    }

    fn assert_scales(&self) {
        self.assert_lookups_are_linear();
        self.assert_edits_link_few_files();
    }
}

#[test]
fn a_typescript_star_barrel() {
    Shape {
        fixed: &[],
        barrel: Some(("p/index.ts", "export * from './m@';\n")),
        module: ("p/m@.ts", "export function Fn@() { return 1; }\n"),
        user: (
            "u/u@.ts",
            "import { Fn@, missing } from '../p';\nexport function g() { Fn@(); missing(); }\n",
        ),
    }
    .assert_scales();
}

#[test]
fn python_star_imports_of_modules() {
    Shape {
        fixed: &[],
        barrel: Some(("p/__init__.py", "from .m@ import *\n")),
        module: ("p/m@.py", "def Fn@():\n    return 1\n"),
        user: ("u@.py", "from p import *\ndef g():\n    Fn@()\n    missing()\n"),
    }
    .assert_scales();
}

#[test]
fn python_star_imports_of_packages() {
    Shape {
        fixed: &[],
        barrel: Some(("p/__init__.py", "from .m@ import *\n")),
        module: ("p/m@/__init__.py", "def Fn@():\n    return 1\n"),
        user: ("u@.py", "import p\ndef g():\n    p.Fn@()\n    p.missing()\n"),
    }
    .assert_scales();
}

#[test]
fn rust_globs_that_lead_back_to_the_barrel() {
    Shape {
        fixed: &[("Cargo.toml", "[package]\nname = \"p\"\n")],
        barrel: Some(("src/lib.rs", "mod m@;\npub use m@::*;\n")),
        module: ("src/m@.rs", "use super::*;\nuse std::io::*;\npub fn Fn@() -> u8 { drop(0); return 1; }\n"),
        user: ("src/u@.rs", "use crate::*;\nfn g() { Fn@(); missing(); }\n"),
    }
    .assert_scales();
}

#[test]
fn dart_exports() {
    Shape {
        fixed: &[],
        barrel: Some(("lib/p.dart", "export 'm@.dart';\n")),
        module: ("lib/m@.dart", "int Fn@() { return 1; }\n"),
        user: ("lib/u@.dart", "import 'p.dart';\nvoid g() { Fn@(); missing(); }\n"),
    }
    .assert_scales();
}

#[test]
fn dart_parts() {
    Shape {
        fixed: &[],
        barrel: Some(("lib/p.dart", "part 'm@.dart';\n")),
        module: ("lib/m@.dart", "part of 'p.dart';\nint Fn@() { print(0); return 1; }\n"),
        user: ("lib/u@.dart", "import 'p.dart';\nvoid g() { Fn@(); missing(); }\n"),
    }
    .assert_scales();
}

#[test]
fn an_umbrella_header() {
    Shape {
        fixed: &[],
        barrel: Some(("p/all.h", "#include \"m@.h\"\n")),
        module: ("p/m@.h", "static inline int Fn@(void) { return 1; }\n"),
        user: ("u/u@.c", "#include \"../p/all.h\"\nvoid g@(void) { Fn@(); missing(); }\n"),
    }
    .assert_scales();
}

#[test]
fn a_large_go_package() {
    Shape {
        fixed: &[("go.mod", "module example.com/p\n")],
        barrel: None,
        module: ("m@.go", "package p\nfunc init() {}\nfunc Fn@() int { return 1 }\n"),
        user: ("u@.go", "package p\nfunc g@() { Fn@(); missing() }\n"),
    }
    .assert_scales();
}

#[test]
fn a_swift_module() {
    Shape {
        fixed: &[],
        barrel: None,
        module: ("Sources/P/M@.swift", "public func Fn@() -> Int { return 1 }\n"),
        user: ("Sources/U/U@.swift", "import P\nfunc g@() {\n  Fn@()\n  missing()\n}\n"),
    }
    .assert_scales();
}

#[test]
fn java_wildcard_imports() {
    Shape {
        fixed: &[],
        barrel: None,
        module: ("p/M@.java", "package p;\npublic class Fn@ { int f() { return 1; } }\n"),
        user: ("u/U@.java", "package u;\nimport p.*;\nclass U@ { void g() { new Fn@(); new missing(); } }\n"),
    }
    .assert_scales();
}

#[test]
fn csharp_usings() {
    Shape {
        fixed: &[],
        barrel: None,
        module: ("P/M@.cs", "namespace P;\npublic class Fn@ { int F() { return 1; } }\n"),
        user: ("U/U@.cs", "using P;\nclass U@ { void G() { new Fn@(); new missing(); } }\n"),
    }
    .assert_scales();
}

#[test]
fn csharp_global_usings() {
    Shape {
        fixed: &[],
        barrel: Some(("Usings.cs", "global using P@;\n")),
        module: ("P/M@.cs", "namespace P@;\npublic class Fn@ { int F() { return 1; } }\n"),
        user: ("U/U@.cs", "class U@ { void G() { new Fn@(); new missing(); } }\n"),
    }
    .assert_scales();
}
