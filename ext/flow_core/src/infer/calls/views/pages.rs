//! What a controller or a mailer renders: a template inside its layout, or a partial alone.

use thin_vec::ThinVec;

use super::lookup::{Found, Sought};
use super::{Options, View, layouts, partials};
use crate::Name;
use crate::document::Reason;
use crate::infer::calls::{Outcome, Site, implicit, json, methods, serializers};
use crate::infer::facts::{Arguments, Code, Implicit};
use crate::infer::types::{Atom, Receiver, Shape, State, Type};
use crate::infer::walker::CallCx;
use crate::name::{is_among, name};

/// The options of `render` that leave it to render a template.
const FOR_TEMPLATE: &str = "action alert assigns content_type flash formats handlers layout locale locals location \
    notice prefixes status stream template variants";

/// The options that hold a body, each with what Rails calls on an object that is given as one.
const CONVERSIONS: [(&str, &str); 7] = [
    ("xml", "to_xml"),
    ("js", "to_js"),
    ("markdown", "to_markdown"),
    ("svg", "to_svg"),
    ("plain", "to_text"),
    ("body", "to_text"),
    ("html", "to_text"),
];

/// The calls that a controller's `render` makes.
pub(in crate::infer::calls) fn render_response(
    cx: &mut CallCx,
    owner: Receiver,
    state: State,
    site: &Site,
) -> ThinVec<Implicit> {
    let mut calls = write_body(cx, owner, state, site);
    if let Some(view) = View::of_owner(cx, owner, state) {
        calls.extend(render(cx, view, site));
    }
    calls
}

/// What turns the value of `json:`, `xml:` and their kin into text.
fn write_body(cx: &mut CallCx, owner: Receiver, state: State, site: &Site) -> ThinVec<Implicit> {
    let (options, given) = (Options::of(site.args), site.args.given.last().copied().unwrap_or_default());
    for &(key, block) in cx.world.rails.views.renderers.iter().rev() {
        if let Some(body) = options.get(&key) {
            let controller = Type::from(Atom::Object(owner, state));
            let called =
                methods::call_procs(cx, &Atom::Proc(block).into(), Some(&controller), &Arguments::of([body, given]));
            return called.facts.into_implicit("renderer", key).into_iter().collect();
        }
    }
    if let Some(body) = options.get("json") {
        return serializers::render(cx, owner.class(), &body, &given)
            .unwrap_or_else(|| json::encode(cx, &body, &given));
    }
    let mut calls = ThinVec::new();
    for (key, method) in CONVERSIONS {
        let Some(body) = options.get(key) else { continue };
        // An array's `to_xml` asks each of its elements.
        let body = if key == "xml" { body.flattened() } else { body };
        let args = Arguments::of(matches!(key, "xml" | "js").then_some(given));
        calls.extend(implicit(cx, &body, method, "implicit", &args));
    }
    calls
}

pub(in crate::infer::calls) fn render_to_string(
    cx: &mut CallCx,
    owner: Receiver,
    state: State,
    site: &Site,
) -> Outcome {
    let mut outcome = Outcome::plain(Type::plain());
    outcome.facts.before = render_response(cx, owner, state, site);
    outcome
}

/// What Rails renders for an action that does not answer.
pub(in crate::infer::calls) fn render_by_default(cx: &mut CallCx, controller: Receiver, action: Name) -> Vec<Implicit> {
    let Some(view) = View::at_hand(cx).filter(|view| view.owner == controller.class() && cx.keeps_facts()) else {
        return vec![];
    };
    let found = view.of_action(cx, &action);
    page(cx, view, &found, &Options(Shape::default()), Some(action))
}

fn render(cx: &mut CallCx, view: View, site: &Site) -> Vec<Implicit> {
    if !cx.keeps_facts() {
        return vec![];
    }
    let (options, first) = (Options::of(site.args), site.args.at(0));
    let view = view.asked_with(&options);
    let action = cx.mail_action().or_else(|| cx.action()).or_else(|| own_name(cx));
    let named = first.without(|atom| matches!(atom, Atom::Hash(_)));
    let mut calls = vec![];
    if options.get("partial").is_some()
        || named.has_objects()
        || named.has_relation()
        || options.get("renderable").is_some()
    {
        calls.extend(shown(partials::render_for_controller(cx, view, site), "render", site.name));
        let renderable = options.get("renderable").unwrap_or(named);
        if options.get("partial").is_none() && renderable.receivers().any(|it| partials::renders_itself(cx, it)) {
            calls.extend(implicit(cx, &renderable, "format", "render", &Arguments::default()));
            calls.extend(layouts::around(cx, view, &[view.format.or(Some(name!("html")))], &options, action));
        }
        if options.is_sure_to_have("partial") || !named.is_empty() {
            return calls;
        }
    }
    if options.get("inline").is_some() {
        calls.extend(shown(Outcome::unfollowed(Reason::Dynamic), "render", site.name));
    }
    if let Some(body) = ["body", "plain", "html", "inline"].into_iter().find(|body| options.is_sure_to_have(body)) {
        if options.get("layout").is_some() {
            let format =
                if matches!(body, "body" | "plain") { name!("text") } else { view.format.unwrap_or(name!("html")) };
            calls.extend(layouts::around(cx, view, &[Some(format)], &options, action));
        }
        return calls;
    }
    let is_for_template = |key: &Name| is_among(FOR_TEMPLATE, key) || !options.is_sure_to_have(key);
    let found = match (options.get("template"), options.get("action")) {
        (Some(template), _) => view.find(cx, &from_top(&template), Sought::Template),
        (None, Some(action)) => view.find(cx, &action, Sought::Action),
        _ if !site.args.is_empty() && first.shape().is_none() || !named.is_blank() => {
            view.find(cx, &named, Sought::Template)
        }
        _ if !options.0.entries().iter().all(|(key, _)| is_for_template(key)) => return calls,
        _ => {
            // Options that are not all known may well hold the body.
            let is_sure = cx.has_context()
                && !options.0.is_open()
                && options.0.entries().iter().all(|it| is_among(FOR_TEMPLATE, &it.0));
            let Some(name) = action.map(|action| Type::from(Atom::Str(action))) else { return calls };
            if is_sure {
                view.find(cx, &name, Sought::Action)
            } else {
                Found::guessed(view.exactly(cx, &action.unwrap_or_default(), Sought::Action))
            }
        }
    };
    calls.extend(
        page(cx, view, &found, &options, action).into_iter().map(|call| Implicit { method: site.name, ..call }),
    );
    calls
}

/// `template:` does not look in the controller's folders.
fn from_top(names: &Type) -> Type {
    match names.names().next().filter(|name| names.is_exact() && names.only().is_some() && !name.contains('/')) {
        Some(name) => Atom::Str(format!("/{name}").into()).into(),
        None => *names,
    }
}

/// With no request at hand, a method is taken for the action.
fn own_name(cx: &CallCx) -> Option<Name> {
    if let (Code::Method(method), false) = (cx.routine().code, cx.has_context()) {
        Some(cx.world.program[method].name)
    } else {
        None
    }
}

fn page(cx: &mut CallCx, view: View, found: &Found, options: &Options, action: Option<Name>) -> Vec<Implicit> {
    let mut calls = Vec::from_iter(shown(found.run(cx, view, false, |_| options.locals()), "render", name!("render")));
    let mut formats: Vec<_> = found.templates.iter().map(|template| template.format.or(view.format)).collect();
    formats.dedup();
    // A template that is not known still has a layout.
    formats.extend((formats.is_empty() && !calls.is_empty()).then(|| view.format.or(Some(name!("html")))));
    calls.extend(layouts::around(cx, view, &formats, options, action));
    calls
}

/// None if there is neither a template nor a gap to show.
pub(super) fn shown(outcome: Outcome, cause: &str, method: Name) -> Option<Implicit> {
    match outcome.facts.unfollowed {
        Some(_) => Some(outcome.facts.implied_by(cause, method)),
        None => outcome.facts.into_implicit(cause, method),
    }
}

/// `ApplicationController.render` and its kin, which need no request.
pub(in crate::infer::calls) fn controller_class_call(cx: &mut CallCx, class: Receiver, site: &Site) -> Option<Outcome> {
    let view = View { format: None, ..View::of_owner(cx, class, State::UNKNOWN)? };
    match site.name.as_str() {
        "helpers" => Some(Outcome::quiet(view.object(cx))),
        "renderer" => Some(Outcome::quiet(Type::foreign(site.name))),
        "render" => renderer_call(cx, view, site),
        _ => None,
    }
}

pub(super) fn renderer_call(cx: &mut CallCx, view: View, site: &Site) -> Option<Outcome> {
    matches!(site.name.as_str(), "render" | "render_to_string").then_some(())?;
    let assigns = Options::in_hash(&Options::of(site.args).get("assigns").unwrap_or_default());
    for (name, value) in assigns.0.entries() {
        cx.write_instance(Receiver::exactly(view.owner.instances()), State::UNKNOWN, format!("@{name}").into(), value);
    }
    let mut outcome = Outcome::plain(Type::plain());
    outcome.facts.before = render(cx, view, site).into();
    Some(outcome)
}

pub(in crate::infer::calls) fn mailer_call(
    cx: &mut CallCx,
    mailer: Receiver,
    state: State,
    site: &Site,
) -> Option<Outcome> {
    let view = View::of_owner(cx, mailer, state)?;
    match site.name.as_str() {
        "render" | "render_to_string" => renderer_call(cx, view, site),
        "view_context" | "helpers" => Some(Outcome::quiet(view.object(cx))),
        "mail" if cx.keeps_facts() => {
            let mut outcome = Outcome::plain(Type::unknown()).yielding([Type::foreign(name!("format"))]);
            outcome.facts.after = parts_of_mail(cx, view, &Options::of(site.args));
            Some(outcome)
        }
        _ => None,
    }
}

/// A mail has a part for each format in which its action has a template.
fn parts_of_mail(cx: &mut CallCx, view: View, options: &Options) -> ThinVec<Implicit> {
    let (action, mut calls) = (cx.mail_action(), ThinVec::new());
    let names = options.get("template_name").or(action.map(|action| Atom::Str(action).into())).unwrap_or_default();
    let folders = options
        .get("template_path")
        .map(|paths| paths.flattened().names().collect())
        .unwrap_or_else(|| view.prefixes(cx));
    for name in names.names().filter(|_| !options.is_sure_to_have("body")) {
        let views = &cx.world.rails.views;
        let templates = views.find(view.owner, &name, &folders, None);
        if templates.is_empty() && views.has_unknown_folder(view.owner) {
            let found = view.of_action(cx, &name);
            calls.extend(page(cx, view, &found, &Options(Shape::default()), action));
        }
        for template in templates {
            let view = View { format: template.format, ..view };
            let part = page(cx, view, &Found::of(vec![template]), &Options(Shape::default()), action);
            let is_one_of_several = names.only().is_none() || template.variant.is_some();
            calls.extend(part.into_iter().map(|mut call| {
                call.call.is_repeated |= is_one_of_several;
                Implicit { method: name!("mail"), ..call }
            }));
        }
    }
    calls
}
