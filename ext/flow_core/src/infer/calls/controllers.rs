//! What a controller inherits: the ways to respond, with their statuses, and the request's objects.

use super::vocabulary::Table;
use super::{Outcome, Site, implicit, views};
use crate::Name;
use crate::infer::facts::{Arguments, CallKind, Implicit, Statuses};
use crate::infer::types::{Atom, Receiver, State, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::rails::statuses::code_of;

#[derive(Clone, Copy)]
enum Does {
    /// Responds, with this status unless it is given another.
    Respond(u16),
    Head,

    /// May or may not respond, with these statuses.
    MayRespond(&'static [u16]),
    Formats,
    /// Gives the pages and the records of this one.
    Paginate,
    Params,
    ActionName,
    ControllerName,
    /// Gives an object of Rails, known by the method's name.
    Read,
    View,
    RenderToString,
    /// Rails' own `default_render`, which an override calls by `super`.
    RenderByDefault,
    /// It may call `handle_unverified_request`, which apps override.
    ChecksForgery,
}

static METHODS: Table<Does> = Table::new(&[
    ("render send_data send_file send_stream send_blob_stream", Does::Respond(200)),
    ("redirect_to redirect_back redirect_back_or_to", Does::Respond(302)),
    ("request_http_basic_authentication request_http_token_authentication", Does::Respond(401)),
    ("head", Does::Head),
    ("fresh_when stale? http_cache_forever", Does::MayRespond(&[304])),
    (
        "authenticate_or_request_with_http_basic authenticate_or_request_with_http_token http_basic_authenticate_or_request_with",
        Does::MayRespond(&[401]),
    ),
    ("respond_to", Does::Formats),
    ("params", Does::Params),
    ("pagy pagy_array pagy_countless", Does::Paginate),
    ("action_name", Does::ActionName),
    ("controller_name controller_path", Does::ControllerName),
    ("request response session cookies flash headers performed? turbo_stream", Does::Read),
    ("view_context helpers", Does::View),
    ("render_to_string", Does::RenderToString),
    ("default_render", Does::RenderByDefault),
    ("verify_authenticity_token", Does::ChecksForgery),
]);

/// `default` is for an argument that is nil or left out.
fn statuses_in(status: &Type, default: &Type) -> Statuses {
    let mut statuses = Statuses { unknown: status.unknown || status.is_empty(), ..Statuses::default() };
    for atom in status.atoms().iter() {
        let code = match atom {
            Atom::Nil | Atom::Missing | Atom::Bool(false) => {
                statuses.add(&statuses_in(default, &Type::unknown()));
                continue;
            }
            Atom::Int(code) => u16::try_from(*code).ok(),
            Atom::Sym(name) | Atom::Str(name) => code_of(name).or_else(|| name.split(' ').next()?.parse().ok()),
            _ => None,
        };
        let symbol = if let Atom::Sym(name) = atom { Some(*name) } else { None };
        statuses.add(&Statuses { codes: code.into_iter().collect(), unknown: code.is_none(), symbol });
    }
    statuses
}

/// It may be a hash of options as well as a template's name or a component.
fn is_opaque(argument: &Type) -> bool {
    argument.shape().is_none()
        && (argument.unknown || argument.atoms().iter().any(|atom| matches!(atom, Atom::Foreign(_))))
}

fn responding(kind: CallKind, statuses: Statuses) -> Outcome {
    let mut outcome = Outcome::of(kind, Type::plain());
    outcome.facts.statuses = statuses;
    outcome
}

/// A helper with no definition, whose name is all there is to go by.
pub(super) fn respond_by_name(site: &Site) -> Option<Outcome> {
    let code = site.name.strip_prefix("render_").and_then(|status| code_of(status).or_else(|| status.parse().ok()));
    let code = code.or(site.name.starts_with("redirect_").then_some(302))?;
    let symbol = site.name.strip_prefix("render_").filter(|status| code_of(status).is_some()).map(Into::into);
    let mut outcome = responding(CallKind::Respond, Statuses { symbol, ..Statuses::of(&[code]) });
    outcome.facts.inferred = true;
    Some(outcome)
}

fn state_of(cx: &CallCx, controller: Receiver) -> State {
    cx.self_type().objects().find(|(own, _)| *own == controller).map_or(State::UNKNOWN, |(_, state)| state)
}

/// The request's own controller where the call is made on that, so that it has the request's variables.
fn itself(cx: &CallCx, controller: Receiver) -> Type {
    Atom::Object(controller, state_of(cx, controller)).into()
}

pub(super) fn controller_call(cx: &mut CallCx, receiver: Receiver, site: &Site) -> Option<Outcome> {
    if site.name == "status=" {
        cx.set_status(site.args.at(0));
        return Some(responding(CallKind::Plain, statuses_in(&site.args.at(0), &Type::unknown())));
    }
    let Some(does) = METHODS.get(site.name) else { return respond_by_name(site) };
    let (args, inflector) = (site.args, &cx.world.rails.inflector);
    Some(match does {
        Does::Respond(default) => {
            let set = cx.status().filter(|_| default == 200);
            let default = set
                .unwrap_or(Atom::Nil.into())
                .map(|atom| if *atom == Atom::Nil { Atom::Int(default.into()) } else { *atom }.into());
            let may_hold_status =
                site.name == "render" && args.given.len() <= 1 && (args.splat.is_some() || is_opaque(&args.at(0)));
            let status = args.option("status");
            let mut statuses = statuses_in(&status.unwrap_or(Atom::Missing.into()), &default);
            statuses.unknown |= may_hold_status;
            let mut outcome = responding(CallKind::Respond, statuses);
            if site.name == "render" {
                outcome.facts.before = views::render_response(cx, receiver, state_of(cx, receiver), site);
            }
            outcome
        }
        Does::Head => responding(CallKind::Respond, statuses_in(&args.at(0), &Atom::Int(200).into())),
        Does::MayRespond(codes) => {
            responding(CallKind::Plain, Statuses::of(codes)).yielding([Type::plain(), Type::plain()])
        }
        Does::Formats => Outcome::of(CallKind::Formats, Type::plain()).yielding([Type::foreign(name!("format"))]),
        Does::Paginate => Outcome::plain(Type::array(&[
            Type::foreign(name!("Pagy")),
            args.all().without(|it| matches!(it, Atom::Hash(_) | Atom::Sym(_))),
        ])),
        Does::Params => Outcome::quiet(Atom::Params(Name::default())),
        Does::ActionName => Outcome::quiet(cx.action().map_or(Atom::Plain, Atom::Str)),
        Does::ControllerName => {
            let path = inflector.underscore(cx.world.name(receiver.class()).trim_end_matches("Controller"));
            let name = if site.name == "controller_name" { path.rsplit('/').next().unwrap_or_default() } else { &path };
            let outcome = Outcome::quiet(Atom::Str(name.into()));
            if receiver.open { outcome.loosened() } else { outcome }
        }
        Does::Read => Outcome::quiet(Atom::Foreign(site.name)),
        Does::View => Outcome::quiet(views::view_of(cx, receiver, state_of(cx, receiver))),
        Does::RenderToString => views::render_to_string(cx, receiver, state_of(cx, receiver), site),
        Does::RenderByDefault => {
            let Some(action) = cx.action() else {
                return Some(responding(CallKind::Respond, Statuses::of(&[200, 204])));
            };
            let has_template = cx.world.rails.has_template(&cx.world.program, receiver.class(), action);
            let status = if has_template == Some(false) { 204 } else { 200 };
            let mut outcome = responding(CallKind::Respond, Statuses::of(&[status]));
            outcome.facts.before = views::render_by_default(cx, receiver, action).into();
            outcome
        }
        // Rails does not check a GET, nor the HEAD that shares its route.
        Does::ChecksForgery if cx.verbs().only() == Some(Atom::Str(name!("GET"))) => Outcome::plain(Type::plain()),
        Does::ChecksForgery => {
            let mut outcome = Outcome::plain(Type::plain());
            let called =
                implicit(cx, &itself(cx, receiver), "handle_unverified_request", &site.name, &Arguments::default());
            outcome
                .facts
                .after
                .extend(called.map(|call| Implicit { condition: Some("if the check fails".into()), ..call }));
            outcome
        }
    })
}
