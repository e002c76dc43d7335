//! The ways into an app.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Route;
use super::query::Position;
use crate::{Error, Name, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Action,
    Job,
    Graphql,
    Grape,
    Task,
    Schedule,
    Channel,
    Mailbox,
    Mailer,
    Maintenance,
    Consumer,
    Middleware,
    Constraint,
}

impl EntryKind {
    /// Each with its name, and with what one of its kind is called in a sentence.
    pub const ALL: [(Self, &str, &str); 13] = [
        (Self::Action, "action", "action"),
        (Self::Job, "job", "job"),
        (Self::Graphql, "graphql", "GraphQL field"),
        (Self::Grape, "grape", "Grape endpoint"),
        (Self::Task, "task", "task"),
        (Self::Schedule, "schedule", "schedule"),
        (Self::Channel, "channel", "channel action"),
        (Self::Mailbox, "mailbox", "mailbox action"),
        (Self::Mailer, "mailer", "mailer action"),
        (Self::Maintenance, "maintenance", "maintenance task"),
        (Self::Consumer, "consumer", "consumer"),
        (Self::Middleware, "middleware", "middleware step"),
        (Self::Constraint, "constraint", "route constraint"),
    ];

    pub fn word(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn noun(self) -> &'static str {
        Self::ALL[self as usize].2
    }

    /// Whether it runs only when other code of the app asks for it.
    pub fn is_internal(self) -> bool {
        matches!(self, Self::Job | Self::Mailer)
    }
}

impl FromStr for EntryKind {
    type Err = Error;

    /// A plural will do.
    fn from_str(text: &str) -> Result<Self> {
        let word = text.trim().to_lowercase();
        let fits = |name: &str| word.strip_prefix(name).is_some_and(|rest| matches!(rest, "" | "s" | "es"));
        Self::ALL.iter().find(|(_, name, _)| fits(name)).map(|(kind, ..)| *kind).ok_or_else(|| {
            let names = Self::ALL.map(|(_, name, _)| name).join(", ");
            Error::Invalid(format!("Unknown kind {text:?}. Use one of: {names}."))
        })
    }
}

/// One way into the app.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EntryPoint {
    pub kind: EntryKind,
    /// As `flow` takes it, such as `mutation placeOrder` or `rake billing:close`.
    pub entry_point: Name,
    #[serde(flatten)]
    pub position: Position,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub routes: Vec<Route>,
    /// When a schedule runs, such as `every 5 minutes`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schedule: Option<Name>,
    /// The statuses with which middleware can answer in place of the app.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub halts: Vec<u16>,
    /// The class that resolves a GraphQL field, or what a schedule starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runs: Option<Name>,
}

impl EntryPoint {
    /// Whether it is of one of the kinds, if any are given, and holds all of the words in any case.
    pub fn fits(&self, kinds: &[EntryKind], words: &str) -> bool {
        let routes = self.routes.iter().flat_map(|route| [route.verb, route.path]);
        let parts = [Some(self.entry_point), self.schedule, self.runs, self.position.file_path]
            .into_iter()
            .flatten()
            .chain(routes);
        let text = parts.map(|part| part.to_lowercase()).collect::<Vec<_>>().join(" ");
        let is_scheduled = self.schedule.is_some() && kinds.contains(&EntryKind::Schedule);
        (kinds.is_empty() || kinds.contains(&self.kind) || is_scheduled)
            && words.to_lowercase().split_whitespace().all(|word| text.contains(word))
    }
}
