//! Pundit and CanCanCan: which policy or ability a controller's helpers run, and what they raise.

use super::changes;
use super::records::Record;
use super::{Outcome, Site, controllers, implicit, send_named};
use crate::Name;
use crate::document::Reason;
use crate::infer::facts::{Arguments, Code, Implicit, Routine};
use crate::infer::types::{Atom, Receiver, State, Type};
use crate::infer::walker::CallCx;
use crate::program::{NamespaceId, Visibility};
use crate::rails::class_near;

pub(super) fn authorization_call(cx: &mut CallCx, receiver: Receiver, site: &Site) -> Option<Outcome> {
    let (world, own) = (cx.world, controllers::itself(cx, receiver));
    let uses_pundit = || world.ancestor_names(receiver.side).any(|name| name.starts_with("Pundit"));
    match site.name.as_str() {
        "authorize" | "policy" | "policy_scope" | "permitted_attributes" if uses_pundit() => {
            Some(pundit(cx, &own, site))
        }
        "authorize!" => Some(ability(cx, &own, "authorize!")?.raising("CanCan::AccessDenied")),
        "can?" | "cannot?" => ability(cx, &own, &site.name),
        "current_ability" => {
            let ability = world.class_object(world.program.namespace_named("Ability")?);
            let (user, way) = user_of(cx, &own, "current_user");
            let mut outcome = send_named(cx, &ability, "new", &Arguments::of([user]));
            outcome.facts.before.splice(..0, way);
            Some(outcome)
        }
        _ => controllers::devise_call(cx, site),
    }
}

fn user_of(cx: &mut CallCx, controller: &Type, reader: &str) -> (Type, Option<Implicit>) {
    let read = send_named(cx, controller, reader, &Arguments::default());
    (read.returns, read.facts.into_implicit("authorize", reader))
}

fn ability(cx: &mut CallCx, controller: &Type, question: &str) -> Option<Outcome> {
    let ability = send_named(cx, controller, "current_ability", &Arguments::default());
    let mut outcome = Outcome::plain(Type::plain());
    outcome.facts.before.extend(ability.facts.into_implicit("authorize", "current_ability"));
    outcome.facts.before.extend(implicit(cx, &ability.returns, question, "authorize", &Arguments::default()));
    Some(outcome)
}

fn pundit(cx: &mut CallCx, controller: &Type, site: &Site) -> Outcome {
    let (args, name) = (site.args, site.name.as_str());
    let namespaced = args.at(0).atoms().iter().find_map(|atom| {
        if let Atom::Tuple(parts) = atom {
            parts.get().split_last().map(|(last, rest)| (*last, rest.to_vec()))
        } else {
            None
        }
    });
    let (record, modules) = namespaced.unwrap_or((args.at(0), vec![]));
    let given = args
        .option(if name == "policy_scope" { "policy_scope_class" } else { "policy_class" })
        .map(|it| it.truthy())
        .filter(|it| !it.is_blank());
    let classes = given.unwrap_or_else(|| {
        policy_classes(cx, &record, &modules, if name == "policy_scope" { "Policy::Scope" } else { "Policy" })
    });
    let has_pundit_user = controller.receivers().any(|own| cx.world.find(own.side, "pundit_user".into()).is_some());
    let (user, way) = user_of(cx, controller, if has_pundit_user { "pundit_user" } else { "current_user" });
    let made = if classes.is_blank() {
        Outcome::unfollowed(Reason::UnknownReceiver)
    } else {
        send_named(cx, &classes, "new", &Arguments::of([user, record]))
    };
    let action = cx.action();
    let queries = match name {
        "authorize" if args.at(1).names().next().is_some() => args.at(1).names().collect(),
        "authorize" => default_queries(cx, &made.returns),
        "policy_scope" => vec![Name::new("resolve")],
        "permitted_attributes" => {
            let own = action.map(|action| Name::from(format!("permitted_attributes_for_{action}")));
            vec![
                own.filter(|&own| made.returns.receivers().any(|policy| cx.world.find(policy.side, own).is_some()))
                    .unwrap_or(site.name),
            ]
        }
        _ => vec![],
    };
    let mut outcome = if queries.is_empty() || classes.is_blank() {
        made
    } else {
        let mut asked: Outcome =
            queries.into_iter().map(|query| send_named(cx, &made.returns, query, &Arguments::default())).collect();
        asked.facts.before.splice(..0, made.facts.into_implicit("authorize", "new"));
        asked
    };
    outcome.facts.before.splice(..0, way);
    match name {
        "authorize" => outcome.giving(record).raising("Pundit::NotAuthorizedError"),
        "policy_scope" => outcome.giving(record.map(|atom| {
            if let Atom::Object(model, _) = atom { Atom::Relation(model.class(), None) } else { *atom }.into()
        })),
        "permitted_attributes" => outcome.giving(Atom::Params(Name::default())),
        _ => outcome,
    }
}

/// Without a query, `authorize` asks the one that is named after the action.
fn default_queries(cx: &mut CallCx, policies: &Type) -> Vec<Name> {
    let (world, Routine { code, receiver }) = (cx.world, cx.routine());
    let is_action = |name: Name| {
        world.sides(receiver).any(|side| world.find(side, name).is_some_and(|it| it.visibility == Visibility::Public))
    };
    let action = match code {
        Code::Method(id) => cx.action().or(Some(world.program[id].name).filter(|&name| is_action(name))),
        _ => cx.action(),
    };
    if let Some(action) = action {
        return vec![format!("{action}?").into()];
    }
    // Outside any one request, a filter or a helper serves every action of its controller.
    let tables = policies.receivers().flat_map(|policy| world.hierarchy.ancestors(policy.side));
    let names = tables.flat_map(|&side| world.program.table(side).methods.keys().copied());
    names.filter(|name| name.strip_suffix('?').is_some_and(|stem| is_action(stem.into()))).collect()
}

fn policy_classes(cx: &mut CallCx, record: &Type, modules: &[Type], suffix: &str) -> Type {
    let (world, inflector) = (cx.world, &cx.world.rails.inflector);
    let prefix: String =
        modules.iter().flat_map(Type::names).map(|module| inflector.camelize(&module) + "::").collect();
    let named = |name: &str| {
        world.program.namespace_named(&format!("{prefix}{name}{suffix}")).map(|class| world.class_object(class))
    };
    let of_class = |class: NamespaceId| {
        world
            .sides(world.receiver(class.instances(), true))
            .filter_map(|side| named(&world.name(side.namespace)))
            .collect()
    };
    record.map(|atom| match atom {
        Atom::Object(receiver, _) => of_class(receiver.class()),
        Atom::Relation(class, _) => of_class(*class),
        Atom::Sym(name) => named(&inflector.camelize(name)).unwrap_or_default(),
        _ => Type::default(),
    })
}

/// CanCanCan's filter, which assigns the instance variable that the action then uses.
pub(super) fn resource_filter(
    cx: &mut CallCx,
    name: Name,
    class: Option<Name>,
    loads: bool,
    authorizes: bool,
) -> Outcome {
    let (world, controller, inflector) = (cx.world, cx.routine().receiver, &cx.world.rails.inflector);
    let action = cx.action().unwrap_or_default();
    let [skips_load, skips_check] = world.rails.skipped_resource(&world.program, controller.class(), name, action);
    let own_name = inflector.singularize(
        &inflector.underscore(&inflector.demodulize(world.name(controller.class()).trim_end_matches("Controller"))),
    );
    let name = if name.is_empty() { &own_name } else { name.as_str() };
    let class = class_near(
        &world.program,
        controller.class(),
        &class.map_or_else(|| inflector.camelize(name), |it| it.to_string()),
    );
    let mut outcome = Outcome::plain(Type::plain());
    if let Some(class) = class.filter(|_| loads && !skips_load) {
        let (variable, value) = match action.as_str() {
            "index" if name == own_name => (inflector.pluralize(name), Atom::Relation(class, None).into()),
            "new" | "create" if name == own_name => {
                (name.into(), Atom::Object(Receiver::exactly(class.instances()), State::NEW).into())
            }
            _ => {
                outcome = outcome.raising("ActiveRecord::RecordNotFound");
                (name.into(), world.instance(class, true, State::STORED))
            }
        };
        let state = cx.self_type().objects().next().map_or(State::UNKNOWN, |(_, state)| state);
        // CanCanCan assigns the permitted attributes to what it loads or builds.
        for record in Record::all_in(&value).filter(|_| matches!(action.as_str(), "new" | "create" | "update")) {
            changes::note_any_assignment(cx, record);
        }
        cx.write_instance(controller, state, format!("@{variable}").into(), &value);
        if matches!(action.as_str(), "create" | "update") && name == own_name {
            let readers = [format!("{action}_params"), format!("{name}_params"), "resource_params".into()];
            outcome.facts.before.extend(
                readers.iter().find_map(|it| implicit(cx, &cx.self_type(), it, "load_resource", &Arguments::default())),
            );
        }
    }
    if authorizes && !skips_check {
        outcome = outcome.or(send_named(cx, &cx.self_type(), "authorize!", &Arguments::default()));
    }
    outcome
}
