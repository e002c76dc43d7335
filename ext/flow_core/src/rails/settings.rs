//! The app's configuration, its inflections, and the blocks that Rails runs while it boots.

use rustc_hash::FxHashMap;

use super::{Eval, queues, statuses};
use crate::Name;
use crate::program::{Invocation, NamespaceId, Place, Program, Value};
use crate::syntax::{File, Kind, Node};

#[derive(Debug, Default)]
pub struct Settings {
    /// The argument of `load_defaults`, such as `(7, 1)`.
    pub(super) defaults: Option<(u32, u32)>,
    /// The version of Rails itself, which is often ahead of the defaults.
    pub(super) installed: Option<(u32, u32)>,
    /// By the last word of the setting's path.
    values: FxHashMap<Name, Value>,
    pub(super) rescue_responses: FxHashMap<Name, u16>,
    /// The observers and the interceptors of mail, each list with its place.
    pub(super) mail_hooks: FxHashMap<Name, (Value, Place)>,
    /// The classes that `ActiveRecord::Type.register` has named.
    pub(super) attribute_types: FxHashMap<Name, NamespaceId>,
}

/// The classes for which each `ActiveSupport.on_load` hook runs.
const LOAD_HOOKS: &[(&str, &str)] = &[
    ("active_record", "ActiveRecord::Base"),
    ("action_controller", "ActionController::Base"),
    ("action_controller", "ActionController::API"),
    ("action_controller_base", "ActionController::Base"),
    ("action_controller_api", "ActionController::API"),
    ("action_mailer", "ActionMailer::Base"),
    ("action_view", "ActionView::Base"),
    ("active_job", "ActiveJob::Base"),
    ("active_storage_blob", "ActiveStorage::Blob"),
    ("active_storage_attachment", "ActiveStorage::Attachment"),
    ("action_text_rich_text", "ActionText::RichText"),
];

/// Settings that a class can change for itself and its subclasses.
const CLASS_SETTINGS: &[&str] =
    &[queues::AFTER_COMMIT, "queue_adapter", "delivery_job", "belongs_to_required_by_default"];

/// Stands for a version that the app computes, where it has no Gemfile.lock.
const NEWEST_RELEASE: (u32, u32) = (8, 1);

impl Settings {
    /// The version is read from the source because it is a float, which the evaluator does not keep.
    pub(super) fn read_defaults(&mut self, application: &File) {
        application.root.walk(&mut |node| {
            let Kind::Call(call) = &node.kind else { return };
            if let (Some(version), "load_defaults") = (call.args.first(), call.name.as_str()) {
                let text = application.text(version.span);
                let numbers = text.trim_matches(['"', '\'']).split_once('.');
                let parsed = numbers.and_then(|(major, minor)| Some((major.parse().ok()?, minor.parse().ok()?)));
                self.defaults = parsed.or(self.installed).or(Some(NEWEST_RELEASE));
            }
        });
    }

    /// The app's own value, or else whether its `load_defaults` is at least `since`.
    pub fn flag(&self, name: &str, since: (u32, u32)) -> bool {
        let own = self.values.get(&name.into()).and_then(Value::truth);
        own.unwrap_or(self.has_defaults(since))
    }

    pub(super) fn has_defaults(&self, since: (u32, u32)) -> bool {
        self.defaults.is_some_and(|defaults| defaults >= since)
    }

    /// Whether Rails is known to be this release or a later one. No release has the defaults of a later one.
    pub fn has_release(&self, since: (u32, u32)) -> bool {
        self.installed.or(self.defaults).is_some_and(|release| release >= since)
    }

    /// Whether Rails is known to be older than this release.
    pub(super) fn is_before(&self, release: (u32, u32)) -> bool {
        self.installed.is_some_and(|installed| installed < release)
    }

    /// What the class or a superclass sets, or else what the app's configuration does.
    pub(super) fn of_class<'a>(&'a self, program: &'a Program, class: NamespaceId, name: &str) -> Option<&'a Value> {
        program.shared_value(class, class, name.into()).or_else(|| self.value(name))
    }

    pub fn value(&self, name: &str) -> Option<&Value> {
        self.values.get(&name.into())
    }

    pub(super) fn text(&self, name: &str) -> Option<Name> {
        self.value(name)?.name()
    }

    pub(super) fn commits_in_order(&self) -> bool {
        self.flag("run_after_transaction_callbacks_in_order_defined", (7, 1))
    }
}

/// The folders that config/application.rb adds to the load paths, by the literal parts of how it names them.
pub fn configured_folders(application: &File) -> Vec<String> {
    let mut folders = vec![];
    let mut collect = |statement: &Node| {
        statement.walk(&mut |node| match &node.kind {
            Kind::Str(text) => folders.push(text.trim_matches('/').to_owned()),
            Kind::Call(call) if call.name == "join" => {
                folders.push(
                    call.args.iter().filter_map(Node::literal_name).map(Name::as_str).collect::<Vec<_>>().join("/"),
                );
            }
            _ => {}
        });
    };
    let names_paths = |node: &Node| {
        node.as_call().is_some_and(|call| {
            call.name.trim_end_matches('=').ends_with("paths")
                && call.receiver.as_ref().and_then(Node::as_call).is_some_and(|it| it.name == "config")
        })
    };
    application.root.walk(&mut |node| {
        if matches!(node.kind, Kind::Call(_) | Kind::OpAssign(..))
            && node.as_call().is_none_or(|call| call.block.is_none())
            && node.any(names_paths)
        {
            collect(node);
        }
    });
    folders
}

pub(super) fn handle(eval: &mut Eval, call: &Invocation) -> Option<Value> {
    let path = match call.receiver {
        Value::Foreign(path) => path,
        Value::Module(side) => eval.program[side.namespace].name,
        _ => return None,
    };
    let config = || Value::Foreign("config".into());
    match (path.as_str(), call.name.as_str()) {
        ("ActiveSupport", "on_load") => {
            for (_, class) in LOAD_HOOKS.iter().filter(|(hook, _)| call.arg(0).name().is_some_and(|name| name == *hook))
            {
                let class = eval.constantize(NamespaceId::OBJECT, class);
                eval.call_block(call.block?, Some(class.clone()), &[class]);
            }
        }
        ("ActiveSupport::Inflector", "inflections") if call.arg(0).name().is_none_or(|locale| locale == "en") => {
            let words = Value::Foreign("inflections".into());
            return Some(call.block.map_or(words.clone(), |block| eval.call_block(block, None, &[words])));
        }
        ("inflections", _) => inflect(eval, call)?,
        // A model has a callback of this name.
        (_, "after_initialize") if call.receiver.namespace().is_some_and(|class| eval.program[class].is_app()) => {
            return None;
        }
        (_, "to_prepare" | "after_initialize" | "before_initialize" | "initializer" | "setup") => {
            eval.call_block(call.block?, None, &[config()]);
        }
        (_, "configure") => {
            eval.call_block(call.block?, Some(config()), &[config()]);
        }
        (_, "[]=" | "merge!" | "update") if path.ends_with("rescue_responses") => {
            let pairs = if call.name == "[]=" { vec![(call.arg(0), call.arg(1))] } else { call.arg(0).pairs() };
            let known = pairs.iter().filter_map(|(class, status)| Some((class.name()?, status_of(status)?)));
            eval.macros.settings.rescue_responses.extend(known);
        }
        (_, name @ ("observers=" | "interceptors=")) if path.ends_with("action_mailer") => {
            eval.macros.settings.mail_hooks.insert(name.trim_end_matches('=').into(), (call.arg(0), call.place));
        }
        ("ActiveRecord::Type" | "ActiveModel::Type", "register") => {
            eval.macros.settings.attribute_types.insert(call.arg(0).name()?, call.arg(1).namespace()?);
        }
        ("ActionController::Renderers", "add") | ("ActionController", "add_renderer") => {
            eval.macros.views.renderers.push((call.arg(0).name()?, call.block?));
        }
        ("Sidekiq", "transactional_push!") => set(eval, "transactional_push", Value::Bool(true)),
        (_, name)
            if let Some(setting) = name.strip_suffix('=').filter(|it| CLASS_SETTINGS.contains(it))
                && let Value::Module(side) = call.receiver =>
        {
            eval.program[side.namespace].variables.insert(setting.into(), call.arg(0));
        }
        (_, name)
            if name.ends_with('=')
                && (path.contains("config") || path.starts_with("ActiveRecord") || path == "ActionView::Base") =>
        {
            set(eval, name.trim_end_matches('='), call.arg(0));
        }
        _ => return None,
    }
    Some(Value::Nil)
}

fn set(eval: &mut Eval, name: &str, value: Value) {
    eval.macros.settings.values.insert(name.into(), value);
}

fn inflect(eval: &mut Eval, call: &Invocation) -> Option<()> {
    let words: Vec<_> = call.positional().iter().filter_map(|word| eval.text_of(word)).collect();
    let inflector = &mut eval.macros.inflector;
    let tries_longest_first = eval.macros.settings.has_release((8, 0));
    match (call.name.as_str(), &words[..]) {
        ("acronym", [word]) => {
            inflector.acronym(word);
            if tries_longest_first {
                inflector.sort_acronyms();
            }
        }
        ("irregular", [singular, plural]) => inflector.irregular(singular, plural),
        ("uncountable", _) => words.iter().for_each(|word| inflector.uncountable(word)),
        ("plural", [pattern, replacement]) => return inflector.plural(pattern, replacement).then_some(()),
        ("singular", [pattern, replacement]) => return inflector.singular(pattern, replacement).then_some(()),
        _ => return None,
    }
    Some(())
}

fn status_of(value: &Value) -> Option<u16> {
    if let Value::Int(code) = value { u16::try_from(*code).ok() } else { statuses::code_of(&value.name()?) }
}
