//! Controller and mailer filters: their macros, and the chain that one action runs.

use super::callbacks::{Callback, Chain, Change, Condition, Hook, Test, declare, hooks_in, kind_named};
use super::{Eval, Rails, is_rescued_by};
use crate::Name;
use crate::document::{FilterKind, SkippedFilter};
use crate::program::{Invocation, NamespaceId, Program, Value};
use crate::source::ExtractedFilter;

pub(super) const CHAIN: &str = "process_action";

/// Macros that add a before filter of Rails' own, and the statuses it halts with.
const FRAMEWORK_FILTERS: &[(&str, &[u16])] = &[
    ("allow_browser", &[406]),
    ("rate_limit", &[429]),
    ("http_basic_authenticate_with", &[401]),
    ("force_ssl", &[301]),
];

pub(super) fn handle(eval: &mut Eval, call: &Invocation) -> Option<Value> {
    let before = |hook| Callback::new(FilterKind::Before, "before_action", hook);
    let token_check = || before(Hook::Method("verify_authenticity_token".into()));
    match call.name.as_str() {
        "protect_from_forgery" => {
            add(eval, call, token_check());
            let same_origin =
                Callback::new(FilterKind::After, "after_action", Hook::Method("verify_same_origin_request".into()));
            add(eval, &call.to(call.receiver.clone(), "after_action", vec![]), same_origin);
        }
        "skip_forgery_protection" => {
            declare(eval, call, CHAIN, Change::Skip, Callback { cause: call.name.into(), ..token_check() })
        }
        name => match FRAMEWORK_FILTERS.iter().find(|(known, _)| *known == name) {
            Some((_, halts)) => {
                let own_answer = call
                    .option("with")
                    .or_else(|| call.option("block"))
                    .filter(|it| matches!(it, Value::Closure(_) | Value::Sym(_)));
                let mut filter =
                    before(own_answer.as_ref().map_or(Hook::Foreign(call.name, halts), |it| Hook::of(it, "call")));
                filter.conditions.extend(own_answer.map(|_| Condition::from_text(format!("if {name} refuses").into())));
                add(eval, call, filter);
            }
            None => action_macro(eval, call)?,
        },
    }
    Some(Value::Nil)
}

pub(super) fn add(eval: &mut Eval, call: &Invocation, filter: Callback) {
    declare(eval, call, CHAIN, Change::Append, filter);
}

fn action_macro(eval: &mut Eval, call: &Invocation) -> Option<()> {
    let stem = call.name.strip_suffix("_action").or_else(|| call.name.strip_suffix("_filter"))?;
    let (change, kind) = match stem.split_once('_') {
        Some(("prepend", kind)) => (Change::Prepend, kind),
        Some(("append", kind)) => (Change::Append, kind),
        Some(("skip", kind)) => (Change::Skip, kind),
        _ => (Change::Append, stem),
    };
    let filter_kind = kind_named(kind)?;
    for hook in hooks_in(call, kind) {
        declare(eval, call, CHAIN, change, Callback::new(filter_kind, call.name, hook));
    }
    Some(())
}

/// The filters of one action, each list in the order that its filters start.
#[derive(Debug, Default)]
pub struct Filters {
    pub before: Vec<Callback>,
    pub after: Vec<Callback>,
    pub skipped: Vec<SkippedFilter>,
}

impl Rails {
    pub fn filters(&self, program: &Program, class: NamespaceId, action: Name) -> Filters {
        let mut chain = self.chain(program, class, CHAIN);
        if let Some(extracted) = self.class(class).map(|facts| &facts.extracted_filters) {
            add_extracted(&mut chain, extracted);
        }
        let mut running: Vec<_> = chain.callbacks.iter().filter_map(|filter| filter.for_action(action)).collect();
        for filter in &mut running {
            if let Hook::Foreign(name, halts) = &mut filter.hook
                && *name == "rate_limit"
                && self.rescues_rate_limit(program, class)
            {
                *halts = &[];
            }
        }
        let mut skipped: Vec<SkippedFilter> = vec![];
        for (skip, filter) in chain.skips.iter().rev().filter(|(_, filter)| filter.for_action(action).is_some()) {
            let (Some(method), Some(place)) = (filter.method(), skip.place) else { continue };
            let runs = running.iter().any(|it| it.kind == filter.kind && it.method() == Some(method));
            if !runs && !skipped.iter().any(|it| it.method == method) {
                let (file_path, line) = (program[place.file].path, place.line);
                skipped.insert(
                    0,
                    SkippedFilter { filter: filter.kind, method, reason: skip_reason(skip), file_path, line },
                );
            }
        }
        let (before, after) = Chain { callbacks: running, ..chain }.in_order();
        Filters { before, after, skipped }
    }

    /// Since 8.1 `rate_limit` raises, so a `rescue_from` answers in its place.
    fn rescues_rate_limit(&self, program: &Program, class: NamespaceId) -> bool {
        let raised = "ActionController::TooManyRequests".into();
        self.settings.has_release((8, 1))
            && self.rescuers(program, class).iter().any(|it| is_rescued_by(program, raised, it.exception))
    }
}

fn skip_reason(skip: &Callback) -> Name {
    let scopes = skip.conditions.iter().filter_map(|condition| match &condition.test {
        Test::Action(actions) => {
            let actions: Vec<_> = actions.iter().map(|action| format!(":{action}")).collect();
            Some(format!(" {}: {}", if condition.wanted { "only" } else { "except" }, actions.join(", ")))
        }
        _ => None,
    });
    format!("{}{}", skip.cause.word(), scopes.collect::<String>()).into()
}

/// Adds the named filters that only a booted app knows of, each after the one that it followed there.
fn add_extracted(chain: &mut Chain, extracted: &[ExtractedFilter]) {
    let mut next = 0;
    for filter in extracted {
        let Some(method) = filter.method else { continue };
        let is_it = |known: &Callback| known.kind == filter.kind && known.method() == Some(method);
        if let Some(position) = chain.callbacks.iter().position(is_it) {
            next = position + 1;
        } else if !chain.skips.iter().any(|(_, skipped)| is_it(skipped)) {
            let only = filter.only.clone().map(|actions| Condition { wanted: true, test: Test::Action(actions) });
            let except = Condition { wanted: false, test: Test::Action(filter.except.clone()) };
            let conditions =
                filter.conditions.iter().copied().map(Condition::from_text).chain(only).chain([except]).collect();
            chain
                .callbacks
                .insert(next, Callback { conditions, ..Callback::new(filter.kind, "filter", Hook::Method(method)) });
            next += 1;
        }
    }
}

/// A class above the controller that is a gem's, so that its filters and actions cannot be read.
pub fn unknown_controller_above(program: &Program, controller: NamespaceId) -> Option<NamespaceId> {
    let is_unknown =
        |&class: &NamespaceId| !program[class].is_app() && !program[class].name.starts_with("ActionController::");
    program.superclasses(controller).find(is_unknown)
}
