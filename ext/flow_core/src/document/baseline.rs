//! The findings of an audit that a team has accepted. None is known by its line, so moving code changes nothing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::query::{Audit, Endpoint, Finding, Rule};
use crate::{Error, Name, Result};

const FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Baseline {
    format: u32,
    /// A key stands once for each finding that has it.
    accepted: Vec<Key>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    pub rule: Rule,
    pub file_path: Option<Name>,
    pub within: Name,
    pub subject: Name,
}

impl Finding {
    /// A finding about routes is accepted action by action, so that one more open action is a new finding.
    fn is_of_routes(&self) -> bool {
        matches!(self.rule, Rule::MissingFilter | Rule::MissingAction)
    }

    fn key_for(&self, endpoint: &Endpoint) -> Key {
        let within = if self.is_of_routes() { endpoint.entry_point } else { self.within.unwrap_or_default() };
        Key { rule: self.rule, file_path: self.position.file_path, within, subject: self.subject }
    }

    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.endpoints
            .iter()
            .take(if self.is_of_routes() { usize::MAX } else { 1 })
            .map(|endpoint| self.key_for(endpoint))
    }
}

impl Baseline {
    pub fn of(audit: &Audit) -> Self {
        let mut accepted: Vec<_> = audit.findings.iter().flat_map(Finding::keys).collect();
        accepted.sort();
        Self { format: FORMAT, accepted }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let refusal = |cause: String| {
            Error::Invalid(format!("The baseline cannot be read: {cause}. Write it anew with --update-baseline."))
        };
        let baseline: Self = serde_json::from_str(text).map_err(|cause| refusal(cause.to_string()))?;
        if baseline.format == FORMAT {
            Ok(baseline)
        } else {
            Err(refusal(format!("its format is {}, and this release reads {FORMAT}", baseline.format)))
        }
    }

    pub fn leave_out_of(&self, audit: &mut Audit) {
        let mut left = BTreeMap::<Key, usize>::new();
        self.accepted.iter().for_each(|&key| *left.entry(key).or_default() += 1);
        let mut accepts = |key: Key| left.get_mut(&key).filter(|count| **count > 0).map(|count| *count -= 1).is_some();
        let before = audit.findings.len();
        audit.findings.retain_mut(|finding| {
            if !finding.is_of_routes() {
                return !finding.keys().all(&mut accepts);
            }
            finding.endpoints =
                finding.endpoints.iter().filter(|endpoint| !accepts(finding.key_for(endpoint))).cloned().collect();
            !finding.endpoints.is_empty()
        });
        audit.accepted = before - audit.findings.len();
    }
}
