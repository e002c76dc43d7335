//! What the route and the deployment say about a request: its verb, and the environment.

use super::{Outcome, Site, send};
use crate::Name;
use crate::infer::types::{Atom, Type};
use crate::infer::walker::CallCx;
use crate::name::name;

pub(super) fn request_call(cx: &mut CallCx, path: Name, site: &Site) -> Option<Outcome> {
    match path.as_str() {
        _ if !cx.has_context() => None,
        "request" => verb_call(cx, site).map(Outcome::quiet),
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
