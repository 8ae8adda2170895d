//! How a language tells the shared walker what each kind of syntax node means.

use std::num::NonZeroU16;

use smallvec::{SmallVec, smallvec};
use tree_sitter::{Language, Node};

use super::walk::{Walker, Want};
use crate::extract::ExprId;

pub type Nodes<'t> = SmallVec<[Node<'t>; 4]>;
pub type Handler = for<'w, 's, 't> fn(&mut Walker<'w, 's, 't>, Node<'t>, Want) -> ExprId;
pub type Finder = for<'t> fn(&Walker<'_, '_, 't>, Node<'t>) -> Option<Node<'t>>;
pub type Special = for<'w, 's, 't> fn(&mut Walker<'w, 's, 't>, Node<'t>, Want) -> Option<ExprId>;

#[derive(Default)]
pub enum Rule {
    /// Matters only for what is inside it.
    #[default]
    Descend,
    Skip,
    /// Has local variables of its own.
    Block,
    /// A block that may stand outside any function, so that what it declares is local even there.
    Body,
    /// Has names that refer to nothing, such as labels or the names of arguments.
    Without(At),
    Name,
    /// A name that can only be a type's.
    TypeName,
    /// A qualified or generic name: the names inside it, in order.
    Path,
    TypeArguments,
    /// Means what its part means.
    Same(At),
    /// The type of a collection of its part.
    Array(At),
    /// An item of the collection that its part is.
    Item(At),
    /// What the pointer or promise that its part is holds.
    Content(At),
    /// An object of the type that its part is.
    Cast(At),
    /// An object of a built-in type, which matters where that can be extended.
    Literal(&'static str),
    /// A built-in type that cannot be extended, or a value of one.
    Outside,
    /// Gives what any one of these parts does.
    Branches(At),
    /// The name if it has one, and the value.
    Argument(At, At),
    /// The object, and the member's name.
    Member(At, At),
    Call(At),
    /// The object if there is one, and the method's name.
    MethodCall(At, At),
    New(At),
    /// A function without a name, and those of its parameters that have no rule of their own.
    Lambda(At),
    /// The targets of an assignment, where variables are declared.
    Write(At),
    /// The names of the fields that it sets in the object that a [`Self::New`] around it makes.
    Key(At),
    /// The names and the bounds.
    TypeParameter(At, At),
    /// The new name and the type.
    Alias(At, At),
    /// The names of enum constants.
    Case(At),
    /// The name, and the body if it does not last to the end of the file.
    Namespace(At, At),
    Variable(Variable),
    Function(Function),
    Class(Class),
    Custom(Handler),
    /// A special case, and the rule for when it does not apply.
    Unless(Special, Box<Rule>),
}

impl Rule {
    pub fn unless(self, special: Special) -> Self {
        Self::Unless(special, Box::new(self))
    }
}

/// Locals, parameters and fields alike; where it stands decides which.
#[derive(Default)]
pub struct Variable {
    pub declared_type: At,
    /// The nodes that `names` and `value` are found in. By default, the declaration itself.
    pub declarators: At,
    pub names: At,
    pub value: At,
    /// Code that runs when it is read or written, which makes it a property.
    pub accessors: At,
    /// It takes each item of the value, and lasts only as long as its own node.
    pub is_loop: bool,
    /// It is a list of the declared type.
    pub is_variadic: bool,
}

#[derive(Default)]
pub struct Function {
    pub name: At,
    /// Read first, since the parameters' types may use them.
    pub generics: At,
    /// The list of its parameters, if that is not the field `parameters`.
    pub parameters: At,
    pub result: At,
    /// The result that its comment gives, which is often more exact than the declared one.
    pub documented_result: Option<Special>,
    pub body: At,
    /// The expression whose value is returned when no type is declared.
    pub tail: At,
    /// The type that it can be called on as if it were a method.
    pub receiver: Option<Finder>,
    /// The type that it is a method of, though it is written outside it.
    pub owner: At,
}

#[derive(Default)]
pub struct Class {
    /// Unless a keyword in the node says otherwise.
    pub label: &'static str,
    pub name: At,
    pub bases: At,
    /// Bases that are implemented even if they are classes.
    pub interfaces: At,
    /// The type that it is defined by, if that is not its body. [`crate::extract::Slot::Value`] holds it.
    pub underlying: At,
    /// Reads its members, where they are not simply all else in the node.
    pub read_members: Option<Handler>,
    pub body: At,
}

/// Where the parts of a node are; see [`Grammar::at`].
#[derive(Default)]
pub struct At(Vec<Vec<Step>>);

#[derive(Clone, Copy)]
enum Step {
    Field(NonZeroU16),
    Kind(u16),
    After(u16),
    Nth(usize),
    Last,
    Every,
}

impl At {
    /// The end of the first route that leads anywhere, taking the first match at each step.
    pub fn one<'t>(&self, node: Node<'t>) -> Option<Node<'t>> {
        self.0.iter().find_map(|route| {
            route.iter().try_fold(node, |node, step| match step {
                Step::Field(field) => node.child_by_field_id(field.get()),
                _ => step.matches(node).first().copied(),
            })
        })
    }

    /// The ends of all routes.
    pub fn all<'t>(&self, node: Node<'t>) -> Nodes<'t> {
        let follow = |route: &Vec<Step>| {
            route.iter().fold(smallvec![node], |nodes: Nodes, step| {
                nodes.into_iter().flat_map(|node| step.matches(node)).collect()
            })
        };
        self.0.iter().flat_map(follow).collect()
    }
}

impl Step {
    fn matches(self, node: Node) -> Nodes {
        let mut cursor = node.walk();
        if let Self::Field(field) = self {
            return node.children_by_field_id(field, &mut cursor).filter(is_part).collect();
        }
        let children = node.children(&mut cursor);
        match self {
            Self::Kind(kind) => children.filter(|child| child.kind_id() == kind).collect(),
            Self::After(token) => {
                children.skip_while(|child| child.kind_id() != token).find(is_part).into_iter().collect()
            }
            Self::Nth(index) => children.filter(is_part).nth(index).into_iter().collect(),
            Self::Last => children.filter(is_part).last().into_iter().collect(),
            Self::Every | Self::Field(_) => children.filter(is_part).collect(),
        }
    }
}

fn is_part(node: &Node) -> bool {
    node.is_named() && !node.is_extra()
}

/// A node's named children, without comments.
pub fn parts(node: Node) -> Nodes {
    Step::Every.matches(node)
}

pub fn part_of_kind<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

pub struct Grammar(pub Language);

impl Grammar {
    /// Routes are separated by `|`, and their steps by spaces. A step is a `field`, a child's
    /// `(kind)`, the part after a `'token'`, a part's index, `last`, or `*` for every part.
    /// The route `.` is the node itself.
    pub fn at(&self, routes: &str) -> At {
        let steps = |route: &str| {
            route.split_whitespace().filter(|step| *step != ".").map(|step| self.step(step)).collect()
        };
        At(routes.split('|').filter(|route| !route.is_empty()).map(steps).collect())
    }

    fn step(&self, step: &str) -> Step {
        let kind = |is_named| {
            let id = self.0.id_for_node_kind(&step[1..step.len() - 1], is_named);
            assert!(id != 0, "the grammar has no {step}");
            id
        };
        match step.as_bytes()[0] {
            b'(' => Step::Kind(kind(true)),
            b'\'' => Step::After(kind(false)),
            b'*' => Step::Every,
            digit @ b'0'..=b'9' => Step::Nth(usize::from(digit - b'0')),
            _ if step == "last" => Step::Last,
            _ => Step::Field(
                self.0.field_id_for_name(step).unwrap_or_else(|| panic!("the grammar has no field {step}")),
            ),
        }
    }

    pub fn variable(&self, names: &str, declared_type: &str, value: &str) -> Rule {
        self.declarators("", names, declared_type, value)
    }

    pub fn declarators(&self, declarators: &str, names: &str, declared_type: &str, value: &str) -> Rule {
        let [declarators, names, declared_type, value] =
            [declarators, names, declared_type, value].map(|routes| self.at(routes));
        Rule::Variable(Variable { declared_type, declarators, names, value, ..Variable::default() })
    }

    pub fn each(&self, names: &str, declared_type: &str, collection: &str) -> Rule {
        let [names, declared_type, value] = [names, declared_type, collection].map(|routes| self.at(routes));
        Rule::Variable(Variable { declared_type, names, value, is_loop: true, ..Variable::default() })
    }

    pub fn variadic(&self, names: &str, item_type: &str) -> Rule {
        let [names, declared_type] = [names, item_type].map(|routes| self.at(routes));
        Rule::Variable(Variable { declared_type, names, is_variadic: true, ..Variable::default() })
    }

    /// A function with the fields `name` and `body`.
    pub fn function(&self, result: &str) -> Function {
        Function {
            name: self.at("name"),
            body: self.at("body"),
            result: self.at(result),
            ..Function::default()
        }
    }

    /// A class with the fields `name` and `body`.
    pub fn class(&self, label: &'static str, bases: &str) -> Class {
        Class {
            label,
            name: self.at("name"),
            body: self.at("body"),
            bases: self.at(bases),
            ..Class::default()
        }
    }
}

pub struct Table {
    pub grammar: Language,
    rules: Box<[Rule]>,
    are_keywords: Box<[bool]>,
}

/// The kinds of node that are read as names, though nothing can be defined with such a name.
const KEYWORD_KINDS: [&str; 12] = [
    "this",
    "self",
    "base",
    "super",
    "crate",
    "this_expression",
    "self_expression",
    "super_expression",
    "relative_scope",
    "primitive_type",
    "predefined_type",
    "integer_literal",
];

impl Table {
    /// `rule` gets each named kind. The unnamed keywords `this`, `base` and `super` are names.
    pub fn new(grammar: impl Into<Language>, rule: fn(&Grammar, &str) -> Rule) -> Self {
        let grammar = Grammar(grammar.into());
        let rule_for_id = |id| match grammar.0.node_kind_for_id(id).unwrap_or_default() {
            kind if kind.ends_with("comment") => Rule::Skip,
            kind if grammar.0.node_kind_is_named(id) => rule(&grammar, kind),
            "this" | "base" | "super" => Rule::Name,
            _ => Rule::Skip,
        };
        let rules = (0..grammar.0.node_kind_count() as u16).map(rule_for_id).collect();
        let is_keyword =
            |id| grammar.0.node_kind_for_id(id).is_some_and(|kind| KEYWORD_KINDS.contains(&kind));
        let are_keywords = (0..grammar.0.node_kind_count() as u16).map(is_keyword).collect();
        Self { grammar: grammar.0, rules, are_keywords }
    }

    pub fn is_keyword(&self, node: Node) -> bool {
        self.are_keywords.get(usize::from(node.kind_id())).is_some_and(|&is_keyword| is_keyword)
    }

    /// The rule for `node` but for any special case.
    pub fn of(&self, node: Node) -> &Rule {
        match self.with_special_case(node) {
            Rule::Unless(_, rule) => rule,
            rule => rule,
        }
    }

    pub fn with_special_case(&self, node: Node) -> &Rule {
        static FOR_ERRORS: Rule = Rule::Descend;
        self.rules.get(usize::from(node.kind_id())).unwrap_or(&FOR_ERRORS)
    }
}
