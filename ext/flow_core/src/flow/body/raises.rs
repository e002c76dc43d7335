//! Lowers `raise` and `rescue`, and notes which raises hand on what a clause took.

use super::control::{Lowering, Position, local_name};
use super::{Clause, Op, OpKind, Raise};
use crate::Name;
use crate::infer::CallFacts;
use crate::syntax::{Call, Case, Kind, Node, Rescue};

/// A `rescue` clause whose body is being lowered.
pub(super) struct Handling {
    variable: Option<Name>,
    classes: Vec<Name>,
}

impl Lowering<'_> {
    pub fn clause(&self, rescue: &Rescue, position: Position) -> Clause {
        let (mut classes, mut computed) = (vec![], vec![]);
        for class in &rescue.classes {
            match self.facts.rescued.get(&class.span) {
                Some(names) if !names.is_empty() => classes.extend(names),
                _ => {
                    classes.push(self.text(class.span));
                    computed.push(self.text(class.span));
                }
            }
        }
        if classes.is_empty() {
            classes.push("StandardError".into());
        }
        let variable = rescue.target.as_ref().and_then(local_name);
        self.handling.borrow_mut().push(Handling { variable, classes: classes.clone() });
        let ops = self.list(&rescue.body, position);
        self.handling.borrow_mut().pop();
        Clause { classes, computed, line: rescue.line, ops }
    }

    pub fn raise(&self, call: &Call, facts: &CallFacts) -> Op {
        let is_of_parameter =
            call.args.first().and_then(local_name).is_some_and(|name| self.parameters.contains(&name));
        let op = Op::new(call.line, OpKind::Raise(Raise { classes: facts.raises.clone(), is_of_parameter }));
        Op { raises_again: self.raised_again(call, facts), is_fail: call.name == "fail", ..op }
    }

    fn raised_again(&self, call: &Call, facts: &CallFacts) -> Option<u16> {
        let handling = self.handling.borrow();
        let innermost = handling.len().checked_sub(1)?;
        let Some(mut subject) = call.args.first() else { return Some(innermost as u16) };
        // `raise error.class, message` and `error.exception(message)` make copies of the same class.
        while let Some(inner) = subject.as_call()
            && matches!(inner.name.as_str(), "class" | "new" | "exception")
        {
            subject = inner.receiver.as_ref()?;
        }
        let Kind::Var(var) = subject.kind else { return None };
        let by_name = handling.iter().rposition(|clause| clause.variable == Some(var.name));
        // After `last = error`, only inference knows that `raise last` raises the same.
        let is_alias = var.name == "$!" || facts.raises[..] == handling[innermost].classes[..];
        by_name.or(is_alias.then_some(innermost)).map(|clause| clause as u16)
    }

    /// As `def report(error) = raise error` does, when a clause gives it the exception.
    pub fn raised_again_by_callee(&self, call: &Call, facts: &CallFacts) -> Option<u16> {
        let handling = self.handling.borrow();
        let variable = handling.last()?.variable;
        let is_passed = variable.is_some() && call.args.iter().any(|argument| local_name(argument) == variable);
        let mut callees = facts.routines().filter_map(|target| self.world.written(target.code));
        let raises_it = callees.any(|callee| {
            let is_param = |name| is_passed && callee.params.iter().any(|param| param.name == name);
            callee.body.any(|node| match node.as_call() {
                Some(raise) if raise.name == "raise" && raise.receiver.is_none() => match raise.args.first() {
                    Some(first) => local_name(first).is_some_and(is_param),
                    None => !callee.body.any(|node| matches!(node.kind, Kind::Begin(_))),
                },
                _ => false,
            })
        });
        raises_it.then_some(handling.len() as u16 - 1)
    }
}

/// What a `case` with no `else` raises when none of its patterns matches.
pub(super) fn unmatched(case: &Case, line: u32) -> Option<Op> {
    let can_fail = |test: &Node| match &test.kind {
        Kind::Pattern(pattern) => {
            let is_bare_name = pattern.whole.is_some_and(|name| name.len() as u32 == test.span.end - test.span.start);
            !is_bare_name || pattern.guard.is_some()
        }
        _ => false,
    };
    let raises = !case.arms.is_empty() && case.arms.iter().flat_map(|arm| &arm.tests).all(can_fail);
    raises.then(|| Op::hidden(line, OpKind::Raise(Raise::of(Name::new("NoMatchingPatternError")))))
}
