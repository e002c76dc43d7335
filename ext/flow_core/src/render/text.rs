//! Makes source text safe to print on one line, and measures it.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};

use crate::Name;
use crate::document::{Document, EffectKind, Operation, status};

/// What a path must have escaped in a URL.
pub const URL_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

/// One line with nothing that a terminal would obey: white space is squeezed and control characters are spelled out.
pub fn one_line(text: &str) -> String {
    let is_plain = text.bytes().fold(true, |so_far, byte| so_far & matches!(byte, b' '..=b'~'));
    if is_plain && !text.contains("  ") {
        return text.trim_matches(' ').to_owned();
    }
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        for character in word.chars() {
            if is_command(character) {
                line.extend(character.escape_unicode());
            } else {
                line.push(character);
            }
        }
    }
    line
}

/// A control character, or one that reorders the text around it.
fn is_command(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The same JSON with the commands outside ASCII escaped, which JSON allows to stand as they are.
pub fn safe_json(json: String) -> String {
    if json.is_ascii() {
        return json;
    }
    let found: BTreeSet<char> =
        json.chars().filter(|&character| !character.is_ascii() && is_command(character)).collect();
    found.into_iter().fold(json, |json, command| json.replace(command, &format!("\\u{:04x}", u32::from(command))))
}

pub fn width(text: &str) -> usize {
    text.chars().count()
}

/// At most `limit` characters, the last being `…` when some were cut.
pub fn clip(text: &str, limit: usize) -> String {
    if width(text) <= limit {
        return text.to_owned();
    }
    text.chars().take(limit.saturating_sub(1)).chain((limit > 0).then_some('…')).collect()
}

/// The same with the start and the end kept, which say most of a chain or a path.
pub fn clip_middle(text: &str, limit: usize) -> String {
    let (length, end) = (width(text), limit * 2 / 3);
    if length <= limit {
        text.to_owned()
    } else {
        clip(text, limit - end) + &text.chars().skip(length - end).collect::<String>()
    }
}

/// `1 step`, `2 steps`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn join<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

/// The first `limit` of `items`, and a count of the rest: `a`, `b`, `3 more`.
pub fn some_of(items: impl IntoIterator<Item = String>, limit: usize) -> Vec<String> {
    let mut items = items.into_iter();
    let mut some: Vec<String> = items.by_ref().take(limit).collect();
    let rest = items.count();
    some.extend((rest > 0).then(|| format!("{rest} more")));
    some
}

/// As many as fit in `room` characters with their separators, at least one, and a count of the rest.
pub fn fitting(items: impl IntoIterator<Item = String>, room: usize) -> Vec<String> {
    const SEPARATOR: usize = 3;
    const COUNT: usize = 10;
    let (items, mut used): (Vec<String>, _) = (items.into_iter().collect(), 0);
    if items.iter().map(|item| width(item) + SEPARATOR).sum::<usize>() <= room.saturating_add(SEPARATOR) {
        return items;
    }
    let fits = |item: &&String| {
        used += width(item) + SEPARATOR;
        used + COUNT <= room + SEPARATOR
    };
    let kept = items.iter().take_while(fits).count();
    some_of(items, kept.max(1))
}

/// `RecordNotFound` for `ActiveRecord::RecordNotFound`.
pub fn last_segment(class: Name) -> &'static str {
    class.as_str().rsplit("::").next().unwrap_or_default()
}

/// `201 Created`.
pub fn status_text(code: u16) -> String {
    status::reason_phrase(code).map_or_else(|| code.to_string(), |phrase| format!("{code} {phrase}"))
}

/// `insert orders`, `enqueue ShipJob`, `http Net::HTTP.post`.
pub fn effect_text(kind: EffectKind, name: &str) -> String {
    let has_verb = matches!(kind, EffectKind::Write | EffectKind::Io)
        && name.split_once(' ').is_some_and(|(verb, _)| verb.chars().all(|letter| letter.is_ascii_lowercase()));
    if has_verb { name.to_owned() } else { format!("{} {}", kind.word(), name.trim_start_matches("broadcast_")) }
}

/// The same, with a mailer's action where `operation` gives it: `enqueue OrderMailer#receipt`.
pub fn effect_phrase(operation: &Operation, kind: EffectKind, name: Name) -> String {
    let is_action = |detail: &Name| detail.strip_prefix(name.as_str()).is_some_and(|rest| rest.starts_with('#'));
    effect_text(kind, &operation.detail.filter(is_action).unwrap_or(name))
}

pub const GUESS_NOTE: &str = "~ marks a guess.";

/// Puts the sign of something that is not certain before `text`.
pub fn marked(text: &str, guess: bool) -> String {
    if guess { format!("~{text}") } else { text.to_owned() }
}

/// The sign stands first, after the verb or after a comma. Anywhere else a `~` is Ruby's.
pub fn is_marked(phrase: &str) -> bool {
    phrase.split(", ").chain(phrase.split(' ').nth(1)).any(|part| part.starts_with('~'))
}

/// `POST /orders → OrdersController#create`.
pub fn title(document: &Document) -> String {
    let Some(route) = &document.route else { return document.entry_point.clone() };
    // An entry point that was given as a URL would only repeat the route.
    let id = document.steps.first().and_then(|entry| entry.id);
    format!("{} {} → {}", route.verb, route.path, id.map_or(document.entry_point.as_str(), |id| id.as_str()))
}
