//! Strings that name something: a method, a class, or a table in literal SQL.

use std::sync::LazyLock;

use regex::Regex;

use super::vocabulary::Table;
use super::{Outcome, Site, collections};
use crate::Name;
use crate::infer::effect::Effect;
use crate::infer::facts::{CallKind, add_new};
use crate::infer::types::{Atom, Type};
use crate::infer::walker::CallCx;
use crate::program::{NamespaceId, Value};
use crate::rails::Verb;

/// A name with only a known start or end may stand for this many classes.
const MOST_CLASSES: usize = 40;

/// Whether the method's result can differ from one string, symbol or integer to the next.
pub(super) fn depends_on_value(name: Name) -> bool {
    static METHODS: Table<()> = Table::new(&[(
        "constantize safe_constantize to_sym to_s to_i squish strip == != + present? blank? presence nil? ! is_a? kind_of? \
         in? << dup freeze itself tap then pluralize singularize camelize camelcase underscore classify demodulize tableize \
         gsub sub chomp delete_prefix delete_suffix",
        (),
    )]);
    METHODS.get(name).is_some()
}

pub(super) fn string_call(cx: &mut CallCx, atom: &Atom, site: &Site) -> Option<Outcome> {
    let name = site.name.as_str();
    if name == "<<" && matches!(atom, Atom::Str(_)) {
        return Some(Outcome { changed_receiver: Some(Type::plain()), ..Outcome::quiet(Type::plain()) });
    }
    Some(Outcome::quiet(match (atom, name) {
        (_, "constantize" | "safe_constantize") => constantize(cx, None, &(*atom).into()),
        (Atom::Sym(text) | Atom::Str(text), "to_sym") => Atom::Sym(*text).into(),
        (Atom::Sym(text) | Atom::Str(text), "to_s") => Atom::Str(*text).into(),
        (Atom::Affixed(..), "to_s" | "to_sym" | "squish" | "strip")
        | (Atom::Str(_), "squish" | "strip")
        | (Atom::Int(_), "to_i") => (*atom).into(),
        (Atom::Sym(_) | Atom::Str(_) | Atom::Int(_), "==" | "!=") => match site.args.at(0) {
            other if other.unknown => Type::plain(),
            other => other.map(|it| match it {
                Atom::Sym(_) | Atom::Str(_) | Atom::Int(_) | Atom::Nil | Atom::Bool(_) => {
                    Atom::Bool((it == atom) == (name == "==")).into()
                }
                _ => Type::plain(),
            }),
        },
        (Atom::Sym(_) | Atom::Str(_) | Atom::Int(_), "in?") => {
            site.args.at(0).map(|list| collections::membership(list, &(*atom).into()))
        }
        (Atom::Str(start), "+") => site.args.at(0).map(|end| match end {
            Atom::Str(end) if start.len() + end.len() < 200 => Atom::Str(format!("{start}{end}").into()).into(),
            _ => Atom::affixed(*start, Name::default()).into(),
        }),
        (Atom::Sym(_) | Atom::Int(_), "present?" | "blank?") => Atom::Bool(name == "present?").into(),
        (Atom::Str(text), "present?" | "blank?") => Atom::Bool(text.trim().is_empty() == (name == "blank?")).into(),
        (Atom::Str(text), _) if let Some(edited) = edited(text, site) => Atom::Str(edited.into()).into(),
        (Atom::Sym(text) | Atom::Str(text), _) => Atom::Str(cx.world.rails.inflect(name, text)?.into()).into(),
        _ => return None,
    }))
}

/// A name with a literal part replaced or taken off.
fn edited(text: &str, site: &Site) -> Option<String> {
    let literal = |index| match site.args.at(index).only()? {
        Atom::Str(part) if !part.contains('\\') => Some(part.as_str()),
        _ => None,
    };
    Some(match site.name.as_str() {
        "gsub" => text.replace(literal(0)?, literal(1)?),
        "sub" => text.replacen(literal(0)?, literal(1)?, 1),
        "chomp" | "delete_suffix" => text.strip_suffix(literal(0)?).unwrap_or(text).to_owned(),
        "delete_prefix" => text.strip_prefix(literal(0)?).unwrap_or(text).to_owned(),
        _ => return None,
    })
}

pub(super) fn constantize(cx: &CallCx, scope: Option<NamespaceId>, name: &Type) -> Type {
    let (world, program) = (cx.world, &cx.world.program);
    let in_scope = |path: &str| {
        scope.and_then(|scope| program.namespace_under(scope, path)).or_else(|| program.namespace_named(path))
    };
    name.map(|atom| match atom {
        Atom::Sym(path) | Atom::Str(path) => {
            match (in_scope(path), scope.and_then(|scope| program.constant_under(scope, *path))) {
                (Some(class), _) => world.type_of(&class.into()),
                (None, value) => value.map_or_else(Type::unknown, |value| world.type_of(value)),
            }
        }
        Atom::Plain | Atom::Params(_) | Atom::Affixed(_) if let Some(classes) = classes_in(cx, scope, atom) => classes,
        Atom::Affixed(ends)
            if let (start, end) = *ends.get()
                && start.len() + end.len() > 2 =>
        {
            let fits = |&class: &NamespaceId| {
                let name = world.name(class);
                program[class].is_own()
                    && program[class].is_class
                    && name.starts_with(start.trim_start_matches("::"))
                    && name.ends_with(end.as_str())
            };
            let classes: Vec<_> = program.namespace_ids().filter(fits).take(MOST_CLASSES + 1).collect();
            let known: Type = classes
                .iter()
                .filter(|_| classes.len() <= MOST_CLASSES)
                .map(|&class| world.class_object(class))
                .collect();
            known.guess().or(&Type::unknown())
        }
        _ => Type::unknown(),
    })
}

/// `Adapters.const_get(name)` gives one of that module's classes.
fn classes_in(cx: &CallCx, module: Option<NamespaceId>, name: &Atom) -> Option<Type> {
    let (world, (start, end)) = (cx.world, name.ends().unwrap_or_default());
    let fits = |(name, _): &(&Name, &Value)| name.starts_with(&*start) && name.ends_with(&*end);
    let constants = world.program[module?].constants.iter().filter(fits).filter_map(|(_, value)| value.namespace());
    let mut classes: Vec<_> = constants.filter(|&class| world.program[class].is_own()).collect();
    classes.sort_unstable();
    let known: Type = classes.iter().map(|&class| world.class_object(class)).collect();
    (1..=MOST_CLASSES).contains(&classes.len()).then(|| known.guess().or(&Type::unknown()))
}

/// Literal SQL among the arguments. It is certain only where the call is one that runs SQL.
pub(super) fn note_sql(cx: &CallCx, site: &Site, outcome: &mut Outcome) {
    static WRITE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)^(?:\s|--[ -~]*\n)*(?:(insert)(?: or \w+)?\s+into|(delete)\s+from|(update))\s+(?:["`]?\w+["`]?\.)?["`]?(\w+)["`]?(\s+set\b|\s*\(|\s+where\b|\s+values\b|\s+select\b|\s*;?\s*$)"#)
        .expect("a valid pattern")
    });
    let has_text = |atom: &Atom| atom.ends().is_some_and(|(start, end)| start.contains(' ') || end.contains(' '));
    if !site.args.given.first().is_some_and(|first| first.atoms().iter().any(has_text)) {
        return;
    }
    let runs_sql = matches!(
        site.name.as_str(),
        "execute" | "exec_query" | "exec_update" | "exec_delete" | "exec_insert" | "update" | "delete" | "insert"
    );
    if !runs_sql && (outcome.facts.kind == CallKind::Quiet || site.name.starts_with("sanitize")) {
        return;
    }
    for atom in site.args.at(0).atoms().iter() {
        let Some((start, end)) = atom.ends() else { continue };
        // What came in as an argument is noted at the call that wrote it, and there only for that caller.
        if start.len() > 12 && cx.was_given(atom) {
            continue;
        }
        if end.contains("FOR UPDATE") {
            add_new(&mut outcome.facts.effects, [Effect::Lock]);
        }
        let may_be_sql = start.len() > 12 && start.trim_start().starts_with(['-', 'i', 'I', 'u', 'U', 'd', 'D']);
        let Some(found) = may_be_sql.then(|| WRITE.captures(start.as_str())).flatten() else { continue };
        let is_sentence = found.get(3).is_some() && !found[5].to_lowercase().contains("set");
        let mut verbs = (1..).zip([Verb::Insert, Verb::Delete, Verb::Update]);
        if !is_sentence && let Some((_, verb)) = verbs.find(|(group, _)| found.get(*group).is_some()) {
            *outcome = std::mem::take(outcome).writing([verb.on(&found[4])]);
            outcome.facts.inferred |= !runs_sql && outcome.facts.targets.is_empty();
        }
    }
}
