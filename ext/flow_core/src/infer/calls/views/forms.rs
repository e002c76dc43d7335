//! Forms, their builders, and the readers that a field calls on the form's object.

use super::{Options, View, helpers};
use crate::Name;
use crate::infer::calls::{Outcome, Site, ask, construction, objects, reads};
use crate::infer::facts::Arguments;
use crate::infer::types::{Atom, Making, Receiver, State, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::NamespaceId;
use crate::rails::Role;

/// `form_with`, `form_for` and `fields_for`, also as gems wrap them.
pub(super) fn form(cx: &mut CallCx, view: View, site: &Site) -> Option<Outcome> {
    if !["form_with", "form_for", "fields_for"].iter().any(|end| site.name.ends_with(end)) {
        return None;
    }
    let options = Options::of(site.args);
    let positional = site.args.all().without(|atom| matches!(atom, Atom::Hash(_)));
    let given = options.get("model").unwrap_or(positional);
    // The last of `[:admin, order, line]` is the form's object.
    let object = given.map(|atom| match atom {
        Atom::Tuple(items) => items.get().last().copied().unwrap_or_default(),
        Atom::List(_) => atom.elements(),
        other => (*other).into(),
    });
    let mut object = object.without(|atom| !matches!(atom, Atom::Object(..)));
    if !object.has_objects() && options.get("model").is_none() {
        let owner = view.controller().objects().next()?;
        object = given.names().map(|name| cx.read_instance(owner.0, owner.1, format!("@{name}").into())).collect();
    }
    let usual = cx.world.rails.form_builder(&cx.world.program, Some(view.owner));
    let view = view.object(cx);
    Some(with_builder(cx, site, usual, &view, &object))
}

/// The outcome of a call that yields a new builder.
fn with_builder(cx: &mut CallCx, site: &Site, usual: Option<NamespaceId>, view: &Type, object: &Type) -> Outcome {
    let named = site.args.all().shape().map(|options| options.get(name!("builder"))).unwrap_or_default();
    let mut classes: Vec<_> = named.classes().filter(|&class| cx.world.program[class].is_app()).collect();
    classes.extend(usual.filter(|_| classes.is_empty()));
    let (mut outcome, mut builders) = (Outcome::quiet(Type::plain()).running_block(), Type::default());
    let object = if object.has_objects() { *object } else { Type::unknown() };
    for class in classes {
        let args = Arguments::of([Type::plain(), object, *view, Type::unknown()]);
        let made = construction::instantiate(cx, Receiver::exactly(class.singleton()), &args, Making::Built);
        for (receiver, state) in made.returns.objects() {
            for (variable, &value) in ["@object_name", "@object", "@template", "@options"].into_iter().zip(&args.given)
            {
                cx.write_instance(receiver, state, variable.into(), &value);
            }
        }
        outcome.facts.before.extend(made.facts.into_implicit("new", "initialize"));
        builders.add(&made.returns.in_loop(object.own_loop()));
    }
    outcome.yielding([builders])
}

pub(in crate::infer::calls) fn form_builder_call(
    cx: &mut CallCx,
    receiver: Receiver,
    state: State,
    site: &Site,
) -> Option<Outcome> {
    let mut variable = |name: Name| {
        let held = cx.read_instance(receiver, state, name);
        if site.trail.has_loop() { held } else { held.out_of_loop(None) }
    };
    let (object, view) = (variable(name!("@object")), variable(name!("@template")));
    let attribute = site.args.at(0).names().next();
    let mut outcome = match site.name.as_str() {
        "object" => return Some(Outcome::quiet(object).given_by_code()),
        "options" => return Some(Outcome::quiet(Type::unknown())),
        name if name.ends_with("fields_for") || name == "fields" => {
            return Some(nested_fields(cx, receiver, site, &view, &object));
        }
        name if name.starts_with("collection_") => helpers::list(cx, site, 1),
        name if is_field(name) => Outcome::quiet(Type::plain()),
        _ => {
            let known = objects::object_call(cx, &Atom::Object(receiver, state), site);
            return known.or(Some(Outcome::quiet(Type::plain()).yielding([Type::unknown()])));
        }
    };
    for choices in [site.args.at(1), Options::of(site.args).get("collection").unwrap_or_default()] {
        if choices.has_relation() && !site.name.starts_with("collection_") {
            outcome.facts.before.extend(reads::each_of(cx, &choices, site.name).1);
        }
    }
    if let Some(attribute) =
        attribute.filter(|_| Options::of(site.args).get("value").is_none() && site.name != "file_field")
    {
        let known =
            object.without(|atom| matches!(atom, Atom::Object(it, _) if cx.world.role(*it) == Role::Controller));
        outcome.facts.before.extend(ask(cx, &known, attribute, "field").1);
    }
    Some(outcome)
}

fn is_field(method: &str) -> bool {
    ["_field", "area", "select", "check_box", "checkbox", "radio_button", "input", "association"]
        .iter()
        .any(|end| method.ends_with(end))
}

fn nested_fields(cx: &mut CallCx, builder: Receiver, site: &Site, view: &Type, owner: &Type) -> Outcome {
    let (mut given, mut calls) = (site.args.at(1).without(|atom| matches!(atom, Atom::Hash(_))), vec![]);
    if let Some(association) = site.args.at(0).names().next().filter(|_| given.is_blank()) {
        let (held, call) = ask(cx, owner, association, "field");
        calls.extend(call);
        given = held;
    }
    let is_collection = reads::is_collection(&given);
    let (object, load) = reads::each_of(cx, &given, site.name);
    let mut outcome = with_builder(cx, site, Some(builder.class()), view, &object);
    outcome.facts.before.splice(..0, calls.into_iter().chain(load));
    if is_collection {
        outcome.facts.block.runs = crate::infer::Runs::Each;
    }
    outcome
}
