//! Keeps the app's text from being read as Markdown, Mermaid or HTML.

use std::fmt::Write;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::text::{clip, one_line};

const LABEL_WIDTH: usize = 70;

/// One line in which nothing is markup. Only what could be is escaped, since many read Markdown as plain text.
pub fn escape(text: &str) -> String {
    let characters: Vec<char> = one_line(text).chars().collect();
    let mut escaped = String::with_capacity(text.len());
    for (position, &character) in characters.iter().enumerate() {
        let before = position.checked_sub(1).map(|previous| characters[previous]);
        let after = characters.get(position + 1).copied();
        let is_markup = match character {
            '\\' | '|' | '`' | '*' | '~' | '$' => true,
            '_' => !(before.is_some_and(char::is_alphanumeric) && after.is_some_and(char::is_alphanumeric)),
            '<' => after != Some(' '),
            '&' => after.is_some_and(|next| next.is_alphanumeric() || next == '#'),
            '(' | ':' => before == Some(']'),
            '#' => before == Some(' '),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\').into_iter().chain([character]));
    }
    escaped
}

/// For a page that may be posted on a pull request, where `@admin` mentions someone unless it stands in code.
pub fn without_mentions(markdown: &str) -> String {
    static MENTION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\B@(?:[[:alnum:]@]|\\?_)+").expect("a valid pattern"));
    MENTION.replace_all(markdown, |found: &Captures| format!("`{}`", found[0].replace('\\', ""))).into()
}

pub fn list_item(text: &str) -> String {
    let text = escape(text);
    // A list item's first sign, even after digits, could start a heading, a quote or another list.
    let (digits, rest) = text.split_at(text.find(|sign: char| !sign.is_ascii_digit()).unwrap_or(0));
    let starts_block = rest.starts_with(['#', '-', '+', '>', '=', '[', '.', ')']);
    format!("- {digits}{}{rest}", if starts_block { "\\" } else { "" })
}

/// Text in which Mermaid finds no statement, comment, directive, HTML or formula.
pub fn label(text: &str) -> String {
    let text = clip(&one_line(text), LABEL_WIDTH);
    let mut label = String::with_capacity(text.len());
    for (position, character) in text.char_indices() {
        // Mermaid reads `wrap:` as a setting, and drops the last `;` of a line that has `style` or `classDef` in it.
        let starts = |word: &str| {
            text.get(position..position + word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        let is_word = position == 0 && [":", "wrap:", "nowrap:"].into_iter().any(starts)
            || text.contains(':') && ["style", "classDef"].into_iter().any(starts);
        if is_word || "#;%<>&$`\"\\{}".contains(character) {
            let _ = write!(label, "#{};", u32::from(character));
        } else {
            label.push(character);
        }
    }
    if label.is_empty() { "#32;".to_owned() } else { label }
}

/// One line as the content of an HTML element.
pub fn html_text(text: &str) -> String {
    one_line(text).replace('&', "&amp;").replace('<', "&lt;")
}
