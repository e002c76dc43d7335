//! What one call does, for each thing that its receiver can be: the app's own method if there is one,
//! otherwise what is known of Ruby, Rails and common gems.

mod associations;
mod authorization;
mod callables;
mod collections;
mod controllers;
mod foreign;
mod guesses;
mod hashes;
mod hooks;
mod jobs;
mod methods;
mod objects;
mod presenters;
mod records;
mod relations;
mod strings;
mod vocabulary;

use super::facts::{Arguments, CallFacts, CallKind, Code, Implicit};
use super::hints::Hint;
use super::types::{Atom, Receiver, Row, Type};
use super::walker::Walker;
use crate::Name;
use crate::document::{Effect, Reason};
use crate::rails::Role;

#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub name: Name,
    pub args: &'a Arguments,
    pub has_block: bool,
    pub on_self: bool,
    /// The last name in the receiver as written, from which its class may be guessed.
    pub receiver_name: Option<Name>,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub returns: Type,
    /// The tuple of arguments for the call's block.
    pub yields: Type,
    /// What `self` is in that block, where the call changes it.
    pub block_self: Option<Type>,
    /// What a collection is after a call that adds to it.
    pub changed_receiver: Option<Type>,
    pub facts: CallFacts,
}

impl<'a> Site<'a> {
    fn new(name: impl Into<Name>, args: &'a Arguments) -> Self {
        Self { name: name.into(), args, has_block: false, on_self: false, receiver_name: None }
    }

    fn named(&self, name: impl Into<Name>) -> Self {
        Self { name: name.into(), ..*self }
    }

    fn is_bang(&self) -> bool {
        self.name.ends_with('!')
    }
}

impl Outcome {
    /// A call that only reads or computes.
    fn quiet(returns: impl Into<Type>) -> Self {
        Self { returns: returns.into(), ..Self::default() }
    }

    fn of(kind: CallKind, returns: impl Into<Type>) -> Self {
        Self { facts: CallFacts { kind, ..CallFacts::default() }, ..Self::quiet(returns) }
    }

    fn plain(returns: impl Into<Type>) -> Self {
        Self::of(CallKind::Plain, returns)
    }

    fn yielding(self, args: impl IntoIterator<Item = Type>) -> Self {
        Self { yields: Type::array(args.into_iter().collect()), ..self }
    }

    fn giving(self, returns: impl Into<Type>) -> Self {
        Self { returns: returns.into(), ..self }
    }

    fn with_effect(mut self, effect: Effect, detail: Option<&str>) -> Self {
        (self.facts.effect, self.facts.detail) = (Some(effect), detail.map(Name::new));
        self.facts.kind = self.facts.kind.max(CallKind::Plain);
        self
    }

    fn writing(mut self, writes: impl IntoIterator<Item = Name>) -> Self {
        super::facts::add_new(&mut self.facts.writes, writes);
        self.with_effect(Effect::Write, None)
    }

    fn raising(mut self, exception: &str) -> Self {
        self.facts.raises.push(exception.into());
        self
    }

    fn rescuing(mut self, exceptions: impl IntoIterator<Item = Name>) -> Self {
        self.facts.rescues.extend(exceptions);
        self
    }

    fn unfollowed(reason: Reason) -> Self {
        let mut outcome = Self::plain(Type::unknown());
        outcome.facts.unfollowed = Some(reason);
        outcome
    }

    fn or(mut self, other: Self) -> Self {
        self.add(other);
        self
    }

    fn add(&mut self, other: Self) {
        self.returns.add(&other.returns);
        self.yields.add(&other.yields);
        self.block_self = self.block_self.take().or(other.block_self);
        self.changed_receiver =
            self.changed_receiver.take().into_iter().chain(other.changed_receiver).reduce(|a, b| a.or(&b));
        self.facts.add(other.facts);
    }
}

impl FromIterator<Outcome> for Outcome {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Self {
        outcomes.into_iter().reduce(Self::or).unwrap_or_default()
    }
}

impl CallFacts {
    /// None if there is nothing to show for it.
    pub(super) fn into_implicit(self, cause: &str, method: impl Into<Name>) -> Option<Implicit> {
        let shows =
            !self.targets.is_empty() || !self.stages.is_empty() || self.effect.is_some() || !self.before.is_empty();
        shows.then(|| Implicit { cause: cause.into(), method: method.into(), condition: None, call: self })
    }
}

impl Walker<'_, '_, '_> {
    pub(super) fn send(&mut self, receiver: &Type, site: &Site) -> Outcome {
        let (mut answered, mut some_foreign, mut some_unanswered) = (None::<Outcome>, false, false);
        let general = self.world.generalized(receiver, site.name);
        let atoms = general.as_ref().unwrap_or(receiver).atoms();
        let (mut has_seen_scalar, by_value) = (false, strings::depends_on_value(site.name));
        for mut atom in atoms.iter().filter(|atom| !matches!(atom, Atom::Nil | Atom::Missing | Atom::Bool(_))) {
            if atom.is_scalar() && !by_value {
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
        let is_unsure = receiver.unknown || receiver.is_blank() || receiver.atoms().contains(&Atom::BlockResult);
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
        if outcome.returns.truth().is_some() && !is_linked {
            outcome.returns.may_be_unset =
                receiver.may_be_unset || site.args.given.iter().any(|given| given.may_be_unset);
        }
        outcome.yields.guessed |= receiver.guessed;
        if receiver.guessed || receiver.unknown {
            outcome.yields = outcome.yields.map_inner(&|argument| argument.clone().guess());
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
        self.store.work += 1;
        let own = match atom {
            Atom::Object(receiver, row) => return self.send_to_object(*receiver, *row, site),
            Atom::Relation(class, via) => self.relation_call(*class, *via, site),
            Atom::Pending(_, id)
                if matches!(
                    site.name.as_str(),
                    "<<" | "push" | "append" | "concat" | "replace" | "delete" | "clear"
                ) =>
            {
                let mut outcome = Outcome::plain(atom.clone());
                outcome.facts.stages.push(self.staged(*id));
                Some(outcome)
            }
            Atom::Pending(class, id) => return self.send_to(&Atom::Relation(*class, Some(*id)), site),
            Atom::List(_) | Atom::Tuple(_) => self.list_call(atom, site),
            Atom::Hash(shape) => self.hash_call(shape, site),
            Atom::Params(path) => self.params_call(*path, site),
            Atom::Proc(_) if matches!(site.name.as_str(), "call" | "[]" | "yield") => {
                Some(self.call_procs(&atom.clone().into(), None, site.args))
            }
            Atom::Mail(mailer, action) => self.mail_call(*mailer, *action, site),
            Atom::Delayed(receiver) => Some(self.delayed_call(*receiver, site)),
            Atom::Foreign(path) => {
                return self.object_call(atom, site).or_else(|| Some(self.foreign_call(*path, site)));
            }
            Atom::BlockResult | Atom::BlockElements => return None,
            _ => self.string_call(atom, site),
        };
        own.or_else(|| self.object_call(atom, site))
            .or_else(|| self.core_extension(site))
            // A serialized column or a decoded payload can be an object of the app after all.
            .or_else(|| {
                (*atom == Atom::Plain && site.name.contains('_'))
                    .then(|| self.guess_from(site, |side| !side.singleton))?
            })
            .or_else(|| {
                let is_scalar = !matches!(atom, Atom::Relation(..) | Atom::List(_) | Atom::Tuple(_) | Atom::Hash(_));
                is_scalar.then(|| Outcome::quiet(Type::plain()).yielding([Type::plain(), Type::plain()]))
            })
    }

    fn send_to_object(&mut self, receiver: Receiver, row: Row, site: &Site) -> Option<Outcome> {
        let world = self.world;
        let found = world.methods_for(receiver, site.name);
        if found.is_empty() && receiver.open && !world.program[receiver.class()].is_class && !receiver.side.singleton {
            let includers = world.includers(receiver.class());
            return includers
                .filter_map(|own| self.beyond_app(own, row, site).or_else(|| self.method_missing(own, row, site)))
                .reduce(Outcome::or);
        }
        if found.is_empty() {
            return self.beyond_app(receiver, row, site).or_else(|| self.method_missing(receiver, row, site));
        }
        let mut outcome: Outcome = found.iter().map(|&(on, method)| self.call_method(on, row, method, site)).collect();
        // Only some subclasses define it, so the others get Rails' own.
        if world.find(receiver.side, site.name).is_none()
            && let Some(inherited) = self.beyond_app(receiver, row, site)
        {
            outcome = inherited.or(outcome);
            outcome.facts.inferred = true;
        }
        Some(outcome)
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
        (by_role.or_else(|| self.job_call(receiver, site)))
            .or_else(|| self.presenter_call(receiver, site))
            .or_else(|| self.class_call(receiver, site))
            .or_else(|| self.object_call(&Atom::Object(receiver, row), site))
            .or_else(|| foreign::by_name(site))
            .or_else(|| self.reopened_call(receiver, site))
            .or_else(|| self.instance_call_by_convention(receiver, site))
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
        let inherited = match (site.name.as_str(), self.self_type.atoms()) {
            ("initialize", _) => None,
            (_, [relation @ Atom::Relation(..)]) => {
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
        receiver.receivers().next()?;
        let (world, name) = (self.world, Name::new(name));
        world.hierarchy.definers(name).first()?;
        let defines = |atom: &Atom| matches!(atom, Atom::Object(own, _) if world.sides(*own).any(|side| world.find(side, name).is_some()));
        let definers = Some(receiver.without(|atom| !defines(atom))).filter(|definers| !definers.is_blank())?;
        self.send_named(&definers, name, args).facts.into_implicit(cause, name)
    }

    /// Route helpers ask a record for its `to_param`, and Turbo and `dom_id` for its `to_key`.
    fn note_conversions(&mut self, site: &Site, outcome: &mut Outcome) {
        let is_route_helper = site.name.ends_with("_path") || site.name.ends_with("_url") || site.name == "url_for";
        if is_route_helper && site.on_self {
            let own = self.self_type.clone();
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

    fn hints_for(&self, receiver: &Type, name: Name) -> Vec<Hint> {
        let is_of = |class: Name| {
            receiver.atoms().iter().any(|atom| match atom {
                Atom::Object(own, _) => self
                    .world
                    .hierarchy
                    .ancestors(own.class().instances())
                    .iter()
                    .any(|side| self.world.name(side.namespace) == class),
                Atom::Foreign(path) => path.split('.').next() == Some(class.as_str()),
                _ => false,
            })
        };
        self.world
            .hints
            .named(name)
            .iter()
            .filter(|(class, _)| class.is_none_or(is_of))
            .map(|(_, hint)| *hint)
            .collect()
    }

    pub(super) fn hinted_type(&self, receiver: &Type, name: Name) -> Option<Type> {
        self.hints_for(receiver, name).into_iter().find_map(|hint| {
            let Hint::Gives(class, many) = hint else { return None };
            let class = self.world.program.namespace_named(&class)?;
            let one = self.world.instance(class, true, Row::Either);
            Some(match (many, self.world.rails.role(class)) {
                (true, Role::Model) => Atom::Relation(class, None).into(),
                (true, _) => Type::list(one),
                (false, _) => one,
            })
        })
    }

    fn apply_hints(&mut self, receiver: &Type, site: &Site, outcome: &mut Outcome) {
        if self.world.hints.named(site.name).is_empty() {
            return;
        }
        for hint in self.hints_for(receiver, site.name) {
            match hint {
                Hint::Noise => outcome.facts = CallFacts::default(),
                Hint::Io => *outcome = std::mem::take(outcome).with_effect(Effect::Io, None),
                Hint::Enqueue => {
                    outcome.facts = self.custom_enqueue(receiver, site, std::mem::take(&mut outcome.facts))
                }
                Hint::Gives(..) => {
                    outcome.returns = self.hinted_type(receiver, site.name).unwrap_or_else(Type::unknown)
                }
            }
        }
    }
}
