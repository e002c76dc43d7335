//! Leaves out the code that a context rules out, and says what a condition asks.

use super::control::{Lowering, local_name};
use super::{Success, Test};
use crate::document::Condition;
use crate::infer::{Decision, Meaning};
use crate::syntax::{Assign, Kind, Node, Span};

impl Lowering<'_> {
    /// Whether the condition is sure to hold or to fail. `arms` are what runs if it holds, and what if it fails.
    pub fn decided(&self, condition: &Node, arms: [Option<&Node>; 2]) -> Option<bool> {
        self.decided_for(None, condition, arms)
    }

    /// The same for a `when` of a `case` that has this subject.
    pub fn decided_for(&self, subject: Option<&Node>, condition: &Node, arms: [Option<&Node>; 2]) -> Option<bool> {
        let Decision { holds, of_environment } = *self.facts.decided.get(&condition.span)?;
        let [taken, skipped] = if holds { arms } else { [arms[1], arms[0]] };
        let calls = |code: &Node| code.any(|node| node.as_call().is_some());
        let returns = |code: &Node| code.statements().last().is_some_and(|last| matches!(last.kind, Kind::Jump(..)));
        if of_environment && (skipped.is_some_and(calls) || taken.is_some_and(returns)) {
            let subject = subject.map(|subject| format!("{} is ", self.text(subject.span))).unwrap_or_default();
            let text = format!("{} {subject}{}", if holds { "unless" } else { "if" }, self.text(condition.span));
            let left_out = Condition { condition: text.into(), file_path: self.path(), line: Some(condition.line) };
            self.left_out.borrow_mut().push(left_out);
        }
        Some(holds)
    }

    pub fn is_dead(&self, code: Span) -> bool {
        self.facts.dead.contains(&code)
    }

    pub fn test(&self, condition: &Node) -> Test {
        let asks_if_responded = condition.any(|node| self.meaning(node) == Meaning::AsksIfResponded);
        Test { text: self.text(condition.span), asks_if_responded, success: self.success(condition) }
    }

    fn meaning(&self, node: &Node) -> Meaning {
        node.as_call().and_then(|call| self.facts.calls.get(&call.id)).map_or(Meaning::Nothing, |facts| facts.meaning)
    }

    fn success(&self, condition: &Node) -> Option<Success> {
        let call = condition.as_call()?;
        if call.name == "!" {
            let inner = self.success(call.receiver.as_ref()?)?;
            return Some(Success { holds_on_success: !inner.holds_on_success, ..inner });
        }
        let is_of_last_save = match self.meaning(condition) {
            Meaning::MayFail | Meaning::MayBeHalted => true,
            Meaning::ChecksSuccess => call
                .receiver
                .as_ref()
                .and_then(local_name)
                .is_some_and(|local| self.just_created.get() == Some((local, call.line - 1))),
            _ => return None,
        };
        Some(Success { holds_on_success: true, is_of_last_save })
    }

    /// After `payment = Payment.create(...)`, a `payment.persisted?` on the next line asks how that went.
    pub fn note_creation(&self, assign: &Assign) {
        if self.meaning(&assign.value) == Meaning::MayFail {
            let last_line =
                assign.value.line + self.source(assign.value.span).iter().filter(|&&byte| byte == b'\n').count() as u32;
            self.just_created.set(local_name(&assign.target).map(|local| (local, last_line)));
        }
    }
}
