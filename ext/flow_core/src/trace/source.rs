//! The code of a routine as the app wrote it.

use std::ops::RangeInclusive;

use super::graph::{self, Graph};
use crate::Name;
use crate::document::trace::Place;
use crate::infer::{Code, Facts, World};
use crate::program::{Body, FileId};
use crate::syntax::{Call, File, Span};

/// Code that is written out, with the file that holds it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub file: &'a File,
    pub code: graph::Code<'a>,
}

impl<'a> Source<'a> {
    /// None for a sequence, a request, and a method that a macro makes without a block.
    pub fn of(world: &'a World, code: Code) -> Option<Self> {
        let program = &world.program;
        let with = |file: FileId, code| Some(Self { file: &program[file], code });
        let closure = match code {
            Code::Closure(id) => id,
            Code::Method(id) => match &program[id].body {
                Body::Def(def, _) => return with(program[id].place.file, (&**def).into()),
                Body::Block(closure) => *closure,
                _ => return None,
            },
            Code::Sequence(_) | Code::Request(_) => return None,
        };
        with(program[closure].frame.file, (&*program[closure].block).into())
    }

    pub fn at(&self, line: u32) -> Place {
        Place { file_path: self.file.path, line }
    }

    pub fn lines(&self) -> RangeInclusive<u32> {
        self.code.line..=self.code.line + self.file.text(self.code.span).matches('\n').count() as u32
    }

    pub fn is(&self, other: &Source) -> bool {
        std::ptr::eq(self.code.body, other.code.body)
    }

    pub fn graph(&self, facts: Option<&Facts>) -> Graph {
        let facts_of = |call: &Call| facts?.calls.get(&call.id);
        Graph::build(self.code, &|call| facts_of(call).is_some_and(|call| !call.targets.is_empty()))
    }
}

/// The source of a span up to its first line break.
pub fn first_line(file: &File, span: Span) -> Name {
    let bytes = file.bytes.get(span.start as usize..span.end as usize).unwrap_or_default();
    match bytes.trim_ascii_end().iter().position(|byte| *byte == b'\n') {
        Some(length) => format!("{} …", file.excerpt(Span { end: span.start + length as u32, ..span })).into(),
        None => file.excerpt(span),
    }
}
