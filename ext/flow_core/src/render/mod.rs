//! A document as text. A renderer reads only the document and resolves nothing.

mod context;
mod entries;
mod first_use;
mod graph;
mod html;
mod lines;
mod markdown;
mod markup;
mod mermaid;
mod options;
mod outline;
mod reports;
mod routes;
mod text;
mod trace;
mod tree;

use std::collections::BTreeSet;

pub use context::within_budget;
pub use entries::entries;
pub use html::Site;
pub use options::{DEFAULT_BUDGET, DEFAULT_WIDTH, Detail, Format, Options};
pub use reports::{ReachDetail, access, audit, callers, coverage, diff, index, reach, sarif, unused, warnings, why};
pub use routes::routes;
pub use trace::{TraceFormat, trace, trace_in_full};

use crate::Name;
use crate::document::{Document, Operation};

pub fn render(document: &Document, format: Format, options: &Options) -> String {
    match format {
        Format::Tree => tree::render(document, options),
        Format::Markdown => markdown::render(document, options),
        Format::Json => json(document),
        Format::Mermaid => mermaid::render(document, options),
        Format::Html => html::render(document, options),
        Format::Context => context::render(document, options),
    }
}

pub fn json(answer: &impl serde::Serialize) -> String {
    text::safe_json(serde_json::to_string_pretty(answer).expect("a document has only string keys")) + "\n"
}

/// The files whose text `Options::sources` can hold, relative to the app's root.
pub fn source_paths(document: &Document) -> BTreeSet<Name> {
    let mut paths: BTreeSet<Name> = document.skipped_filters.iter().map(|skipped| skipped.file_path).collect();
    paths.extend(document.access.iter().filter_map(|check| check.position.file_path));
    if let Some(summary) = &document.summary {
        paths.extend(
            summary
                .deeds
                .iter()
                .flat_map(|deed| [deed.position.file_path, deed.when.and_then(|it| it.file_path)])
                .flatten(),
        );
        paths.extend(summary.repeated_reads.iter().filter_map(|read| read.file_path));
    }
    for step in &document.steps {
        paths.extend(step.file_path);
        Operation::walk(&step.operations, &mut |operation| paths.extend(operation.file_path));
    }
    paths
}
