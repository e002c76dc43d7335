//! The findings of an audit, rule by rule.

use super::{Item, Page, entry_points, path_lines, placed, with_all_routes, write};
use crate::document::query::{Audit, Finding, Rule};
use crate::render::Format;
use crate::render::text::{count, effect_text};

pub fn audit(report: &Audit, format: Format) -> String {
    write(report, format, || {
        let section = |findings: &[Finding]| Item {
            text: format!("{} ({})", heading(findings[0].rule), findings.len()),
            children: findings.iter().map(finding).collect(),
        };
        Page {
            title: format!("{} in {}", count(report.findings.len(), "finding"), count(report.searched, "endpoint")),
            sections: report.findings.chunk_by(|a, b| a.rule == b.rule).map(section).collect(),
            notes: Vec::from_iter(
                (report.accepted > 0).then(|| format!("The baseline accepts {} more.", report.accepted)),
            ),
        }
    })
}

pub(super) fn heading(rule: Rule) -> &'static str {
    match rule {
        Rule::MissingFilter => "Routes without a required filter",
        Rule::IoInTransaction => "Outside I/O or mail inside a transaction",
        Rule::EnqueueInTransaction => "Enqueued before the transaction commits",
        Rule::WriteInGet => "GET actions that write",
        Rule::MissingAction => "Routes with no action or template",
        Rule::MissingTemplate => "Templates that are rendered and missing",
        Rule::RepeatedRead => "Queries sent once for each element (N+1)",
    }
}

pub(super) fn finding(finding: &Finding) -> Item {
    let Finding { rule, subject, effect, position, transaction, skipped_by, repeated_read, path, endpoints, .. } =
        finding;
    let from = match &endpoints[..] {
        [only] => format!("from {}", with_all_routes(only)),
        several => format!("from {}: {}", count(several.len(), "endpoint"), entry_points(several)),
    };
    if let Some(read) = repeated_read {
        let built = read.built.map(|built| placed("over the relation", built));
        let lines = [placed("in the loop", read.each)]
            .into_iter()
            .chain(built)
            .chain([format!("mend with {}", read.fix), from]);
        return Item::new(placed(&format!("read {subject}"), *position), lines);
    }
    if *rule == Rule::MissingTemplate {
        return Item::new(placed(subject, *position), [from]);
    }
    let Some(kind) = effect else {
        let text = match (rule, skipped_by) {
            (Rule::MissingAction, _) => subject.to_string(),
            (_, Some(declaration)) => format!("{subject} is skipped by {declaration}"),
            (_, None) => format!("{subject} does not run"),
        };
        return Item::new(placed(&text, *position), endpoints.iter().map(with_all_routes));
    };
    let opened = transaction.iter().map(|hop| placed(&format!("in the transaction of {}", hop.step), hop.position));
    let mut item = Item::new(placed(&effect_text(*kind, subject), *position), [from].into_iter().chain(opened));
    item.children.push(Item::new("path:", path_lines(path)));
    item
}
