//! What is known of an instance, in a few words for a reader.

use rustc_hash::FxHashMap;

use super::{Context, Solution, Subject};
use crate::Name;
use crate::infer::facts::Code;
use crate::infer::types::{Atom, Row, Type};
use crate::infer::world::World;
use crate::rails::{Role, Sequence};

const MOST_NAMED: usize = 6;

impl Solution {
    /// One for each of these instances. None for one that is no save and is the only one of its routine among them.
    pub fn describe(&self, world: &World, numbers: &[u32]) -> Vec<Option<Name>> {
        let contexts = || numbers.iter().map(|&number| &*self.instances[number as usize].context);
        let mut counts = FxHashMap::<_, usize>::default();
        for context in contexts() {
            *counts.entry(context.routine).or_default() += 1;
        }
        let describe = |context: &Context| {
            let words =
                if context.is_save() || counts[&context.routine] > 1 { self.words(world, context) } else { vec![] };
            (!words.is_empty()).then(|| words.join("; ").into())
        };
        contexts().map(describe).collect()
    }

    /// The columns that an instance of a save may change. None where any may be.
    pub fn changes(&self, world: &World, number: u32) -> Option<Vec<Name>> {
        self.changes_in(world, &self.instances[number as usize].context)
    }

    fn changes_in(&self, world: &World, context: &Context) -> Option<Vec<Name>> {
        let Some(Atom::Object(receiver, state)) = context.is_save().then(|| context.own.only())? else { return None };
        let is_known = !state.origin.may_be_given() || !self.starts_changed;
        is_known.then(|| self.notes.assigned(world, Subject::of(receiver, state)))?
    }

    fn words(&self, world: &World, context: &Context) -> Vec<String> {
        let mut words = vec![];
        if let Some(Atom::Object(receiver, state)) = context.own.only()
            && world.role(receiver) == Role::Model
            && state.row != Row::Either
        {
            words.push(if state.row == Row::New { "new" } else { "stored" }.to_owned());
            match self.changes_in(world, context) {
                Some(names) if !names.is_empty() && names.len() <= MOST_NAMED => {
                    words.push(format!(
                        "changes {}",
                        names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(", ")
                    ));
                }
                _ => {}
            }
        }
        let params = world.written(context.routine.code).map_or(&[][..], |written| written.params);
        let known = params
            .iter()
            .zip(&context.params)
            .filter_map(|(param, value)| Some(format!("{}: {}", param.name, brief(world, value)?)));
        words.extend(known.take(MOST_NAMED));
        words
    }
}

/// None unless the value is one literal, one class or one kind of object.
fn brief(world: &World, value: &Type) -> Option<String> {
    let is_telling = |atom: &Atom| {
        matches!(atom, Atom::Nil | Atom::Bool(_) | Atom::Int(_) | Atom::Sym(_) | Atom::Str(_) | Atom::Object(..))
    };
    match value.only().filter(|atom| is_telling(atom) && !value.unknown)? {
        Atom::Object(receiver, _) if !receiver.side.singleton => Some(format!("a {}", world.name(receiver.class()))),
        atom => Some(world.atom_text(&atom)),
    }
}

impl Context {
    fn is_save(&self) -> bool {
        matches!(self.routine.code, Code::Sequence(Sequence::Create { .. } | Sequence::Update { .. }))
    }
}
