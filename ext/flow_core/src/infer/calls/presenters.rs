//! Draper's decorators, which wrap a record to show it.

use super::{Outcome, Site, construction, reads, views};
use crate::infer::facts::Arguments;
use crate::infer::types::{Atom, Making, Receiver, State, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::NamespaceId;

const DECORATOR: &str = "Draper::Decorator";

pub(super) fn decorator_call(cx: &mut CallCx, receiver: Receiver, state: State, site: &Site) -> Option<Outcome> {
    let (world, class) = (cx.world, receiver.class());
    let decorates = || world.program.inherits(class, DECORATOR);
    Some(match (site.name.as_str(), receiver.side.singleton) {
        ("object" | "model", false) if decorates() => wrapped(cx, receiver, state),
        ("h" | "helpers", _) if decorates() => Outcome::quiet(views::view_or_default(cx, &Type::default())),
        ("new" | "decorate", true) if decorates() => wrap(cx, class, &site.args.at(0), site.args),
        ("decorate_collection", true) if decorates() => wrap_each(cx, class, &site.args.at(0), site),
        ("decorate", false) => {
            let record = site.own(Atom::Object(receiver, state));
            wrap(cx, named_after(cx, class, "Decorator")?, &record, &Arguments::of([record]))
        }
        _ => return None,
    })
}

/// `decorate` on a relation.
pub(super) fn decorate_relation(cx: &mut CallCx, relation: Atom, site: &Site) -> Option<Outcome> {
    let Atom::Relation(class, _) = relation else { return None };
    Some(wrap_each(cx, named_after(cx, class, "Decorator")?, &site.own(relation), site))
}

fn wrap_each(cx: &mut CallCx, decorator: NamespaceId, collection: &Type, site: &Site) -> Outcome {
    let (records, load) = reads::each_of(cx, collection, site.name);
    let mut outcome = wrap(cx, decorator, &records, &Arguments::of([records]));
    outcome.facts.before.extend(load);
    let list = Type::list(outcome.returns.bare());
    outcome.giving(list)
}

pub(super) fn wrap(cx: &mut CallCx, wrapper: NamespaceId, record: &Type, args: &Arguments) -> Outcome {
    let made = construction::instantiate(cx, Receiver::exactly(wrapper.singleton()), args, Making::Built);
    for (receiver, state) in made.returns.objects() {
        cx.write_instance(receiver, state, name!("@object"), record);
    }
    let varying = made.returns.in_loop(record.own_loop());
    made.giving(varying).given_by_code()
}

pub(super) fn wrapped(cx: &mut CallCx, wrapper: Receiver, state: State) -> Outcome {
    Outcome::quiet(cx.read_instance(wrapper, state, name!("@object"))).given_by_code()
}

fn named_after(cx: &CallCx, model: NamespaceId, suffix: &str) -> Option<NamespaceId> {
    let program = &cx.world.program;
    program.superclasses(model).find_map(|class| program.namespace_named(&format!("{}{suffix}", program[class].name)))
}
