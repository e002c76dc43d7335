//! The questions whose answer is a report, as the command, the Ruby API and the MCP server all put them.

use serde::Deserialize;

use super::App;
use crate::document::baseline::Baseline;
use crate::document::query::{Diff, Rule};
use crate::document::{Diagnostic, EntryKind};
use crate::query::{self, Narrowing};
use crate::render::{self, Format, ReachDetail};
use crate::workers::{self, Interrupt};
use crate::{Error, Result};

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "question", rename_all = "snake_case")]
pub enum Question {
    Entries {
        #[serde(default)]
        kinds: Vec<String>,
        #[serde(default)]
        words: String,
    },
    Why {
        entry_point: String,
        effect: String,
    },
    Reach {
        target: String,
        #[serde(flatten)]
        narrowing: Narrowing,
        #[serde(default)]
        detail: ReachDetail,
    },
    Callers {
        target: String,
        depth: usize,
    },
    Diff {
        revisions: Vec<String>,
    },
    Access {
        #[serde(default)]
        words: String,
    },
    Unused {
        #[serde(default)]
        all: bool,
    },
    Audit {
        #[serde(default)]
        required_filters: Vec<String>,
        #[serde(default)]
        rules: Vec<String>,
        /// The text of the file.
        #[serde(default)]
        baseline: Option<String>,
        /// The reply is then a baseline that accepts every finding.
        #[serde(default)]
        as_baseline: bool,
    },
    Coverage,
}

#[derive(Debug)]
pub struct Reply {
    pub text: String,
    /// It has something that counts for `--exit-code`.
    pub has_findings: bool,
    pub diagnostics: Vec<Diagnostic>,
}

impl Reply {
    pub fn of_diff(diff: Diff, format: Format) -> Self {
        Self { text: render::diff(&diff, format), has_findings: !diff.groups.is_empty(), diagnostics: diff.diagnostics }
    }
}

/// Each word, also where commas join several.
pub fn each_named<T: std::str::FromStr<Err = Error>>(words: &[String]) -> Result<Vec<T>> {
    words.iter().flat_map(|word| word.split(',')).filter(|word| !word.trim().is_empty()).map(str::parse).collect()
}

impl App {
    pub fn answer(&self, question: &Question, format: &str, interrupt: &Interrupt) -> Result<Reply> {
        let is_sarif = matches!(question, Question::Audit { .. }) && format.trim().eq_ignore_ascii_case("sarif");
        let form = if is_sarif { Format::Json } else { format.parse()? };
        self.reply(question, form, is_sarif, interrupt).map_err(|refusal| self.explained(refusal))
    }

    fn reply(&self, question: &Question, format: Format, is_sarif: bool, interrupt: &Interrupt) -> Result<Reply> {
        let (flows, own) = (&self.flows, || self.diagnostics.iter().cloned());
        let reply = |text, has_findings, diagnostics| Ok(Reply { text, has_findings, diagnostics });
        match question {
            Question::Entries { kinds, words } => {
                let entries = self.entries(&each_named::<EntryKind>(kinds)?, words);
                reply(render::entries(&entries, format), !entries.is_empty(), own().collect())
            }
            Question::Why { entry_point, effect } => {
                let mut why =
                    workers::on_large_stack(|| query::why(flows, &self.located(entry_point), &self.located(effect)))?;
                why.diagnostics.extend(own().take(self.general_diagnostics));
                reply(render::why(&why, format), !why.ways.is_empty(), why.diagnostics)
            }
            Question::Reach { target, narrowing, detail } => {
                let reach = self.reach_for(target, narrowing, interrupt)?;
                reply(render::reach(&reach, format, *detail), !reach.entries.is_empty(), reach.diagnostics)
            }
            Question::Callers { target, depth } => {
                let mut callers = workers::in_pool(|| query::callers(flows, &self.located(target), *depth, interrupt))?;
                callers.diagnostics.extend(own());
                reply(render::callers(&callers, format), !callers.callers.is_empty(), callers.diagnostics)
            }
            Question::Diff { revisions } => Ok(Reply::of_diff(self.diff_of(revisions, interrupt)?, format)),
            Question::Access { words } => {
                let mut access = workers::in_pool(|| query::access(flows, words, interrupt))?;
                access.diagnostics.extend(own());
                reply(render::access(&access, format), false, access.diagnostics)
            }
            Question::Unused { all } => {
                let mut unused =
                    workers::in_pool(|| query::unused(flows, &self.sources.scripts(interrupt)?, interrupt))?;
                unused.diagnostics.extend(own());
                reply(render::unused(&unused, format, *all), !unused.unused.is_empty(), unused.diagnostics)
            }
            Question::Audit { required_filters, rules, baseline, as_baseline } => {
                let (rules, baseline) =
                    (each_named::<Rule>(rules)?, baseline.as_deref().map(Baseline::parse).transpose()?);
                let mut audit = self.audit(required_filters, interrupt)?;
                // To require a filter is to name its rule.
                audit
                    .findings
                    .retain(|it| rules.is_empty() || rules.contains(&it.rule) || it.rule == Rule::MissingFilter);
                if *as_baseline {
                    return reply(render::json(&Baseline::of(&audit)), false, audit.diagnostics);
                }
                baseline.iter().for_each(|baseline| baseline.leave_out_of(&mut audit));
                let has_findings = audit.findings.iter().any(|it| !rules.is_empty() || it.rule.fails_by_default());
                reply(
                    if is_sarif { render::sarif(&audit) } else { render::audit(&audit, format) },
                    has_findings,
                    audit.diagnostics,
                )
            }
            Question::Coverage => {
                let coverage = self.coverage(interrupt)?;
                reply(render::coverage(&coverage, format), false, coverage.diagnostics)
            }
        }
    }
}
