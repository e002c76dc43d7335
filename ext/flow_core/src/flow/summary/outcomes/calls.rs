//! The paths through one call: its own effects, its targets, its block and its response.

use super::paths::{Exit, Group, Paths, Response, Sent};
use super::walk::{Walk, YIELDED, in_transaction, repeated};
use crate::document::FilterKind;
use crate::flow::body::{Call, Form, Op, Transfer};
use crate::flow::graph::NodeId;
use crate::flow::summary::blocks;
use crate::flow::summary::effects::{self, Place};
use crate::flow::summary::guards::{self, SuccessChecks};
use crate::infer::{BlockUse, Code, Meaning, Runs};
use crate::rails::{Cause, is_rescued_by};

impl<'a> Walk<'a> {
    pub(super) fn call_after(&mut self, mut before: Paths<'a>, node: NodeId, op: &'a Op, call: &'a Call) -> Paths<'a> {
        if call.handles.is_some() {
            return before;
        }
        // Rails renders by itself only for a request that has no response yet.
        if call.form == Form::Response && call.method.is_none() {
            let answered = before.take(|group| group.response.is_some());
            return before.then(&self.responses(Place { node, op }, call)).or(answered);
        }
        if call.is_for_default_render {
            let answered = before.take(|group| group.response.is_some());
            return before.then(&self.call(Place { node, op }, call)).or(answered);
        }
        before.then(&self.call(Place { node, op }, call))
    }

    pub(super) fn call(&mut self, place: Place<'a>, call: &'a Call) -> Paths<'a> {
        if call.transfer == Some(Transfer::Throws) {
            return Paths::one(Exit::Throw, Sent::default());
        }
        let (mut paths, refused) = self.targets(place, call);
        if call.form == Form::Around {
            return self.around(place, call, paths);
        }
        if !call.block.is_empty() {
            paths = self.with_block(place.node, call, paths);
        }
        paths = without_yields(paths, call);
        for &class in &call.raises {
            paths.add(Group { exit: Exit::Raise(Some(class)), response: None, sent: refused.clone() });
        }
        if call.filter.as_ref().is_some_and(|filter| filter.kind != FilterKind::After) {
            // A gate that halts is no outcome, and one that seems to halt always is taken to let some requests through.
            let halted = paths.take(|group| group.response.is_some());
            if !paths.0.iter().any(Group::goes_on) {
                paths.add(Group { exit: Exit::Onward, response: None, sent: halted.may() });
            }
        }
        if call.inferred || call.is_gap() {
            paths = paths.doubtful().optional();
        } else if call.is_repeated {
            paths = repeated(paths);
        } else if call.is_safe || call.is_autosave || call.condition.is_some() {
            paths = paths.optional();
        }
        if call.cause == Some(Cause::AfterCommit) { paths.map(waiting_for_commit) } else { paths }
    }

    /// The paths through the call's own effects and its targets, and what a save that is refused may have sent.
    fn targets(&mut self, place: Place<'a>, call: &'a Call) -> (Paths<'a>, Sent) {
        let (graph, own) = (self.graph, self.own_effects(call));
        if call.targets.is_empty() || call.form == Form::Enqueue {
            let responds = call.form == Form::Response || !call.statuses.is_empty() && call.form != Form::Enqueue;
            let paths = Paths::one(Exit::Onward, own);
            return match call.form {
                _ if !responds => (paths, Sent::default()),
                Form::Response => (paths.then(&self.responses(place, call)), Sent::default()),
                _ => (paths.then(&self.responses(place, call).optional()), Sent::default()),
            };
        }
        // A callback that rolls back ends its save quietly, even one with a bang.
        let is_signal = |class| BlockUse::of_transaction().signals.contains(&class);
        let (mut paths, mut refused) = (Paths::default(), Sent::default());
        for &edge in &graph[place.node].edges[call.links.clone()] {
            let Some(callee) = edge else {
                paths = paths.or(Paths::idle());
                continue;
            };
            let summary = self.summary(callee);
            let mut one = summary.paths.clone();
            if matches!(graph[callee].routine.code, Code::Sequence(_)) {
                refused.then(&summary.before_write);
                // `throw :abort` halts the callbacks, and the save gives false.
                one = one.map(|group| {
                    if group.exit == Exit::Throw { Group { exit: Exit::Saved(false), ..group } } else { group }
                });
                if call.swallows.is_none() && call.meaning == Meaning::Nothing && call.cause.is_none() {
                    one.take(|group| group.exit == Exit::Saved(false));
                }
                one = one.map(|group| match group.exit {
                    Exit::Raise(Some(class)) if is_signal(class) => Group { exit: Exit::Saved(false), ..group },
                    _ => group,
                });
            }
            paths = paths.or(one);
        }
        let is_swallowed =
            |class| call.rescues.iter().chain(&call.swallows).any(|&listed| is_rescued_by(self.program, class, listed));
        let may_fail = matches!(call.meaning, Meaning::MayFail | Meaning::MayBeHalted);
        paths = paths.map(|group| match group.exit {
            Exit::Raise(Some(class)) if is_swallowed(class) => Group { exit: Exit::Saved(false), ..group },
            Exit::Onward if may_fail => Group { exit: Exit::Saved(true), ..group },
            _ => group,
        });
        if call.meaning == Meaning::MayFail {
            paths.add(Group { exit: Exit::Saved(false), response: None, sent: refused.clone() });
        }
        if paths.0.iter().any(|group| group.response.is_some()) {
            paths = self.answered_through(place, call, paths);
        }
        (Paths::one(Exit::Onward, own.doubtful()).then(&paths), refused)
    }

    fn own_effects(&mut self, call: &Call) -> Sent {
        let (mut sent, count) = (Sent::default(), effects::of_call(call).count());
        for effect in effects::of_call(call) {
            let named = (effects::kind(effect), effects::name(effect, call, call.receiver));
            let index = self.effects.insert_full(Some(named)).0;
            sent.may.grow_and_insert(index);
            // Several effects of one call are mostly those of several classes that its receiver can be.
            match effect.as_enqueue() {
                _ if count > 1 => {}
                Some(enqueue) if enqueue.waits => sent.on_commit.grow_and_insert(index),
                _ => sent.always.grow_and_insert(index),
            }
        }
        sent
    }

    fn responses(&self, place: Place<'a>, call: &Call) -> Paths<'a> {
        let guard = guards::of(self.graph, place, SuccessChecks::Count).filter(|_| call.method.is_some());
        let is_unknown = call.statuses.unknown || call.statuses.codes.is_empty();
        let statuses = call.statuses.codes.iter().copied().map(Some).chain(is_unknown.then_some(None));
        let group = |status| Group {
            exit: Exit::Onward,
            response: Some(Response { place, status, guard }),
            sent: Sent::default(),
        };
        Paths(statuses.map(group).collect())
    }

    /// A response is shown at the call of a helper such as `render_error`, and otherwise where it is made.
    fn answered_through(&self, place: Place<'a>, call: &Call, paths: Paths<'a>) -> Paths<'a> {
        let guard = guards::of(self.graph, place, SuccessChecks::Count);
        paths.map(|group| {
            let response = group.response.map(|inner| match call.form {
                Form::Response => Response { place, guard: guard.or(inner.guard), ..inner },
                _ => Response { guard: inner.guard.or(guard), ..inner },
            });
            Group { response, ..group }
        })
    }

    /// The rest of the chain runs once, whatever else the callback does. If it does not, the request is halted.
    fn around(&mut self, place: Place<'a>, call: &'a Call, mut own: Paths<'a>) -> Paths<'a> {
        let wrapped = self.inside(place.node, call);
        let answering = own.take(|group| group.response.is_some());
        own.take(|group| group.exit == Exit::Return);
        let own = without_yields(own, call).absorbing(&[]).doubtful().optional();
        if blocks::around_block(self.graph, place.node, call.links.clone()).swallows.is_empty() {
            return own.then(&wrapped);
        }
        // A filter that rescues answers for an action that has stopped anywhere.
        let rescued = Paths::one(Exit::Onward, wrapped.may()).then(&without_yields(answering, call).doubtful());
        own.then(&wrapped).or(rescued)
    }

    /// The paths through the block, with the transaction and the rescues that stand around it.
    fn inside(&mut self, node: NodeId, call: &'a Call) -> Paths<'a> {
        let (around, own) = (blocks::around_block(self.graph, node, call.links.clone()), &call.block_use);
        let mut paths = self.list(node, &call.block).absorbing(&[Exit::Next]);
        if own.in_transaction || !call.targets.is_empty() {
            paths = in_transaction(paths);
        }
        let stopped = || around.swallows.iter().chain(&around.signals).chain(&own.swallows).chain(&own.signals);
        paths.map(|group| match group.exit {
            Exit::Raise(Some(class)) if stopped().any(|&listed| is_rescued_by(self.program, class, listed)) => {
                Group { exit: Exit::Break, ..group }
            }
            Exit::Throw if call.transfer == Some(Transfer::Catches) => Group { exit: Exit::Break, ..group },
            _ => group,
        })
    }

    fn with_block(&mut self, node: NodeId, call: &'a Call, runner: Paths<'a>) -> Paths<'a> {
        let block = self.inside(node, call);
        let paths = match call.block_use.runs {
            // `return` in a lambda leaves only the lambda.
            Runs::Later => runner.then(&Paths::one(Exit::Onward, block.may())),
            _ if call.targets.is_empty() || matches!(call.meaning, Meaning::MayFail) || !call.effects.is_empty() => {
                // `suppress` also takes what nothing here is known to raise.
                let is_sure =
                    matches!(call.block_use.runs, Runs::Once | Runs::AfterCommit) && call.block_use.swallows.is_empty();
                runner.then(&if is_sure { block } else { repeated(block) })
            }
            _ => {
                let with_block = |group: Group<'a>| {
                    let (exit, is_sure) = (group.exit, group.sent.always.contains(YIELDED));
                    let mut runner =
                        without_yields(Paths([Group { exit: Exit::Onward, ..group }].into()), &Call::default());
                    if exit != Exit::Onward {
                        return runner.then(&Paths::one(exit, block.may()));
                    }
                    // A path that leaves from inside the block has not been through all of the method that runs it.
                    let mut inside = if is_sure { block.clone() } else { repeated(block.clone()) };
                    let leaving = inside.take(|group| !group.goes_on());
                    let before = Paths::one(Exit::Onward, runner.may());
                    runner = runner.then(&inside);
                    runner.or(before.then(&leaving))
                };
                runner.absorbing(&[]).0.into_iter().map(with_block).fold(Paths::default(), Paths::or)
            }
        };
        paths.absorbing(&[Exit::Break])
    }
}

/// The block that a callee runs is not that of its caller, unless the call hands that one on.
fn without_yields<'a>(mut paths: Paths<'a>, call: &Call) -> Paths<'a> {
    if call.block.is_empty() || call.form == Form::Around {
        for Group { sent, .. } in &mut paths.0 {
            for set in [&mut sent.always, &mut sent.on_commit, &mut sent.may].into_iter().filter(|set| !set.is_empty())
            {
                set.remove(YIELDED);
            }
        }
    }
    paths
}

fn waiting_for_commit(mut group: Group) -> Group {
    group.sent.on_commit.union_with(&std::mem::take(&mut group.sent.always));
    group
}
