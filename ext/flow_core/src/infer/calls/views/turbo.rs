//! The partials that Turbo renders for a stream or for a broadcast.

use super::partials::{self, Partial};
use super::{Options, View, pages};
use crate::infer::calls::{Outcome, Site};
use crate::infer::facts::{Arguments, CallKind};
use crate::infer::types::{Atom, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::rails::Role;

const FOR_RENDERING: [&str; 4] = ["partial", "template", "renderable", "collection"];

/// `turbo_stream.replace(target, content)` and its kin.
pub(super) fn stream_call(cx: &mut CallCx, site: &Site) -> Outcome {
    let (options, args) =
        (Options::of(site.args), if site.name == "action" { site.args.after(1) } else { site.args.clone() });
    let content = args.at(1).without(|atom| matches!(atom, Atom::Hash(_)));
    let Some(view) = View::at_hand(cx).filter(|_| cx.keeps_facts() && !site.name.starts_with("remove")) else {
        return Outcome::quiet(Type::plain());
    };
    let view = view.in_format(options.format().or(Some(name!("html"))));
    if FOR_RENDERING.iter().any(|key| options.get(key).is_some()) {
        return partials::render(cx, view, &Site { args: &Arguments::of([Type::hash(options.0)]), ..*site });
    }
    // With no content, the target's own partial is rendered.
    let given = if content.is_empty() && !site.has_block { args.at(0) } else { content };
    let mut named = given.without(|atom| !matches!(atom, Atom::Object(..)));
    named.unknown = false;
    match named.has_objects() {
        true => partials::run(cx, view, &Partial { named, ..Partial::default() }, site),
        false => Outcome::quiet(Type::plain()).running_block(),
    }
}

/// Adds what a broadcast renders. A record stands for its own partial, and is one of its locals.
pub(in crate::infer::calls) fn broadcast(cx: &mut CallCx, sender: &Type, site: &Site, outcome: &mut Outcome) {
    let mut options = Options::of(site.args);
    let is_empty = ["remove", "refresh"].iter().any(|action| site.name.contains(action));
    let has_content = ["html", "content", "render"].iter().any(|key| options.0.entries().iter().any(|it| it.0 == *key));
    let Some(view) = View::standing_alone(cx).filter(|_| cx.keeps_facts() && !is_empty && !has_content) else { return };
    if let Some(record) = sender.receivers().find(|&it| cx.world.role(it) == Role::Model) {
        let (mut locals, local) = (options.locals(), partials::element_name(cx, record.class()));
        if locals.get(local).may_be_missing() {
            locals.set(local, *sender);
        }
        options.0.set(name!("locals"), Type::hash(locals));
        if FOR_RENDERING.iter().all(|key| options.get(key).is_none()) {
            options.0.set(name!("partial"), *sender);
        }
    } else if FOR_RENDERING.iter().all(|key| options.get(key).is_none()) {
        return;
    }
    let (view, args) = (view.in_format(Some(name!("turbo_stream"))), Arguments::of([Type::hash(options.0)]));
    let site = Site { args: &args, has_block: false, ..*site };
    if outcome.facts.kind == CallKind::Enqueue {
        outcome.facts.targets = cx.deferring(|cx| partials::render(cx, view, &site)).facts.targets;
    } else {
        outcome.facts.before.extend(pages::shown(partials::render(cx, view, &site), "render", site.name));
    }
}
