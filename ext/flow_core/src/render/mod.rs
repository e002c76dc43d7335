//! A document as text. A renderer reads only the document and resolves nothing.

mod options;

use std::collections::BTreeSet;

pub use options::{DEFAULT_BUDGET, Detail, Format, Options};

use crate::Name;
use crate::document::{Document, Operation};

pub fn render(document: &Document, _format: Format, _options: &Options) -> String {
    serde_json::to_string_pretty(document).expect("a document has only string keys") + "\n"
}

/// The files whose text `Options::sources` can hold, relative to the app's root.
pub fn source_paths(document: &Document) -> BTreeSet<Name> {
    let mut paths = BTreeSet::new();
    for step in &document.steps {
        paths.extend(step.file_path);
        Operation::walk(&step.operations, &mut |operation| paths.extend(operation.file_path));
    }
    paths
}
