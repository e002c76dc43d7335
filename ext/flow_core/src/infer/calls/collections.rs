//! Arrays, sets and everything else that is `Enumerable`.

use super::vocabulary::Table;
use super::{Outcome, Site, dirty, implicit, requests};
use crate::infer::facts::Arguments;
use crate::infer::types::{Atom, Shape, Type};
use crate::infer::walker::CallCx;
use crate::name::name;

/// What a method gives. Each hands its block one element unless the rule says otherwise.
#[derive(Clone, Copy)]
enum Gives {
    Same,
    /// The same elements, put in order by `<=>` if there is no block.
    Sorted,
    Element,
    /// One element, or several if it is given a count or a range.
    Some,
    Extreme,
    Mapped,
    FlatMapped,
    Flattened,
    WithOthers,
    /// As `<<`.
    Appended,
    /// As `concat`.
    Extended,
    Groups,
    Partitioned,
    Zipped,
    Grouped,
    IndexedBy,
    IndexedWith,
    Pairs,
    Memo,
    Folded,
    Grepped,
    Joined,
    Plain,
}

static METHODS: Table<Gives> = Table::new(&[
    (
        "each each_entry each_with_index with_index reverse_each select filter find_all reject select! reject! keep_if delete_if \
         uniq uniq! compact compact! compact_blank reverse reverse! shuffle rotate sort_by sort_by! drop drop_while take_while \
         to_a to_ary to_set entries lazy force - & difference intersection excluding without from to clear flatten! cycle \
         values_at in_order_of find_each",
        Gives::Same,
    ),
    ("sort sort!", Gives::Sorted),
    ("find detect min_by max_by sole second third fetch at dig delete delete_at next", Gives::Element),
    ("first last take sample shift pop [] slice slice!", Gives::Some),
    ("min max", Gives::Extreme),
    ("map collect filter_map map! collect!", Gives::Mapped),
    ("flat_map collect_concat", Gives::FlatMapped),
    ("flatten", Gives::Flattened),
    ("+ | union including", Gives::WithOthers),
    ("<< push append unshift prepend add add? insert []=", Gives::Appended),
    ("concat merge replace", Gives::Extended),
    ("each_slice each_cons in_groups_of in_groups slice_when chunk_while combination", Gives::Groups),
    ("partition", Gives::Partitioned),
    ("zip product", Gives::Zipped),
    ("group_by", Gives::Grouped),
    ("index_by", Gives::IndexedBy),
    ("index_with", Gives::IndexedWith),
    ("to_h", Gives::Pairs),
    ("each_with_object", Gives::Memo),
    ("inject reduce", Gives::Folded),
    ("grep", Gives::Grepped),
    ("join to_sentence", Gives::Joined),
    (
        "any? all? none? one? many? count size length empty? include? exclude? index find_index sum pluck tally intersect?",
        Gives::Plain,
    ),
]);

pub(super) fn is_list_method(name: crate::Name) -> bool {
    METHODS.get(name).is_some()
}

pub(super) fn list_call(cx: &mut CallCx, list: &Atom, site: &Site) -> Option<Outcome> {
    let (element, args) = (list.elements(), site.args);
    if let Some(outcome) = by_position(list, site).or_else(|| dirty::reversed_call(cx, list, site)) {
        return Some(outcome);
    }
    if site.has_literal_receiver && cx.has_context() && matches!(site.name.as_str(), "include?" | "exclude?") {
        let is_there = membership(list, &requests::as_compared(&args.at(0)));
        let answer = |atom: &Atom| {
            if let Atom::Bool(flag) = atom { Atom::Bool(*flag == (site.name == "include?")) } else { *atom }.into()
        };
        return Some(Outcome::quiet(is_there.map(answer)));
    }
    let same = || Type::list(element);
    let with = |more: Type| Type::list(element.or(&more));
    let result = || Type::from(Atom::BlockResult);
    let rule = METHODS.get(site.name)?;
    let mut outcome = Outcome::quiet(match rule {
        Gives::Same | Gives::Sorted => same(),
        Gives::Mapped | Gives::FlatMapped if !site.has_block => same(),
        Gives::Some | Gives::Extreme if !args.is_empty() && !matches!(site.name.as_str(), "[]" | "slice") => same(),
        Gives::Some if args.given.len() > 1 => same(),
        Gives::Some if args.at(0).atoms().contains(&Atom::Foreign(name!("Range"))) => same(),
        Gives::Element | Gives::Some | Gives::Extreme => element.or(&Atom::Nil.into()),
        Gives::Mapped => Type::list(result()),
        Gives::FlatMapped => Type::list(Atom::BlockElements.into()),
        Gives::Flattened => Type::list(element.flattened()),
        Gives::WithOthers | Gives::Extended => with(args.all().flattened()),
        Gives::Appended if matches!(site.name.as_str(), "insert" | "[]=") => with(args.after(1).all()),
        Gives::Appended => with(args.all()),
        Gives::Groups => Type::list(same()),
        Gives::Partitioned => Type::array(&[same(), same()]),
        Gives::Zipped => Type::list(Type::array(&[element, args.at(0).elements()])),
        Gives::Grouped => Type::hash(Shape::of(result(), same())),
        Gives::IndexedBy => Type::hash(Shape::of(result(), element)),
        Gives::IndexedWith => Type::hash(Shape::of(element, result().or(&args.at(0)))),
        Gives::Pairs if site.has_block => Type::hash(Shape::from_block()),
        Gives::Pairs => Type::hash(Shape::of(element.part(0), element.part(1))),
        Gives::Memo => opened(&args.at(0)),
        Gives::Folded if !site.has_block => element,
        Gives::Folded => opened(&args.at(0)).or(&result()),
        Gives::Grepped if args.at(0).classes().next().is_some() => {
            Type::list(cx.world.narrowed(&element, &args.at(0), true))
        }
        Gives::Grepped => same(),
        Gives::Joined | Gives::Plain => Type::plain(),
    });
    outcome.yields = match rule {
        _ if !site.has_block => Type::default(),
        Gives::Sorted | Gives::Extreme => Type::array(&[element, element]),
        Gives::Memo => Type::array(&[element, args.at(0)]),
        Gives::Folded => {
            Type::array(&[if args.is_empty() { element } else { opened(&args.at(0)).loosened() }, element])
        }
        Gives::Groups => Type::array(&[same()]),
        _ if site.name.ends_with("with_index") => Type::array(&[element, Type::plain()]),
        _ => Type::array(&[element]),
    };
    if matches!(rule, Gives::Appended | Gives::Extended) || matches!(site.name.as_str(), "map!" | "collect!") {
        outcome.changed_receiver = Some(outcome.returns);
    }
    if matches!(
        site.name.as_str(),
        "shift"
            | "pop"
            | "delete"
            | "delete_at"
            | "slice!"
            | "clear"
            | "delete_if"
            | "keep_if"
            | "reject!"
            | "select!"
            | "compact!"
            | "uniq!"
            | "sort!"
            | "sort_by!"
            | "reverse!"
            | "flatten!"
    ) && cx.has_context()
    {
        outcome.changed_receiver = Some(same());
    }
    // Other code may have added to the list, or taken from it.
    outcome.returns.inexact = true;
    outcome.asks_any = site.name == "any?" && site.has_block && site.has_literal_receiver && !element.is_empty();
    let implicit = match rule {
        Gives::Sorted | Gives::Extreme if !site.has_block => {
            implicit(cx, &element, "<=>", "implicit", &Arguments::of([element]))
        }
        Gives::Joined => implicit(cx, &element, "to_s", "implicit", &Arguments::default()),
        _ => None,
    };
    outcome.facts.before.extend(implicit);
    Some(outcome)
}

/// `map` on a value such as `pluck` gives, which makes a list of whatever its block gives.
pub(super) fn mapping_call(cx: &mut CallCx, site: &Site) -> Option<Outcome> {
    let maps = matches!(METHODS.get(site.name)?, Gives::Mapped | Gives::FlatMapped);
    maps.then(|| list_call(cx, &Atom::list(Type::plain()), site))?
}

/// Whether a list that is written out holds the value.
pub(super) fn membership(list: &Atom, value: &Type) -> Type {
    let members = list.elements();
    let is_literal = |atom: &Atom| matches!(atom, Atom::Sym(_) | Atom::Str(_) | Atom::Int(_) | Atom::Nil);
    if !matches!(list, Atom::Tuple(_) | Atom::List(_)) || !members.is_exact() || !members.atoms().iter().all(is_literal)
    {
        return Type::plain();
    }
    // The type of a list that is too long for a tuple does not say which of its elements are sure to be there.
    let is_sure =
        |atom: &Atom| matches!(list, Atom::Tuple(items) if items.get().iter().any(|item| item.only() == Some(*atom)));
    value.map(|atom| match atom {
        _ if is_literal(atom) && !members.atoms().contains(atom) => Atom::Bool(false).into(),
        _ if is_sure(atom) => Atom::Bool(true).into(),
        _ => Type::plain(),
    })
}

/// A collection that a block fills in, whose elements are no longer all known.
fn opened(memo: &Type) -> Type {
    memo.map(|atom| match atom {
        Atom::List(_) | Atom::Tuple(_) => Type::list(atom.elements().or(&Type::unknown())),
        Atom::Hash(shape) => {
            let shape = shape.get();
            Type::hash(Shape::of(shape.keys().or(&Type::unknown()), shape.values().or(&Type::unknown())))
        }
        other => (*other).into(),
    })
}

/// Methods that tell the parts of a tuple apart, as helpers do with their `*args`.
fn by_position(list: &Atom, site: &Site) -> Option<Outcome> {
    if site.name == "extract_options!" {
        let hashes = list.elements().without(|atom| !matches!(atom, Atom::Hash(_)));
        let is_sure =
            matches!(list, Atom::Tuple(items) if items.get().last().is_some_and(|last| last.bare() == hashes.bare()));
        let options = if is_sure { hashes } else { hashes.or(&Type::hash(Shape::default())) };
        let rest = match list {
            Atom::Tuple(items) if is_sure => Type::array(items.get().split_last()?.1),
            _ => Type::from(*list).loosened(),
        };
        let outcome = Outcome { changed_receiver: Some(rest), ..Outcome::quiet(options) };
        return Some(if is_sure || list.elements().is_empty() { outcome } else { outcome.loosened() });
    }
    let Atom::Tuple(items) = list else { return None };
    let items = items.get();
    let index = match (site.name.as_str(), &site.args.given[..]) {
        ("first", []) => 0,
        ("[]", [index]) => match index.only()? {
            Atom::Int(index) => usize::try_from(index).ok()?,
            _ => return None,
        },
        ("last", []) if !items.last()?.may_be_missing() => items.len() - 1,
        _ => return None,
    };
    Some(Outcome::quiet((*items.get(index)?).or_nil()))
}
