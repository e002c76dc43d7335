//! Types and facts as text, for whoever works on inference. The wording may change at any time.

use std::fmt::Write;

use super::context::Instance;
use super::facts::{CallFacts, Facts, Guess, Implicit, Routine};
use super::types::{Atom, Row, Type};
use super::world::World;
use crate::Name;

impl World {
    /// `?` is something unknown, `~` marks a guess, and `+` a type that may have more values and so decides nothing.
    pub(super) fn type_text(&self, value: &Type) -> String {
        let atoms = value.atoms();
        let parts: Vec<_> =
            atoms.iter().map(|atom| self.atom_text(atom)).chain(value.unknown.then(|| "?".into())).collect();
        let parts = if parts.is_empty() { "nothing".into() } else { parts.join(" | ") };
        format!("{}{parts}{}", if value.guessed { "~" } else { "" }, if value.inexact { " +" } else { "" })
    }

    pub(super) fn atom_text(&self, atom: &Atom) -> String {
        let list = |parts: Vec<String>| parts.join(", ");
        match *atom {
            Atom::Nil => "nil".into(),
            Atom::Bool(flag) => flag.to_string(),
            Atom::Int(number) => number.to_string(),
            Atom::Sym(name) => format!(":{name}"),
            Atom::Str(text) => format!("{text:?}"),
            Atom::Affixed(ends) => format!("\"{}…{}\"", ends.get().0, ends.get().1),
            Atom::Object(receiver, _) if receiver.side.singleton => self.name(receiver.class()).to_string(),
            Atom::Object(receiver, state) => {
                let row =
                    if state.row == Row::Either { String::new() } else { format!(" {:?}", state.row).to_lowercase() };
                let origin = if state.origin.is_known() { format!(" {:?}", state.origin) } else { String::new() };
                format!("#<{}{row}{origin}>", self.name(receiver.class()))
            }
            Atom::Relation(class, _) => format!("relation of {}", self.name(class)),
            Atom::List(element) => format!("list of ({})", self.type_text(&element.get())),
            Atom::Tuple(items) => format!("[{}]", list(items.get().iter().map(|item| self.type_text(item)).collect())),
            Atom::Hash(shape) => {
                let shape = shape.get();
                let entries = shape.entries().iter().map(|(key, value)| format!("{key}: {}", self.type_text(value)));
                format!("{{{}}}", list(entries.chain(shape.is_open().then(|| "…".into())).collect()))
            }
            other => format!("{other:?}"),
        }
    }

    /// The instance's `self`, parameters and result, and then what is known of each of its calls.
    pub fn instance_text(&self, instance: &Instance, name_of: &dyn Fn(Routine) -> Name) -> String {
        let (context, result) = instance.signature();
        let mut text = format!("  self: {}\n", self.type_text(&context.own));
        let written = self.written(instance.routine.code);
        for (param, value) in written.iter().flat_map(|written| written.params).zip(&context.params) {
            _ = writeln!(text, "  {}: {}", param.name, self.type_text(value));
        }
        _ = writeln!(text, "  gives: {}", self.type_text(&result));
        if let Some(facts) = instance.facts() {
            Printer { world: self, name_of, text: &mut text }.facts(instance.routine, facts);
        }
        text
    }
}

struct Printer<'a> {
    world: &'a World,
    name_of: &'a dyn Fn(Routine) -> Name,
    text: &'a mut String,
}

impl Printer<'_> {
    fn facts(&mut self, routine: Routine, facts: &Facts) {
        if let Some(written) = self.world.written(routine.code) {
            let file = &self.world.program[written.file];
            written.body.walk(&mut |node| {
                if let Some(decision) = facts.decided.get(&node.span) {
                    _ = writeln!(self.text, "  {}: `{}` is {}", node.line, file.excerpt(node.span), decision.holds);
                }
                if let Some(call) = node.as_call()
                    && let Some(facts) = facts.calls.get(&call.id)
                {
                    self.call(&format!("{}: {}", call.line, call.name), facts);
                }
            });
        }
        for hook in facts.plan.hooks() {
            self.implicit(&hook.conditions);
            let name = format!("{} {}", hook.callback.cause.word(), hook.callback.method().unwrap_or_default());
            self.call(&format!("{}{}", name.trim_end(), if hook.ruled_out { " is ruled out" } else { "" }), &hook.call);
        }
    }

    fn implicit(&mut self, calls: &[Implicit]) {
        for Implicit { cause, method, call, .. } in calls {
            self.call(&format!("{} {method}", cause.word()), call);
        }
    }

    fn call(&mut self, label: &str, call: &CallFacts) {
        self.implicit(&call.before);
        _ = write!(self.text, "  {label}");
        for target in call.routines() {
            _ = write!(self.text, " -> {}", (self.name_of)(target));
        }
        for effect in &call.effects {
            _ = write!(self.text, " [{effect:?}]");
        }
        if let Some(reason) = call.unfollowed {
            _ = write!(self.text, " [not followed: {reason:?}]");
        }
        if call.inferred {
            _ = write!(self.text, " [guess: {}]", reason_for(call.guess));
        }
        self.text.push('\n');
        self.implicit(&call.after);
    }
}

fn reason_for(guess: Option<Guess>) -> &'static str {
    match guess {
        Some(Guess::ReceiverName) => "the receiver's class is taken from its name",
        Some(Guess::MethodName) => "the receiver is not known, and few classes have this method",
        Some(Guess::GuessedReceiver) => "the receiver comes from an earlier guess",
        Some(Guess::PartlyKnownReceiver) => "the receiver may also be something that is not known",
        None => "a convention, a computed name, or a definition that may be replaced",
    }
}
