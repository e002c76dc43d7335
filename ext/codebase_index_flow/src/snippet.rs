//! `Native::Snippet` and `Native.status_code`, for the classes of `CodebaseIndex::FlowAnalysis`.

use std::sync::Arc;

use flow_core::analysis;
use flow_core::rails::statuses;
use magnus::prelude::*;
use magnus::{Error, RModule, RString, Ruby, Value, function, method};

use crate::{convert, work};

pub fn define(ruby: &Ruby, native: RModule) -> Result<(), Error> {
    native.define_singleton_method("status_code", function!(status_code, 1))?;
    let class = convert::class::<Snippet>(ruby, native, "Snippet")?;
    class.define_singleton_method("parse", function!(Snippet::parse, 1))?;
    class.define_method("nodes", method!(Snippet::nodes, 0))?;
    class.define_method("written?", method!(Snippet::is_written, 1))?;
    class.define_method("source", method!(Snippet::source, 1))?;
    class.define_method("operations", method!(Snippet::operations, 1))
}

fn status_code(symbol: RString) -> Option<u16> {
    statuses::code_of(&convert::text(symbol))
}

#[magnus::wrap(class = "CodebaseIndexFlow::Native::Snippet", free_immediately)]
struct Snippet(Arc<analysis::Snippet>);

impl Snippet {
    fn parse(ruby: &Ruby, source: RString) -> Result<Self, Error> {
        let source = convert::bytes(source);
        work::run(ruby, move |_| Ok(Self(Arc::new(analysis::Snippet::parse(&source)?))))
    }

    fn nodes(ruby: &Ruby, snippet: &Self) -> Result<Value, Error> {
        serde_magnus::serialize(ruby, snippet.0.nodes())
    }

    fn is_written(&self, index: usize) -> bool {
        self.0.nodes().get(index).is_some_and(analysis::AstNode::is_written)
    }

    fn source(&self, index: usize) -> Option<String> {
        self.0.source(index).map(String::from)
    }

    /// As JSON.
    fn operations(ruby: &Ruby, snippet: &Self, index: usize) -> Result<String, Error> {
        let snippet = Arc::clone(&snippet.0);
        work::run(ruby, move |_| convert::json(&snippet.operations(index)))
    }
}
