//! Where an exception ends once it has left the app's own code: `rescue_from`, `retry_on`, `discard_on` or a status.

use crate::document::trace::{Catch, CatchKind};
use crate::flow::body::Thrown;
use crate::flow::summary::clauses::Verdict;
use crate::flow::summary::unwinding::Unwinder;
use crate::infer::{Code, MOST_WORK, Routine, Start};
use crate::rails::{JOB_METHOD, Role, Sequence};
use crate::trace::Tracer;
use crate::trace::index::{Unit, place};

impl Tracer<'_> {
    /// The declarations that may take an exception which leaves `unit`, in the order Rails tries them.
    pub(super) fn rescuers(&self, unit: &Unit, unwinder: &mut Unwinder) -> Vec<Catch> {
        let (program, routine) = (&self.world.program, unit.routine);
        let applies = match (routine.code, self.world.role(routine.receiver)) {
            (Code::Request(_), _) | (Code::Sequence(Sequence::Wrapped { .. }), Role::ActiveJob | Role::Mailer) => true,
            (Code::Method(id), Role::ActiveJob) => program[id].name == JOB_METHOD && !self.is_wrapped(unit),
            _ => false,
        };
        if !applies {
            return Vec::new();
        }
        let (mut known, class) = (self.rescuers.borrow_mut(), routine.receiver.class());
        let declared = known
            .entry(class)
            .or_insert_with(|| self.world.rails.rescuers(program, class).into_iter().cloned().collect());
        let mut found = Vec::new();
        for (position, rescuer) in declared.iter().enumerate() {
            let certain = match unwinder.verdict([Some(rescuer.exception)]) {
                Verdict::Passes => continue,
                verdict => matches!(verdict, Verdict::Takes(_)),
            };
            let kind = CatchKind::NAMES.iter().find(|(word, _)| rescuer.declared_with == *word);
            // One declaration serves many actions, and is one ending for all of them.
            let holder = program
                .superclasses(routine.receiver.class())
                .find(|&class| program[class].place.is_some_and(|declared| declared.file == rescuer.place.file));
            let holder = self.world.name(holder.unwrap_or(routine.receiver.class()));
            found.push(Catch {
                place: Some(place(self.world, rescuer.place)),
                caught_as: Some(rescuer.exception),
                certain,
                statuses: self.handler_statuses(routine, position),
                ..Catch::new(kind.map_or(CatchKind::RescueFrom, |(_, kind)| *kind), holder)
            });
            if certain {
                break;
            }
        }
        found
    }

    /// Its callbacks run around it, inside the job's handlers.
    fn is_wrapped(&self, unit: &Unit) -> bool {
        unit.callers.iter().any(|(caller, _)| matches!(self.index.units[*caller].routine.code, Code::Sequence(_)))
    }

    /// Working out a request is slow, and a handler's statuses do not depend on the action.
    fn handler_statuses(&self, request: Routine, rescuer: usize) -> Vec<u16> {
        let Code::Request(action) = request.code else { return Vec::new() };
        let class = request.receiver.class();
        let mut known = self.handler_statuses.borrow_mut();
        let statuses = known.entry(class).or_insert_with(|| {
            let solution = self.inference.specialise(
                request,
                Start::Request { action, alone: None, verbs: &[], paths: &[] },
                MOST_WORK,
            );
            let facts = solution.instances.first().and_then(|entry| entry.facts());
            let handlers = facts.iter().flat_map(|facts| &facts.plan.handlers);
            handlers.map(|handler| handler.call.statuses.codes.to_vec()).collect()
        });
        statuses.get(rescuer).cloned().unwrap_or_default()
    }

    pub(super) fn unrescued(&self, unit: &Unit, thrown: Thrown) -> Catch {
        let class = thrown.class.filter(|_| !thrown.open && matches!(unit.routine.code, Code::Request(_)));
        let status = class.map(|class| self.world.rails.unrescued_status(class).unwrap_or(500));
        Catch { statuses: status.into_iter().collect(), ..Catch::new(CatchKind::Uncaught, unit.name) }
    }
}
