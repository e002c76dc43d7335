//! RABL, whose templates describe one object, or each of a collection.

use super::lookup::Sought;
use super::{Options, View};
use crate::infer::calls::{Outcome, Site, ask, reads};
use crate::infer::facts::Implicit;
use crate::infer::types::{Atom, Shape, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::syntax::templates::Language;

pub(super) fn call(cx: &mut CallCx, view: View, site: &Site) -> Option<Outcome> {
    cx.world.template(cx.routine().code).filter(|template| template.language == Language::Rabl)?;
    let (subject, options, mut outcome) = (cx.subject(), Options::of(site.args), Outcome::quiet(Type::plain()));
    match site.name.as_str() {
        // A template that another extends speaks of that one's object.
        "object" | "collection" if subject.is_empty() => {
            let given = described(cx, site, &subject, &mut outcome);
            cx.replace_subject(given);
        }
        "object" | "collection" => {}
        "root_object" => return Some(Outcome::quiet(Type::unknown())),
        "attribute" | "attributes" => {
            let renamed = options
                .0
                .entries()
                .iter()
                .map(|(key, _)| *key)
                .filter(|key| !matches!(key.as_str(), "if" | "unless" | "as"));
            for attribute in site.args.all().flattened().names().chain(renamed) {
                outcome.facts.before.extend(ask(cx, &subject, attribute, "serializer").1);
            }
        }
        "node" | "code" => outcome = outcome.yielding([subject]),
        "child" | "glue" => {
            let child = described(cx, site, &subject, &mut outcome);
            outcome = Outcome { binds_subject: true, ..outcome.yielding([child]) };
        }
        "extends" | "partial" => {
            let (object, load) = reads::each_of(cx, &options.get("object").unwrap_or(subject), site.name);
            let mut locals = Shape::default();
            locals.set(name!("locals"), Type::hash(options.locals()));
            if !object.is_empty() {
                locals.set(name!("root_object"), object);
            }
            let (named, view) = (site.args.at(0), View { format: None, ..view });
            let found = Some(view.find(cx, &named, Sought::Template)).filter(|found| !found.templates.is_empty());
            outcome = found
                .unwrap_or_else(|| view.find(cx, &named, Sought::Partial))
                .run(cx, view, false, |_| locals.clone());
            outcome.facts.before.extend(load);
        }
        _ => return None,
    }
    for condition in ["if", "unless"].iter().filter_map(|key| options.get(key)) {
        if let Some(Atom::Lambda(key)) = condition.only() {
            cx.call_lambda(key, &Type::array(&[subject]));
        }
    }
    Some(outcome.given_by_code())
}

/// The object or the elements that the first argument stands for. A symbol is a reader of the subject.
fn described(cx: &mut CallCx, site: &Site, subject: &Type, outcome: &mut Outcome) -> Type {
    let first = site.args.at(0);
    // `child :items => :lines` gives what it describes another name.
    let given = first.shape().map_or(first, |renamed| renamed.keys());
    let mut calls: Vec<Implicit> = vec![];
    let value = given.map(|atom| match *atom {
        Atom::Sym(reader)
            if first.shape().is_none_or(|renamed| renamed.entries().first().is_some_and(|it| it.0 == reader)) =>
        {
            let (value, call) = ask(cx, subject, reader, "serializer");
            calls.extend(call);
            value
        }
        Atom::Sym(_) => Type::default(),
        other => other.into(),
    });
    let (elements, load) = reads::each_of(cx, &value, site.name);
    outcome.facts.before.extend(calls.into_iter().chain(load));
    elements
}
