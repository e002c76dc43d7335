//! Calls on a receiver whose class is not known. Names stand in for types only after those have settled,
//! and whatever they give is marked as inferred.

use rustc_hash::FxHashSet;

use super::{Outcome, Site, changes, controllers, foreign, links, objects, queries, records, send_to, vocabulary};
use crate::Name;
use crate::document::Reason;
use crate::infer::facts::{CallKind, Guess};
use crate::infer::types::{Atom, Receiver, State, Type};
use crate::infer::walker::CallCx;
use crate::program::{Body, MethodId, NamespaceId, Side, Visibility};
use crate::rails::{Accessor, Generated, Role};

/// With more methods of one name than this, none is a useful guess.
const MOST_CANDIDATES: usize = 3;

pub(super) fn send_unknown(cx: &mut CallCx, receiver: &Type, site: &Site) -> Outcome {
    if !cx.may_guess() {
        return Outcome::default();
    }
    if site.on_self && receiver.unknown {
        let as_controller = controllers::controller_call(cx, Receiver::exactly(NamespaceId::OBJECT.instances()), site);
        let known = as_controller
            .or_else(|| objects::object_call(cx, &Atom::Plain, site))
            .or_else(|| controllers::respond_by_name(site));
        if let Some(outcome) = known.or_else(|| foreign::by_convention(None, site)) {
            return outcome;
        }
    }
    let mut guessed = by_receiver_name(cx, site);
    let rule = if guessed.is_some() { Guess::ReceiverName } else { Guess::MethodName };
    guessed = guessed.or_else(|| by_method_name(cx, site));
    // A guess may be wrong, so it does not say whose attribute is written.
    if guessed.is_none() || site.name.is_writer() {
        changes::note_lost_call(cx, site);
    }
    if let Some(outcome) = &mut guessed {
        outcome.facts.inferred |= !outcome.facts.targets.is_empty() || outcome.facts.statements().next().is_some();
        outcome.facts.guess = Some(rule);
        outcome.returns = std::mem::take(&mut outcome.returns).guess();
        outcome.yields = outcome.yields.map_inner(&|argument| (*argument).guess());
    }
    guessed.or_else(|| foreign::by_convention(None, site)).unwrap_or_else(|| unresolved(cx, receiver, site))
}

pub(super) fn unresolved(cx: &mut CallCx, receiver: &Type, site: &Site) -> Outcome {
    let world = cx.world;
    let saves = matches!(
        site.name.trim_end_matches('!'),
        "save"
            | "update"
            | "create"
            | "destroy"
            | "update_all"
            | "delete_all"
            | "destroy_all"
            | "update_columns"
            | "update_column"
    );
    let has_code = |side: Side| {
        world.find(side, site.name).is_some_and(|entry| matches!(world.program[entry.method].body, Body::Def(..)))
    };
    // With no schema, a method that a model's name is asked for and that it does not define is its column.
    let model = site
        .receiver_word()
        .and_then(|word| class_named(cx, word.into()))
        .filter(|&class| world.rails.role(class) == Role::Model);
    let is_attribute = || {
        vocabulary::is_core(site.name)
            || world.columns.contains_key(&site.name)
            || model.is_some_and(|class| world.rails.columns(class).is_none())
    };
    let may_hide_code = saves
        || matches!(site.name.as_str(), "call" | "new" | "perform")
        || (!is_attribute() && world.own_definers(site.name).any(has_code));
    match site.name.as_str() {
        "send" | "public_send" | "__send__" if site.args.at(0).only_names().is_some() && cx.indirections() < 3 => {
            let rest = site.args.after(1);
            let mut outcome: Outcome = cx.indirectly(|cx| {
                site.args
                    .at(0)
                    .names()
                    .map(|name| send_unknown(cx, receiver, &Site { name, args: &rest, ..*site }))
                    .collect()
            });
            outcome.facts.kind = outcome.facts.kind.max(CallKind::Dispatch);
            outcome
        }
        "try" | "try!" if let Some(name) = site.args.at(0).names().find(|name| !name.starts_with("try")) => {
            send_unknown(cx, receiver, &Site { name, args: &site.args.after(1), ..*site })
        }
        "tap" | "presence" | "dup" | "freeze" => Outcome::quiet(Type::unknown()).yielding([Type::unknown()]),
        "send" | "public_send" | "__send__" => {
            let mut outcome = Outcome::unfollowed(Reason::Dynamic);
            outcome.facts.kind = CallKind::Dispatch;
            outcome
        }
        _ if may_hide_code && (receiver.unknown || receiver.is_empty()) => Outcome::unfollowed(Reason::UnknownReceiver),
        "to_s" | "to_i" | "to_f" | "to_sym" | "size" | "count" | "length" | "join" | "id" | "==" | "!=" | "!" => {
            Outcome::quiet(Type::plain())
        }
        name if name.ends_with('?') => Outcome::of(vocabulary::kind_of(site.name), Type::plain()),
        "map" | "collect" | "filter_map" => Outcome::quiet(Type::list(Atom::BlockResult.into())),
        _ => Outcome::of(
            if world.columns.contains_key(&site.name) { CallKind::Quiet } else { vocabulary::kind_of(site.name) },
            Type::unknown(),
        ),
    }
}

/// `user`, `@current_user` and `order.users` are taken for what their names say, if that has the method.
fn by_receiver_name(cx: &mut CallCx, site: &Site) -> Option<Outcome> {
    let (world, name) = (cx.world, site.receiver_word()?);
    let words = std::iter::once(name).chain(name.match_indices('_').map(|(index, _)| &name[index + 1..]));
    let is_list_method = site.has_block || matches!(site.name.as_str(), "first" | "last");
    for word in words.take(3) {
        if let Some(class) = class_named(cx, word.into()) {
            let receiver = world.receiver(class.instances(), true);
            let is_model = world.role(receiver) == Role::Model;
            let has_it = world.dispatch(receiver, site.name, false).is_some();
            let saves = is_model
                && records::METHODS.get(site.name).is_some_and(|does| !matches!(does, records::Does::Read))
                && site.name != "delete";
            if (has_it && (is_model || !vocabulary::is_core(site.name))) || saves {
                return send_to(cx, &Atom::Object(receiver, State::GUESSED), site);
            }
        }
        let plural =
            word.ends_with('s').then(|| class_named(cx, world.rails.inflector.singularize(word).into())).flatten();
        if let Some(class) = plural.filter(|&class| world.rails.role(class) == Role::Model) {
            let is_query = queries::METHODS.get(site.name).is_some() && site.name != "delete"
                || world.find(class.singleton(), site.name).is_some();
            if is_query || is_list_method {
                return send_to(cx, &Atom::Relation(class, None), site);
            }
        }
    }
    None
}

/// The class of this name that is nearest to the code being read.
fn class_named(cx: &CallCx, word: Name) -> Option<NamespaceId> {
    let program = &cx.world.program;
    let classes = cx.world.by_variable_name.get(&word)?;
    let in_scope = |scope| classes.iter().copied().find(|&class| program[class].parent == Some(scope));
    program
        .enclosing(cx.routine().receiver.class())
        .find_map(in_scope)
        .or(classes.first().copied().filter(|_| classes.len() == 1))
}

fn by_method_name(cx: &mut CallCx, site: &Site) -> Option<Outcome> {
    let world = cx.world;
    if let Some(associations) =
        world.associations.get(&site.name).filter(|_| site.args.is_empty() && !world.columns.contains_key(&site.name))
    {
        let mut types: Type = associations.iter().map(|&id| links::association_type(world, id)).collect();
        types.unknown = false;
        return (types.atoms().len() <= MOST_CANDIDATES && !types.is_blank()).then(|| Outcome::quiet(types));
    }
    guess_from(cx, site, |_| true)
}

/// The app's few methods of this name among the tables that are `allowed`.
pub(super) fn guess_from(cx: &mut CallCx, site: &Site, allowed: impl Fn(Side) -> bool) -> Option<Outcome> {
    let world = cx.world;
    let is_column = || world.columns.contains_key(&site.name.trim_end_matches(['=', '?']).into());
    if world.hierarchy.definers(site.name).is_empty()
        || vocabulary::is_core(site.name)
        || is_column()
        || !cx.may_guess()
    {
        return None;
    }
    let callable = |side: &Side| {
        let entry = world.program.table(*side).methods[&site.name];
        let is_scope = matches!(world.rails.generated(entry.method), Some(Generated::Scope));
        let is_entry_point = matches!(world.rails.role(side.namespace), Role::Controller | Role::Mailer);
        let is_helper = world.name(side.namespace).ends_with("Helper");
        // An association that is replaced takes its records with it, which is too much to claim from a name.
        let changes_association = matches!(world.rails.generated(entry.method), Some(Generated::Association(_, accessor)) if accessor != Accessor::Read);
        allowed(*side)
            && !changes_association
            && entry.visibility == Visibility::Public
            && !is_entry_point
            && !is_helper
            && (is_scope || accepts(cx, entry.method, site))
    };
    let mut sides: Vec<Side> = world.own_definers(site.name).filter(callable).collect();
    let all: FxHashSet<Side> = sides.iter().copied().collect();
    sides.retain(|side| !world.hierarchy.ancestors(*side).iter().any(|above| above != side && all.contains(above)));
    if sides.is_empty() || sides.len() > MOST_CANDIDATES {
        return None;
    }
    let used = world.dependencies.get(&world.name(cx.routine().receiver.class()));
    sides.sort_by_key(|side| (!used.is_some_and(|used| used.contains(&world.name(side.namespace))), side.singleton));
    let receivers: Vec<_> = sides.into_iter().flat_map(|side| world.users_of(side)).collect();
    let mut outcome: Outcome = receivers
        .into_iter()
        .filter_map(|receiver| send_to(cx, &Atom::Object(receiver, State::GUESSED), site))
        .collect();
    outcome.facts.inferred = !outcome.facts.targets.is_empty();
    outcome.returns = outcome.returns.guess();
    Some(outcome)
}

/// Whether the method's parameters can take the call's arguments.
pub(super) fn accepts(cx: &CallCx, method: MethodId, site: &Site) -> bool {
    use crate::syntax::ParamKind::{Block, Positional};

    let Body::Def(def, _) = &cx.world.program[method].body else { return true };
    let required = def.params.iter().filter(|it| it.kind == Positional && it.default.is_none()).count();
    let has_limit = def.params.iter().all(|it| matches!(it.kind, Positional | Block));
    let (given, most) = (site.args.given.len(), def.params.iter().filter(|it| it.kind == Positional).count());
    site.args.splat.is_some() || (given >= required && (!has_limit || given <= most))
}
