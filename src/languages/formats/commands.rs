//! The project files that a shell command runs. Its other words are values, and are dropped.

use super::target::{Site, Target, member_or_whole};
use super::{MAX_NESTING, paths};
use crate::extract::{Builder, ExprId};
use crate::languages::working_folder::{Move, WorkingFolder};
use crate::model::{EdgeType, path};

/// Programs whose first operand is the file that they run.
const INTERPRETERS: [&str; 19] = [
    ".", "source", "sh", "bash", "zsh", "pwsh", "python", "python3", "pytest", "node", "tsx", "ts-node",
    "bun", "deno", "ruby", "perl", "php", "go", "fastapi",
];
/// Words that only lead up to the program or its operand.
const LEAD_INS: [&str; 20] = [
    "sudo", "exec", "env", "time", "if", "then", "else", "do", "!", "{", "run", "uv", "poetry", "pipenv",
    "npx", "pnpm", "yarn", "bundle", "dotenv", "xvfb-run",
];

/// How to link what a script runs.
#[derive(Clone, Copy)]
pub struct Runs<'a> {
    pub site: Site,
    pub edge_type: EdgeType,
    /// The file at a path, which starts with the working folder.
    pub locate: &'a dyn Fn(&mut Builder, &str) -> ExprId,
    pub folder: &'a str,
}

impl Runs<'_> {
    pub fn script(self, builder: &mut Builder, script: &str) {
        let is_known = self.folder.is_empty() || paths::is_relative(self.folder);
        let mut folder = WorkingFolder::new(is_known.then(|| self.folder.to_owned()));
        // For each open bracket, the command and the folder to go on with after it.
        let (mut command, mut outer) = (String::new(), Vec::new());
        let mut quote = None;
        for line in script.replace("\\\n", " ").lines() {
            for c in line.chars() {
                match c {
                    _ if quote.is_some() => {
                        quote = quote.filter(|&open| open != c);
                        command.push(c);
                    }
                    '#' if command.chars().next_back().is_none_or(char::is_whitespace) => break,
                    ';' | '&' | '|' => self.follow(builder, &std::mem::take(&mut command), &mut folder),
                    '(' if outer.len() < MAX_NESTING => {
                        // An array's words run nothing.
                        let inner =
                            if command.ends_with('=') { WorkingFolder::new(None) } else { folder.clone() };
                        outer.push((std::mem::take(&mut command), std::mem::replace(&mut folder, inner)));
                    }
                    ')' if let Some((before, outer_folder)) = outer.pop() => {
                        self.follow(builder, &command, &mut folder);
                        // One word may be part of a path, or `$(MAKE)`.
                        let word = if command.contains(' ') { "?" } else { &command };
                        (command, folder) = (before + "(" + word + ")", outer_folder);
                    }
                    _ => {
                        quote = Some(c).filter(|c| matches!(c, '"' | '\''));
                        command.push(c);
                    }
                }
            }
            quote = None;
            self.follow(builder, &std::mem::take(&mut command), &mut folder);
        }
    }

    fn follow(self, builder: &mut Builder, command: &str, folder: &mut WorkingFolder) {
        let words = shlex::split(command).unwrap_or_default();
        let words: Vec<_> = words.iter().map(String::as_str).skip_while(|word| is_lead_in(word)).collect();
        let [program, arguments @ ..] = &words[..] else { return };
        match (Move::of(program), folder.path.as_deref()) {
            (Some(step), from) => {
                let to = arguments.first().copied().unwrap_or_default();
                let destination = from.filter(|_| paths::is_relative(to)).map(|from| path::join(from, to));
                folder.follow(step, to, destination);
            }
            (None, Some(folder)) => Runs { folder, ..self }.command(builder, program, arguments),
            (None, None) => {}
        }
    }

    fn command(self, builder: &mut Builder, program: &str, arguments: &[&str]) {
        let option =
            |names: &[&str]| arguments.windows(2).find(|pair| names.contains(&pair[0])).map(|pair| pair[1]);
        let name = path::file_name(program);
        match (name, arguments) {
            ("make" | "$(MAKE)" | "${MAKE}", _) => self.make(
                builder,
                option(&["-C"]).unwrap_or(""),
                option(&["-f"]).unwrap_or("Makefile"),
                arguments,
            ),
            ("docker" | "podman" | "docker-compose", [action, ..])
                if name == "docker-compose" || matches!(*action, "build" | "buildx" | "compose") =>
            {
                let files = arguments.windows(2).filter(|pair| matches!(pair[0], "-f" | "--file"));
                files.for_each(|pair| self.file(builder, pair[1]));
            }
            ("python" | "python3", ["-m", module, ..]) if paths::is_dotted_name(module) => {
                let main = Target::Python.expr(builder, &format!("{module}.__main__"));
                let plain = Target::Python.expr(builder, module);
                let target = builder.any_of([main, plain]);
                self.site.link(builder, self.edge_type, target);
            }
            _ if INTERPRETERS.contains(&name) => {
                let operand = arguments.iter().find(|word| !is_lead_in(word));
                if let Some(file) = operand.filter(|word| paths::is_plain(word)) {
                    self.file(builder, file);
                }
            }
            _ if program.starts_with("./")
                || program.starts_with("../")
                || (program.contains('/') && paths::is_plain(program)) =>
            {
                self.file(builder, program)
            }
            _ => {}
        }
    }

    fn file(self, builder: &mut Builder, file: &str) {
        let place = path::join(self.folder, file);
        if paths::is_relative(file) && paths::is_relative(&place) {
            let target = (self.locate)(builder, &place);
            self.site.link(builder, self.edge_type, target);
        }
    }

    fn make(self, builder: &mut Builder, folder: &str, makefile: &str, arguments: &[&str]) {
        let place = path::join(self.folder, &path::join(folder, makefile));
        if !paths::is_relative(&place) || folder.starts_with('/') || makefile.starts_with('/') {
            return;
        }
        let file = (self.locate)(builder, &place);
        // What follows one of these may be the rest of a value.
        let words =
            arguments.iter().take_while(|word| !word.contains(['>', '#', '`']) && !word.contains("{{"));
        let is_goal = |word: &&&str| {
            word.starts_with(char::is_alphabetic)
                && paths::is_relative(word)
                && ![folder, makefile].contains(word)
        };
        let goals: Vec<_> = words.filter(is_goal).map(|goal| member_or_whole(builder, file, goal)).collect();
        for target in if goals.is_empty() { vec![file] } else { goals } {
            self.site.link(builder, self.edge_type, target);
        }
    }
}

fn is_lead_in(word: &str) -> bool {
    LEAD_INS.contains(&word) || word.contains('=') || word.starts_with('-')
}
