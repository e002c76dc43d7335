//! The arguments of `includes` and `joins` as paths of associations, and such a path as an argument again.

use crate::Name;
use crate::infer::types::{Atom, Path, Type};

/// None unless they are all literal.
pub(in crate::infer::calls) fn paths_in(given: &Type) -> Option<Vec<Path>> {
    if given.unknown || given.is_empty() && given.inexact {
        return None;
    }
    let mut paths = vec![];
    for atom in given.atoms().iter() {
        match *atom {
            Atom::Sym(name) | Atom::Str(name) => paths.push(vec![name]),
            Atom::List(_) | Atom::Tuple(_) => paths.extend(paths_in(&atom.elements())?),
            Atom::Hash(shape) => {
                let shape = Some(shape.get()).filter(|shape| !shape.is_open())?;
                for (name, inner) in shape.entries() {
                    paths.push(vec![*name]);
                    paths.extend(paths_in(inner)?.into_iter().map(|rest| [vec![*name], rest].concat()));
                }
            }
            Atom::Nil | Atom::Missing | Atom::Bool(false) => {}
            _ => return None,
        }
    }
    Some(paths)
}

/// Such as `includes(author: :bureau)`.
pub(super) fn as_includes(path: &[Name]) -> String {
    format!("includes({})", as_argument(path))
}

fn as_argument(path: &[Name]) -> String {
    match path {
        [] => String::new(),
        [last] => format!(":{last}"),
        [first, last] => format!("{first}: :{last}"),
        [first, rest @ ..] => format!("{first}: {{ {} }}", as_argument(rest)),
    }
}
