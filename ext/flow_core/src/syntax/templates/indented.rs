//! What Haml and Slim share: indentation opens and closes Ruby's blocks.

use std::sync::LazyLock;

use regex::Regex;

use super::ruby::{Ruby, before};
use crate::name::is_among;

pub(super) struct Outline<'r, 'a> {
    pub ruby: &'r mut Ruby<'a>,
    /// Of the line at hand.
    indent: usize,
    /// The indentation of each line of code that still needs its `end`.
    open: Vec<usize>,
}

/// Reads from a line's first letter, and gives what follows the last piece that it has read.
pub(super) type Line = for<'a> fn(&mut Outline<'_, 'a>, &'a str) -> &'a str;

/// A line that starts with `comment` ends no block, so it can stand before an `else`.
pub(super) fn translate<'a>(mut rest: &'a str, ruby: &mut Ruby<'a>, line: Line, comment: &str) {
    let mut outline = Outline { ruby, indent: 0, open: vec![] };
    while let Some((indent, text)) = first_line(rest) {
        let is_ended = |opener: &mut usize| *opener > indent || *opener == indent && !continues(text);
        let is_silent = text.strip_prefix(comment).is_some_and(|rest| !rest.starts_with(['!', '[']));
        while !is_silent && outline.open.pop_if(is_ended).is_some() {
            outline.ruby.put_on_next_line("end;");
        }
        outline.indent = indent;
        rest = split_line(line(&mut outline, text)).1;
    }
    outline.ruby.put_on_next_line(&"end;".repeat(outline.open.len()));
}

impl<'a> Outline<'_, 'a> {
    /// One statement. With `implies_do`, the lines under it are its block even where it does not say so.
    pub fn script(&mut self, code: &'a str, rest: &'a str, is_shown: bool, implies_do: bool) {
        let (code, next) = (code.trim(), first_line(split_line(rest).1));
        let has_body = next.is_some_and(|(indent, _)| indent > self.indent);
        let value =
            code.split_once(" = ").filter(|(name, _)| first_word(name) == *name).map_or(code, |(_, value)| value);
        let is_compound = is_among("if unless case begin", first_word(value)) && !code.ends_with("end");
        if is_among(CONTINUATIONS, first_word(code)) {
            self.open.pop_if(|_| first_word(code) == "end");
            self.ruby.put("", code, "");
        } else if is_compound || has_body && !code.starts_with('#') || opens_block(code) {
            let lacks_do = implies_do && !is_compound && !opens_block(code);
            self.open.push(self.indent);
            self.ruby.put("", code, if lacks_do { " do" } else { "" });
        } else if is_shown {
            self.ruby.put("\"#{", code, "");
            self.ruby.put_on_next_line("}\";");
        } else {
            self.ruby.put("", code, "");
        }
    }

    /// Splits after the rest of this line and all the lines that are indented under it.
    pub fn with_lines_under(&self, text: &'a str) -> (&'a str, &'a str) {
        let mut rest = split_line(text).1;
        while let Some((_, line)) = first_line(rest).filter(|(indent, _)| *indent > self.indent) {
            rest = split_line(line).1;
        }
        (before(text, rest), rest)
    }

    /// The lines under a filter such as `ruby` or `javascript`.
    pub fn embedded(&mut self, language: &str, text: &'a str) -> &'a str {
        let (body, rest) = self.with_lines_under(text);
        match language {
            "ruby" => self.ruby.put("", body, ""),
            "erb" => super::erb::translate(body, self.ruby),
            _ => self.ruby.interpolations(body),
        }
        rest
    }
}

const CONTINUATIONS: &str = "else elsif when in rescue ensure end";

fn continues(line: &str) -> bool {
    line.strip_prefix('-').is_some_and(|code| is_among(CONTINUATIONS, first_word(code.trim_start_matches([' ', '\t']))))
}

pub(super) fn first_word(code: &str) -> &str {
    before(code, code.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_'))
}

pub(super) fn opens_block(code: &str) -> bool {
    static OPENER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:[\s)]do|\{)(?:\s*\|[^|]*\|)?\s*(?:#[^\n"'{}]*)?\s*\z"#).expect("a valid pattern")
    });
    (code.contains("do") || code.contains('{')) && OPENER.is_match(code)
}

/// The second part starts at the line break.
pub(super) fn split_line(text: &str) -> (&str, &str) {
    text.split_at(text.find('\n').unwrap_or(text.len()))
}

/// Splits after the first line that is not `unfinished`.
pub(super) fn joined_lines(text: &str, unfinished: impl Fn(&str) -> bool) -> (&str, &str) {
    let (mut line, mut rest) = split_line(text);
    while let Some((_, next)) = first_line(rest).filter(|_| unfinished(line.trim_end())) {
        (line, rest) = split_line(next);
    }
    (before(text, rest), rest)
}

/// The indentation of the first line that is not blank, and the text from its first letter on.
fn first_line(text: &str) -> Option<(usize, &str)> {
    let line = Some(text.trim_ascii_start()).filter(|line| !line.is_empty())?;
    let spaces = before(text, line).rsplit('\n').next()?;
    Some((spaces.chars().map(|space| if space == '\t' { 4 } else { 1 }).sum(), line))
}
