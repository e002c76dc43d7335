//! The tables that a call reads, and the queries that it sends once for each element of a collection.
//!
//! This looks at a call after its outcome is known. It adds reads and marks, and changes no class and no target.

mod callbacks;
mod loops;
mod paths;
mod records;
mod relations;

pub(super) use callbacks::{of_cascade, of_required_parents, of_validator};
pub(in crate::infer) use loops::each_of;
pub(super) use loops::is_collection;
pub(super) use paths::paths_in;

use super::{Outcome, Site};
use crate::Name;
use crate::infer::context::{Note, Subject};
use crate::infer::facts::{CallKind, RepeatedRead, add_new};
use crate::infer::types::{Atom, Loading, Loop, Preloaded, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::rails::Role;

/// Of a value whose queries count as repeated. One that can be of more is most likely told apart in a way that is not followed.
const MOST_CLASSES: usize = 3;

pub(super) fn note(cx: &mut CallCx, receiver: &Type, site: &Site, outcome: &mut Outcome) {
    let each = receiver.own_loop().or_else(|| site.args.given.iter().chain(&site.args.splat).find_map(Type::any_loop));
    let call = Reading {
        receiver,
        site,
        each,
        is_sure: !receiver.guessed && !outcome.facts.inferred && receiver.receivers().nth(MOST_CLASSES).is_none(),
    };
    for &atom in receiver.atoms().iter() {
        match atom {
            Atom::Relation(class, via) => relations::on_relation(cx, &call, class, via, outcome),
            Atom::Object(model, _) if cx.world.role(model) != Role::Model => {}
            Atom::Object(model, _) if model.side.singleton => relations::on_class(cx, &call, model.class(), outcome),
            Atom::Object(model, state) => records::on_record(cx, &call, model, state, outcome),
            Atom::Attached(..) => records::on_attachment(&call, outcome),
            Atom::Foreign(path) if path == "ActiveRecord::Associations::Preloader" => note_preloader(cx, site, outcome),
            Atom::List(_) | Atom::Tuple(_)
                if matches!(site.name.as_str(), "+" | "-" | "&" | "|" | "concat" | "zip") =>
            {
                load_arguments(cx, site, outcome);
            }
            _ => {}
        }
    }
    if !outcome.is_from_code {
        note_statement(cx, &call, outcome);
        if matches!(site.name.as_str(), "Array" | "wrap" | "pagy" | "pagy_countless") {
            load_arguments(cx, site, outcome);
        }
    }
    loops::pass_on(cx, &call, outcome);
}

/// A call, with the loop in which its receiver or an argument varies.
struct Reading<'a> {
    receiver: &'a Type,
    site: &'a Site<'a>,
    each: Option<Loop>,
    /// Its receiver is no guess.
    is_sure: bool,
}

impl Reading<'_> {
    fn repeat(&self, tables: &[Name], fix: Name, outcome: &mut Outcome) {
        if let Some(each) = self.each.filter(|_| self.is_sure) {
            let is_loaded_once = fix.starts_with("includes(") && fix.ends_with(')');
            add_new(
                &mut outcome.facts.repeats,
                tables.iter().map(|&table| RepeatedRead { table, each, fix, is_loaded_once }),
            );
        }
    }
}

fn one_query() -> Name {
    name!("one query before the loop")
}

fn load_arguments(cx: &mut CallCx, site: &Site, outcome: &mut Outcome) {
    for given in site.args.given.iter().filter(|given| given.has_relation()) {
        outcome.facts.before.extend(each_of(cx, given, site.name).1);
    }
}

/// The tables in the SQL among a call's arguments.
fn tables_in_text(cx: &CallCx, given: &Type) -> Vec<Name> {
    let texts = given.flattened().atoms().iter().filter_map(Atom::ends).collect::<Vec<_>>();
    let texts = texts.iter().flat_map(|(start, end)| [start].into_iter().chain((start != end).then_some(end)));
    texts.filter(|text| text.contains(' ')).flat_map(|text| cx.world.rails.tables_in(text)).collect()
}

/// SQL that is handed to the connection.
fn note_statement(cx: &CallCx, call: &Reading, outcome: &mut Outcome) {
    let runs_sql = matches!(
        call.site.name.as_str(),
        "select_all" | "select_one" | "select_value" | "select_values" | "select_rows" | "execute" | "exec_query"
    );
    if runs_sql {
        let tables = tables_in_text(cx, &call.site.args.at(0));
        call.repeat(&tables[..tables.len().min(1)], one_query(), outcome);
        add_new(&mut outcome.facts.reads, tables);
    }
}

/// `Preloader.new(records:, associations:)`, and `Preloader.new.preload(records, associations)` before Rails 7.
fn note_preloader(cx: &mut CallCx, site: &Site, outcome: &mut Outcome) {
    let (records, associations) = match site.name.as_str() {
        "preload" => (site.args.at(0), site.args.at(1)),
        _ => (site.args.option("records").unwrap_or_default(), site.args.option("associations").unwrap_or_default()),
    };
    if site.args.is_empty() {
        return;
    }
    let Some(paths) = paths_in(&associations) else {
        return cx.note(Subject::ANYTHING, Note::Preloaded(Name::default()), &Type::plain());
    };
    for path in &paths {
        path.iter().for_each(|&name| cx.note(Subject::ANYTHING, Note::Preloaded(name), &Type::plain()));
        for record in records.flattened().receivers() {
            add_new(&mut outcome.facts.reads, cx.world.rails.tables_along(&cx.world.program, record.class(), path));
        }
    }
    outcome.facts.kind = outcome.facts.kind.max(CallKind::Plain);
}

/// Marks records that were loaded with nothing preloaded.
pub(super) fn loaded_alone(cx: &CallCx, records: Type) -> Type {
    if cx.keeps_facts() { records.with_loading(Loading::fresh(None)) } else { records }
}

/// Gives the relations and the records in a call's result, and in what it yields, the way in which they are loaded.
fn mark(outcome: &mut Outcome, loading: &Loading) {
    let of_record = Loading {
        joined: vec![],
        preloads: loading.preloads.clone(),
        is_known: loading.is_known && loading.preloaded != Preloaded::Perhaps,
        preloaded: Preloaded::Never,
        way: if loading.preloaded == Preloaded::Never { vec![] } else { loading.way.clone() },
        ..*loading
    };
    outcome.returns = marked(&outcome.returns, loading, &of_record);
    outcome.yields = marked(&outcome.yields, loading, &of_record);
}

fn marked(value: &Type, of_relation: &Loading, of_record: &Loading) -> Type {
    let value =
        value.map_inner(&|inner| if inner.trail.is_empty() { marked(inner, of_relation, of_record) } else { *inner });
    if value.has_relation() {
        value.with_loading(of_relation.clone())
    } else if value.receivers().any(|it| !it.side.singleton) {
        value.with_loading(of_record.clone())
    } else {
        value
    }
}
