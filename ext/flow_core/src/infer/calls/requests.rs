//! What the route and the deployment say about a request: its verb, its path and the environment.

use super::{Outcome, Site, send, vocabulary};
use crate::Name;
use crate::infer::types::{Atom, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::rails::routes::{Comparison, may_compare};

pub(super) fn request_call(cx: &mut CallCx, path: Name, site: &Site) -> Option<Outcome> {
    match path.as_str() {
        _ if !cx.has_context() => None,
        "request" if site.name == "path" => Some(Outcome::quiet(Type::foreign(name!("request.path")))),
        "request" => verb_call(cx, site).map(Outcome::quiet),
        "request.path" => Some(Outcome::quiet(path_call(cx, site).unwrap_or_else(Type::plain))),
        "Rails.env" => Some(environment_call(cx, site)),
        _ => None,
    }
}

fn verb_call(cx: &mut CallCx, site: &Site) -> Option<Type> {
    let answer: fn(Name, Name) -> Atom = match site.name.as_str() {
        "get?" | "head?" | "post?" | "put?" | "patch?" | "delete?" | "options?" => {
            |verb, asked| Atom::Bool(verb.eq_ignore_ascii_case(asked.trim_end_matches('?')))
        }
        "request_method" => |verb, _| Atom::Str(verb),
        "request_method_symbol" => |verb, _| Atom::Sym(verb.to_lowercase().into()),
        _ => return None,
    };
    let mut verbs = cx.verbs();
    // A route for GET also takes HEAD.
    if verbs.atoms().contains(&Atom::Str(name!("GET"))) {
        verbs.add(&Atom::Str(name!("HEAD")).into());
    }
    (!verbs.is_empty()).then(|| verbs.names().map(|verb| Type::from(answer(verb, site.name))).collect())
}

/// None unless no route to the action takes a path that can pass the test.
fn path_call(cx: &mut CallCx, site: &Site) -> Option<Type> {
    let comparison = match site.name.as_str() {
        "==" | "!=" => Comparison::Equals,
        "start_with?" | "starts_with?" => Comparison::StartsWith,
        "end_with?" | "ends_with?" => Comparison::EndsWith,
        _ => return None,
    };
    let (own, others) = (cx.paths(), site.args.all());
    let may_pass = |other: &Atom| match other {
        Atom::Str(other) | Atom::Path(other) => own.names().any(|own| may_compare(&own, comparison, other)),
        _ => true,
    };
    let fails = own.is_exact() && others.is_exact() && !others.atoms().iter().any(may_pass);
    fails.then(|| Atom::Bool(site.name == "!=").into())
}

/// `root_path` and its kin, where the route is known.
pub(super) fn helper_call(cx: &CallCx, site: &Site) -> Option<Outcome> {
    let patterns = cx.world.rails.mapper.paths_of_helper(&site.name);
    let paths: Type = patterns.iter().map(|&pattern| Type::from(Atom::Path(pattern))).collect();
    (cx.has_context() && !patterns.is_empty()).then(|| Outcome::of(vocabulary::kind_of(site.name), paths))
}

/// The name of the environment, as a value that is compared.
pub(in crate::infer) fn as_compared(value: &Type) -> Type {
    if value.only() != Some(Atom::Foreign(name!("Rails.env"))) {
        return *value;
    }
    let mut production = value.map(|_| Atom::Str(name!("production")).into());
    production.of_environment = true;
    production
}

/// A flow is of the app as it is deployed.
fn environment_call(cx: &mut CallCx, site: &Site) -> Outcome {
    let mut outcome = match site.name.strip_suffix('?') {
        Some(asked) if site.args.is_empty() && !matches!(asked, "present" | "blank" | "nil" | "empty") => {
            Outcome::quiet(Atom::Bool(asked == "production"))
        }
        _ if matches!(site.name.as_str(), "==" | "!=" | "in?") => {
            send(cx, &Atom::Str(name!("production")).into(), site)
        }
        _ => return Outcome::quiet(Type::plain()),
    };
    outcome.returns.of_environment = true;
    outcome
}
