//! What a view has from Rails and from gems. None of these helpers changes a record.

use super::{MARKUP, View, forms, partials, rabl};
use crate::infer::calls::vocabulary::Table;
use crate::infer::calls::{Outcome, Site, ask, objects, reads, requests, send};
use crate::infer::effect::Effect;
use crate::infer::facts::{Code, Routine};
use crate::infer::types::{Atom, Receiver, State, Type};
use crate::infer::walker::CallCx;
use crate::name::name;

#[derive(Clone, Copy)]
enum Does {
    Render,
    /// The controller answers it.
    Delegate,
    Controller,
    /// Gives an object that is known by the method's name.
    Object,
    Tag,
    Cache,
    /// Runs its block once, with the call's arguments.
    Capture,
    /// Runs its block once, if it has one.
    Wrap,
    /// Calls the methods that the next arguments name on each element of the collection at this position.
    List(usize),
    Feed,
}

static METHODS: Table<Does> = Table::new(&[
    ("render", Does::Render),
    (
        "params request response session cookies flash headers action_name controller_name controller_path",
        Does::Delegate,
    ),
    ("controller mailer", Does::Controller),
    ("turbo_stream", Does::Object),
    ("tag", Does::Tag),
    ("cache cache_if cache_unless", Does::Cache),
    ("capture", Does::Capture),
    (
        "content_tag content_for provide link_to button_to button_tag label_tag form_tag field_set_tag javascript_tag \
         turbo_frame_tag mail_to time_tag with_output_buffer",
        Does::Wrap,
    ),
    ("options_from_collection_for_select option_groups_from_collection_for_select", Does::List(0)),
    ("collection_select collection_check_boxes collection_checkboxes collection_radio_buttons", Does::List(2)),
    ("atom_feed", Does::Feed),
]);

pub(in crate::infer::calls) fn view_call(
    cx: &mut CallCx,
    receiver: Receiver,
    state: State,
    site: &Site,
) -> Option<Outcome> {
    let view = View::of(cx, receiver, state)?;
    if let Some(outcome) = rabl::call(cx, view, site).or_else(|| forms::form(cx, view, site)) {
        return Some(outcome);
    }
    let Some(does) = METHODS.get(site.name).or(is_of_controller(cx, view, site).then_some(Does::Delegate)) else {
        let known =
            objects::object_call(cx, &Atom::Object(receiver, state), site).or_else(|| requests::helper_call(cx, site));
        return known.or_else(|| unknown_helper(cx, receiver, site));
    };
    Some(match does {
        Does::Render if cx.keeps_facts() => partials::render(cx, view, site),
        Does::Render => Outcome::plain(Type::plain()),
        Does::Delegate => send(cx, &view.controller(), &Site { on_self: true, ..*site }).given_by_code(),
        Does::Controller => Outcome::quiet(view.controller()),
        Does::Object => Outcome::quiet(Type::foreign(site.name)),
        Does::Tag => Outcome::quiet(Type::foreign(MARKUP)),
        Does::Cache => Outcome::plain(Type::plain()).with_effect(Effect::Cache),
        Does::Capture => {
            Outcome { yields: Type::array(&site.args.given), ..Outcome::quiet(Type::plain()).running_block() }
        }
        Does::Wrap => Outcome::quiet(Type::plain()).running_block(),
        Does::List(position) => list(cx, site, position),
        Does::Feed => Outcome::quiet(Type::plain()).yielding([Type::foreign(MARKUP)]).running_block(),
    })
}

/// A gem that gives controllers a method, such as `current_user`, mostly gives it to views too.
fn is_of_controller(cx: &CallCx, view: View, site: &Site) -> bool {
    let (world, receiver) = (cx.world, Receiver::exactly(view.owner.instances()));
    let is_of_stub = |method| world.is_stub(Routine { code: Code::Method(method), receiver });
    world.rails.is_helper_method(&world.program, view.owner, site.name)
        || world.find(receiver.side, site.name).is_some_and(|entry| is_of_stub(entry.method))
}

pub(super) fn list(cx: &mut CallCx, site: &Site, position: usize) -> Outcome {
    let (elements, load) = reads::each_of(cx, &site.args.at(position), site.name);
    let mut outcome = Outcome::quiet(Type::plain()).yielding([Type::unknown()]);
    outcome.facts.before.extend(load);
    for reader in site.args.given.iter().skip(position + 1) {
        for name in reader.names() {
            outcome.facts.before.extend(ask(cx, &elements, name, "implicit").1);
        }
        for atom in reader.atoms().iter() {
            if let Atom::Lambda(key) = *atom {
                cx.call_lambda(key, &Type::array(&[elements]));
            }
        }
    }
    outcome
}

/// None where a helper module has a `method_missing`.
fn unknown_helper(cx: &mut CallCx, view: Receiver, site: &Site) -> Option<Outcome> {
    let is_url = site.name.ends_with("_path") || site.name.ends_with("_url");
    if !is_url && cx.world.find(view.side, name!("method_missing")).is_some() {
        return None;
    }
    // A bare name may be a local that is not seen to be given.
    let may_be_local = site.args.is_empty() && !site.has_block && !is_url;
    let mut outcome =
        Outcome::quiet(if may_be_local { Type::unknown() } else { Type::plain() }).yielding([Type::unknown(); 2]);
    for given in site.args.given.iter().filter(|given| given.has_relation()) {
        outcome.facts.before.extend(reads::each_of(cx, given, site.name).1);
    }
    outcome.facts.before.extend(super::shown_text(cx, &site.args.all()));
    crate::infer::calls::changes::hand_lambdas_to_unknown_code(cx, site);
    Some(outcome)
}
