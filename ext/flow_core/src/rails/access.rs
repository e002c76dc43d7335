//! The conventions by which an app says who may make a request.

use std::sync::LazyLock;

use regex::Regex;

use crate::document::CheckKind;
use crate::program::{NamespaceId, Program};

/// What the name of a method or a module says that it checks.
pub fn kind_of(name: &str) -> Option<CheckKind> {
    static WHO: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(concat!(
            r"(?i)authentica[bt]|doorkeeper_authorize|(^|_)(basic_|token_|api_|jwt_)?auth!?$",
            r"|^(require|ensure|check|verify|validate)\w*_(log(ged_)?in|sign(ed)?_in|api_key|signature|(api|access|bearer)_token)(_\w+)?!?$",
 r"|^(require|ensure)_(current_|valid_)?(user|session)!?$",
            r"|log_?in_required|^(logged|signed)_in_\w+",
        )).expect("a valid pattern")
    });
    static WHAT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)(^|[^n])authori[sz]|permission|^(require|ensure|check|verify)\w*_(admin\w*|owner\w*|role|access|can_\w+)!?$|admin_(only|required)|^policy_scope").expect("a valid pattern")
    });
    // Most names are neither, and this is asked of every call.
    let may_be = ["uth", "ermission", "equire", "ensure", "check", "verify", "validate", "admin", "policy", "ed_in"]
        .iter()
        .any(|part| name.contains(part));
    match name {
        _ if !may_be
            || name.starts_with("skip_")
            || name.contains("authenticity")
            || name.contains("unauthenticated") =>
        {
            None
        }
        _ if WHO.is_match(name) => Some(CheckKind::Authentication),
        _ if WHAT.is_match(name) => Some(CheckKind::Authorization),
        _ => None,
    }
}

/// A filter that also redirects or answers otherwise does more than check.
pub fn kind_of_statuses(statuses: &[u16]) -> Option<CheckKind> {
    match statuses {
        [401] | [401, 403] => Some(CheckKind::Authentication),
        [403] | [403, 404] | [302, 403] => Some(CheckKind::Authorization),
        _ => None,
    }
}

/// The method with which a policy's gem insists on a right, wherever it is called.
pub fn is_assertion(method: &str) -> bool {
    method == "authorize!"
}

/// A method that tells whether the caller has a right, and leaves the refusal to the app.
pub fn is_question(method: &str) -> bool {
    matches!(method, "can?" | "cannot?" | "allowed_to?")
}

/// The action and the kind of subject that a check asks about: `read` and `lineitem` for `can? :read, @line_item`.
pub fn right_in(check: &str) -> Option<(&str, String)> {
    static RIGHT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[ (]:(\w+)\??, *[@:]?(\w+)").expect("a valid pattern"));
    let (_, [action, subject]) = RIGHT.captures(check)?.extract();
    Some((action, subject.replace('_', "").to_lowercase()))
}

/// Whether the name of an exception says that the caller is turned away.
pub fn is_denial(exception: &str) -> bool {
    ["AccessDenied", "NotAuthorized", "Unauthorized", "Forbidden"].iter().any(|word| exception.contains(word))
}

/// Whether the method is a rule of a policy, or the scope of one.
pub fn is_rule(program: &Program, class: NamespaceId, method: &str) -> bool {
    let name = program[class].name;
    name.ends_with("Policy") && (method.ends_with('?') || method.starts_with("scope_"))
        || name.ends_with("Policy::Scope") && method == "resolve"
}

/// Whether the class holds rules of access, so that an edit of it changes who may do what.
pub fn holds_rules(class: &str) -> bool {
    ["Policy", "Policy::Scope", "Ability"].iter().any(|ending| class.ends_with(ending))
        || class.split("::").any(|part| part == "Abilities")
}

/// The methods with which a GraphQL resolver can refuse.
pub fn is_resolver_hook(method: &str) -> bool {
    matches!(method, "ready?" | "authorized?")
}
