//! What test runners and languages make of a file, by its name and its facts.

mod inert_uses;
mod runnable;
mod runners;
mod set_up;
mod shell;
mod units;
mod unseen_calls;

pub use inert_uses::{Annotations, declaration_test, unevaluated_names};
pub use runnable::{is_inline_test, is_runnable, is_test_support};
pub use runners::{Invocation, Runner, invocation};
pub use set_up::{
    RUNNER_SETTINGS, governed_by, is_packaging_script, is_paper, is_settings_code, may_be_set_up_file,
    naming_part,
};
pub use shell::{ShellCommands, shell_commands};
pub use units::{Runtime, Unit, class_path_of, is_command, is_page, package_files, package_of, unit_of};
pub use unseen_calls::{
    ScopedLine, TestRole, inspections, may_be_plugin, own_lookups, passes_module_on, spelled_module,
};

use crate::extract::{BindingKey, Expr, Facts};
use crate::link::Source;
use crate::model::Category;

const SCRIPTS: &[&str] = &["javascript", "typescript", "vue", "svelte", "astro"];

/// Who is seen to use something.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Users {
    #[default]
    Nobody,
    OnlyTests,
    Product,
}

/// Whether the file is code that we can read, as opposed to data or an unknown language.
pub fn is_program(source: &Source) -> bool {
    source.class.category == Category::Code && source.class.has_known_language()
}

/// Whether the file spells one of these as a module or a part of one, a name or a member.
fn names_any(facts: &Facts, names: &[&str]) -> bool {
    facts.exprs().any(|expr| spells_any(facts, expr, names))
}

fn spells_any(facts: &Facts, expr: Expr, names: &[&str]) -> bool {
    match expr {
        Expr::Module(name) => {
            let module = facts.text(name);
            names.contains(&module) || module.split(['.', '\\']).any(|part| names.contains(&part))
        }
        Expr::Name(name) | Expr::Within(_, name) | Expr::Member(_, name) => {
            names.contains(&BindingKey::without_mark(facts.text(name)))
        }
        _ => false,
    }
}
