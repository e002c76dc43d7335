//! Callbacks and filters: the routines whose body is a list of them, and the calls that each makes.

use thin_vec::ThinVec;

use super::{Outcome, Site, foreign};
use crate::Name;
use crate::infer::RequestPlan;
use crate::infer::facts::{Arguments, CallKind, Code, HookFacts, Implicit, Statuses};
use crate::infer::memo::remember;
use crate::infer::store::Use;
use crate::infer::types::{Atom, Receiver, Row, Type};
use crate::infer::walker::Walker;
use crate::name::name;
use crate::program::{Body, Visibility};
use crate::rails::{Callback, Hook, Sequence, Stage, Test};

impl Walker<'_, '_> {
    pub(in crate::infer) fn run_hooks(&mut self) {
        let (world, class) = (self.world, self.routine.receiver.class());
        let (callbacks, rescuers): (Vec<Callback>, _) = match self.routine.code {
            Code::Sequence(sequence) => {
                let row = match sequence {
                    Sequence::Create { .. } => Row::New,
                    Sequence::Update { .. } | Sequence::Event { .. } => Row::Stored,
                    _ => Row::Either,
                };
                self.self_type = Atom::Object(self.routine.receiver, row).into();
                (
                    world
                        .rails
                        .stages(&world.program, class, sequence)
                        .iter()
                        .flat_map(Stage::callbacks)
                        .cloned()
                        .collect(),
                    vec![],
                )
            }
            Code::Request(action) => {
                let plan = RequestPlan::new(world, class, action);
                (plan.callbacks().cloned().collect(), plan.rescuers)
            }
            Code::Method(id) if let Body::Delegate { to, method } = world.program[id].body => {
                let call = self
                    .delegate(self.routine.receiver, Row::Either, to, &Site::new(method, &Arguments::elsewhere()))
                    .facts;
                return self.record(|all| all.hooks.push(HookFacts { call, ..HookFacts::default() }));
            }
            Code::Method(_) | Code::Closure(_) => return,
        };
        let own = self.self_type;
        for callback in &callbacks {
            let facts = self.callback(callback, &own);
            self.record(|all| all.hooks.push(facts));
        }
        for rescuer in rescuers {
            let class =
                world.program.namespace_named(&rescuer.exception).filter(|&class| world.program[class].is_app());
            let error = class
                .map_or_else(|| Type::foreign(name!("exception")), |class| world.instance(class, true, Row::Either));
            let handled = rescuer
                .handler
                .as_ref()
                .map(|hook| self.run_hook(hook, Some(&own), &Arguments::of([error])))
                .unwrap_or_default();
            self.record(|all| all.hooks.push(HookFacts { call: handled.facts, ..HookFacts::default() }));
        }
    }

    fn callback(&mut self, callback: &Callback, subject: &Type) -> HookFacts {
        // The callback sees a record that may have been saved since.
        let args = Arguments::of([
            subject.map(|atom| {
                if let Atom::Object(own, _) = atom { Atom::Object(*own, Row::Either) } else { *atom }.into()
            }),
            Type::foreign(name!("block")),
        ]);
        let no_arguments = if callback.label == "main" { Arguments::elsewhere() } else { Arguments::default() };
        let hook_args = if callback.method().is_some() { &no_arguments } else { &args };
        let (mut conditions, mut ruled_out) = (vec![], false);
        for condition in &callback.conditions {
            let (hook, name, args) = match condition.test {
                Test::Method(name) => (Hook::Method(name), name, &Arguments::default()),
                Test::Block(closure) => (Hook::Block(closure), Name::new("call"), &args),
                _ => continue,
            };
            let may_decide = matches!(self.routine.code, Code::Request(_)) && self.store.action.is_some();
            let tested =
                self.run_hook_for(&hook, Some(subject), args, if may_decide { Use::Value } else { Use::EffectsOnly });
            ruled_out |= may_decide && !tested.returns.guessed && tested.returns.truth() == Some(!condition.wanted);
            conditions.extend(tested.facts.into_implicit("condition", name));
        }
        let is_private = |name| {
            callback.label == "action"
                && self
                    .world
                    .find(self.routine.receiver.side, name)
                    .is_some_and(|it| it.visibility != Visibility::Public)
        };
        let runs = !ruled_out && !callback.method().is_some_and(is_private);
        HookFacts {
            conditions,
            ruled_out,
            call: if runs { self.run_hook(&callback.hook, Some(subject), hook_args).facts } else { Default::default() },
        }
    }

    /// `subject` is the record, the job or the controller that the hook runs on.
    pub(super) fn run_hook(&mut self, hook: &Hook, subject: Option<&Type>, args: &Arguments) -> Outcome {
        self.run_hook_for(hook, subject, args, Use::EffectsOnly)
    }

    fn run_hook_for(&mut self, hook: &Hook, subject: Option<&Type>, args: &Arguments, used: Use) -> Outcome {
        let own = subject.cloned().unwrap_or_default();
        match hook {
            Hook::Method(name) => self.send(&own, &Site { on_self: true, used, ..Site::new(*name, args) }),
            Hook::Block(closure) => self.call_procs(&Atom::Proc(*closure).into(), subject, args),
            Hook::Object(object, method) => self.send_named(
                &self.world.type_of(object),
                *method,
                &Arguments::of([args.at(0), Type::plain(), Type::unknown()]),
            ),
            Hook::Foreign(_, halts) => {
                let mut outcome = Outcome::plain(Type::plain());
                outcome.facts.statuses = Statuses::of(halts);
                outcome
            }
            Hook::Validator { attributes, options } => {
                let mut outcome = Outcome::default();
                outcome.facts.before = attributes
                    .iter()
                    .filter_map(|name| self.implicit(&own, name, "validate", &Arguments::default()))
                    .collect();
                for option in options {
                    let (name, args) = if let Hook::Method(name) = option {
                        (*name, &Arguments::default())
                    } else {
                        ("call".into(), args)
                    };
                    outcome
                        .facts
                        .before
                        .extend(self.run_hook(option, subject, args).facts.into_implicit("validate", name));
                }
                outcome
            }
            Hook::Cascade(id, cascade) => self.cascade(*id, *cascade),
            Hook::Stored { owner, name, rich_text, destroys } => {
                let updates = !matches!(self.routine.code, Code::Sequence(Sequence::Create { .. }));
                let mut outcome = foreign::stored(*rich_text, *destroys, updates);
                if !destroys {
                    outcome = outcome.or(self.for_each_kind(self.routine.receiver, Sequence::Touch));
                    outcome.facts.needs = Some((*owner, *name));
                }
                outcome
            }
            Hook::Write(write) => Outcome::of(CallKind::Plain, Type::plain()).writing([*write]),
            Hook::Resource { name, class, loads, authorizes } => {
                self.resource_filter(*name, *class, *loads, *authorizes)
            }
            Hook::Organized(class) => self.send_named(&self.world.class_object(*class), "call", &Arguments::default()),
            Hook::Save => self.save(self.routine.receiver, Row::Stored, false),
        }
    }

    /// The callbacks of chains that no generated step holds, such as `after_initialize`, as calls beside the one that fires them.
    pub(super) fn load_callbacks(&mut self, receiver: Receiver, chains: &[Name]) -> ThinVec<Implicit> {
        let (world, subject) = (self.world, Type::from(Atom::Object(receiver, Row::Either)));
        let (mut calls, action) = (ThinVec::new(), self.store.action);
        for &chain in chains {
            let in_order = || {
                let (before, after) = world.rails.chain(&world.program, receiver.class(), &chain).in_order();
                before.into_iter().chain(after).collect()
            };
            let callbacks = remember(|memo| &mut memo.chains, (receiver.class(), chain), in_order);
            for callback in
                callbacks.iter().filter_map(|it| action.map_or(Some(it.clone()), |action| it.for_action(action)))
            {
                let facts = self.callback(&callback, &subject);
                let call = facts.call.into_implicit(&callback.label, callback.method().unwrap_or("call".into()));
                calls.extend(
                    facts.conditions.into_iter().chain(
                        call.map(|call| Implicit { condition: callback.condition_text(&world.program), ..call }),
                    ),
                );
            }
        }
        calls
    }

    /// `run_callbacks(:ship) { ... }`
    pub(super) fn custom_callbacks(&mut self, receiver: Receiver, site: &Site) -> Option<Outcome> {
        let mut outcome = Outcome::plain(Atom::BlockResult);
        let calls = self.load_callbacks(receiver, &[site.args.at(0).names().next()?]);
        (outcome.facts.after, outcome.facts.before) =
            calls.into_iter().partition(|call| call.cause.starts_with("after"));
        Some(outcome)
    }
}
