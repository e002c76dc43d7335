//! What Active Support and Active Model call to turn a value into JSON.

use thin_vec::ThinVec;

use super::{Outcome, Site, ask, reads, send_named};
use crate::Name;
use crate::infer::facts::{Arguments, Implicit};
use crate::infer::types::{Atom, Receiver, State, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::rails::Role;

/// Of hashes, lists and associations inside one another.
const DEEPEST: u8 = 5;

pub(super) fn encodes(method: Name) -> bool {
    matches!(method.as_str(), "to_json" | "as_json")
}

/// `to_json` or `as_json` on a relation, a list or a hash.
pub(super) fn encoding_call(cx: &mut CallCx, collection: Atom, site: &Site) -> Outcome {
    let mut outcome = Outcome::quiet(Type::plain());
    outcome.facts.before = as_json(cx, &site.own(collection), &site.args.at(0));
    outcome
}

/// The same methods, and `serializable_hash`, on an object that does not define them or calls `super`.
pub(super) fn object_call(cx: &mut CallCx, receiver: Receiver, state: State, site: &Site) -> Option<Outcome> {
    let position = METHODS.iter().position(|&method| site.name == method).filter(|_| !receiver.side.singleton)?;
    let mut encoder = Encoder { calls: ThinVec::new(), depth: 0 };
    encoder.object(cx, &site.own(Atom::Object(receiver, state)), &METHODS[position + 1..], &site.args.at(0));
    let mut outcome = Outcome::quiet(Type::plain());
    outcome.facts.before = encoder.calls;
    Some(outcome)
}

/// What `render json:` does. Only the value itself is asked for its `to_json`.
pub(super) fn encode(cx: &mut CallCx, value: &Type, options: &Type) -> ThinVec<Implicit> {
    let mut encoder = Encoder { calls: ThinVec::new(), depth: 0 };
    encoder.value(cx, value, &METHODS, options);
    encoder.calls
}

pub(super) fn as_json(cx: &mut CallCx, value: &Type, options: &Type) -> ThinVec<Implicit> {
    let mut encoder = Encoder { calls: ThinVec::new(), depth: 0 };
    encoder.value(cx, value, &METHODS[1..], options);
    encoder.calls
}

/// Each calls the next, unless the app defines it.
const METHODS: [&str; 3] = ["to_json", "as_json", "serializable_hash"];

struct Encoder {
    calls: ThinVec<Implicit>,
    depth: u8,
}

impl Encoder {
    fn add(&mut self, call: Option<Implicit>) {
        call.into_iter().for_each(|call| call.add_to(&mut self.calls));
    }

    fn value(&mut self, cx: &mut CallCx, value: &Type, methods: &[&str], options: &Type) {
        if self.depth >= DEEPEST {
            return;
        }
        self.depth += 1;
        let inner = if methods.len() == METHODS.len() { &METHODS[1..] } else { methods };
        for &atom in value.atoms().iter() {
            let mut own = Type::from(atom).with_trail(value.trail);
            own.guessed = value.guessed;
            match atom {
                Atom::Object(receiver, _) if !receiver.side.singleton => self.object(cx, &own, methods, options),
                Atom::Hash(_) | Atom::Tuple(_) => {
                    own.parts().iter().for_each(|part| self.value(cx, part, inner, options))
                }
                Atom::List(_) | Atom::Relation(..) => {
                    let (elements, load) = reads::each_of(cx, &own, name!("as_json"));
                    self.add(load);
                    self.value(cx, &elements, inner, options);
                }
                _ => {}
            }
        }
        self.depth -= 1;
    }

    fn object(&mut self, cx: &mut CallCx, object: &Type, methods: &[&str], options: &Type) {
        let (world, Some((receiver, state))) = (cx.world, object.objects().next()) else { return };
        if let Some(calls) = super::serializers::of_serializer(cx, receiver, state, object) {
            return calls.into_iter().for_each(|call| self.add(Some(call)));
        }
        let is_model = matches!(world.role(receiver), Role::Model | Role::ActiveModel);
        let by_hash = (!is_model && !methods.is_empty()).then_some("to_hash");
        let own = methods
            .iter()
            .copied()
            .chain(by_hash)
            .find(|&method| world.dispatch(receiver, method.into(), false).is_some());
        if let Some(method) = own {
            let given = Arguments::of(options.shape().filter(|_| method != "to_hash").map(|_| *options));
            let Outcome { returns, facts, .. } = send_named(cx, object, method, &given);
            self.add(facts.into_implicit("implicit", method));
            // What the method leaves in its hash is encoded in turn.
            self.value(cx, &returns.without(|atom| matches!(atom, Atom::Object(..))), &METHODS[1..], &Type::default());
        } else if is_model {
            self.attributes(cx, object, receiver, options);
        }
    }

    /// Active Model's own `serializable_hash`.
    fn attributes(&mut self, cx: &mut CallCx, record: &Type, class: Receiver, options: &Type) {
        let (world, options) = (cx.world, options.shape().unwrap_or_default());
        let listed = |key: Name| Vec::from_iter(options.get(key).flattened().names());
        let (only, except) = (options.get(name!("only")), listed(name!("except")));
        let is_wanted = |column: &&Name| {
            if only.truthy().is_empty() { !except.contains(column) } else { listed(name!("only")).contains(column) }
        };
        let has_own_reader = |&column: &Name| {
            world.find(class.side, column).is_some_and(|it| world.rails.generated(it.method).is_none())
        };
        let columns = world.rails.columns(class.class()).unwrap_or_default().iter().filter(is_wanted).copied();
        for reader in columns.filter(has_own_reader).chain(listed(name!("methods"))) {
            let (value, call) = ask(cx, record, reader, "serializer");
            self.add(call);
            self.value(cx, &value, &METHODS[1..], &Type::default());
        }
        let included = options.get(name!("include")).flattened();
        let with_options = included.shape().unwrap_or_default();
        for association in included.names().chain(with_options.entries().iter().map(|(name, _)| *name)) {
            let (value, call) = ask(cx, record, association, "serializer");
            self.add(call);
            self.value(cx, &value, &METHODS[2..], &with_options.get(association));
        }
    }
}
