//! The text of `check`. Each finding is a line that starts with its `path:line`.

use super::entries::relation;
use super::{Report, count};
use crate::query::check::{BrokenRule, Check, ForbiddenCycle, ForbiddenImport};

impl Report<'_> {
    pub(super) fn check(&mut self, Check { broken, forbidden, cycles, possible, problems }: &Check) {
        self.problems(problems);
        self.list("", broken, |report, link| match (&*link.relation, link.via.starts_with("function:")) {
            ("implements", true) => {
                format!("{}  lost {}, which its base requires", report.user(link), link.via_name)
            }
            ("converts", _) => report.possible_use(link),
            _ => format!(
                "{}  {} {}, which it no longer finds",
                report.user(link),
                relation(link),
                link.via_name
            ),
        });
        self.list("", forbidden, |report, ForbiddenImport { link, rule }| {
            let imported = report.working_dir.path(&link.via_name);
            format!("{}  {} {imported}: {}", report.user(link), relation(link), report.rule(rule))
        });
        for ForbiddenCycle { example, rule } in &cycles.items {
            let line = example.steps.first().and_then(|step| step.lines.first()).copied().unwrap_or(1);
            self.lines.push(format!(
                "{}  closes a cycle: {}",
                self.item_at(&example.start, line),
                self.rule(rule)
            ));
            self.chain("  ", example);
        }
        self.more("", cycles.more, "more");
        self.section("possible", possible, Self::possible_use);
        let findings = broken.total() + forbidden.total() + cycles.total();
        self.has_findings = findings > 0;
        self.remarks.push(if findings == 0 { "no findings".into() } else { count(findings, "finding") });
    }

    fn rule(&self, BrokenRule { line, text }: &BrokenRule) -> String {
        format!("{text} ({}:{line})", self.working_dir.path("freshgraph.toml"))
    }
}
