//! Locals, and the instance variables that a routine has assigned on the way to some place in it.

use std::rc::Rc;

use crate::Name;
use crate::infer::types::{Atom, Spot, Type};

#[derive(Clone, Default)]
pub(in crate::infer) struct Env {
    /// Shared until one of two branches assigns, which most do not.
    variables: Rc<Vec<(Name, Type)>>,
    /// The rows that may have been inserted on the way here.
    pub inserted: Type,
    /// No path gets here.
    pub ended: bool,
}

fn is_instance_variable(name: Name) -> bool {
    name.starts_with('@')
}

impl Env {
    fn position(&self, name: Name) -> Option<usize> {
        self.variables.iter().position(|(known, _)| *known == name)
    }

    pub fn get(&self, name: Name) -> Option<Type> {
        self.position(name).map(|index| self.variables[index].1)
    }

    pub fn set(&mut self, name: Name, value: Type) {
        match self.position(name) {
            Some(index) if self.variables[index].1 == value => {}
            Some(index) => Rc::make_mut(&mut self.variables)[index].1 = value,
            None => Rc::make_mut(&mut self.variables).push((name, value)),
        }
    }

    pub fn forget(&mut self, name: Name) {
        if let Some(index) = self.position(name) {
            Rc::make_mut(&mut self.variables).remove(index);
        }
    }

    /// Keeps these variables from deciding anything.
    pub fn loosen(&mut self, is_meant: impl Fn(Name) -> bool) {
        for index in 0..self.variables.len() {
            let (name, value) = self.variables[index];
            if !value.inexact && is_meant(name) {
                Rc::make_mut(&mut self.variables)[index].1 = value.loosened();
            }
        }
    }

    /// What a loop has put into a variable no longer varies after it.
    pub fn end_loop(&mut self, ended: Spot) {
        if self.variables.iter().any(|(_, value)| value.nesting().has_loop) {
            for (_, value) in Rc::make_mut(&mut self.variables) {
                *value = value.out_of_loop(Some(ended));
            }
        }
    }

    pub fn holders_of(&self, value: &Type) -> usize {
        self.variables.iter().filter(|(_, known)| known.bare() == value.bare()).count()
    }

    pub fn has_new_record(&self) -> bool {
        self.variables.iter().any(|(_, value)| value.has_new_record())
    }

    pub fn has_instance_variables(&self) -> bool {
        self.variables.iter().any(|(name, _)| is_instance_variable(*name))
    }

    /// Whether its variables can be of more classes, in all, than those of `earlier`.
    pub fn is_broader_than(&self, earlier: &Self) -> bool {
        let breadth = |env: &Self| env.variables.iter().map(|(_, value)| value.receivers().count()).sum::<usize>();
        self.variables != earlier.variables && breadth(self) > breadth(earlier)
    }

    /// Where two paths meet. An instance variable that only one of them assigned is read from its slot again.
    pub fn join(&mut self, other: &Self) {
        if other.ended {
            return;
        }
        if self.ended {
            return self.clone_from(other);
        }
        self.inserted.add(&other.inserted);
        if Rc::ptr_eq(&self.variables, &other.variables) {
            return;
        }
        // Mostly both have the same names in the same order, up to some point.
        let alike = self.variables.iter().zip(&*other.variables).take_while(|(own, other)| own.0 == other.0).count();
        let variables = Rc::make_mut(&mut self.variables);
        for ((_, known), (_, value)) in variables.iter_mut().zip(&other.variables[..alike]) {
            if known != value {
                known.add(value);
            }
        }
        let is_one_sided =
            |(name, _): &mut (Name, Type)| is_instance_variable(*name) && other.position(*name).is_none();
        variables.extract_if(alike.., is_one_sided).for_each(drop);
        // A local that the other path did not assign is nil there.
        for (name, value) in &mut variables[alike..] {
            value.inexact |= other.position(*name).is_none();
        }
        for &(name, value) in &other.variables[alike..] {
            match variables[alike..].iter_mut().find(|(known, _)| *known == name) {
                Some((_, known)) => _ = known.add(&value),
                None if is_instance_variable(name) => {}
                None => variables.push((name, value.or(&Atom::Nil.into()))),
            }
        }
    }
}
