//! What showing a rich text renders: the partials of what can be attached to it, and the app's layout for it.

use super::lookup::Sought;
use super::{View, pages, partials};
use crate::Name;
use crate::infer::calls::{Outcome, Site, ask};
use crate::infer::types::{Atom, Shape, State, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::NamespaceId;

/// Rails has each of these, and an app may have its own.
const LAYOUT: &str = "layouts/action_text/contents/_content";
const ATTACHMENTS: [&str; 3] = [
    "active_storage/blobs/_blob",
    "action_text/attachables/_remote_image",
    "action_text/attachables/_content_attachment",
];

pub(super) fn call(cx: &mut CallCx, site: &Site) -> Option<Outcome> {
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

fn attachables(cx: &CallCx) -> Vec<NamespaceId> {
    let (world, program) = (cx.world, &cx.world.program);
    let marked =
        program.namespace_named("ActionText::Attachable").into_iter().flat_map(|module| world.topmost_users(module));
    let embedded = world
        .own_definers(name!("attachable_plain_text_representation"))
        .filter(|side| program[side.namespace].is_class);
    let classes: indexmap::IndexSet<_> = marked.chain(embedded).map(|side| side.namespace).collect();
    classes.into_iter().collect()
}
