//! Jbuilder's `json`, on which any method sets a key.

use super::partials::{self, Partial};
use super::{Options, View};
use crate::infer::calls::{Outcome, Site, ask, json, reads};
use crate::infer::effect::{Effect, Runs};
use crate::infer::facts::Arguments;
use crate::infer::types::{Atom, Type};
use crate::infer::walker::CallCx;
use crate::name::is_among;

pub(super) const JBUILDER: &str = "Jbuilder";

pub(super) fn call(cx: &mut CallCx, site: &Site) -> Outcome {
    let itself = Type::foreign(JBUILDER);
    match site.name.as_str() {
        "new" | "encode" | "child!" => Outcome::quiet(itself).yielding([itself]).running_block(),
        "cache!" | "cache_if!" | "cache_root!" => Outcome::plain(Type::plain()).with_effect(Effect::Cache),
        "partial!" => {
            let (options, first) = (Options::of(site.args), site.args.at(0));
            let named = if first.shape().is_some() { options.get("partial").unwrap_or_default() } else { first };
            render(cx, site, with_locals(named, &options))
        }
        "set!" => set(cx, site, &site.args.after(1)),
        _ => set(cx, site, site.args),
    }
}

/// Any option that Jbuilder does not know is a local.
fn with_locals(named: Type, options: &Options) -> Partial {
    let mut partial = Partial::from_options(named, options);
    let others = options.0.retain(|key| !is_among("partial as collection cached locals", &key));
    partial.locals.merge(&Type::hash(others));
    Partial { object: None, ..partial }
}

fn render(cx: &mut CallCx, site: &Site, partial: Partial) -> Outcome {
    match View::at_hand(cx) {
        Some(view) => {
            partials::run(cx, view.in_format(Some("json".into())), &partial, &Site { has_block: false, ..*site })
        }
        None => Outcome::plain(Type::plain()),
    }
}

/// A value, and then a block, a partial or the attributes to take from it.
fn set(cx: &mut CallCx, site: &Site, args: &Arguments) -> Outcome {
    let (value, options) = (args.at(0), Options::of(args));
    if let Some(named) = options.get("partial").filter(|_| args.given.len() > 1) {
        let is_collection = reads::is_collection(&value) || site.name == "array!";
        let (collection, object) = if is_collection { (Some(value), None) } else { (None, Some(value)) };
        return render(cx, site, Partial { collection, object, ..with_locals(named, &options) });
    }
    let mut outcome = Outcome::quiet(Type::plain()).running_block();
    let attributes = args.after(1).all().flattened();
    if args.is_empty() {
        return outcome;
    }
    if !site.has_block && attributes.is_empty() {
        outcome.facts.before = json::as_json(cx, &value, &Type::default());
        return outcome;
    }
    let (elements, load) = reads::each_of(cx, &value, site.name);
    outcome.facts.before.extend(load);
    for atom in attributes.atoms().iter() {
        if let Atom::Sym(attribute) | Atom::Str(attribute) = *atom {
            outcome.facts.before.extend(ask(cx, &elements, attribute, "serializer").1);
        }
    }
    outcome.facts.block.runs = Runs::Each;
    outcome.yielding([elements])
}
