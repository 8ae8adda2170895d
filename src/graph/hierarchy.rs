//! Members, constructors and overrides: how a definition stands to the types around it.

use petgraph::Direction::{self, Incoming, Outgoing};
use rustc_hash::FxHashSet;

use super::Snapshot;
use super::indexes::Index;
use crate::extract::{Facts, Symbol};
use crate::languages::implicit_calls::has_calling_base;
use crate::languages::{CONSTRUCTOR_NAMES, is_constructor};
use crate::model::{EdgeRef, EdgeType, NodeRef, NodeType, SymbolKey};

impl Snapshot {
    /// The nodes, then every other symbol inside them, each file's in source order.
    pub fn with_members(&self, nodes: &[NodeRef]) -> Vec<NodeRef> {
        let mut inside: FxHashSet<_> = nodes.iter().copied().collect();
        let mut all = nodes.to_vec();
        for &node in nodes {
            all.extend(self.members_defined_apart(node).into_iter().filter(|&member| inside.insert(member)));
        }
        let mut files: Vec<_> = all.iter().map(|node| node.file).collect();
        files.sort_unstable_by_key(|&file| self.path(file));
        files.dedup();
        for file in files {
            let facts = &self.entry(file).source.facts;
            for symbol in facts.symbols() {
                let container = NodeRef { file, symbol: facts.scope_key(symbol.parent) };
                let member = NodeRef { file, symbol: symbol.key };
                if inside.contains(&container) && inside.insert(member) {
                    all.push(member);
                }
            }
        }
        all
    }

    /// The methods of a type that stand outside its definition, as in Go or C++.
    pub fn members_defined_apart(&self, node: NodeRef) -> Vec<NodeRef> {
        if self.is_class(node) { self.neighbours(node, Incoming, EdgeType::MemberOf) } else { Vec::new() }
    }

    /// The definition that `node` is a member of, also where it is defined apart from it.
    pub fn container(&self, node: NodeRef) -> Option<NodeRef> {
        let (source, symbol) = self.definition(node);
        let symbol = symbol?;
        match symbol.parent {
            Some(parent) => Some(NodeRef { symbol: source.facts.symbol(parent).key, ..node }),
            None if symbol.name == symbol.qualified_name => None,
            None => self
                .neighbours(node, Outgoing, EdgeType::MemberOf)
                .into_iter()
                .min_by_key(|&owner| self.place(owner)),
        }
    }

    /// A call names the class and runs its constructors. Gives a constructor's class going in, and
    /// a class's constructors going out.
    pub fn across_construction(&self, node: NodeRef, direction: Direction) -> Vec<NodeRef> {
        let (source, Some(symbol)) = self.definition(node) else { return Vec::new() };
        let (facts, beside) = (&source.facts, |symbol: &Symbol| NodeRef { symbol: symbol.key, ..node });
        match direction {
            Incoming => class_built_by(facts, symbol).map(beside).into_iter().collect(),
            Outgoing if symbol.node_type == NodeType::Class => {
                let names = CONSTRUCTOR_NAMES.into_iter().chain([facts.text(symbol.name)]);
                let methods = names.filter_map(|name| facts.find_symbol(method_key(facts, symbol, name)));
                let methods = methods.map(|id| facts.symbol(id));
                methods.filter(|method| class_built_by(facts, method).is_some()).map(beside).collect()
            }
            Outgoing => Vec::new(),
        }
    }

    /// A function defined inside another runs wherever that one hands it. Gives the nearest function
    /// around a definition going in, and the functions and classes inside a function going out.
    pub fn across_nesting(&self, node: NodeRef, direction: Direction) -> Vec<NodeRef> {
        let Some((source, Some(id))) = self.locate(node) else { return Vec::new() };
        let (facts, beside) = (&source.facts, |symbol: &Symbol| NodeRef { symbol: symbol.key, ..node });
        let function_around = |symbol: &Symbol| {
            let mut around = std::iter::successors(symbol.parent, |&id| facts.symbol(id).parent);
            around.find(|&id| facts.symbol(id).node_type == NodeType::Function)
        };
        let symbol = facts.symbol(id);
        match direction {
            Incoming => function_around(symbol).map(|id| beside(facts.symbol(id))).into_iter().collect(),
            Outgoing if symbol.node_type == NodeType::Function => {
                let later = facts.symbols()[id.index() + 1..]
                    .iter()
                    .take_while(|other| other.lines[0] <= symbol.lines[1]);
                later.filter(|other| function_around(other) == Some(id)).map(beside).collect()
            }
            Outgoing => Vec::new(),
        }
    }

    /// The function in whose text a definition stands, as `self.size = 0` does in a method.
    pub fn function_around(&self, node: NodeRef) -> Option<NodeRef> {
        let (source, id) = self.locate(node)?;
        let (earlier, symbol) = (&source.facts.symbols()[..id?.index()], source.facts.symbol(id?));
        symbol.parent?;
        let holds_it = |other: &&Symbol| {
            other.node_type == NodeType::Function
                && (other.lines[0]..=other.lines[1]).contains(&symbol.lines[0])
        };
        let mut in_container = earlier.iter().rev().take_while(|other| other.parent.is_some());
        let outermost = earlier.iter().rfind(|other| other.parent.is_none());
        let function = in_container.find(holds_it).or(outermost.filter(holds_it))?;
        Some(NodeRef { symbol: function.key, ..node })
    }

    /// Assigning to a base's property does not hide it. So the uses of the field that such an
    /// assignment seems to define in a subclass are the property's.
    pub fn fields_set_through(&self, property: NodeRef) -> Vec<NodeRef> {
        if !self.definition(property).1.is_some_and(|symbol| symbol.is_property) {
            return Vec::new();
        }
        let mut fields = self.overrides(property, Incoming);
        fields.retain(|&field| {
            self.definition(field).1.is_some_and(Symbol::is_variable) && self.function_around(field).is_some()
        });
        fields
    }

    /// The nearest methods that `method` overrides or implements, or going in those that override it.
    pub fn overrides(&self, method: NodeRef, direction: Direction) -> Vec<NodeRef> {
        self.neighbours(method, direction, EdgeType::Overrides)
    }

    /// Whether a base outside the project may declare the method, and call it.
    pub fn may_override_outside(&self, method: NodeRef) -> bool {
        self.entry(method.file).findings.outside_overriders().binary_search(&method.symbol).is_ok()
    }

    /// As [`Self::may_override_outside`], but for the outside bases that are known to call nothing.
    pub fn may_be_called_by_outside_base(&self, method: NodeRef) -> bool {
        let Some(class) = self.container(method).filter(|_| self.may_override_outside(method)) else {
            return self.may_override_outside(method);
        };
        self.with_ancestors(class).into_iter().any(|class| self.has_calling_base(class, self.name(method)))
    }

    /// Whether one of the class's own bases is outside the project, and may call a method of this name.
    pub fn has_calling_base(&self, class: NodeRef, method: &str) -> bool {
        let (source, Some(symbol)) = self.definition(class) else { return true };
        let bases = self.neighbours(class, Outgoing, EdgeType::Inherits);
        has_calling_base(source, symbol, method, |name| bases.iter().any(|&base| self.name(base) == name))
    }

    /// The class, then all that it extends.
    pub fn with_ancestors(&self, class: NodeRef) -> Vec<NodeRef> {
        let (mut classes, mut searched) = (vec![class], 0);
        while let Some(&class) = classes.get(searched) {
            for base in self.neighbours(class, Outgoing, EdgeType::Inherits) {
                if !classes.contains(&base) {
                    classes.push(base);
                }
            }
            searched += 1;
        }
        classes
    }

    /// The far ends of the node's edges of one type of the hierarchy, found without its other uses.
    pub(super) fn neighbours(
        &self,
        node: NodeRef,
        direction: Direction,
        edge_type: EdgeType,
    ) -> Vec<NodeRef> {
        let of_type = |edge: &EdgeRef| edge.edge_type == edge_type;
        if direction == Outgoing {
            return self
                .entry(node.file)
                .edges
                .touching(node)
                .0
                .filter(of_type)
                .map(|edge| edge.target)
                .collect();
        }
        let others = self.listed(Index::Uses, (node, edge_type)).filter(|&owner| owner != node.file);
        let edges = others.chain([node.file]).flat_map(|owner| self.entry(owner).edges.touching(node).1);
        edges.filter(of_type).map(|edge| edge.source).collect()
    }

    pub fn is_class(&self, node: NodeRef) -> bool {
        self.definition(node).1.is_some_and(|symbol| symbol.node_type == NodeType::Class)
    }
}

/// The symbol's class, if the symbol is a constructor.
fn class_built_by<'f>(facts: &'f Facts, symbol: &Symbol) -> Option<&'f Symbol> {
    let class = facts.symbol(symbol.parent?);
    let [name, label, class_name] = [symbol.name, symbol.label, class.name].map(|text| facts.text(text));
    let is_method = (class.node_type, symbol.node_type) == (NodeType::Class, NodeType::Function);
    (is_method && is_constructor(name, label, class_name)).then_some(class)
}

/// The key that the class's method of this name would have.
fn method_key(facts: &Facts, class: &Symbol, name: &str) -> SymbolKey {
    SymbolKey::new(NodeType::Function, &[facts.text(class.qualified_name), ".", name].concat())
}
