//! Parses one file with Prism and lowers it to a small owned tree. Knows no other file and nothing of Rails.

mod calls;
mod control;
mod definitions;
mod fingerprint;
mod lower;
mod runs;
pub mod templates;
mod tree;
mod variables;
mod walk;

use std::borrow::Cow;
use std::sync::Arc;

pub use tree::*;

use crate::Name;
use crate::document::Diagnostic;

/// A parsed file, or a string that a file hands to `class_eval`.
#[derive(Debug)]
pub struct File {
    pub path: Name,
    pub bytes: Arc<[u8]>,
    pub root: Node,
    pub diagnostics: Vec<Diagnostic>,
    /// It stands in for a gem, and is none of the app's code.
    pub is_stub: bool,
    /// Set for a template, whose `bytes` are the Ruby that was made of it.
    pub language: Option<templates::Language>,
}

impl File {
    /// Prism recurses as deep as the code nests, so call this on a thread with a large stack.
    pub fn parse(path: Name, bytes: Arc<[u8]>) -> Self {
        Self::parse_from_line(path, bytes, 1)
    }

    pub fn parse_from_line(path: Name, bytes: Arc<[u8]>, first_line: u32) -> Self {
        let (root, diagnostics) = lower::parse(path, &bytes, first_line);
        Self { path, bytes, root, diagnostics, is_stub: false, language: None }
    }

    pub fn text(&self, span: Span) -> Cow<'_, str> {
        String::from_utf8_lossy(self.slice(span))
    }

    pub fn slice(&self, span: Span) -> &[u8] {
        self.bytes.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// The source of a span on one line, shortened where it is long.
    pub fn excerpt(&self, span: Span) -> Name {
        const LONGEST: usize = 160;
        let mut line = String::new();
        for word in self.text(span).split_ascii_whitespace() {
            if !line.is_empty() && !word.starts_with('.') && !line.ends_with('.') {
                line.push(' ');
            }
            line.push_str(word);
            if line.len() > LONGEST {
                line.truncate(line.floor_char_boundary(LONGEST));
                line.push('…');
                break;
            }
        }
        line.into()
    }
}
