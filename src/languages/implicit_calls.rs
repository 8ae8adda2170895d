//! The calls that name nothing: what a language, a library or a decorator runs by itself.

use super::family;
use crate::extract::Symbol;
use crate::link::Source;
use crate::model::NodeType;

/// Decorators and attributes that hand the definition to nobody, by their last name.
const INERT_DECORATORS: &str = "staticmethod classmethod classproperty property setter getter deleter \
    cached_property cache lru_cache wraps contextmanager asynccontextmanager abstractmethod overload \
    override final dataclass total_ordering deprecated unique runtime_checkable no_type_check \
    Override Deprecated SuppressWarnings SafeVarargs FunctionalInterface Nullable NonNull Nonnull NotNull \
    VisibleForTesting CheckReturnValue CanIgnoreReturnValue Suppress JvmStatic JvmOverloads Throws \
    Obsolete MethodImpl Pure discardableResult inlinable available tailrec \
    inline cold derive cfg cfg_attr allow warn deny must_use doc repr track_caller non_exhaustive nodiscard";

/// Words in a decorator's name that show that it keeps the definition, to call it later.
const REGISTERING_WORDS: [&str; 9] =
    ["regist", "receiver", "hook", "listen", "route", "command", "subscri", "handler", "task"];

/// The methods that operators, statements and standard libraries call, by language.
const PROTOCOL_METHODS: &[(&[&str], &str)] = &[
    (
        &["python"],
        "read readline readinto write flush close seek tell fileno keys send throw dump dumps load loads _missing_ \
         _generate_next_value_ _repr_html_ _repr_pretty_ find_spec exec_module create_module",
    ),
    (
        &["javascript", "typescript", "vue", "svelte"],
        "toString toJSON valueOf toLocaleString then next return throw handleEvent",
    ),
    (
        &["java", "kotlin", "scala"],
        "toString equals hashCode compareTo clone finalize close iterator hasNext next readObject \
         writeObject readResolve writeReplace readObjectNoData serialVersionUID invoke get set getValue \
         setValue contains plus minus times div rem inc dec not unaryMinus unaryPlus rangeTo plusAssign \
         minusAssign apply unapply update map flatMap foreach withFilter",
    ),
    (
        &["go"],
        "String GoString Format Error Unwrap Is As Len Less Swap Push Pop Read Write Close Seek ReadAt \
         WriteAt ReadFrom WriteTo WriteString Flush ServeHTTP RoundTrip Scan Value Set MarshalJSON \
         UnmarshalJSON MarshalText UnmarshalText MarshalBinary UnmarshalBinary MarshalYAML UnmarshalYAML \
         MarshalXML UnmarshalXML GobEncode GobDecode LogValue",
    ),
    (
        &["csharp"],
        "ToString Equals GetHashCode Dispose DisposeAsync GetEnumerator GetAwaiter Deconstruct Add \
         MoveNext Current this",
    ),
    (
        &["ruby"],
        "to_s to_str to_a to_ary to_h to_hash to_i to_proc to_json as_json inspect hash eql? each call \
         coerce method_missing respond_to_missing? included extended inherited prepended initialize_copy",
    ),
    (&["cpp"], "begin end get swap"),
    (&["swift"], "deinit subscript description hash encode callAsFunction wrappedValue"),
    (&["dart"], "toString hashCode noSuchMethod call toJson"),
];

/// Whether code can call the member without writing its name, as an operator or a loop does.
pub fn is_protocol_method(source: &Source, symbol: &Symbol) -> bool {
    let (name, language) = (source.facts.text(symbol.name), &*source.class.language);
    let is_word = name.starts_with(|first: char| first.is_alphabetic() || matches!(first, '_' | '$' | '#'));
    let is_listed = |(languages, names): &(&[&str], &str)| {
        languages.contains(&language) && names.split(' ').any(|listed| listed == name)
    };
    !is_word
        || name
            .strip_prefix("operator")
            .is_some_and(|sign| !sign.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
        || (name.starts_with("__") && (name.ends_with("__") || language == "php"))
        || PROTOCOL_METHODS.iter().any(is_listed)
}

/// Whether a base of the class, other than the project's own, may have a method of this name called.
/// Python's plainest bases are known to have only the methods of a container.
pub fn has_calling_base(
    source: &Source,
    class: &Symbol,
    method: &str,
    is_own: impl Fn(&str) -> bool,
) -> bool {
    const PLAIN_BASES: &str = "object Generic ABC Protocol NamedTuple dict list set tuple Exception ValueError \
        TypeError KeyError RuntimeError Mapping MutableMapping Sequence MutableSequence Iterator Iterable";
    const CONTAINER_METHODS: &str = "get items values update setdefault pop popitem clear copy append extend \
        insert remove add discard index count sort reverse";
    let is_among = |word: &str, words: &str| words.split(' ').any(|listed| listed == word);
    if source.class.language != "python" || is_among(method, CONTAINER_METHODS) {
        return true;
    }
    let mut depth = 0;
    let is_outside_brackets = |c: &char| {
        depth += i32::from(*c == '[') - i32::from(*c == ']');
        depth == 0 && !matches!(c, ']' | '(' | ')' | ':' | ' ')
    };
    let bases: String = source.facts.text(class.signature).chars().filter(is_outside_brackets).collect();
    let mut names = bases.split(',').filter(|base| !base.is_empty() && !base.contains('=')).map(last_name);
    names.any(|name| !is_own(name) && !is_among(name, PLAIN_BASES))
}

/// Whether the method runs each time that a class which extends its own is defined.
pub fn is_run_for_heirs(source: &Source, method: &Symbol) -> bool {
    matches!(
        (&*source.class.language, source.facts.text(method.name)),
        ("python", "__init_subclass__" | "__class_getitem__")
            | ("ruby", "inherited" | "included" | "extended")
    )
}

/// Whether the class may have a metaclass of this name, which then runs when it or an heir is defined.
pub fn may_have_metaclass(source: &Source, class: &Symbol, name: &str) -> bool {
    let (facts, bases) = (&source.facts, source.facts.text(class.signature));
    source.class.language == "python"
        && class.node_type == NodeType::Class
        && ((bases.contains("metaclass") && bases.contains(name))
            || facts.decorators(class).any(|decorator| decorator.ends_with("metaclass")))
}

/// Whether the runtime calls this function of a file or package by its name alone.
pub fn is_run_on_load(source: &Source, symbol: &Symbol) -> bool {
    let name = source.facts.text(symbol.name);
    match &*source.class.language {
        "go" => matches!(name, "init" | "TestMain" | "_"),
        "python" => (name.starts_with("__") && name.ends_with("__")) || name.starts_with("pytest_"),
        _ => false,
    }
}

/// The decorators that may keep the definition, or have a framework find it.
pub fn active_decorators<'s>(source: &'s Source, symbol: &Symbol) -> impl Iterator<Item = &'s str> + use<'s> {
    source.facts.decorators(symbol).filter(|decorator| {
        let name = last_name(decorator);
        !INERT_DECORATORS.split(' ').any(|inert| inert == name)
    })
}

/// Whether a decorator looks as if it registers the definition, as `@app.route` does. A plain
/// `@retry` only wraps it, so its callers still name it.
pub fn is_registered(source: &Source, symbol: &Symbol) -> bool {
    active_decorators(source, symbol).any(may_register)
}

/// As [`is_registered`], for one decorator. A dotted name is taken to be a method of a registry.
pub fn may_register(decorator: &str) -> bool {
    let name = decorator.to_ascii_lowercase();
    let is_method = name.contains('.') && !name.ends_with("fixture");
    is_method || REGISTERING_WORDS.iter().any(|word| name.contains(word))
}

/// How code can come by a class that it does not name, given the class's base.
pub enum SubclassLookup {
    Never,
    /// Only if one of the bases registers its heirs, or if this method is called.
    OnRequest(&'static str),
    /// A container or a loader of services may give it wherever the base is asked for.
    Always,
}

impl SubclassLookup {
    pub fn of(source: &Source, class: &Symbol) -> Self {
        match family(&source.class) {
            "python" | "javascript" if active_decorators(source, class).next().is_some() => Self::Always,
            "python" => Self::OnRequest("__subclasses__"),
            "javascript" | "go" => Self::Never,
            _ if has_reflection(source) => Self::Always,
            _ => Self::Never,
        }
    }
}

/// Whether importing the file runs the initialiser of this constant, variable or field.
pub fn is_set_on_load(source: &Source, symbol: &Symbol) -> bool {
    let is_go_variable = source.class.language == "go" && symbol.node_type == NodeType::Variable;
    symbol.is_variable() && (runs_on_load(source) || is_go_variable)
}

/// Importing the file runs the definition's lines before this one: an initialiser, a class's body,
/// a decorator, or in Python a default value.
pub fn first_line_not_run_on_load(source: &Source, symbol: &Symbol) -> u32 {
    match symbol.node_type {
        NodeType::Function if runs_on_load(source) => {
            let has_defaults = source.class.language == "python" && symbol.lines[1] > symbol.name_line;
            symbol.name_line + u32::from(has_defaults)
        }
        NodeType::Class if runs_on_load(source) => u32::MAX,
        _ if is_set_on_load(source, symbol) => u32::MAX,
        _ => 0,
    }
}

/// Whether a call of the definition runs it there and then. A fixture is asked for in a signature and
/// runs with the test, and a Go type has no constructor.
pub fn runs_where_named(source: &Source, symbol: &Symbol) -> bool {
    let is_go_type = source.class.language == "go" && symbol.node_type == NodeType::Class;
    !is_go_type && !source.facts.decorators(symbol).any(|decorator| decorator.ends_with("fixture"))
}

/// Whether importing a file of this language runs its statements, decorators and class bodies.
pub fn runs_on_load(source: &Source) -> bool {
    matches!(family(&source.class), "python" | "javascript" | "ruby")
}

/// Whether programs in this language commonly look up methods by a computed name.
pub fn has_reflection(source: &Source) -> bool {
    !matches!(&*source.class.language, "rust" | "c" | "cpp")
}

pub fn last_name(dotted: &str) -> &str {
    dotted.rsplit(['.', ':', '\\']).next().unwrap_or(dotted)
}
