//! Exports, of ES modules and of CommonJS, and the globals of a script.

use oxc_ast::ast::*;
use oxc_span::{GetSpan, Span};

use super::declarations::declared_names;
use super::definitions::{Placement, Site};
use super::imports::is_required;
use super::initialisers::{Form, Initialiser, unfrozen};
use super::{Walker, names};
use crate::extract::{BindingKey, Expr, ExprId, Role, Slot};
use crate::model::{EdgeType, NodeType};

#[derive(Default)]
pub struct Exports {
    /// Each exported value and type, with its offset.
    listed: Vec<(ExprId, u32)>,
    wildcards: Vec<ExprId>,
    /// Whether the file uses `require` or `exports`.
    pub is_common_js: bool,
}

impl<'s> Walker<'_, 's> {
    pub(super) fn exports_record(&mut self) -> ExprId {
        self.exports.is_common_js = true;
        self.record(names::EXPORTS)
    }

    pub(super) fn hoist_default(&mut self, export: &ExportDefaultDeclaration) {
        let (name, has_value, has_type) = match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(it) => (it.id.as_ref(), true, false),
            ExportDefaultDeclarationKind::ClassDeclaration(it) => (it.id.as_ref(), true, true),
            ExportDefaultDeclarationKind::TSInterfaceDeclaration(it) => (Some(&it.id), false, true),
            _ => return,
        };
        if let Some(name) = name {
            self.reserve(name.span, has_value, has_type);
        }
    }

    pub(super) fn module_declaration(&mut self, declaration: &ModuleDeclaration) {
        let span = declaration.span();
        match declaration {
            ModuleDeclaration::ExportDeclaration(export) => {
                self.declaration(&export.declaration, span);
                for name in declared_names(&export.declaration) {
                    self.export_local(self.text(name), name);
                }
            }
            ModuleDeclaration::ExportNamedDeclaration(export) => {
                for it in export.specifiers.iter() {
                    self.use_exported(it.local.span());
                    self.export_local(&it.exported.name(), it.local.span());
                }
            }
            ModuleDeclaration::ExportFromDeclaration(export) => {
                let module = self.imported(&export.source, EdgeType::Imports);
                for specifier in &export.specifiers {
                    let (local, is_type) = (&specifier.local, export.export_kind.is_type());
                    let meanings = self.import_name(module, &local.name(), local.span(), is_type);
                    self.export_both(&specifier.exported.name(), meanings.map(Some), specifier.span);
                }
            }
            ModuleDeclaration::ExportAllDeclaration(export) => {
                let module = self.imported(&export.source, EdgeType::Imports);
                match &export.exported {
                    Some(name) => self.export_both(&name.name(), [Some(module), None], span),
                    None if self.is_at_top() => self.exports.wildcards.push(module),
                    None => {}
                }
            }
            ModuleDeclaration::ExportDefaultDeclaration(export) => {
                self.export_default(&export.declaration, span)
            }
            ModuleDeclaration::TSExportAssignment(export) if self.is_at_top() => {
                self.export_whole(&export.expression, span);
            }
            _ => {}
        }
    }

    /// Whether `export` here is the file's, and not a namespace's.
    pub(super) fn is_at_top(&self) -> bool {
        self.container().is_some_and(|container| !container.record.is_known())
    }

    /// The value and the type that a name in scope has.
    fn meanings(&self, local: Span) -> [Option<ExprId>; 2] {
        [&self.values, &self.types].map(|names| names.get(self.text(local)).map(|local| local.named))
    }

    fn use_exported(&mut self, local: Span) {
        for target in self.meanings(local).into_iter().flatten().filter(|target| target.is_known()) {
            self.add_use(self.text(local), local.start, EdgeType::References, target);
        }
    }

    fn export_local(&mut self, name: &str, local: Span) {
        self.export_both(name, self.meanings(local), local);
    }

    fn export_both(&mut self, name: &str, [value, declared_type]: [Option<ExprId>; 2], at: Span) {
        if self.is_at_top() {
            if let Some(value) = value {
                self.export(name, value, at.start);
            }
            if let Some(value) = declared_type {
                self.export(&BindingKey::Type(name).spelling(), value, at.start);
            }
        }
    }

    pub(super) fn export(&mut self, name: &str, value: ExprId, offset: u32) {
        self.out.bind(None, names::in_record(names::EXPORTS, name), value);
        self.exports.listed.push((value, offset));
    }

    fn export_default(&mut self, exported: &ExportDefaultDeclarationKind, span: Span) {
        let value = match exported {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                self.function_declaration(function, span)
            }
            ExportDefaultDeclarationKind::ClassDeclaration(class) => self.class_declaration(class, span),
            ExportDefaultDeclarationKind::TSInterfaceDeclaration(interface) => {
                self.interface(interface, span);
                return self.export_local(names::DEFAULT, interface.id.span);
            }
            _ if self.is_component => return self.component_options(exported.to_expression()),
            ExportDefaultDeclarationKind::Identifier(name) => {
                self.use_exported(name.span);
                return self.export_local(names::DEFAULT, name.span);
            }
            _ => self.unnamed_export(exported.to_expression(), span),
        };
        self.export_both(names::DEFAULT, [Some(value), None], span);
    }

    fn unnamed_export(&mut self, expression: &Expression, span: Span) -> ExprId {
        let own_name = match expression {
            Expression::FunctionExpression(function) => function.id.as_ref(),
            Expression::ClassExpression(class) => class.id.as_ref(),
            _ => None,
        };
        let name = own_name.map_or(names::DEFAULT, |name| self.text(name.span));
        let name_offset = own_name.map_or(span, |name| name.span).start;
        let mut site = Site { name: name.into(), name_offset, span, placement: Placement::TOP };
        // `export default connect(…)(Panel)` is rendered as `Panel`.
        let wrapped = match expression {
            Expression::CallExpression(call)
                if let Some(Argument::Identifier(wrapped)) = call.arguments.first() =>
            {
                let local = self.values.get(self.text(wrapped.span)).map(|local| local.named);
                let is_defined = |local: &ExprId| self.symbol_of(self.declaration_of(*local)).is_some();
                local.filter(is_defined).filter(|_| wrapped.name.starts_with(char::is_uppercase))
            }
            _ => None,
        };
        if wrapped.is_some() || self.context.container.is_none() {
            site.placement.data = None;
        }
        let value = match self.form_of(&site, Initialiser::of(expression)) {
            Form::Data => self.exported_data(site, expression),
            _ => self.initialiser(site, Initialiser::of(expression)),
        };
        wrapped.unwrap_or(value)
    }

    /// An export that is no function or class is a constant, unless it passes on another name.
    pub(super) fn exported_data(&mut self, mut site: Site<'s>, value: &Expression) -> ExprId {
        let inner = value.get_inner_expression();
        let is_local =
            |name: &IdentifierReference| self.values.get(&name.name).is_some_and(|it| !it.named.is_known());
        let is_name = matches!(inner, Expression::Identifier(name) if !is_local(name));
        let is_whole_import = is_required(inner) && site.name == names::DEFAULT;
        if is_name {
            return self.used_as(value, EdgeType::References);
        }
        if is_whole_import || inner.is_assignment() || inner.evaluate_to_undefined() {
            return self.value(value);
        }
        // It must not share a symbol with the variable that it is made from.
        if self.values.get(&site.name).is_some() {
            site.name = names::in_record("exports", &site.name).into();
            site.placement.is_member = false;
        }
        site.placement.data = site.placement.data.and(Some(NodeType::Constant));
        let exported = self.initialiser(site, Initialiser::of(value));
        // `require("a")` names nothing, but gives what that module exports as a whole.
        if let Some(constant) =
            self.out.variable_in(exported).filter(|_| is_required(inner) && inner.is_call_expression())
        {
            let required = self.out.value_of(constant);
            self.out.refer(Some(constant), EdgeType::References, required, value.span().start as usize);
        }
        exported
    }

    /// `export default { … }` or `export default defineComponent({ … })` in a Vue file.
    fn component_options(&mut self, expression: &Expression) {
        let (maker, options) = match expression.get_inner_expression() {
            Expression::CallExpression(call) if call.arguments.len() == 1 => {
                (Some(&call.callee), call.arguments[0].as_expression())
            }
            other => (None, Some(other)),
        };
        let (Some(Expression::ObjectExpression(options)), Some(symbol)) = (options, self.context.owner)
        else {
            self.value(expression);
            return;
        };
        if let Some(maker) = maker {
            self.callee(maker);
        }
        let component = self.symbol_expr(symbol);
        self.properties(options, component, Placement { data: None, ..self.placement_in(symbol) }, None);
        for maker in ["data", "setup"] {
            let maker = self.bound_member(component, maker.into()).unwrap_or(ExprId::UNKNOWN);
            let state = self.out.add(Expr::Call(maker));
            self.extend_list(component, Slot::Fallbacks, &[state]);
        }
    }

    /// `module.exports = …` or `export = …`.
    pub(super) fn export_whole(&mut self, expression: &Expression, span: Span) -> ExprId {
        let exports = self.exports_record();
        if let Expression::ObjectExpression(object) = unfrozen(expression) {
            let placement =
                Placement { is_member: true, is_part: !expression.is_call_expression(), ..Placement::TOP };
            return self.properties(object, exports, placement, None);
        }
        let value = self.unnamed_export(expression, span);
        if self.record_name(value) != Some(names::EXPORTS) {
            self.export(names::WHOLE_MODULE, value, span.start);
        }
        value
    }

    /// What a file that is no module declares, every other file can name. Only TypeScript knows
    /// that they are loaded together, so a plain script's names lead to no edge.
    fn declare_globals(&mut self, program: &Program) {
        let declarations = program.body.iter().filter_map(Statement::as_declaration);
        for name in declarations.flat_map(declared_names) {
            let name = self.text(name);
            for key in [name.to_owned(), BindingKey::Type(name).spelling()] {
                if let Some(bound) = self.out.bound(None, &key) {
                    let value = if self.is_typescript { bound } else { ExprId::UNKNOWN };
                    self.out.bind(None, names::in_record(names::GLOBALS, key), value);
                }
            }
        }
    }

    pub(super) fn finish_exports(mut self, program: &Program) {
        let Exports { listed, wildcards, is_common_js } = std::mem::take(&mut self.exports);
        if !is_common_js && !self.is_component && !self.is_module {
            self.declare_globals(program);
        }
        for (value, offset) in listed {
            let declared = self.declaration_of(value);
            // A variable that stands for a function exports that function too.
            for symbol in [self.named_by(value), declared].map(|it| self.symbol_of(it)).into_iter().flatten()
            {
                self.out.set_exported(symbol, true);
            }
            if self.is_import(declared) && matches!(self.out.expr(declared), Expr::Member(..)) {
                self.out.refer(None, EdgeType::Exports, declared, offset as usize);
            }
        }
        // What is assigned to `exports` belongs to whatever `module.exports` was set to.
        let exports = self.record(names::EXPORTS);
        if let Some(whole) = self.out.bound(None, names::in_record(names::EXPORTS, names::WHOLE_MODULE)) {
            self.extend_list(self.declaration_of(whole), Slot::Fallbacks, &[exports]);
        }
        let spread = self.out.bound(None, names::in_record(names::EXPORTS, Slot::Fallbacks));
        let wildcards = self.out.any_of(wildcards.into_iter().chain(spread));
        if wildcards.is_known() {
            self.out.bind(None, Slot::Wildcards, wildcards);
        }
        let passes_on = |statement: &Statement| {
            matches!(
                statement,
                Statement::ExportAllDeclaration(_)
                    | Statement::ExportFromDeclaration(_)
                    | Statement::ExportNamedDeclaration(_)
            )
        };
        let is_import = |statement: &Statement| matches!(statement, Statement::ImportDeclaration(_));
        if program.body.iter().any(passes_on) && program.body.iter().all(|it| passes_on(it) || is_import(it))
        {
            self.out.set_role(Role::Barrel);
        }
    }
}
