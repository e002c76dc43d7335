//! What showing a rich text renders: the partials of what can be attached to it, and the app's layout for it.

use super::lookup::Sought;
use super::{View, pages, partials};
use crate::Name;
use crate::infer::calls::{Outcome, Site, ask, implicit};
use crate::infer::facts::{Arguments, Implicit};
use crate::infer::types::{Atom, Shape, State, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::{NamespaceId, Value};

/// Rails has each of these, and an app may have its own.
const LAYOUT: &str = "layouts/action_text/contents/_content";
const ATTACHMENTS: [&str; 3] = [
    "active_storage/blobs/_blob",
    "action_text/attachables/_remote_image",
    "action_text/attachables/_content_attachment",
];

/// The `to_s` of a value that may be a rich text.
pub(in crate::infer) fn shown_text(cx: &mut CallCx, value: &Type) -> Option<Implicit> {
    let is_text =
        |atom: &Atom| matches!(atom, Atom::Foreign(path) if *path == "ActionText" || *path == "ActionText::Content");
    value.atoms().iter().any(is_text).then_some(())?;
    call(cx, &Site::new("to_s", &Arguments::default()))?.facts.into_implicit("implicit", "to_s")
}

fn plain_text(cx: &mut CallCx) -> Outcome {
    let mut outcome = Outcome::quiet(Type::plain());
    for class in attachables(cx) {
        let (object, caption) = (cx.world.instance(class, false, State::STORED), Arguments::of([Type::plain()]));
        let call = implicit(cx, &object, "attachable_plain_text_representation", "implicit", &caption);
        outcome.facts.before.extend(call.map(|call| Implicit { condition: Some("if one is attached".into()), ..call }));
    }
    outcome
}

pub(super) fn call(cx: &mut CallCx, site: &Site) -> Option<Outcome> {
    if site.name == "to_plain_text" && cx.keeps_facts() {
        return Some(plain_text(cx));
    }
    if !cx.keeps_facts() || !matches!(site.name.as_str(), "to_s" | "to_rendered_html_with_layout") {
        return None;
    }
    let view = View::at_hand(cx)?.in_format(Some(name!("html")));
    let (mut outcome, mut attached) = (Outcome::quiet(Type::plain()), Outcome::default());
    for name in ATTACHMENTS {
        let templates = view.exactly(cx, name, Sought::Partial);
        attached.add(view.run(cx, &templates, &Shape::default(), false));
    }
    for class in attachables(cx) {
        let object = cx.world.instance(class, false, State::STORED);
        let choosers = [name!("to_attachable_partial_path"), name!("to_partial_path")];
        let named = match choosers.into_iter().find(|&name| cx.world.find(class.instances(), name).is_some()) {
            Some(chooser) => {
                let (named, call) = ask(cx, &object, chooser, "render");
                attached.facts.before.extend(call);
                named
            }
            None => Atom::Str(partials::default_path(cx, class)).into(),
        };
        let local: Name = partials::element_name(cx, class);
        let partial = partials::Partial {
            named: named.loosened(),
            object: Some(object),
            local: Some(local),
            ..Default::default()
        };
        attached.add(partials::run(cx, view, &partial, site));
    }
    attached.facts.is_repeated = true;
    let layout = view.exactly(cx, LAYOUT, Sought::Partial);
    let layout = view.run(cx, &layout, &Shape::default(), false);
    outcome.facts.before.extend(pages::shown(attached, "render", site.name));
    outcome.facts.before.extend(pages::shown(layout, "layout", site.name));
    Some(outcome)
}

/// The classes that say so, and those that say how they read as plain text.
fn attachables(cx: &CallCx) -> Vec<NamespaceId> {
    let (world, program) = (cx.world, &cx.world.program);
    let is_attachable = |module: &Value| match *module {
        Value::Module(side) => program[side.namespace].name == "ActionText::Attachable",
        Value::Foreign(path) => path == "ActionText::Attachable",
        _ => false,
    };
    let marked = program
        .namespace_ids()
        .filter(|&it| program[it].outside_mixins.iter().any(|(module, _)| is_attachable(module)));
    let tables =
        marked.map(NamespaceId::instances).chain(world.own_definers(name!("attachable_plain_text_representation")));
    let classes: indexmap::IndexSet<_> = tables.flat_map(|table| world.users_of(table)).map(|it| it.class()).collect();
    classes.into_iter().filter(|&class| program[class].is_class).collect()
}
