//! Route paths: how Rails tidies them, and the parts that they are made of.

use std::sync::LazyLock;

use percent_encoding::percent_encode_byte;
use regex::Regex;

/// Stands for a part of a path that is only known when the app runs.
pub const UNKNOWN: &str = "*?";

pub const FORMAT: &str = "(.:format)";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part<'a> {
    Text(&'a str),
    /// `:id`
    Segment(&'a str),
    /// `*path`
    Glob(&'a str),
    /// [`UNKNOWN`], with the slash before it.
    Unknown,
    Open,
    Close,
}

pub fn parts(mut path: &str) -> impl Iterator<Item = Part<'_>> {
    std::iter::from_fn(move || {
        let first = path.chars().next()?;
        let after = &path[first.len_utf8()..];
        let name = &after[..after.find(|letter| !is_word(letter)).unwrap_or(after.len())];
        let (part, length) = match first {
            '/' if after.starts_with(UNKNOWN) => (Part::Unknown, 1 + UNKNOWN.len()),
            '(' => (Part::Open, 1),
            ')' => (Part::Close, 1),
            ':' if !name.is_empty() => (Part::Segment(name), 1 + name.len()),
            '*' if !name.is_empty() => (Part::Glob(name), 1 + name.len()),
            _ => {
                let length = after.find(['/', '(', ')', ':', '*']).map_or(path.len(), |end| end + first.len_utf8());
                (Part::Text(&path[..length]), length)
            }
        };
        path = &path[length..];
        Some(part)
    })
}

pub fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

pub fn has_parameter(path: &str, name: &str) -> bool {
    parts(path).any(|part| part == Part::Segment(name) || part == Part::Glob(name))
}

/// Whether Rails adds an optional format to this path.
pub fn takes_format(path: &str) -> bool {
    !path.ends_with('/') && !path.ends_with(".:format") && !path.trim_end_matches(')').ends_with("(.:format")
}

/// One slash at the start, none at the end and none doubled.
pub fn squeeze(path: &str) -> String {
    let tidy: String =
        path.split('/').filter(|segment| !segment.is_empty()).flat_map(|segment| ["/", segment]).collect();
    if tidy.is_empty() { "/".into() } else { tidy }
}

/// Also moves each slash inside the brackets that follow it: `/a/(:b)` is `/a(/:b)`.
pub fn join(parent: &str, child: &str) -> String {
    static SLASH_THEN_BRACKETS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"/(\(+)/?").expect("a valid pattern"));
    static ALL_OPTIONAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\(+[^)]+\)(\(+/:[^)]+\))*$").expect("a valid pattern"));
    let path = squeeze(&format!("{parent}/{child}"));
    if !path.contains("/(") {
        return path;
    }
    let path = SLASH_THEN_BRACKETS.replace_all(&path, "$1/");
    // Such a path must still match a bare `/`.
    if ALL_OPTIONAL.is_match(&path) { format!("/{}", path.replacen('/', "", 1)) } else { path.into_owned() }
}

/// Percent-encodes what a URL cannot hold, except the bytes in `kept`.
pub fn escape(path: &str, kept: &[u8]) -> String {
    let is_safe =
        |byte: u8| byte.is_ascii_alphanumeric() || b"-_.!~*'();/?:@&=+$,[]".contains(&byte) || kept.contains(&byte);
    let spelled =
        |byte: u8| if is_safe(byte) { char::from(byte).to_string() } else { percent_encode_byte(byte).into() };
    path.bytes().map(spelled).collect()
}
