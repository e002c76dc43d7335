//! Objects of Ruby, Rails and gems, known by the path of calls that gave them, and their effects as data.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::jobs::job_arguments;
use super::vocabulary::Table;
use super::{Outcome, Site, changes, controllers, hooks, jobs, methods, strings, vocabulary};
use crate::Name;
use crate::infer::effect::Effect;
use crate::infer::facts::{Arguments, CallKind, Implicit};
use crate::infer::tables::Slot;
use crate::infer::types::{Atom, Receiver, Shape, State, Type};
use crate::infer::walker::CallCx;
use crate::name::{is_among, name};
use crate::program::Side;

const HTTP: &str =
    "get post put patch delete head options request get_response post_form start execute run_request send_request open";

/// What a client's methods reach.
#[derive(Clone, Copy)]
enum Reaches {
    Http,
    Io(&'static str),
    Cache,
    Broadcast,
}

/// Objects, their methods, and what those reach. `*` is every method that is not plain noise.
type EffectRow = (&'static str, &'static str, Reaches);

const EFFECTS: &[EffectRow] = &[
    ("Net::HTTP", HTTP, Reaches::Http),
    ("URI OpenURI", "open open_uri", Reaches::Http),
    ("redis", "*", Reaches::Io("redis")),
    (
        "File IO Tempfile",
        "open write binwrite read binread readlines foreach delete unlink rename create",
        Reaches::Io("file"),
    ),
    ("FileUtils", "*", Reaches::Io("file")),
    ("Dir", "mkdir rmdir mktmpdir", Reaches::Io("file")),
    ("Open3", "*", Reaches::Io("shell")),
    ("IO Kernel Process", "popen system spawn", Reaches::Io("shell")),
    (
        "Net::SMTP Net::IMAP Net::POP3 Net::FTP Net::SSH Net::SFTP Net::LDAP TCPSocket",
        "start open bind search connect",
        Reaches::Io("network"),
    ),
    (
        "Rails.cache",
        "write write_multi fetch fetch_multi delete delete_multi delete_matched increment decrement clear",
        Reaches::Cache,
    ),
    ("ActionCable.server", "broadcast disconnect", Reaches::Broadcast),
];

/// Objects whose methods only read or note something, and which hold none of the app's objects.
static QUIET: Table<()> = Table::new(&[(
    "logger Rails.logger errors flash session cookies headers request response format I18n Time Date DateTime \
    SecureRandom Rails.env Rails.root Math Integer String Regexp Base64 CGI JSON Class Range ENV Arel exception",
    (),
)]);

/// The classes of Rails' objects that apps are known to reopen.
const INSTANCES: &[(&str, &str)] = &[
    ("format", "ActionController::MimeResponds::Collector"),
    ("request", "ActionDispatch::Request"),
    ("errors", "ActiveModel::Errors"),
];

/// Stores in which apps keep their own objects by key.
const KEYED: &str = "Thread.current RequestStore RequestStore.store Fiber RequestLocals RequestLocals.store";

fn effects_of(object: Name) -> &'static [&'static EffectRow] {
    static BY_OBJECT: LazyLock<FxHashMap<Name, Vec<&EffectRow>>> = LazyLock::new(|| {
        let mut rows: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for row in EFFECTS {
            row.0.split_whitespace().for_each(|object| rows.entry(object.into()).or_default().push(row));
        }
        rows
    });
    BY_OBJECT.get(&object).map_or(&[], Vec::as_slice)
}

/// Methods whose name tells their effect, whatever they are called on.
pub(super) fn by_name(site: &Site) -> Option<Outcome> {
    let action = site.name.strip_prefix("broadcast_")?.trim_end_matches("_to");
    let (action, later) = action.strip_suffix("_later").map_or((action, false), |action| (action, true));
    let job = match action {
        "render" => "Turbo::Streams::BroadcastJob",
        "refresh" => "Turbo::Streams::BroadcastStreamJob",
        "append" | "prepend" | "replace" | "update" | "remove" | "before" | "after" | "action" => {
            "Turbo::Streams::ActionBroadcastJob"
        }
        _ => return None,
    };
    let mut outcome = Outcome::of(if later { CallKind::Enqueue } else { CallKind::Plain }, Type::plain());
    outcome.facts.effects.extend(later.then(|| Effect::enqueue(job)));
    Some(outcome.with_effect(Effect::Broadcast))
}

/// Transactions, locks and enqueues on a receiver that is not one of the app's classes, or is not known.
pub(super) fn by_convention(receiver: Option<Name>, site: &Site) -> Option<Outcome> {
    Some(match site.name.as_str() {
        "transaction" if site.has_block => Outcome::of(CallKind::Transaction, Atom::BlockResult),
        "with_lock" if site.has_block => {
            Outcome::of(CallKind::Transaction, Atom::BlockResult).with_effect(Effect::Lock)
        }
        "lock!" => Outcome::plain(Type::unknown()).with_effect(Effect::Lock),
        name if job_arguments(site).is_some() || name.starts_with("deliver_later") => {
            let mut outcome = Outcome::of(CallKind::Enqueue, Type::plain());
            outcome
                .facts
                .effects
                .extend(receiver.filter(|name| name.starts_with(char::is_uppercase)).map(Effect::enqueue));
            outcome
        }
        "deliver_now" | "deliver_now!" => Outcome::plain(Type::plain()).with_effect(Effect::Mail(None)),
        _ => return by_name(site),
    })
}

pub(super) fn foreign_call(cx: &mut CallCx, path: Name, site: &Site) -> Outcome {
    let name = site.name.as_str();
    if let Some(outcome) = patched(cx, path, site)
        .or_else(|| special_object(cx, path, site))
        .or_else(|| jobs::queue_call(cx, &path, site))
        .or_else(|| client_call(cx, path, site))
        .or_else(|| by_convention(Some(path), site))
    {
        return outcome;
    }
    let is_quiet = QUIET.get(path).is_some();
    let next = match (path.as_str(), name) {
        ("Rails" | "Thread" | "ActionCable" | "RequestStore" | "RequestLocals", _) => {
            Type::foreign(format!("{path}.{name}"))
        }
        ("Rails.application" | "Rails.configuration", _)
        | (_, "record" | "call" | "load" | "read" | "fetch" | "locate" | "locate_signed") => Type::unknown(),
        ("File", _) if !matches!(name, "new" | "open") => Type::plain(),
        ("Sidekiq", "redis") => Type::foreign(name!("redis")),
        (_, "connection" | "lease_connection") if path.starts_with("ActiveRecord") => {
            Type::foreign(name!("connection"))
        }
        (_, "each" | "map" | "first" | "last" | "[]") if !is_quiet => Type::unknown(),
        ("request" | "response" | "flash" | "cookies" | "errors" | "format", _) => Atom::Foreign(path).into(),
        _ if is_quiet => Type::plain(),
        _ => Atom::Foreign(path).into(),
    };
    let kind = if is_quiet { CallKind::Quiet } else { vocabulary::kind_of(site.name) };
    if !is_quiet {
        changes::hand_to_unknown_code(cx, site);
    }
    let outcome = Outcome::of(kind, next).yielding_to(site, || [next, Type::unknown()]);
    let outcome = if site.has_block { outcome.giving(next.or(&Atom::BlockResult.into())) } else { outcome };
    let acts = |methods: &str| {
        if methods == "*" {
            kind != CallKind::Quiet && !matches!(name, "new" | "current" | "with")
        } else {
            is_among(methods, name)
        }
    };
    let row = effects_of(path).iter().find(|(_, methods, _)| !is_quiet && acts(methods));
    let http = Effect::Io(Some(name!("http")));
    match row.map(|(.., reaches)| *reaches) {
        Some(Reaches::Http) if name == "start" => outcome.with_effect(http),
        // What an HTTP call gives is a response, on which `get` or `read` is no second request.
        Some(Reaches::Http) => outcome.giving(Type::plain()).with_effect(http),
        Some(Reaches::Io(channel)) => outcome.with_effect(Effect::Io(Some(channel.into()))),
        Some(Reaches::Cache) => outcome.with_effect(Effect::Cache),
        Some(Reaches::Broadcast) => outcome.with_effect(Effect::Broadcast),
        None => outcome,
    }
}

/// A call on one of a gem's objects that a stub has a rule for.
fn client_call(cx: &mut CallCx, path: Name, site: &Site) -> Option<Outcome> {
    let kind = vocabulary::kind_of(site.name);
    let rule = cx.world.rails.stubs.clients.rule(path, site.name, kind == CallKind::Quiet || site.name == "new")?;
    changes::hand_lambdas_to_unknown_code(cx, site);
    // What an I/O call gives is a response, on which `get` or `read` is no second request.
    let gives =
        rule.gives.map_or_else(|| if rule.io.is_some() { Type::plain() } else { Type::foreign(path) }, Type::foreign);
    let yields = rule.yields.map_or_else(Type::plain, Type::foreign);
    let mut outcome = Outcome::of(kind, gives).yielding_to(site, || [yields, Type::unknown()]);
    if site.has_block {
        outcome.returns.add(&Atom::BlockResult.into());
    }
    outcome.facts.service = rule.service;
    Some(if rule.io.is_some() { outcome.with_effect(Effect::Io(rule.io)) } else { outcome })
}

/// A class such as `Net::HTTP` keeps its effects when the app reopens it.
pub(super) fn reopened_call(cx: &mut CallCx, receiver: Receiver, site: &Site) -> Option<Outcome> {
    let root = cx.world.name(cx.world.program.superclasses(receiver.class()).last()?);
    let is_client = !effects_of(root).is_empty() || cx.world.rails.stubs.clients.has_rule_on(root);
    is_client.then(|| foreign_call(cx, root, site))
}

/// A method that the app adds to a class of Ruby, Rails or a gem.
fn patched(cx: &mut CallCx, path: Name, site: &Site) -> Option<Outcome> {
    let world = cx.world;
    let class = INSTANCES.iter().find(|(known, _)| path == *known).map(|(_, class)| *class);
    let is_it =
        |side: &&Side| world.name(side.namespace) == class.unwrap_or(&path) && (class.is_none() || !side.singleton);
    let side = *world.hierarchy.definers(site.name).iter().find(is_it)?;
    Some(methods::call_method(cx, Receiver::exactly(side), State::UNKNOWN, world.find(side, site.name)?.method, site))
}

fn special_object(cx: &mut CallCx, path: Name, site: &Site) -> Option<Outcome> {
    let (args, name) = (site.args, site.name.as_str());
    Some(match (path.as_str(), name) {
        ("block", "call" | "yield" | "[]") => {
            cx.run_own_block(&Type::array(&args.given));
            Outcome::quiet(Atom::BlockResult)
        }
        ("connection", "exec_update" | "exec_delete" | "exec_insert" | "update" | "delete" | "insert") => {
            Outcome::plain(Type::plain()).with_effect(Effect::Write)
        }
        ("Rails.root" | "Pathname", "join" | "/" | "+" | "new") => Outcome::quiet(Type::foreign(name!("Pathname"))),
        (
            "Pathname",
            "write" | "binwrite" | "read" | "binread" | "readlines" | "open" | "delete" | "unlink" | "mkpath"
            | "rmtree",
        ) => Outcome::plain(Type::plain()).yielding([Type::plain()]).with_effect(Effect::Io(Some(name!("file")))),
        ("Pathname", _) => Outcome::quiet(Type::plain()).yielding([Type::plain()]),
        ("OpenStruct", "new") if args.at(0).shape().is_some() => Outcome::quiet(args.at(0)).loosened(),
        ("Rails.cache", "fetch") if site.has_block => Outcome::plain(Atom::BlockResult).with_effect(Effect::Cache),
        ("Array", "wrap") | ("Array" | "Set", "new") => {
            Outcome::quiet(Type::list(args.all().flattened().without(|it| matches!(it, Atom::Int(_)))))
        }
        ("Hash", "[]")
            if args.given.len() == 1
                && matches!(args.at(0).only(), Some(Atom::Hash(_) | Atom::List(_) | Atom::Tuple(_))) =>
        {
            Outcome::quiet(super::send_named(cx, &args.at(0), "to_h", &Arguments::default()).returns)
        }
        ("Hash", "new") if site.has_block => {
            let itself = Type::hash(Shape::of(Type::unknown(), Type::default()));
            Outcome::quiet(Type::hash(Shape::of(Type::unknown(), Atom::BlockResult.into())))
                .yielding([itself, Type::unknown()])
        }
        ("Hash", "new") => Outcome::quiet(Type::hash(Shape::of(Type::unknown(), args.at(0).or(&Type::unknown())))),
        ("Object" | "Kernel", "const_get") => Outcome::quiet(strings::constantize(cx, None, &args.at(0))),
        ("response", "status=") => {
            cx.set_status(args.at(0));
            controllers::controller_call(cx, cx.routine().receiver, site)?
        }
        ("ActiveSupport::Notifications", "instrument" | "publish") => publish(cx, &args.at(0)),
        (_, "[]" | "[]=") if is_among(KEYED, &path) => {
            keyed(cx, path, args.at(0).names().next()?, (name == "[]=").then(|| args.at(1)))
        }
        _ => return None,
    })
}

pub(super) fn keyed(cx: &mut CallCx, store: Name, key: Name, written: Option<Type>) -> Outcome {
    let slot = Slot::Keyed(store, key);
    written.iter().for_each(|value| cx.write(slot, value));
    Outcome::quiet(cx.read(slot).or_nil())
}

fn publish(cx: &mut CallCx, events: &Type) -> Outcome {
    let mut outcome = Outcome::plain(Atom::BlockResult).with_effect(Effect::Notify(events.names().next()));
    for (hook, _) in events.names().flat_map(|event| cx.world.rails.subscribers_to(event)) {
        let called =
            hooks::run_hook(cx, &hook, None, &Arguments { splat: Some(Type::unknown()), ..Arguments::default() });
        called
            .facts
            .into_implicit("subscriber", "call")
            .into_iter()
            .for_each(|call: Implicit| outcome.facts.after.push(call));
    }
    outcome
}
