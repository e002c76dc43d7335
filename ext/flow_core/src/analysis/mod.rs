//! A piece of Ruby with no app around it, for the gem's `AstParser` and `OperationExtractor`.

mod outline;

use std::borrow::Cow;
use std::sync::Arc;

pub use outline::AstNode;

use crate::document::Operation;
use crate::source::MAX_RUBY_BYTES;
use crate::syntax::File;
use crate::{Error, Result, flow};

/// Parsing and walking recurse as deep as the code nests, so use this on a thread with a large stack.
#[derive(Debug)]
pub struct Snippet {
    file: Arc<File>,
    nodes: Vec<AstNode>,
}

impl Snippet {
    /// Refuses source that is not wholly understood, since a tree has nowhere to say that a part is missing.
    pub fn parse(source: &[u8]) -> Result<Self> {
        if source.len() as u64 > MAX_RUBY_BYTES {
            return Err(Error::Invalid(format!("The source is over {MAX_RUBY_BYTES} bytes. Parse it in parts.")));
        }
        let file = Arc::new(File::parse("(source)".into(), source.into()));
        if let Some(fault) = file.diagnostics.first() {
            let cause = fault.message.rsplit_once("; ").map_or(&*fault.message, |(cause, _)| cause);
            let line = fault.line.unwrap_or(1);
            return Err(Error::Invalid(format!("Cannot parse line {line} of the source: {cause}. Correct it first.")));
        }
        Ok(Self { nodes: outline::of(&file), file })
    }

    /// Parents come before their children, and the first is the whole program.
    pub fn nodes(&self) -> &[AstNode] {
        &self.nodes
    }

    /// The text of a node. None for the call of a block, which is only a part of what is written.
    pub fn source(&self, index: usize) -> Option<Cow<'_, str>> {
        Some(self.file.text(self.nodes.get(index)?.origin?.span))
    }

    pub fn operations(&self, index: usize) -> Vec<Operation> {
        let node = match index {
            0 => Some(&self.file.root),
            _ => self.nodes.get(index).and_then(|node| node.origin?.find_in(&self.file.root)),
        };
        node.map(|node| flow::operations_in(&self.file, node)).unwrap_or_default()
    }
}
