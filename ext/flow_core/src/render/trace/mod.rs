//! A trace report as text.

mod body;
mod markdown;
mod mermaid;
mod page;

use std::str::FromStr;

use page::Page;

use super::json;
use super::options::choose_format;
use crate::document::trace::{FlowNode, NodeKind, TraceReport};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TraceFormat {
    #[default]
    Markdown,
    Json,
    /// The control-flow graph alone.
    Mermaid,
}

impl TraceFormat {
    pub const NAMES: [(&str, Self); 3] =
        [("markdown", Self::Markdown), ("json", Self::Json), ("mermaid", Self::Mermaid)];
}

impl FromStr for TraceFormat {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choose_format(text, &Self::NAMES)
    }
}

/// Fails for Mermaid where the report has no graph, or one too large to draw. Markdown fits a few screens.
pub fn trace(report: &TraceReport, format: TraceFormat) -> Result<String> {
    match format {
        TraceFormat::Markdown => Ok(markdown::within_limit(report)),
        _ => trace_in_full(report, format),
    }
}

pub fn trace_in_full(report: &TraceReport, format: TraceFormat) -> Result<String> {
    match format {
        TraceFormat::Markdown => Ok(markdown::render(report, Page::default())),
        TraceFormat::Json => Ok(json(report)),
        TraceFormat::Mermaid => mermaid::render(report),
    }
}

/// A keyword goes with the code that it tests or takes: `unless paid?`, `rescue KeyError => error`.
fn node_text(node: &FlowNode) -> String {
    let (construct, code) = (node.construct.unwrap_or_default(), node.code);
    match node.kind {
        NodeKind::Entry | NodeKind::Exit | NodeKind::Unwind => node.kind.to_string(),
        NodeKind::Branch if ["&.", "||=", "&&="].contains(&construct.as_str()) => format!("{code} {construct}"),
        NodeKind::Branch if ["&&", "||"].contains(&construct.as_str()) => code.to_string(),
        NodeKind::Rescue => format!("rescue {}", if code.is_empty() { construct } else { code }),
        NodeKind::Ensure | NodeKind::Resume => {
            format!("{} ({})", node.kind, node.construct.unwrap_or("any way in".into()))
        }
        NodeKind::Raise if node.construct.is_some() => format!("raise {construct}"),
        NodeKind::Branch | NodeKind::Loop | NodeKind::Block => format!("{construct} {code}"),
        _ => code.to_string(),
    }
}
