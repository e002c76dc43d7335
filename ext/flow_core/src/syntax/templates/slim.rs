//! One line of Slim.

use super::indented::{Outline, first_word, joined_lines, split_line};
use super::ruby::{before, until_closed};
use crate::name::is_among;

const ENGINES: &str = "asciidoc builder coffee css erb javascript less markdown nokogiri rdoc ruby sass scss textile";
const BRACKETS: [[char; 2]; 3] = [['(', ')'], ['[', ']'], ['{', '}']];

pub(super) fn line<'a>(outline: &mut Outline<'_, 'a>, text: &'a str) -> &'a str {
    match text.as_bytes() {
        [b'/', b'!', ..] | [b'|' | b'\'', ..] => outline.embedded("", text),
        [b'/', b'[', ..] => text,
        [b'/', ..] => outline.with_lines_under(text).1,
        [b'<', ..] => {
            outline.ruby.interpolations(split_line(text).0);
            text
        }
        [b'-', ..] => script(outline, &text[1..], false),
        [b'=', ..] => output(outline, text),
        _ => tags(outline, text),
    }
}

/// One tag, or several on a line, as in `li: a href=path`.
fn tags<'a>(outline: &mut Outline<'_, 'a>, mut text: &'a str) -> &'a str {
    loop {
        let (word, own_line) = (first_word(text), split_line(text).0);
        if is_among(ENGINES, word) && (text[word.len()..].starts_with(':') || own_line.trim_end().ends_with(':')) {
            return outline.embedded(word, text.split_once(':').map_or(text, |(_, body)| body));
        }
        let name = before(text, text.trim_start_matches(|it: char| it.is_alphanumeric() || "-_:.#/".contains(it)));
        let after_name = text[name.trim_end_matches([':', '/']).len()..].trim_start_matches(['<', '>', '\'']);
        let rest = attributes(outline, after_name).trim_start_matches([' ', '\t']);
        match rest.as_bytes() {
            [b':', ..] => text = rest[1..].trim_start_matches([' ', '\t']),
            [b'=', ..] => return output(outline, rest),
            _ if split_line(rest).0.trim().is_empty() => return rest,
            _ => return outline.embedded("", rest),
        }
    }
}

/// Inside brackets they may go on over several lines.
fn attributes<'a>(outline: &mut Outline<'_, 'a>, text: &'a str) -> &'a str {
    let start = text.trim_start_matches([' ', '\t']);
    let close = BRACKETS.iter().find(|[open, _]| start.starts_with(*open)).map(|[_, close]| *close);
    let is_gap = |letter: char| matches!(letter, ' ' | '\t') || close.is_some() && letter.is_whitespace();
    let mut rest = if close.is_some() { &start[1..] } else { text };
    loop {
        let next = rest.trim_start_matches(is_gap);
        if let Some(after) = close.and_then(|close| next.strip_prefix(close)) {
            return after;
        }
        let after_name = next.trim_start_matches(|it: char| !it.is_whitespace() && !"\"'<>/=()[]{}".contains(it));
        let has_name = after_name.len() < next.len();
        rest = match (next.strip_prefix('*'), after_name.trim_start_matches(is_gap).strip_prefix('=')) {
            (Some(splat), _) if !splat.starts_with(char::is_whitespace) => value(outline, splat, close),
            (_, Some(given)) if has_name => {
                value(outline, given.trim_start_matches('=').trim_start_matches(is_gap), close)
            }
            _ if has_name && close.is_some() => after_name,
            _ => return rest,
        };
    }
}

/// Code ends at the first space outside its brackets.
fn value<'a>(outline: &mut Outline<'_, 'a>, text: &'a str, close: Option<char>) -> &'a str {
    let quote = text.chars().next().filter(|first| matches!(first, '"' | '\''));
    if let Some((inner, after)) = quote.and_then(|quote| until_quote_outside_braces(&text[1..], quote)) {
        outline.ruby.interpolations(inner);
        return after;
    }
    let mut rest = text;
    while let Some(letter) = rest.chars().next().filter(|&it| !it.is_whitespace() && Some(it) != close) {
        rest = &rest[letter.len_utf8()..];
        if let Some(&pair) = BRACKETS.iter().find(|[open, _]| *open == letter) {
            rest = until_closed(rest, pair).map_or(&rest[rest.len()..], |(_, after)| after);
        }
    }
    outline.ruby.show(before(text, rest));
    rest
}

/// Slim counts every brace in a quoted value, and a backslash hides no quote.
fn until_quote_outside_braces(text: &str, quote: char) -> Option<(&str, &str)> {
    let mut depth = 0;
    for (index, letter) in text.char_indices() {
        match letter {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ if letter == quote && depth == 0 => return Some((&text[..index], &text[index + 1..])),
            _ => {}
        }
    }
    None
}

fn output<'a>(outline: &mut Outline<'_, 'a>, text: &'a str) -> &'a str {
    script(outline, text.trim_start_matches('=').trim_start_matches(['<', '>', '\'']), true)
}

fn script<'a>(outline: &mut Outline<'_, 'a>, text: &'a str, is_shown: bool) -> &'a str {
    let (code, rest) = joined_lines(text, |line| line.ends_with([',', '\\']));
    outline.script(code, rest, is_shown, true);
    rest
}
