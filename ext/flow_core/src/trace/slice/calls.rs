//! How the value passes through a call: into the app's methods, into other objects, and out of the process.

use std::collections::BTreeSet;

use super::arguments::{Given, Slot, parameters_for, strongest_given};
use super::{Bond, Carried, Exits, Seed, Walk, bare, strongest};
use crate::Name;
use crate::document::trace::ValueKind;
use crate::infer::{CallFacts, CallKind, Code, Effect};
use crate::rails::Sequence;
use crate::syntax::{Call, Kind, Node, VarScope};
use crate::trace::Tracer;
use crate::trace::index::UnitId;
use crate::trace::source::Source;
use crate::trace::vocabulary::{assigns_in_mass, is_mutator};

/// Past these, a call is listed as not followed.
const DEEPEST_CALL: usize = 8;
const MOST_WALKS: usize = 400;

impl<'a> Walk<'_, 'a> {
    pub(super) fn call(&mut self, node: &'a Node, call: &'a Call) -> Option<Carried<'a>> {
        let receiver = match &call.receiver {
            Some(receiver) => self.value(receiver),
            None => self.own(node),
        };
        let given = self.arguments(node, call);
        let argument = strongest_given(&given);
        let unknown = CallFacts::default();
        let facts = self.slice.tracer.facts(self.unit).calls.get(&call.id).unwrap_or(&unknown);
        // `self` holds the value in one attribute, which `render` or `raise` knows nothing of.
        let outgoing = strongest([argument, receiver.filter(|_| call.receiver.is_some() || facts.is_write())]);
        let sink = outgoing.and_then(|carried| self.sink(node, facts, carried));

        let callees = if facts.kind == CallKind::Enqueue { Vec::new() } else { self.callees(facts) };
        let (result, yielded) = if callees.is_empty() {
            let result = self.unfollowed(node, call, facts, receiver, &given);
            if let Some(carried) =
                argument.filter(|_| sink.is_none() && (facts.unfollowed.is_some() || call.is_super()))
            {
                self.step(ValueKind::NotFollowed, carried, Some(call.name), node, false);
            }
            let ends_here = matches!(sink, Some(ValueKind::Raise | ValueKind::Response | ValueKind::Enqueue));
            (result.filter(|_| !ends_here), result)
        } else {
            self.follow(node, call, facts, &callees, receiver, &given)
        };
        let from_block = call.block.as_ref().and_then(|block| self.block(block, yielded, node));
        let ignores_block = matches!(call.name.as_str(), "each" | "each_with_index" | "find_each" | "times" | "tap");
        strongest([result, from_block.filter(|_| !ignores_block)]).map(|carried| Carried { node, ..carried })
    }

    fn sink(&mut self, node: &Node, facts: &CallFacts, carried: Carried) -> Option<ValueKind> {
        let (kind, names): (_, BTreeSet<String>) = match facts.kind {
            CallKind::Raise => (ValueKind::Raise, facts.raises.iter().map(Name::to_string).collect()),
            CallKind::Enqueue => (ValueKind::Enqueue, facts.enqueues().map(|it| it.job.to_string()).collect()),
            CallKind::Respond => (ValueKind::Response, facts.statuses.codes.iter().map(u16::to_string).collect()),
            _ if facts.is_write() => (ValueKind::Write, self.tables_written(facts)),
            _ if facts.effects.iter().all(|&it| it == Effect::Lock) => return None,
            _ => (ValueKind::Effect, facts.effects.iter().filter_map(|it| Some(it.detail()?.to_string())).collect()),
        };
        let to = (!names.is_empty()).then(|| Vec::from_iter(names).join(", ").into());
        self.step(kind, carried, to, node, facts.inferred);
        Some(kind)
    }

    /// Such as `insert orders`, for the call's own statement and not those of its callbacks.
    fn tables_written(&self, call: &CallFacts) -> BTreeSet<String> {
        let Tracer { world, index, .. } = self.slice.tracer;
        let mut statements: Vec<_> = call.statements().collect();
        for sequence in call.routines().filter(|target| matches!(target.code, Code::Sequence(_))) {
            let table = world.rails.table(sequence.receiver.class());
            let hooks = index.id(&sequence).into_iter().flat_map(|id| self.slice.tracer.facts(id).plan.hooks());
            statements.extend(hooks.flat_map(|hook| hook.call.statements()).filter(|sql| Some(sql.table) == table));
        }
        statements.into_iter().map(|sql| sql.name().to_string()).collect()
    }

    /// The routines with code that get the call's arguments. A job run inline has its `perform` among its callbacks.
    fn callees(&self, facts: &CallFacts) -> Vec<UnitId> {
        let index = self.slice.tracer.index;
        let inner = |id: UnitId| match index.units[id].routine.code {
            Code::Sequence(Sequence::Wrapped { method, .. }) => {
                let sites = index.sites(id).iter().filter(|site| site.name == method);
                sites.flat_map(|site| index.targets(id, site)).collect()
            }
            Code::Sequence(_) | Code::Request(_) => Vec::new(),
            Code::Method(_) | Code::Closure(_) => vec![id],
        };
        facts.routines().filter_map(|target| index.id(&target)).flat_map(inner).collect()
    }

    /// A method of Ruby, Rails or a gem is taken to compute its result from all that it is given.
    fn unfollowed(
        &mut self,
        node: &'a Node,
        call: &'a Call,
        facts: &CallFacts,
        receiver: Option<Carried<'a>>,
        given: &[Given<'a>],
    ) -> Option<Carried<'a>> {
        let argument = strongest_given(given);
        if let Some(carried) = argument.filter(|_| assigns_in_mass(call.name)) {
            let key = |given: &Given| if let Slot::Keyword(_, name) = given.slot { name } else { None };
            let keys: Option<Vec<Name>> = given.iter().map(key).collect();
            let record = Carried { bond: if keys.is_some() { Bond::Holds } else { Bond::Is }, ..carried };
            self.slice.held.extend(keys.into_iter().flatten());
            if facts.effects.is_empty() && call.name.contains("attributes") {
                self.store(call, carried, node);
            }
            return Some(record);
        }
        if let Some(carried) = argument.filter(|_| is_mutator(call.name)) {
            self.store(call, carried, node);
        }
        let of_receiver = receiver.and_then(|carried| match carried.bond {
            Bond::Holds if self.slice.held.contains(&call.name) => {
                Some(Carried { bond: Bond::Is, from: call.name, node })
            }
            Bond::Holds => matches!(call.name.as_str(), "tap" | "reload" | "dup" | "itself" | "presence" | "each")
                .then_some(carried),
            Bond::Is => (call.receiver.is_some() || call.args.is_empty()).then_some(carried),
        });
        strongest([argument.map(|carried| Carried { bond: Bond::Is, ..carried }), of_receiver])
    }

    /// `list << value`, `order.note = value`.
    pub(super) fn store(&mut self, call: &'a Call, carried: Carried<'a>, at: &'a Node) {
        let is_attribute =
            call.name != "[]=" && (call.name.ends_with('=') || !is_mutator(call.name) || assigns_in_mass(call.name));
        if is_attribute {
            self.slice.held.insert(bare(&call.name));
        }
        match call.receiver.as_ref().map(|receiver| (receiver, &receiver.kind)) {
            Some((receiver, Kind::Var(var))) => {
                self.carry((receiver.span.start, var.name), if is_attribute { Bond::Holds } else { carried.bond });
                if var.scope == VarScope::Instance {
                    self.keep(&var.name);
                }
            }
            _ if call.is_on_self() => self.keep(&call.name),
            _ => {}
        }
        let holder = call.receiver.as_ref().map_or("self".into(), |receiver| self.source.file.excerpt(receiver.span));
        self.step(ValueKind::Stored, carried, Some(holder), at, false);
    }

    /// What the call gives, and what it gives its block.
    fn follow(
        &mut self,
        node: &'a Node,
        call: &'a Call,
        facts: &CallFacts,
        callees: &[UnitId],
        receiver: Option<Carried<'a>>,
        given: &[Given<'a>],
    ) -> (Option<Carried<'a>>, Option<Carried<'a>>) {
        let Some(cause) = strongest_given(given).or(receiver) else {
            return (None, None);
        };
        let (tracer, inferred) = (self.slice.tracer, facts.inferred || callees.len() > 1);
        let skipped = usize::from(facts.kind == CallKind::Dispatch && call.name.contains("send"));
        let mut all = Exits::default();
        for &callee in callees {
            let unit = &tracer.index.units[callee];
            let Some(source) = Source::of(tracer.world, unit.routine.code) else { continue };
            let mut seed = Seed { params: Vec::new(), receiver: receiver.map(|carried| carried.bond) };
            for argument in given {
                for name in parameters_for(source.code.params, argument.slot, skipped) {
                    seed.params.push((name, argument.carried.bond));
                    let parameter = format!("{}({name})", unit.name).into();
                    self.step(ValueKind::Argument, argument.carried, Some(parameter), node, inferred);
                }
            }
            if let Some(carried) = receiver.filter(|carried| carried.bond == Bond::Is && !call.is_on_self()) {
                self.step(ValueKind::Argument, carried, Some(format!("{}(self)", unit.name).into()), node, inferred);
            }
            let key = (callee, seed, self.slice.held.len());
            let exits = match self.slice.known.get(&key) {
                Some(exits) => *exits,
                None if self.depth >= DEEPEST_CALL || self.slice.known.len() >= MOST_WALKS => {
                    if self.depth < DEEPEST_CALL {
                        tracer.note_limit(format!("the value is followed into {MOST_WALKS} calls, and no more"));
                    }
                    self.step(ValueKind::NotFollowed, cause, Some(unit.name), node, inferred);
                    Exits { returned: Some(cause.bond), ..Exits::default() }
                }
                None => {
                    self.slice.known.insert(key.clone(), Exits::default());
                    let exits = self.slice.walk(callee, &key.1, None, self.depth + 1, self.inferred || inferred);
                    self.slice.known.insert(key, exits);
                    exits
                }
            };
            all = Exits {
                returned: all.returned.max(exits.returned),
                yielded: all.yielded.max(exits.yielded),
                stored: all.stored || exits.stored,
            };
        }
        if call.name == "new" {
            all.returned = all.stored.then_some(Bond::Holds);
        } else if all.stored {
            self.kept_by(call);
        }
        let as_carried = |bond: Option<Bond>| bond.map(|bond| Carried { bond, ..cause });
        (as_carried(all.returned), as_carried(all.yielded))
    }

    /// The callee has kept the value in the call's receiver.
    fn kept_by(&mut self, call: &Call) {
        match &call.receiver {
            Some(Node { kind: Kind::Var(var), span, .. }) => self.carry((span.start, var.name), Bond::Holds),
            _ if call.is_on_self() => (self.receiver, self.exits.stored) = (self.receiver.max(Some(Bond::Holds)), true),
            _ => {}
        }
    }
}
