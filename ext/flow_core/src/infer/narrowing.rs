//! Which of the things that a value can be are instances of a class.

use super::types::{Atom, Shape, State, Type};
use super::world::World;

impl World {
    /// Whether the atom is an instance of the class. None if it may or may not be.
    pub(super) fn is_instance(&self, atom: &Atom, class: &Atom) -> Option<bool> {
        let hierarchy = &self.hierarchy;
        match (atom, class) {
            (Atom::Object(own, _), Atom::Object(class, _))
                if hierarchy.ancestors(own.side).contains(&class.class().instances()) =>
            {
                Some(true)
            }
            (Atom::Object(own, _), Atom::Object(class, _)) => {
                let may_be = self.sides(*own).any(|side| hierarchy.is_a(side.namespace, class.class()));
                (!may_be).then_some(false)
            }
            (Atom::Foreign(_) | Atom::Attached(..) | Atom::BlockResult, _) => None,
            (_, Atom::Object(..)) => Some(false),
            (_, Atom::Foreign(class)) => {
                let is_core = matches!(class.as_str(), "Hash" | "Array" | "String" | "Symbol" | "Integer" | "Proc");
                match atom {
                    Atom::Hash(_) => Some(*class == "Hash").filter(|_| is_core),
                    Atom::List(_) | Atom::Tuple(_) => Some(*class == "Array").filter(|_| is_core),
                    Atom::Sym(_) => Some(*class == "Symbol"),
                    Atom::Str(_) | Atom::Affixed(..) => Some(*class == "String"),
                    Atom::Int(_) => Some(*class == "Integer").filter(|_| is_core),
                    Atom::Proc(_) | Atom::Lambda(_) => Some(*class == "Proc"),
                    Atom::Nil | Atom::Bool(_) | Atom::Object(..) | Atom::Relation(..) if is_core => Some(false),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// The same, where a branch is to be decided by it and so the atom must be all that is true of the value.
    pub(super) fn is_surely_instance(&self, atom: &Atom, class: &Atom) -> Option<bool> {
        let is_class = match class {
            Atom::Object(class, _) => class.side.singleton && !class.open,
            other => matches!(other, Atom::Foreign(_)),
        };
        let verdict = self.is_instance(atom, class).filter(|_| is_class)?;
        let is_sure = match *atom {
            // An object may be nil, as what `find_by` gives is. It may also extend a module, or be a kind of hash.
            Atom::Object(..) => {
                !verdict && matches!(class, Atom::Object(class, _) if self.program[class.class()].is_class)
            }
            // Permitted parameters are kept as a hash, and a set as a list.
            Atom::Hash(shape) => !verdict || shape.get().entries().iter().all(|(_, value)| !value.may_be_missing()),
            Atom::List(_) => !verdict,
            Atom::Sym(_) | Atom::Str(_) => {
                !matches!(class, Atom::Foreign(name) if *name == "Object" || *name == "Comparable")
            }
            Atom::Tuple(_)
            | Atom::Int(_)
            | Atom::Nil
            | Atom::Bool(_)
            | Atom::Proc(_)
            | Atom::Lambda(_)
            | Atom::Relation(..) => true,
            _ => false,
        };
        is_sure.then_some(verdict)
    }

    /// The part of `value` that is, or that is not, an instance of one of `classes`.
    pub(super) fn narrowed(&self, value: &Type, classes: &Type, holds: bool) -> Type {
        let tests = |atom: &Atom| classes.atoms().iter().map(|class| self.is_instance(atom, class)).collect::<Vec<_>>();
        if classes.unknown || classes.is_empty() {
            return *value;
        }
        if !holds {
            let rest = value.without(|atom| tests(atom).contains(&Some(true)));
            return if rest.is_empty() && !value.is_empty() { Type::from(Atom::Nil).loosened() } else { rest };
        }
        let sure = value.without(|atom| !tests(atom).contains(&Some(true)));
        let is_whole =
            !value.unknown && !sure.is_empty() && value.atoms().iter().all(|atom| !tests(atom).contains(&None));
        let any_instance = classes.map(|class| match class {
            Atom::Object(class, _) => self.instance(class.class(), true, State::UNKNOWN),
            Atom::Foreign(name) if *name == "Array" => Type::list(Type::default()),
            Atom::Foreign(name) if *name == "Hash" => Type::hash(Shape::of(Type::plain(), Type::unknown())),
            Atom::Foreign(name) if name.contains("::") || *name == "Proc" || *name == "Class" => Type::unknown(),
            _ => Type::plain(),
        });
        let mut narrowed = if is_whole { sure } else { any_instance.or(&sure) };
        (narrowed.unknown, narrowed.guessed) = (narrowed.atoms().is_empty(), false);
        narrowed.inexact |= !is_whole;
        narrowed
    }
}
