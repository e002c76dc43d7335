//! Whether a request that one route takes can have a path that code compares it with.

use super::path::{self, Part};
use crate::Name;
use crate::document::RouteEntry;

/// A pattern with more optional parts than this is not compared.
const MOST_OPTIONAL: usize = 4;

#[derive(Clone, Copy)]
pub enum Comparison {
    Equals,
    StartsWith,
    EndsWith,
}

/// The text between two slashes. None where it holds a parameter.
type Segment = Option<String>;

/// None if a parameter may hold a slash, or the route takes longer paths too.
pub fn comparable_path(route: &RouteEntry) -> Option<Name> {
    let may_hold_slash = route.requirements.iter().any(|(_, pattern)| pattern.contains(['.', '/', '^', 'S', 'W', 'D']));
    (!route.prefix && !may_hold_slash).then_some(route.path)
}

/// `other` is a path, or the pattern of another route.
pub fn may_compare(own: &str, comparison: Comparison, other: &str) -> bool {
    let (Some(owns), Some(others), true) = (spellings(own), spellings(other), other.starts_with('/')) else {
        return true;
    };
    owns.iter().any(|own| others.iter().any(|other| fits(own, comparison, other)))
}

fn fits(own: &[Segment], comparison: Comparison, other: &[Segment]) -> bool {
    let own = match comparison {
        Comparison::Equals => Some(own).filter(|_| own.len() == other.len()),
        Comparison::StartsWith => own.get(..other.len()),
        Comparison::EndsWith => own.len().checked_sub(other.len()).map(|start| &own[start..]),
    };
    let fits_at = |(index, pair): (usize, (&Segment, &Segment))| {
        let (Some(own), Some(text)) = pair else { return true };
        let is_last = index + 1 == other.len();
        let adds_format = text.strip_prefix(own.as_str()).is_some_and(|rest| rest.starts_with('.'));
        own == text || is_last && (adds_format || matches!(comparison, Comparison::StartsWith) && own.starts_with(text))
    };
    own.is_some_and(|own| own.iter().zip(other).enumerate().all(fits_at))
}

/// The segments of the pattern, with and without each optional part. None if it has a glob.
fn spellings(pattern: &str) -> Option<Vec<Vec<Segment>>> {
    if pattern.matches('(').count() > MOST_OPTIONAL {
        return None;
    }
    let (mut texts, mut skipping) = (vec![String::new()], vec![]);
    for part in path::parts(pattern) {
        let more = match part {
            Part::Text(text) => text,
            Part::Segment(_) => ":",
            Part::Glob(_) | Part::Unknown => return None,
            Part::Open => {
                skipping.push(texts.clone());
                ""
            }
            Part::Close => {
                texts.extend(skipping.pop()?);
                ""
            }
        };
        for text in &mut texts {
            text.push_str(more);
        }
    }
    let segment = |text: &str| (!text.contains(':')).then(|| text.to_owned());
    Some(texts.iter().map(|text| text.split('/').filter(|it| !it.is_empty()).map(segment).collect()).collect())
}
