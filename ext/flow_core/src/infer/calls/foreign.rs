//! Objects of Ruby, Rails and gems, known by the path of calls that gave them, and their effects as data.

use rustc_hash::FxHashMap;
use std::sync::LazyLock;

use super::controllers::STATUS_SET;
use super::jobs::{CONTEXT, job_arguments};
use super::vocabulary::Table;
use super::{Outcome, Site, vocabulary};
use crate::Name;
use crate::document::Effect;
use crate::infer::facts::{Arguments, CallKind, Implicit};
use crate::infer::tables::{Output, Slot};
use crate::infer::types::{Atom, Receiver, Row, Shape, Type};
use crate::infer::walker::Walker;
use crate::name::{is_among, name};
use crate::program::Side;
use crate::rails::Sequence;

const HTTP: &str =
    "get post put patch delete head options request get_response post_form start execute run_request send_request open";

/// Objects, their methods, the effect of those, and a word about it. `*` is every method that is not plain noise.
type EffectRow = (&'static str, &'static str, Effect, &'static str);

const EFFECTS: &[EffectRow] = &[
    (
        "Net::HTTP Faraday HTTParty HTTP HTTPX RestClient RestClient::Request Excon Typhoeus Typhoeus::Request Net::HTTP::Persistent",
        HTTP,
        Effect::Io,
        "http",
    ),
    ("URI OpenURI", "open open_uri", Effect::Io, "http"),
    ("Redis Redis::Namespace redis Kredis", "*", Effect::Io, "redis"),
    (
        "File IO Tempfile",
        "open write binwrite read binread readlines foreach delete unlink rename create",
        Effect::Io,
        "file",
    ),
    ("FileUtils", "*", Effect::Io, "file"),
    ("Dir", "mkdir rmdir mktmpdir", Effect::Io, "file"),
    ("Open3", "*", Effect::Io, "shell"),
    ("IO Kernel Process", "popen system spawn", Effect::Io, "shell"),
    (
        "Net::SMTP Net::IMAP Net::POP3 Net::FTP Net::SSH Net::SFTP Net::LDAP TCPSocket",
        "start open bind search connect",
        Effect::Io,
        "network",
    ),
    (
        "Rails.cache",
        "write write_multi fetch fetch_multi delete delete_multi delete_matched increment decrement clear",
        Effect::Cache,
        "",
    ),
    ("ActionCable.server", "broadcast disconnect", Effect::Broadcast, ""),
];

/// Starts the path of an attachment, which ends with its record's class.
pub(super) const ATTACHED: &str = "attached to ";

/// Methods of Active Storage, with what they write and enqueue.
const STORAGE: &[(&str, &[&str], Option<&str>)] = &[
    (
        "attach",
        &["insert active_storage_attachments", "insert active_storage_blobs"],
        Some("ActiveStorage::AnalyzeJob"),
    ),
    ("purge", &["delete active_storage_attachments", "delete active_storage_blobs"], None),
    ("purge_later destroy destroy!", &["delete active_storage_attachments"], Some("ActiveStorage::PurgeJob")),
    ("detach", &["delete active_storage_attachments"], None),
    ("analyze", &["update active_storage_blobs"], None),
    (
        "processed",
        &["insert active_storage_attachments", "insert active_storage_blobs", "insert active_storage_variant_records"],
        Some("ActiveStorage::AnalyzeJob"),
    ),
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
    outcome.facts.enqueues.extend(later.then(|| Name::new(job)));
    Some(outcome.with_effect(Effect::Broadcast, None))
}

/// Transactions, locks and enqueues on a receiver that is not one of the app's classes, or is not known.
pub(super) fn by_convention(receiver: Option<Name>, site: &Site) -> Option<Outcome> {
    Some(match site.name.as_str() {
        "transaction" if site.has_block => Outcome::of(CallKind::Transaction, Atom::BlockResult),
        "with_lock" if site.has_block => {
            Outcome::of(CallKind::Transaction, Atom::BlockResult).with_effect(Effect::Lock, None)
        }
        "lock!" => Outcome::plain(Type::unknown()).with_effect(Effect::Lock, None),
        name if job_arguments(site).is_some() || name.starts_with("deliver_later") => {
            let mut outcome = Outcome::of(CallKind::Enqueue, Type::plain());
            outcome.facts.enqueues.extend(receiver.filter(|name| name.starts_with(char::is_uppercase)));
            outcome
        }
        "deliver_now" | "deliver_now!" => Outcome::plain(Type::plain()).with_effect(Effect::Mail, None),
        _ => return by_name(site),
    })
}

impl Walker<'_, '_> {
    pub(super) fn foreign_call(&mut self, path: Name, site: &Site) -> Outcome {
        let name = site.name.as_str();
        if let Some(outcome) = self
            .patched(path, site)
            .or_else(|| self.special_object(path, site))
            .or_else(|| self.queue_call(&path, site))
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
        let outcome = Outcome::of(kind, next).yielding_to(site, || {
            [if name == "new" && path == "Faraday" { Type::foreign(name!("builder")) } else { next }, Type::unknown()]
        });
        let outcome = if site.has_block { outcome.giving(next.or(&Atom::BlockResult.into())) } else { outcome };
        let acts = |methods: &str| {
            if methods == "*" {
                kind != CallKind::Quiet && !matches!(name, "new" | "current" | "with")
            } else {
                is_among(methods, name)
            }
        };
        match effects_of(path).iter().find(|(_, methods, ..)| !is_quiet && acts(methods)) {
            // What an HTTP call gives is a response, on which `get` or `read` is no second request.
            Some(&&(_, _, effect, "http")) if name != "start" => {
                outcome.giving(Type::plain()).with_effect(effect, Some("http"))
            }
            Some(&&(_, _, effect, detail)) => {
                outcome.with_effect(effect, Some(detail).filter(|detail| !detail.is_empty()))
            }
            None => outcome,
        }
    }

    /// A class such as `Net::HTTP` keeps its effects when the app reopens it.
    pub(super) fn reopened_call(&mut self, receiver: Receiver, site: &Site) -> Option<Outcome> {
        let root = self.world.name(self.world.program.superclasses(receiver.class()).last()?);
        (!effects_of(root).is_empty()).then(|| self.foreign_call(root, site))
    }

    /// A method that the app adds to a class of Ruby, Rails or a gem.
    fn patched(&mut self, path: Name, site: &Site) -> Option<Outcome> {
        let world = self.world;
        let class = INSTANCES.iter().find(|(known, _)| path == *known).map(|(_, class)| *class);
        let is_it =
            |side: &&Side| world.name(side.namespace) == class.unwrap_or(&path) && (class.is_none() || !side.singleton);
        let side = *world.hierarchy.definers(site.name).iter().find(is_it)?;
        Some(self.call_method(Receiver::exactly(side), Row::Either, world.find(side, site.name)?.method, site))
    }

    fn special_object(&mut self, path: Name, site: &Site) -> Option<Outcome> {
        let (args, name) = (site.args, site.name.as_str());
        Some(match (path.as_str(), name) {
            ("block", "call" | "yield" | "[]") => {
                self.store.hand_out(Output::Yield, &Type::array(&args.given));
                Outcome::quiet(Atom::BlockResult)
            }
            (_, "call" | "[]" | "yield") if path.starts_with("lambda ") => {
                self.store.write(Slot::Keyed(path, "arguments".into()), &Type::array(&args.given));
                Outcome::quiet(self.store.read(Slot::Keyed(path, "result".into())))
            }
            ("connection", "exec_update" | "exec_delete" | "exec_insert" | "update" | "delete" | "insert") => {
                Outcome::plain(Type::plain()).with_effect(Effect::Write, None)
            }
            ("OpenStruct", "new") if args.at(0).shape().is_some() => Outcome::quiet(args.at(0)),
            ("Rails.cache", "fetch") if site.has_block => {
                Outcome::plain(Atom::BlockResult).with_effect(Effect::Cache, None)
            }
            ("Array", "wrap") | ("Array" | "Set", "new") => {
                Outcome::quiet(Type::list(args.all().flattened().without(|it| matches!(it, Atom::Int(_)))))
            }
            ("Hash", "new") => Outcome::quiet(Type::hash(Shape::of(Type::unknown(), args.at(0).or(&Type::unknown())))),
            ("Object" | "Kernel", "const_get") => Outcome::quiet(self.constantize(None, &args.at(0))),
            ("response", "status=") => {
                self.env.set(STATUS_SET.into(), args.at(0));
                self.controller_call(self.routine.receiver, site)?
            }
            ("ActiveSupport::Notifications", "instrument" | "publish") => self.publish(&args.at(0)),
            (_, _) if let Some(owner) = path.strip_prefix(ATTACHED) => {
                let mut outcome =
                    storage(STORAGE.iter().find(|(names, ..)| is_among(names, name))?).giving(Atom::Foreign(path));
                // An attachment touches the record that it belongs to.
                let owner = self.world.receiver(self.world.program.namespace_named(owner)?.instances(), true);
                let touched = (name != "processed")
                    .then(|| self.for_each_kind(owner, Sequence::Touch).with_effect(Effect::Write, None));
                outcome.facts.after.extend(touched.and_then(|it| it.facts.into_implicit("touch", "touch")));
                outcome
            }
            (CONTEXT, "fail!") => Outcome::plain(Type::default()),
            (CONTEXT, _) if !vocabulary::is_core(site.name) || name == "user" => {
                self.keyed(path, name.trim_end_matches('=').into(), name.ends_with('=').then(|| args.at(0)))
            }
            (_, "[]" | "[]=") if is_among(KEYED, &path) => {
                self.keyed(path, args.at(0).names().next()?, (name == "[]=").then(|| args.at(1)))
            }
            (_, "owner") => Outcome::quiet(self.world.instance(
                self.world.program.namespace_named(path.strip_prefix("association of ")?)?,
                true,
                Row::Either,
            )),
            _ => return None,
        })
    }

    fn keyed(&mut self, store: Name, key: Name, written: Option<Type>) -> Outcome {
        let slot = Slot::Keyed(store, key);
        written.iter().for_each(|value| self.store.write(slot, value));
        let value = self.store.read(slot).or_nil();
        // Every interactor shares one slot for a key, so what it holds may be another's.
        Outcome::quiet(if store == CONTEXT { value.guess() } else { value })
    }

    fn publish(&mut self, events: &Type) -> Outcome {
        let mut outcome =
            Outcome::plain(Atom::BlockResult).with_effect(Effect::Notify, events.names().next().as_deref());
        for (hook, _) in events.names().flat_map(|event| self.world.rails.subscribers_to(event)) {
            let called =
                self.run_hook(&hook, None, &Arguments { splat: Some(Type::unknown()), ..Arguments::default() });
            called
                .facts
                .into_implicit("subscriber", "call")
                .into_iter()
                .for_each(|call: Implicit| outcome.facts.after.push(call));
        }
        outcome
    }
}

fn storage((_, writes, job): &(&str, &[&str], Option<&str>)) -> Outcome {
    let mut outcome = Outcome::default().writing(writes.iter().copied().map(Name::new));
    outcome.facts.enqueues.extend(job.map(Name::new));
    outcome
}

/// What saving or destroying a record does for one attachment or rich text.
pub(super) fn stored(rich_text: bool, destroys: bool, updates: bool) -> Outcome {
    let row = |name: &str| STORAGE.iter().filter(|(names, ..)| is_among(names, name)).map(storage).collect::<Outcome>();
    let rich = |verb: &str| Outcome::default().writing([format!("{verb} action_text_rich_texts").into()]);
    match (rich_text, destroys) {
        (true, true) => rich("delete"),
        (true, false) if updates => rich("update").or(rich("insert")),
        (true, false) => rich("insert"),
        (false, true) => row("purge_later"),
        (false, false) if updates => row("attach").or(row("purge_later")),
        (false, false) => row("attach"),
    }
}
