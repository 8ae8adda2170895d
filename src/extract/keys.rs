//! The keys of bindings and members that are not plain names from the source.
//!
//! Facts store every key as text, in one table with the plain names. This module alone decides
//! how a key is spelled there.

use std::borrow::Cow;

use strum::{EnumString, IntoStaticStr};

use super::MAX_CONTAINER_BYTES;

/// A binding or member that has a fixed meaning to the linker. No identifier is spelled like one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(prefix = "[")]
pub enum Slot {
    /// In a function: what calling it gives.
    Result,
    /// In a method: the declared type of its object, from which a call infers type arguments.
    ReceiverType,
    /// In a constant, a variable, a field or an alias: what it holds.
    Value,
    /// In a class: its bases, as an `AnyOf`.
    Bases,
    /// In a class: the interfaces that it implements and takes no members from, as an `AnyOf`.
    Interfaces,
    /// The modules whose names are all brought into this scope, as an `AnyOf`. In a record: the
    /// value that supplies the members it lacks.
    Wildcards,
    /// In a record: one of the types of a union.
    Variant,
    /// What indexing a collection gives.
    Element,
    /// What a loop over a collection takes, which in a mapping may be the key.
    Each,
    /// What a pointer or a promise holds.
    Content,
    /// The member of a function that is the function itself. Nothing else has it.
    Function,
    /// In a class: the method that runs when an object of it is called.
    CallOperator,
    /// Has a known value in a method without a body that is not optional, and in an abstract class.
    Abstract,

    /// In a manifest: the package's name, as a literal.
    PackageName,
    /// In a manifest: the package's description, as a literal.
    Description,
    /// In a manifest: the names of the packages that it depends on, as literals.
    Dependencies,

    /// Python, in a class: its `__init__`, if that takes arguments by name.
    Initializer,
    /// The frameworks that the file imports, as literals.
    Frameworks,
    /// Has an entry for each name that the file or class provides to the project's frameworks.
    Provided,
    /// In a constant or a client: the veiled path of the URL that it holds.
    Url,
    /// Bound in what routes are added to. A known value makes it the router of its file.
    Router,
    /// In a controller: what runs for all its actions. It has an entry for what runs for one.
    Guards,
    /// In a controller: as [`Self::Guards`], for what does not run.
    SkippedGuards,

    /// Python: bound when `__all__` is a plain list, so that a star import takes nothing else.
    ClosedAll,
    /// Python: has an entry for each name in `__all__`. Rust: has one for each `pub use`.
    All,
    /// Python: bound when the file tests `__name__`, so that its own folder may be on its path.
    RunsAsScript,
    /// Python: bound in a package that other folders on the path add modules to.
    ExtendsPath,
    /// In a Python manifest: each folder that holds packages as `=folder`, or one as `name=folder`.
    SourceRoots,

    /// JavaScript, in a symbol or record: the values that supply the members it lacks.
    Fallbacks,
    /// The member of any object that is its class, interface or type alias.
    Class,
    /// TypeScript, in a type guard: what its first argument is if it returns true.
    Guarded,
    /// package.json: `source`, `module`, `main` and `types`, in the order to try.
    EntryPoints,
    /// package.json: the patterns in `workspaces`.
    Workspaces,
    /// package.json: the keys of `exports` that have a `*`. It has an entry for each key.
    ExportMap,
    /// package.json: `imports`, kept as [`Self::ExportMap`] is.
    ImportMap,
    /// tsconfig: `paths`, kept as [`Self::ExportMap`] is.
    PathMap,
    /// tsconfig: the files that it extends, the one that wins first.
    Extends,
    /// tsconfig: the projects that it refers to.
    ProjectReferences,
    /// tsconfig: `baseUrl`.
    BaseUrl,
    /// tsconfig: has an entry for each option that is a list, such as `include` or `rootDirs`.
    ListOptions,
    /// package.json: has an entry for each dependency that is a folder or another workspace name.
    LinkedPackages,
    /// The aliases that a bundler's or test runner's settings define.
    Aliases,
    /// JavaScript: has an entry for each package that the file loads with `require`.
    RequiredPackages,

    /// The namespace that the file declared last, as a literal.
    Package,
    /// In an open class: its qualified name, which all its parts share.
    FullName,
    /// The member of an extension function that is the function itself.
    Extension,
    /// In a function: each overload's least and most arguments and its types, as in `1-1:Cart 2-2:Cart,?`.
    ArgumentCounts,
    /// Go: has an entry for each type's name, which lists the names of its methods in the file.
    Methods,
    /// Go, in a method: a field for each parameter and result, named by how its type is written.
    Signature,
    /// Go: has an entry for the name of each embedded type, which lists the types that embed it.
    Embedders,
    /// Go, in a type: a field for each type that it embeds, named as that is written.
    Embedded,
    /// Go: has an entry for a method's name, which lists the interfaces that are found by it.
    InterfacesByMethod,
    /// Kotlin, in the type of a lambda: what `this` is in it.
    LambdaReceiver,
    /// Kotlin, in a function: the type of its last parameter.
    LastParameter,
    /// Kotlin: bound in a definition that is `expect` or `actual`.
    Multiplatform,
    /// C and C++: the headers that the file includes.
    Includes,
    /// C#: the file's `global using` directives.
    GlobalUsings,
    /// Dart: the libraries that the file exports.
    LibraryExports,
    /// Dart: the library's parts.
    Parts,
    /// Dart: the library that the file is a part of.
    PartOf,
    /// Dart: has an entry for each import prefix, which lists the libraries behind it.
    ImportPrefixes,
    /// Go: the first value that `range` gives.
    RangeKey,
    /// Go: the imports that take their name from the package.
    UnnamedImports,
    /// Go: which builds take a file that has a constraint. Rust: bound in a module whose globs have any.
    BuildConstraint,
    /// go.work: the folders that it uses.
    UsedModules,
    /// go.mod: each replaced module with its folder.
    Replacements,
    /// composer.json: the PSR-4 prefixes with their folders.
    Psr4,
    /// Ruby: the files that the file requires.
    Requires,
    /// Rust: the modules that the file declares and other files hold.
    ChildModules,
    /// Rust: the modules and crates whose macros the file takes with `#[macro_use]`.
    MacroModules,
    /// Cargo.toml: the library's name.
    LibraryName,
    /// Cargo.toml: the library's root file.
    LibraryPath,
    /// Cargo.toml: the root files that it declares for its targets.
    CrateRoots,
    /// Cargo.toml: has an entry for each dependency, which says where it is.
    OwnCrates,
    /// Cargo.toml: as [`Self::OwnCrates`], for `workspace.dependencies`.
    WorkspaceCrates,
    /// Cargo.toml: as [`Self::OwnCrates`], for `patch`.
    PatchedCrates,
    /// Package.swift: the names of its targets.
    Targets,
    /// Dockerfile: the paths that it copies from its build context.
    CopiedPaths,
    /// Kubernetes, in an object: the namespace that it states.
    Namespace,
}

impl Slot {
    pub fn spelling(self) -> &'static str {
        self.into()
    }

    /// The slot that a stored key is, if it is one.
    pub fn parse(key: &str) -> Option<Self> {
        key.strip_prefix('[')?.parse().ok()
    }
}

impl AsRef<str> for Slot {
    fn as_ref(&self) -> &str {
        self.spelling()
    }
}

impl From<Slot> for Cow<'_, str> {
    fn from(slot: Slot) -> Self {
        Cow::Borrowed(slot.spelling())
    }
}

impl PartialEq<Slot> for &str {
    fn eq(&self, slot: &Slot) -> bool {
        *self == slot.spelling()
    }
}

/// A key that is made from names. A part may itself be the spelling of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKey<'a> {
    /// A field, where a method may have the same name.
    Field(&'a str),
    /// A type, where a value may have the same name. It is bound to what a value of that type is.
    Type(&'a str),
    /// In a function: the type of the parameter at this position.
    Parameter(usize),
    /// A function of this name that takes so many arguments.
    Overload(&'a str, usize),
    /// The member of an object that tells a method's result, where the method alone does not.
    ResultOf(&'a str),
    /// A member that the file adds to a type, which any file may have declared as `owner`.
    Added { owner: &'a str, member: &'a str },
    /// The type that the file means by the owner of its added members.
    Owner(&'a str),
    /// The names of the types to which the file adds an extension function of this name.
    OwnersOf(&'a str),
    /// One entry of a slot that is a table.
    Entry(Slot, &'a str),
}

impl<'a> BindingKey<'a> {
    pub fn spelling(self) -> String {
        match self {
            // PHP writes its static properties this way, so they need no translation.
            Self::Field(name) => ["$", name].concat(),
            Self::Type(name) => [":", name].concat(),
            Self::Parameter(position) => format!("({position})"),
            Self::Overload(name, count) => format!("{name}/{count}"),
            Self::ResultOf(method) => [method, "()"].concat(),
            Self::Added { owner, member } => [shortened(owner), "#", member].concat(),
            Self::Owner(owner) => [shortened(owner), "#"].concat(),
            Self::OwnersOf(member) => ["#", member].concat(),
            Self::Entry(slot, name) => [slot.spelling(), "]", name].concat(),
        }
    }

    /// The outermost key in a stored spelling; `None` for a plain name or a slot. Ask only in
    /// languages whose identifiers cannot have the marks that these spellings use.
    pub fn parse(key: &'a str) -> Option<Self> {
        if let Some((slot, name)) = key.split_once(']')
            && let Some(slot) = Slot::parse(slot)
        {
            return Some(Self::Entry(slot, name));
        }
        match key.split_once('#') {
            Some((owner, "")) => Some(Self::Owner(owner)),
            Some(("", member)) => Some(Self::OwnersOf(member)),
            Some((owner, member)) => Some(Self::Added { owner, member }),
            None if let Some(method) = key.strip_suffix("()") => Some(Self::ResultOf(method)),
            None if let (name, Some(count)) = Self::split_overload(key) => Some(Self::Overload(name, count)),
            None if let Some(name) = key.strip_prefix('$') => Some(Self::Field(name)),
            None if let Some(name) = key.strip_prefix(':') => Some(Self::Type(name)),
            None => key.strip_prefix('(')?.strip_suffix(')')?.parse().ok().map(Self::Parameter),
        }
    }

    /// The name in a [`Self::Field`] or a [`Self::Type`], and any other key as it is.
    pub fn without_mark(key: &str) -> &str {
        key.strip_prefix(['$', ':']).unwrap_or(key)
    }

    pub fn is_parameter(key: &str) -> bool {
        key.starts_with('(') && matches!(BindingKey::parse(key), Some(BindingKey::Parameter(_)))
    }

    /// The name in a key, and the count of arguments if it is an [`Self::Overload`].
    pub fn split_overload(key: &str) -> (&str, Option<usize>) {
        let rest = key.trim_end_matches(|c: char| c.is_ascii_digit());
        match (rest.strip_suffix('/'), key[rest.len()..].parse()) {
            (Some(name), Ok(count)) => (name, Some(count)),
            _ => (key, None),
        }
    }

    /// The name in a key that may be a [`Self::Field`].
    pub fn without_field(key: &str) -> &str {
        key.strip_prefix('$').unwrap_or(key)
    }
}

impl From<BindingKey<'_>> for Cow<'_, str> {
    fn from(key: BindingKey) -> Self {
        Cow::Owned(key.spelling())
    }
}

/// A container's name is repeated for each member, so its length must have a bound.
pub fn shortened(container: &str) -> &str {
    &container[..container.floor_char_boundary(MAX_CONTAINER_BYTES)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spelling_parses_to_its_key() {
        let keys = [
            BindingKey::Field("size"),
            BindingKey::Type("Cart"),
            BindingKey::Parameter(2),
            BindingKey::Overload("first", 2),
            BindingKey::ResultOf("first"),
            BindingKey::Added { owner: "Cart", member: "$size" },
            BindingKey::Owner("Cart"),
            BindingKey::OwnersOf("first"),
            BindingKey::Entry(Slot::ImportMap, "#internal"),
        ];
        for key in keys {
            assert_eq!(BindingKey::parse(&key.spelling()), Some(key));
        }
        assert_eq!(Slot::parse(Slot::Bases.spelling()), Some(Slot::Bases));
        assert_eq!((Slot::parse("Bases"), BindingKey::parse("size")), (None, None));
    }
}
