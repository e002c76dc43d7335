//! The findings of an audit as SARIF 2.1.0, for code scanning.

use std::collections::BTreeMap;

use percent_encoding::utf8_percent_encode;
use serde_json::{Value, json};

use super::audit::{finding, heading};
use crate::document::query::{Audit, Finding, Position, Rule};
use crate::render::text::{URL_PATH, join, one_line};

pub fn sarif(report: &Audit) -> String {
    let rules = Rule::NAMES.map(|(id, rule)| json!({ "id": id, "shortDescription": { "text": heading(rule) } }));
    let mut seen = BTreeMap::<_, usize>::new();
    let mut result = |it: &Finding| {
        let identity = join(
            [it.rule.name(), &it.position.file_path.unwrap_or_default(), &it.within.unwrap_or_default(), &it.subject],
            "|",
        );
        let occurrence = *seen.entry(identity.clone()).and_modify(|count| *count += 1).or_insert(1);
        let item = finding(it);
        let details = item.children.iter().filter(|line| line.children.is_empty()).map(|line| &line.text);
        let mut result = json!({
            "ruleId": it.rule.name(),
            "ruleIndex": it.rule as usize,
            "level": if it.rule.fails_by_default() { "warning" } else { "note" },
            "message": { "text": plain(&format!("{}: {}; {}", heading(it.rule), item.text, join(details, "; "))) },
            "locations": Vec::from_iter(location(it.position)),
            "partialFingerprints": { "finding/v1": format!("{identity}|{occurrence}") },
        });
        let steps = it.path.iter().filter_map(|hop| {
            let mut place = location(hop.position)?;
            place["message"] = json!({ "text": plain(&hop.step) });
            Some(json!({ "location": place }))
        });
        let steps: Vec<_> = steps.collect();
        if !steps.is_empty() {
            result["codeFlows"] = json!([{ "threadFlows": [{ "locations": steps }] }]);
        }
        result
    };
    let results: Vec<_> = report.findings.iter().map(&mut result).collect();
    let driver = json!({ "name": "codebase-index-flow", "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    crate::render::json(
        &json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [{ "tool": { "driver": driver }, "results": results }] }),
    )
}

fn location(Position { file_path, line }: Position) -> Option<Value> {
    let uri = utf8_percent_encode(&file_path?, URL_PATH).to_string();
    Some(
        json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": line.unwrap_or(1).max(1) } } }),
    )
}

/// In a message, braces would be a placeholder and brackets a link.
fn plain(text: &str) -> String {
    one_line(text).replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]")
}
