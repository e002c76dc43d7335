//! One line of Haml.

use super::indented::{Outline, first_word, joined_lines, opens_block, split_line};
use super::ruby::{before, until_closed, until_quote};

pub(super) fn line<'a>(outline: &mut Outline<'_, 'a>, text: &'a str) -> &'a str {
    match text.as_bytes() {
        [b'-', b'#', ..] => outline.with_lines_under(text).1,
        [b'-', ..] => script(outline, &text[1..], false),
        [b':', ..] => outline.embedded(first_word(&text[1..]), split_line(text).1),
        [b'#', b'{' | b'@' | b'$', ..] => content(outline, text),
        [b'%' | b'.' | b'#', ..] => tag(outline, text),
        // The backslash only takes the meaning from the line's first letter.
        [b'\\', b'#', ..] => plain(outline, text),
        _ => content(outline, text),
    }
}

fn tag<'a>(outline: &mut Outline<'_, 'a>, text: &'a str) -> &'a str {
    let mut rest = text[1..].trim_start_matches(|letter: char| letter.is_alphanumeric() || "-_:.#@".contains(letter));
    loop {
        let (inner, opener) = (rest.get(1..).unwrap_or_default(), rest.bytes().next());
        let code = match opener {
            Some(b'{') => hash_end(inner),
            Some(b'[') => until_closed(inner, ['[', ']']),
            Some(b'(') => {
                rest = html_attributes(outline, inner);
                continue;
            }
            _ => return content(outline, rest.trim_start_matches(['<', '>'])),
        };
        // Brackets that are never closed are left for the parser to report.
        let (code, after) = code.unwrap_or_else(|| split_line(rest));
        outline.ruby.put("[", &code[..0], "");
        put_without_bars(outline, code);
        outline.ruby.put("", &after[..0], "];");
        rest = after;
    }
}

/// A brace inside a string or a comment does not count.
fn hash_end(text: &str) -> Option<(&str, &str)> {
    let (mut rest, mut depth) = (text, 1);
    loop {
        rest = &rest[rest.find(['{', '}', '"', '\'', '#'])?..];
        let (letter, after) = (rest.chars().next()?, &rest[1..]);
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        if depth == 0 {
            return Some((before(text, rest), after));
        }
        rest = match letter {
            '"' | '\'' => until_quote(after, letter)?.1,
            '#' if after.starts_with(' ') => split_line(after).1,
            _ => after,
        };
    }
}

/// `(href=link title="#{name}")`, from after its opening bracket.
fn html_attributes<'a>(outline: &mut Outline<'_, 'a>, mut rest: &'a str) -> &'a str {
    while let Some(index) = rest.find(['=', ')']) {
        let (is_end, value) = (rest[index..].starts_with(')'), &rest[index + 1..]);
        if is_end {
            return value;
        }
        let value = value.trim_start();
        let quoted =
            value.chars().next().filter(|it| matches!(it, '"' | '\'')).and_then(|it| until_quote(&value[1..], it));
        rest = match quoted {
            Some((text, after)) => {
                outline.ruby.interpolations(text);
                after
            }
            None => {
                let after = value.trim_start_matches(|it: char| it.is_alphanumeric() || "_@$".contains(it));
                outline.ruby.show(before(value, after));
                after
            }
        };
    }
    &rest[rest.len()..]
}

/// What stands after a tag, or alone on a line.
fn content<'a>(outline: &mut Outline<'_, 'a>, text: &'a str) -> &'a str {
    let unmarked = text.strip_prefix(['&', '!']).unwrap_or(text);
    match unmarked.strip_prefix(['=', '~']) {
        Some(code) if !unmarked.starts_with("==") => script(outline, code, true),
        _ => plain(outline, text),
    }
}

fn plain<'a>(outline: &mut Outline<'_, 'a>, text: &'a str) -> &'a str {
    let (line, rest) = split_line(text);
    outline.ruby.interpolations(line);
    rest
}

/// Code goes on after a comma, and through lines that all end in a bar.
fn script<'a>(outline: &mut Outline<'_, 'a>, text: &'a str, is_shown: bool) -> &'a str {
    let (first, mut rest) = split_line(text);
    if !has_bar(first) {
        let (code, rest) = joined_lines(text, is_unfinished);
        outline.script(code, rest, is_shown, false);
        return rest;
    }
    while let (line, after) = split_line(rest.trim_ascii_start())
        && has_bar(line)
    {
        rest = after;
    }
    if is_unfinished(before(text, rest).trim_end().trim_end_matches('|').trim_end()) {
        rest = joined_lines(rest.trim_ascii_start(), is_unfinished).1;
    }
    let code = before(text, rest).trim_end().trim_end_matches('|');
    let (earlier, last) = code.split_at(code.rfind('\n').map_or(0, |end| end + 1));
    put_without_bars(outline, earlier);
    outline.script(last, rest, is_shown && earlier.is_empty(), false);
    rest
}

fn is_unfinished(line: &str) -> bool {
    line.ends_with(',') && !line.ends_with(" ?,")
}

fn has_bar(line: &str) -> bool {
    line.trim_end().ends_with(" |") && !opens_block(line)
}

/// A bar at the end of a line becomes Ruby's backslash.
fn put_without_bars<'a>(outline: &mut Outline<'_, 'a>, code: &'a str) {
    for line in code.split_inclusive('\n') {
        match line.trim_end().strip_suffix('|').filter(|_| has_bar(line)) {
            Some(start) => outline.ruby.put("", start, "\\"),
            None => outline.ruby.put("", line, ""),
        }
    }
}
