//! Reads the text of a target. What it names is found later, in `resolve`.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;

use crate::flow::unquoted;
use crate::{Error, Result};

/// The most lines that one trace covers.
const MAX_LINES: u32 = 2000;

const FORMS: &str = "Write Order#ship, Order.find_open, Order#ship(address), Order#@total, Order#status, Order, \
                     app/models/order.rb:12, app/models/order.rb:12:5 or app/models/order.rb:12-20.";

#[derive(Debug, PartialEq, Eq)]
pub enum Target<'a> {
    Class(&'a str),
    /// A method, an attribute, a column or, with its sigil, a variable. Without a class, any of that name.
    Member {
        class: Option<&'a str>,
        singleton: bool,
        name: &'a str,
        local: Option<&'a str>,
    },
    Position {
        path: String,
        line: u32,
        column: Option<u32>,
    },
    Span {
        path: String,
        lines: RangeInclusive<u32>,
    },
}

static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(.*[^:0-9]|.*/.*?)(?::|#L)([0-9]+)(?:-L?([0-9]+)|:([0-9]+))?(?::in [`'].*|:)?$")
        .expect("a valid pattern")
});

static SYMBOL: LazyLock<Regex> = LazyLock::new(|| {
    let class = r"(?:::)?(\p{Lu}\w*(?:::\p{Lu}\w*)*)";
    let member = r"(@{0,2}\w+[?!=]?|\[\]=?|[-+*/%&|^<>=!~@]+)";
    let pattern = format!(r"^(?:{class}(?:(#|\.|::){member})?|([#.])?{member})(?:\s*\(\s*([^()]*?)\s*\))?$");
    Regex::new(&pattern).expect("a valid pattern")
});

impl<'a> Target<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let text = unquoted(text);
        if let Some(parts) = PLACE.captures(text) {
            let number = |group| parts.get(group).map(|digits| counted_from_one(text, digits.as_str())).transpose();
            let (path, first) = (parts.get(1).map_or("", |path| path.as_str()), number(2)?.unwrap_or(1));
            return match number(3)? {
                Some(last) => span(path, first, last),
                None => Ok(Self::Position { path: path.into(), line: first, column: number(4)? }),
            };
        }
        if text.ends_with(".rb") {
            return Err(Error::Invalid(format!(
                "{text} is a whole file, which is too much for one trace. Name a method in it, a line ({text}:12) or \
                 some lines of one method ({text}:12-20)."
            )));
        }
        let unreadable = || Error::Invalid(format!("{text:?} is not a target. {FORMS}"));
        let parts = SYMBOL.captures(text).ok_or_else(unreadable)?;
        let part = |group| parts.get(group).map(|part| part.as_str()).filter(|part| !part.is_empty());
        let local = part(6).map(bare_parameter);
        if local.is_some_and(|local| local.contains(',')) {
            return Err(Error::Invalid(format!("{text} names several variables. Trace one at a time.")));
        }
        match (part(1), part(3).or(part(5))) {
            (Some(class), None) if local.is_none() => Ok(Self::Class(class)),
            (class, Some(name)) => {
                Ok(Self::Member { class, singleton: part(2).or(part(4)).is_some_and(|mark| mark != "#"), name, local })
            }
            _ => Err(unreadable()),
        }
    }

    pub fn path_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Position { path, .. } | Self::Span { path, .. } => Some(path),
            Self::Class(_) | Self::Member { .. } => None,
        }
    }
}

/// `address` for `address:`, `*address` or `&address`, as a signature spells it.
fn bare_parameter(written: &str) -> &str {
    Some(written.trim_start_matches(['*', '&']).trim_end_matches(':'))
        .filter(|name| !name.is_empty())
        .unwrap_or(written)
}

fn counted_from_one(text: &str, digits: &str) -> Result<u32> {
    let number = digits.parse().ok().filter(|number| *number > 0);
    number.ok_or_else(|| Error::Invalid(format!("{text} has no line or column {digits}. Both are counted from 1.")))
}

fn span(path: &str, first: u32, last: u32) -> Result<Target<'_>> {
    if last < first {
        return Err(Error::Invalid(format!("The span {first}-{last} runs backwards. Write {path}:{last}-{first}.")));
    }
    check_size(&format!("{path}:{first}-{last}"), &(first..=last))?;
    Ok(Target::Span { path: path.into(), lines: first..=last })
}

pub fn check_size(what: &str, lines: &RangeInclusive<u32>) -> Result<()> {
    let count = lines.end() - lines.start() + 1;
    if count <= MAX_LINES {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "{what} has {count} lines, and a trace covers at most {MAX_LINES}. Name fewer lines, as file:first-last."
    )))
}
