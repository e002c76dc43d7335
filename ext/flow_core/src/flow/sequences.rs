//! The operations of callbacks and filters, which stand where they were declared.

use super::operations::Builder;
use crate::Name;
use crate::document::{Operation, OperationType, Step};
use crate::infer::{HookFacts, Implicit, Staged};
use crate::rails::{Callback, Hook, Stage};

impl Builder<'_> {
    /// `hooks` gives the facts of each callback in turn. `is_met` says whether the flow has what an autosave needs.
    pub fn stages<'h>(
        &mut self,
        stages: &[Stage],
        step: &Step,
        hooks: &mut impl Iterator<Item = &'h HookFacts>,
        is_met: &mut impl FnMut(Staged) -> bool,
    ) -> Vec<Operation> {
        let mut operations = vec![];
        for stage in stages {
            match stage {
                Stage::Transaction(inner) => {
                    let nested = self.stages(inner, step, hooks, is_met);
                    operations.push(Operation {
                        op_type: OperationType::Transaction,
                        line: step.line,
                        receiver: Some(step.unit),
                        nested,
                        ..Operation::default()
                    });
                }
                Stage::Run(callback) => {
                    let Some(facts) = hooks.next().filter(|facts| facts.call.needs.is_none_or(&mut *is_met)) else {
                        continue;
                    };
                    let is_written_by_app = matches!(
                        callback.hook,
                        Hook::Method(_) | Hook::Block(_) | Hook::Object(..) | Hook::Foreign(..)
                    );
                    let operation = self.callback(callback, facts, step, &mut operations);
                    let label = Some(callback.label).filter(|label| *label != "write" && *label != "main");
                    operations.extend((is_written_by_app || facts.call.matters()).then_some(Operation {
                        callback: label,
                        line: operation.line.or(step.line),
                        ..operation
                    }));
                    self.beside(callback, &facts.call.after, step, &mut operations);
                }
            }
        }
        operations
    }

    /// Adds what runs on the way to the callback, such as its `if:`, and gives the callback's own operation.
    pub fn callback(
        &mut self,
        callback: &Callback,
        facts: &HookFacts,
        step: &Step,
        out: &mut Vec<Operation>,
    ) -> Operation {
        self.beside(callback, &facts.conditions, step, out);
        self.beside(callback, &facts.call.before, step, out);
        let (program, rails) = (&self.world.program, &self.world.rails);
        let (method, label): (Option<Name>, Option<Name>) = match &callback.hook {
            Hook::Method(name) => (Some(*name), None),
            Hook::Block(closure) => {
                (None, Some(if program[*closure].block.lambda { "lambda" } else { "block" }.into()))
            }
            Hook::Object(object, method) => (None, Some(format!("{}#{method}", self.world.describe(object)).into())),
            Hook::Foreign(label, _) | Hook::Write(label) => (None, Some(*label)),
            Hook::Cascade(id, _) => (None, Some(rails[*id].name)),
            Hook::Stored { name, .. } => (None, Some(*name)),
            Hook::Organized(class) => (None, Some(self.world.name(*class))),
            Hook::Validator { .. } | Hook::Resource { .. } | Hook::Save => (None, Some(callback.label)),
        };
        let unsaved = facts.call.needs.map(|_| "if it holds unsaved changes".into());
        let mut operation = Operation {
            label,
            condition: callback.condition_text(program).or(unsaved),
            ..self.operation(&facts.call, method, None)
        };
        if matches!(callback.hook, Hook::Write(_)) {
            (operation.resolved, operation.reason) = (None, None);
        }
        self.place(callback, step, &mut operation);
        operation
    }

    pub fn beside(&mut self, callback: &Callback, calls: &[Implicit], step: &Step, out: &mut Vec<Operation>) {
        let first = out.len();
        self.implicit(calls, step.line, || None, out);
        out[first..].iter_mut().for_each(|operation| self.place(callback, step, operation));
    }

    fn place(&self, callback: &Callback, step: &Step, operation: &mut Operation) {
        if let Some(place) = callback.place {
            operation.line = Some(place.line);
            operation.file_path =
                Some(self.world.program[place.file].path).filter(|&path| Some(path) != step.file_path);
        }
    }
}
