//! Objects that wrap a record to show it: ActiveModel::Serializer and Draper.

use super::construction;
use thin_vec::ThinVec;

use super::{Outcome, Site, implicit, send_named};
use crate::infer::facts::{Arguments, Implicit};
use crate::infer::types::{Atom, Making, Receiver, State, Type};
use crate::infer::walker::CallCx;
use crate::program::{Body, NamespaceId, Visibility};

const SERIALIZER: &str = "ActiveModel::Serializer";
const DECORATOR: &str = "Draper::Decorator";

pub(super) fn presenter_call(cx: &mut CallCx, receiver: Receiver, site: &Site) -> Option<Outcome> {
    let (world, class) = (cx.world, receiver.class());
    let wraps = || world.program.inherits(class, SERIALIZER) || world.program.inherits(class, DECORATOR);
    Some(match (site.name.as_str(), receiver.side.singleton) {
        ("object" | "model", false) if wraps() => {
            Outcome::quiet(cx.read_instance(receiver, State::UNKNOWN, "@object".into()))
        }
        ("new" | "decorate", true) if wraps() => wrap(cx, class, &site.args.at(0)),
        ("decorate", false) => {
            let decorator = named_after(cx, class, "Decorator")?;
            wrap(cx, decorator, &Atom::Object(receiver, State::UNKNOWN).into())
        }
        ("as_json" | "to_json" | "serializable_hash", false) if world.program.inherits(class, SERIALIZER) => {
            let mut outcome = Outcome::quiet(Type::plain());
            serialize(cx, class, &Type::default(), &mut vec![], &mut outcome.facts.after);
            outcome
        }
        _ => return None,
    })
}

fn wrap(cx: &mut CallCx, wrapper: NamespaceId, record: &Type) -> Outcome {
    cx.write_instance(Receiver::exactly(wrapper.instances()), State::UNKNOWN, "@object".into(), record);
    construction::instantiate(cx, Receiver::exactly(wrapper.singleton()), &Arguments::of([*record]), Making::Built)
}

fn named_after(cx: &CallCx, model: NamespaceId, suffix: &str) -> Option<NamespaceId> {
    let program = &cx.world.program;
    program.superclasses(model).find_map(|class| program.namespace_named(&format!("{}{suffix}", program[class].name)))
}

/// What `render json:` calls: the serializer that it names or that is named after the record, or else `as_json`.
pub(super) fn render_json(cx: &mut CallCx, args: &Arguments) -> ThinVec<Implicit> {
    let body = args.option("json").unwrap_or_default();
    let records = body.shape().map(|shape| shape.values()).unwrap_or_default().or(&body).flattened();
    let named: Type = ["serializer", "each_serializer"].iter().filter_map(|key| args.option(key)).collect();
    let mut calls = ThinVec::new();
    serialize_with(cx, &named, &records, &mut vec![], &mut calls);
    if calls.is_empty() {
        calls.extend(
            ["to_json", "as_json", "serializable_hash"]
                .iter()
                .find_map(|name| implicit(cx, &records, name, "implicit", &Arguments::default())),
        );
    }
    calls
}

fn serialize_with(
    cx: &mut CallCx,
    named: &Type,
    records: &Type,
    seen: &mut Vec<NamespaceId>,
    calls: &mut ThinVec<Implicit>,
) {
    let mut serializers: Vec<_> = named.classes().collect();
    if serializers.is_empty() {
        serializers.extend(records.receivers().filter_map(|record| named_after(cx, record.class(), "Serializer")));
    }
    for serializer in serializers.into_iter().filter(|&class| cx.world.program.inherits(class, SERIALIZER)) {
        serialize(cx, serializer, records, seen, calls);
    }
}

/// A serializer's public methods without arguments are its attributes and their conditions.
fn serialize(
    cx: &mut CallCx,
    serializer: NamespaceId,
    records: &Type,
    seen: &mut Vec<NamespaceId>,
    calls: &mut ThinVec<Implicit>,
) {
    let (world, receiver) = (cx.world, Receiver::exactly(serializer.instances()));
    cx.write_instance(receiver, State::UNKNOWN, "@object".into(), records);
    if seen.contains(&serializer) {
        return;
    }
    seen.push(serializer);
    let own = Type::from(Atom::Object(receiver, State::UNKNOWN));
    for (name, entry) in
        world.program.superclasses(serializer).flat_map(|class| &world.program.table(class.instances()).methods)
    {
        if entry.visibility == Visibility::Public
            && matches!(&world.program[entry.method].body, Body::Def(def, _) if def.params.is_empty())
        {
            let call = implicit(cx, &own, name, "serializer", &Arguments::default());
            calls.extend(call.map(|call| Implicit { condition: Some("if it is serialized".into()), ..call }));
        }
    }
    for association in world.rails.associations_of(&world.program, serializer).map(|id| &world.rails[id]) {
        let named = association.options.get("serializer").map(|class| world.type_of(&class)).unwrap_or_default();
        let nested = send_named(cx, records, association.name, &Arguments::default());
        calls.extend(nested.facts.into_implicit("serializer", association.name));
        serialize_with(cx, &named, &nested.returns.flattened(), seen, calls);
    }
}
