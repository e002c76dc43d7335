//! The outline of what Rails runs: a request's filters, or the callbacks of a save or a job.

use super::{GuardId, GuardKind, Relay, Writer};
use crate::document::FilterKind;
use crate::document::trace::{CallKind, Place};
use crate::infer::{Code, HookFacts, RequestPlan, Routine};
use crate::rails::{Callback, Hook, Stage};
use crate::trace::index::place;
use crate::trace::source::Source;

struct Hooks<'w, 'a> {
    writer: &'w mut Writer<'a>,
    facts: std::slice::Iter<'a, HookFacts>,
    kind: CallKind,
    /// Stands for the place of what is declared nowhere.
    class_place: Place,
    /// The guard that was innermost before the first `around` callback that is still open.
    outside: Option<Option<GuardId>>,
}

pub(super) fn outline(writer: &mut Writer, routine: Routine) {
    let (world, class) = (writer.world, routine.receiver.class());
    let Some(class_place) = world.program[class].place.map(|declared| place(world, declared)) else { return };
    let mut hooks =
        Hooks { facts: writer.facts.hooks.iter(), writer, kind: CallKind::Callback, class_place, outside: None };
    match routine.code {
        Code::Request(action) => {
            let plan = RequestPlan::new(world, class, action);
            hooks.kind = CallKind::Filter;
            plan.callbacks().for_each(|callback| hooks.run(callback));
            hooks.writer.guard = None;
            for (rescuer, handler) in plan.rescuers.iter().zip(hooks.facts) {
                let first = writer.outline.events.len();
                writer.add_call(place(world, rescuer.place), rescuer.declared_with, CallKind::Callback, &handler.call);
                writer.outline.events[first..].iter_mut().for_each(|event| event.relay = Some(Relay::Handler));
            }
        }
        Code::Sequence(sequence) => hooks.stages(&world.rails.stages(&world.program, class, sequence)),
        Code::Method(_) | Code::Closure(_) => {}
    }
}

impl Hooks<'_, '_> {
    fn stages(&mut self, stages: &[Stage]) {
        for stage in stages {
            match stage {
                Stage::Run(callback) => self.run(callback),
                Stage::Transaction(inner) => {
                    let outer = self.writer.guard;
                    self.writer.enter(GuardKind::Transaction(self.class_place));
                    self.stages(inner);
                    (self.writer.guard, self.outside) = (outer, None);
                }
            }
        }
    }

    fn run(&mut self, callback: &Callback) {
        let Some(hook) = self.facts.next() else { return };
        let world = self.writer.world;
        let is_main = matches!(callback.label.as_str(), "action" | "main") || matches!(callback.hook, Hook::Write(_));
        let definition = || hook.call.targets.first().and_then(|target| Source::of(world, target.code));
        let declared = callback.place.map(|declared| place(world, declared));
        let at = declared.or_else(|| definition().map(|it| it.at(it.code.line))).unwrap_or(self.class_place);
        for condition in &hook.conditions {
            self.writer.add_call(at, condition.method, self.kind, &condition.call);
        }
        let kind = if is_main { CallKind::Direct } else { self.kind };
        self.writer.add_call(at, callback.method().unwrap_or(callback.label), kind, &hook.call);
        if callback.kind == FilterKind::Around {
            self.outside.get_or_insert(self.writer.guard);
            self.writer.enter(GuardKind::Block(self.writer.targets(&hook.call)));
        } else if is_main {
            self.writer.guard = self.outside.take().unwrap_or(self.writer.guard);
        }
    }
}
