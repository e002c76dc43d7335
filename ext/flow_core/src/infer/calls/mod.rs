//! What one call does, for each thing that its receiver can be: the app's own method if there is one,
//! otherwise what is known of Ruby, Rails and common gems.

mod associations;
mod authorization;
mod callables;
mod collections;
mod configured;
mod controllers;
mod foreign;
mod guesses;
mod hashes;
mod hooks;
mod jobs;
mod methods;
mod missing;
mod objects;
mod outcome;
mod presenters;
mod records;
mod relations;
mod strings;
mod vocabulary;

pub(super) use missing::Fallbacks;
pub(super) use outcome::{Outcome, Site};

use super::facts::{Arguments, Code, Implicit};
use super::store::Use;
use super::types::{Atom, Receiver, Row, Type};
use super::walker::Walker;
use crate::Name;
use crate::document::Effect;
use crate::rails::Role;

/// As a chain of `or_else`, which would copy a large outcome at every link.
macro_rules! first_of {
    ($($answer:expr),+) => {
        'first: {
            $(if let Some(answer) = $answer {
                break 'first Some(answer);
            })+
            None
        }
    };
}

impl Walker<'_, '_> {
    pub(super) fn send(&mut self, receiver: &Type, site: &Site) -> Outcome {
        let (mut answered, mut some_foreign, mut some_unanswered) = (None::<Outcome>, false, false);
        let (atoms, mut has_seen_scalar) = (self.world.generalized(receiver, site.name).atoms(), false);
        for mut atom in atoms.iter().filter(|atom| !matches!(atom, Atom::Nil | Atom::Missing | Atom::Bool(_))) {
            if atom.is_scalar() && !strings::depends_on_value(site.name) {
                if std::mem::replace(&mut has_seen_scalar, true) {
                    continue;
                }
                atom = &Atom::Plain;
            }
            match self.send_to(atom, site) {
                Some(one) => {
                    some_foreign |= one.facts.targets.is_empty();
                    match &mut answered {
                        Some(all) => all.add(one),
                        None => answered = Some(one),
                    }
                }
                None => some_unanswered = true,
            }
        }
        let is_unsure = receiver.unknown || receiver.is_blank() || receiver.may_be_block_result();
        let mut outcome = match answered {
            Some(outcome) if !is_unsure || outcome.facts.matters() || vocabulary::is_core(site.name) => outcome,
            known if is_unsure => known.into_iter().chain([self.send_unknown(receiver, site)]).collect(),
            _ => Outcome::of(
                vocabulary::kind_of(site.name),
                if some_unanswered { Type::unknown() } else { Type::default() },
            ),
        };
        let is_linked = !outcome.facts.targets.is_empty();
        let rests_on_receiver = is_linked || !outcome.facts.writes.is_empty();
        outcome.facts.inferred |= rests_on_receiver
            && (receiver.unknown || receiver.guessed || (is_linked && some_foreign && vocabulary::is_core(site.name)));
        outcome.returns.guessed |= receiver.guessed && !outcome.returns.is_blank();
        outcome.returns.unknown |= receiver.unknown;
        if !is_linked && outcome.returns.truth().is_some() {
            outcome.returns.may_be_unset =
                receiver.may_be_unset || site.args.given.iter().any(|given| given.may_be_unset);
        }
        outcome.yields.guessed |= receiver.guessed;
        if receiver.guessed || receiver.unknown {
            outcome.yields = outcome.yields.map_inner(&|argument| (*argument).guess());
        }
        self.answer_for_nil(receiver, site, &mut outcome);
        outcome.returns.may_be_unset |= receiver.may_be_unset && receiver.is_blank();
        if self.facts.is_some() {
            self.note_sql(site, &mut outcome);
        }
        if !is_linked {
            self.note_conversions(site, &mut outcome);
        }
        self.apply_hints(receiver, site, &mut outcome);
        outcome
    }

    /// None if the atom has no such method, as far as is known.
    fn send_to(&mut self, atom: &Atom, site: &Site) -> Option<Outcome> {
        self.work += 1;
        let own = match atom {
            Atom::Object(receiver, row) => return self.send_to_object(*receiver, *row, site),
            Atom::Relation(class, via) => self.relation_call(*class, *via, site),
            Atom::Pending(_, id)
                if matches!(
                    site.name.as_str(),
                    "<<" | "push" | "append" | "concat" | "replace" | "delete" | "clear"
                ) =>
            {
                let mut outcome = Outcome::plain(*atom);
                outcome.facts.stages.push(self.staged(*id));
                Some(outcome)
            }
            Atom::Pending(class, id) => return self.send_to(&Atom::Relation(*class, Some(*id)), site),
            Atom::List(_) | Atom::Tuple(_) => self.list_call(atom, site),
            Atom::Hash(shape) => self.hash_call(*shape, site),
            Atom::Params(path) => self.params_call(*path, site),
            Atom::Proc(_) if matches!(site.name.as_str(), "call" | "[]" | "yield") => {
                Some(self.call_procs(&(*atom).into(), None, site.args))
            }
            Atom::Mail(mailer, action) => self.mail_call(*mailer, *action, site),
            Atom::Delayed(receiver) => Some(self.delayed_call(*receiver, site)),
            Atom::Foreign(path) => {
                return self.object_call(atom, site).or_else(|| Some(self.foreign_call(*path, site)));
            }
            Atom::BlockResult | Atom::BlockElements | Atom::BlockPart(_) => return None,
            _ => self.string_call(atom, site),
        };
        let is_scalar = !matches!(atom, Atom::Relation(..) | Atom::List(_) | Atom::Tuple(_) | Atom::Hash(_));
        // A serialized column or a decoded payload can be an object of the app after all.
        let may_be_object = || *atom == Atom::Plain && site.name.contains('_');
        first_of!(
            own,
            self.object_call(atom, site),
            self.core_extension(site),
            if may_be_object() { self.guess_from(site, |side| !side.singleton) } else { None },
            is_scalar.then(|| Outcome::quiet(Type::plain()).yielding_to(site, || [Type::plain(); 2]))
        )
    }

    fn send_to_object(&mut self, receiver: Receiver, row: Row, site: &Site) -> Option<Outcome> {
        let world = self.world;
        let Some(dispatch) = world.dispatch(receiver, site.name, !self.store.is_for_request()) else {
            if !receiver.open || world.program[receiver.class()].is_class || receiver.side.singleton {
                return self.not_in_app(receiver, row, site);
            }
            let includers = world.topmost_users(receiver.class()).filter(|side| !side.singleton);
            return includers
                .filter_map(|side| self.not_in_app(world.receiver(side, true), row, site))
                .reduce(Outcome::or);
        };
        if let ([(on, method)], true) = (&dispatch.found[..], dispatch.is_own) {
            return Some(self.call_method(*on, row, *method, site));
        }
        let mut outcome: Outcome =
            dispatch.found.iter().map(|&(on, method)| self.call_method(on, row, method, site)).collect();
        // Only some subclasses define it, so the others get Rails' own.
        if !dispatch.is_own
            && let Some(inherited) = self.beyond_app(receiver, row, site)
        {
            outcome = inherited.or(outcome);
            outcome.facts.inferred = true;
        }
        Some(outcome)
    }

    fn not_in_app(&mut self, receiver: Receiver, row: Row, site: &Site) -> Option<Outcome> {
        first_of!(self.beyond_app(receiver, row, site), self.method_missing(receiver, row, site))
    }

    /// The method that an object of the app has from Ruby, Rails or a gem.
    fn beyond_app(&mut self, receiver: Receiver, row: Row, site: &Site) -> Option<Outcome> {
        let by_role = match (self.world.role(receiver), receiver.side.singleton) {
            (Role::Model, false) => self.record_call(receiver, row, site),
            (Role::Model, true) => self.model_class_call(receiver, site),
            (Role::Controller, false) => {
                self.controller_call(receiver, site).or_else(|| self.authorization_call(receiver, site))
            }
            (Role::Mailer, true) => self.mailer_call(receiver.class(), site),
            (Role::Current, true) => self.current_call(receiver, site),
            (Role::Interactor | Role::Interaction, _) => self.service_call(receiver, site),
            (Role::ActiveModel, false) => self.active_model_call(receiver, site),
            _ => None,
        };
        first_of!(
            by_role,
            self.job_call(receiver, site),
            self.presenter_call(receiver, site),
            self.class_call(receiver, site),
            self.object_call(&Atom::Object(receiver, row), site),
            foreign::by_name(site),
            self.reopened_call(receiver, site),
            self.instance_call_by_convention(receiver, site)
        )
    }

    pub(super) fn send_super(&mut self, site: &Site) -> Outcome {
        let (world, receiver) = (self.world, self.routine.receiver);
        let Code::Method(current) = self.routine.code else { return Outcome::plain(Type::unknown()) };
        let site = site.named(world.program[current].name);
        let found =
            world.overrides(receiver, |side| world.program.find_super_in(world.hierarchy.ancestors(side), current));
        if !found.is_empty() {
            return found.iter().map(|&(on, method)| self.call_method(on, Row::Either, method, &site)).collect();
        }
        let inherited = match (site.name.as_str(), self.self_type.only()) {
            ("initialize", _) => None,
            (_, Some(relation @ Atom::Relation(..))) => {
                self.send_to(&relation.clone(), &Site { on_self: false, ..site }).filter(|it| it.facts.effect.is_some())
            }
            _ => self.beyond_app(receiver, Row::Either, &site),
        };
        inherited.unwrap_or_else(|| Outcome::plain(Type::unknown()))
    }

    pub(super) fn send_named(&mut self, receiver: &Type, name: impl Into<Name>, args: &Arguments) -> Outcome {
        self.send(receiver, &Site::new(name, args))
    }

    /// A call that Ruby or Rails makes, if it reaches the app's code. No guess is made for it.
    pub(super) fn implicit(&mut self, receiver: &Type, name: &str, cause: &str, args: &Arguments) -> Option<Implicit> {
        let (world, name) = (self.world, receiver.has_objects().then(|| Name::new(name))?);
        world.hierarchy.definers(name).first()?;
        let defines = |atom: &Atom| matches!(atom, Atom::Object(own, _) if world.dispatch(*own, name, false).is_some());
        let definers = Some(receiver.without(|atom| !defines(atom))).filter(|definers| !definers.is_blank())?;
        self.send(&definers, &Site { used: Use::EffectsOnly, ..Site::new(name, args) }).facts.into_implicit(cause, name)
    }

    /// Route helpers ask a record for its `to_param`, and Turbo and `dom_id` for its `to_key`.
    fn note_conversions(&mut self, site: &Site, outcome: &mut Outcome) {
        let is_route_helper = site.name.ends_with("_path") || site.name.ends_with("_url") || site.name == "url_for";
        if is_route_helper && site.on_self {
            let own = self.self_type;
            outcome.facts.before.extend(self.implicit(&own, "default_url_options", "implicit", &Arguments::default()));
        }
        let method = match site.name.as_str() {
            _ if site.args.is_empty() => return,
            name if is_route_helper || name == "redirect_to" => "to_param",
            name if name == "dom_id" || outcome.facts.effect == Some(Effect::Broadcast) => "to_key",
            _ => return,
        };
        let given = site.args.all();
        let mut records = given
            .shape()
            .filter(|_| site.name != "redirect_to" || site.args.given.len() == 1)
            .map(|shape| shape.values())
            .unwrap_or_default()
            .or(&given)
            .flattened();
        if method == "to_key" && site.on_self {
            records.add(&self.self_type);
        }
        records.unknown = false;
        outcome.facts.before.extend(self.implicit(&records, method, "implicit", &Arguments::default()));
    }
}
