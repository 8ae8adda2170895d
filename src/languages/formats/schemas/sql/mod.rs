//! SQL tables and views, read from tokens so that no dialect's extensions lose a statement.

mod query;

use sqlparser::dialect::{Dialect, MySqlDialect, PostgreSqlDialect};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer, TokenizerError};

use super::table_binding;
use crate::extract::{Builder, ParseCache, SymbolId};
use crate::languages::formats::target::{Site, Target, offer};
use crate::languages::formats::{check_size, definition, invalid, lines};
use crate::model::{EdgeType, NodeType, Problem};

const DEFAULT_SCHEMAS: [&str; 3] = ["public", "dbo", "main"];
/// How many words may stand between `CREATE` and what it creates.
const MAX_MODIFIERS: usize = 16;

type Tokens<'t> = &'t [TokenWithSpan];

struct Reader<'b, 's> {
    builder: &'b mut Builder<'s>,
    line_starts: Vec<usize>,
    is_migration: bool,
    defined: rustc_hash::FxHashMap<String, SymbolId>,
}

pub fn migration(builder: &mut Builder, _: &mut ParseCache) -> Result<(), Problem> {
    read(builder, true)
}

pub fn sql(builder: &mut Builder, _: &mut ParseCache) -> Result<(), Problem> {
    read(builder, false)
}

fn read(builder: &mut Builder, is_migration: bool) -> Result<(), Problem> {
    check_size(builder, 2)?;
    // Text that was pasted from a page has spaces that the tokenizer takes for letters.
    let source = &builder.source().replace(|c: char| !c.is_ascii() && c.is_whitespace(), " ");
    // The two differ in how they quote. Only one of them takes a backquote for a quote.
    let mut dialects: [&dyn Dialect; 2] = [&PostgreSqlDialect {}, &MySqlDialect {}];
    if source.lines().any(|line| line.contains('`') && !line.trim_start().starts_with(['-', '*', '/'])) {
        dialects.reverse();
    }
    let tokens =
        tokenize(dialects[0], source).or_else(|error| tokenize(dialects[1], source).map_err(|_| error));
    let tokens = tokens.map_err(|error| invalid("SQL", error.location.line))?;
    let line_starts = lines(builder.source()).map(|(offset, _)| offset).collect();
    let mut reader = Reader { builder, line_starts, is_migration, defined: Default::default() };
    // Some dialects need no semicolon.
    let goes_on = |last: &TokenWithSpan, next: &TokenWithSpan| {
        last.token != Token::SemiColon
            && keyword(next) != Keyword::CREATE
            && (next.span.start.column > 1 || keyword(next) != Keyword::ALTER)
    };
    for statement in tokens.chunk_by(goes_on) {
        reader.statement(statement);
    }
    Ok(())
}

fn tokenize(dialect: &dyn Dialect, source: &str) -> Result<Vec<TokenWithSpan>, TokenizerError> {
    let mut tokens = Tokenizer::new(dialect, source).tokenize_with_location()?;
    tokens.retain(|token| !matches!(token.token, Token::Whitespace(_) | Token::CopyData { .. }));
    Ok(tokens)
}

fn keyword(token: &TokenWithSpan) -> Keyword {
    if let Token::Word(word) = &token.token { word.keyword } else { Keyword::NoKeyword }
}

/// What follows each use of these keywords.
fn after<'t>(tokens: Tokens<'t>, keywords: &'t [Keyword]) -> impl Iterator<Item = Tokens<'t>> {
    (0..tokens.len())
        .filter(move |&index| keywords.contains(&keyword(&tokens[index])))
        .map(move |index| &tokens[index + 1..])
}

/// The name that `tokens` start with, without a default schema, and what follows it.
fn table_name(tokens: Tokens<'_>) -> Option<(String, Tokens<'_>)> {
    let is_filler = |token: &&TokenWithSpan| {
        matches!(keyword(token), Keyword::IF | Keyword::NOT | Keyword::EXISTS | Keyword::ONLY)
    };
    let mut rest = &tokens[tokens.iter().take_while(is_filler).count()..];
    let mut parts = Vec::new();
    loop {
        let is_bracketed = rest.first()?.token == Token::LBracket;
        let length = if is_bracketed {
            rest.iter().take(MAX_MODIFIERS).position(|token| token.token == Token::RBracket)? + 1
        } else {
            1
        };
        let words = rest[usize::from(is_bracketed)..length - usize::from(is_bracketed)].iter().map(|token| {
            match &token.token {
                Token::Word(word) => Some(&*word.value),
                Token::DoubleQuotedString(name) => Some(&**name),
                _ => None,
            }
        });
        parts.push(words.collect::<Option<Vec<_>>>()?.join(" "));
        rest = &rest[length..];
        match rest {
            [next, more @ ..] if next.token == Token::Period && parts.len() < 3 => rest = more,
            _ => break,
        }
    }
    let has_default_schema = parts.len() == 2 && DEFAULT_SCHEMAS.contains(&&*parts[0].to_lowercase());
    Some((parts[usize::from(has_default_schema)..].join("."), rest))
}

impl Reader<'_, '_> {
    fn statement(&mut self, tokens: Tokens) -> Option<()> {
        use Keyword::{
            ALTER, CREATE, DELETE, DROP, FROM, FUNCTION, INDEX, INSERT, INTO, ON, PROCEDURE, REFERENCES,
        };
        use Keyword::{RENAME, TABLE, TEMP, TEMPORARY, TO, TRIGGER, UPDATE, VIEW};
        let kinds = [
            TABLE,
            VIEW,
            INDEX,
            TRIGGER,
            FUNCTION,
            PROCEDURE,
            TEMP,
            TEMPORARY,
            INTO,
            FROM,
            Keyword::POLICY,
            Keyword::AS,
            Keyword::FOR,
        ];
        let position = tokens.iter().take(MAX_MODIFIERS).position(|token| kinds.contains(&keyword(token)));
        let (kind, rest) =
            position.map_or((Keyword::NoKeyword, tokens), |at| (keyword(&tokens[at]), &tokens[at + 1..]));
        match (keyword(&tokens[0]), kind) {
            (CREATE, TABLE | VIEW) => {
                let (name, body) = table_name(rest)?;
                let symbol = self.define(&name, if kind == VIEW { "view" } else { "table" }, tokens);
                match kind {
                    VIEW => self.link_tables(Some(symbol), query::tables(body)),
                    _ => self.link_tables(Some(symbol), after(body, &[REFERENCES])),
                }
            }
            (ALTER, TABLE) => {
                let (name, body) = table_name(rest)?;
                self.change(&name, tokens);
                self.link_tables(
                    self.defined.get(&table_binding(&name)).copied(),
                    after(body, &[REFERENCES]),
                );
                if let [rename, to, new @ ..] = body
                    && [keyword(rename), keyword(to)] == [RENAME, TO]
                {
                    self.define(&table_name(new)?.0, "table", tokens);
                }
            }
            (CREATE, INDEX | TRIGGER | Keyword::POLICY) => {
                self.change(&table_name(after(rest, &[ON]).next()?)?.0, tokens)
            }
            (RENAME, TABLE) => {
                for pair in rest.split(|token| token.token == Token::Comma) {
                    let (old, to_new) = table_name(pair)?;
                    self.change(&old, pair);
                    self.define(&table_name(to_new.get(1..)?)?.0, "table", pair);
                }
            }
            (DROP, TABLE | VIEW) if self.is_migration => {
                let names = rest.split(|token| token.token == Token::Comma).filter_map(table_name);
                names.for_each(|(name, _)| self.change(&name, tokens));
            }
            (INSERT, INTO) | (DELETE, FROM) if self.is_migration => self.change(&table_name(rest)?.0, tokens),
            (UPDATE, _) if self.is_migration => self.change(&table_name(&tokens[1..])?.0, tokens),
            _ => {}
        }
        Some(())
    }

    /// Near enough for finding the line: columns count characters.
    fn offset(&self, location: sqlparser::tokenizer::Location) -> usize {
        let source = self.builder.source();
        let start = self.line_starts.get(location.line as usize - 1).map_or(source.len(), |&start| start);
        (start + location.column as usize - 1).min(source.len())
    }

    fn define(&mut self, name: &str, label: &'static str, statement: Tokens) -> SymbolId {
        let span = self.offset(statement[0].span.start)..self.offset(statement[statement.len() - 1].span.end);
        let site = Site::file(span.start);
        let symbol = self.builder.define(definition(NodeType::Table, label, name, span));
        self.defined.insert(table_binding(name), symbol);
        let value = offer(self.builder, table_binding(name), symbol);
        site.link(
            self.builder,
            if self.is_migration { EdgeType::Migrates } else { EdgeType::DefinesSchema },
            value,
        );
        symbol
    }

    /// A schema that goes on to alter its own tables migrates nothing.
    fn change(&mut self, name: &str, statement: Tokens) {
        let binding = table_binding(name);
        if !self.defined.contains_key(&binding) {
            Site::file(self.offset(statement[0].span.start)).refer(
                self.builder,
                EdgeType::Migrates,
                Target::Table,
                &binding,
            );
        }
    }

    fn link_tables<'t>(&mut self, from: Option<SymbolId>, uses: impl IntoIterator<Item = Tokens<'t>>) {
        for rest in uses {
            if let Some((name, _)) = table_name(rest) {
                let site = Site { from, offset: self.offset(rest[0].span.start) };
                site.refer(self.builder, EdgeType::DependsOn, Target::Table, &table_binding(&name));
            }
        }
    }
}
