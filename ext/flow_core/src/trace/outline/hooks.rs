//! The outline of what Rails runs: a request's filters, or the callbacks of a save or a job.

use super::{GuardId, GuardKind, Relay, Writer};
use crate::document::FilterKind;
use crate::document::trace::{CallKind, Place};
use crate::infer::{Code, HookFacts, Routine, StageFacts};
use crate::rails::Cause;
use crate::trace::index::place;
use crate::trace::source::Source;

struct Hooks<'w, 'a> {
    writer: &'w mut Writer<'a>,

    kind: CallKind,
    /// Stands for the place of what is declared nowhere.
    class_place: Place,
    /// The guard that was innermost before the first `around` callback that is still open.
    outside: Option<Option<GuardId>>,
}

pub(super) fn outline(writer: &mut Writer, routine: Routine) {
    let (world, class) = (writer.world, routine.receiver.class());
    let Some(class_place) = world.program[class].place.map(|declared| place(world, declared)) else { return };
    let plan = &writer.facts.plan;
    let mut hooks = Hooks { writer, kind: CallKind::Callback, class_place, outside: None };
    match routine.code {
        Code::Request(_) => {
            hooks.kind = CallKind::Filter;
            hooks.stages(&plan.stages);
            hooks.writer.guard = None;
            for handler in &plan.handlers {
                let rescuer = &handler.rescuer;
                let first = writer.outline.events.len();
                writer.add_call(place(world, rescuer.place), rescuer.declared_with, CallKind::Callback, &handler.call);
                writer.outline.events[first..].iter_mut().for_each(|event| event.relay = Some(Relay::Handler));
            }
        }
        Code::Sequence(_) => hooks.stages(&plan.stages),
        Code::Method(_) | Code::Closure(_) => {}
    }
}

impl Hooks<'_, '_> {
    fn stages(&mut self, stages: &[StageFacts]) {
        for stage in stages {
            match stage {
                StageFacts::Run(callback) => self.run(callback),
                StageFacts::Transaction(inner) => {
                    let outer = self.writer.guard;
                    self.writer.enter(GuardKind::Transaction(self.class_place));
                    self.stages(inner);
                    (self.writer.guard, self.outside) = (outer, None);
                }
            }
        }
    }

    fn run(&mut self, hook: &HookFacts) {
        let callback = &hook.callback;
        let world = self.writer.world;
        let is_main = Cause::is_centre(callback.cause);
        let definition = || hook.call.targets.first().and_then(|target| Source::of(world, target.code));
        let declared = callback.place.map(|declared| place(world, declared));
        let at = declared.or_else(|| definition().map(|it| it.at(it.code.line))).unwrap_or(self.class_place);
        for condition in &hook.conditions {
            self.writer.add_call(at, condition.method, self.kind, &condition.call);
        }
        let kind = if is_main { CallKind::Direct } else { self.kind };
        self.writer.add_call(at, callback.method().unwrap_or(callback.cause.word()), kind, &hook.call);
        if callback.kind == FilterKind::Around {
            self.outside.get_or_insert(self.writer.guard);
            self.writer.enter(GuardKind::Block(self.writer.targets(&hook.call)));
        } else if is_main {
            self.writer.guard = self.outside.take().unwrap_or(self.writer.guard);
        }
    }
}
