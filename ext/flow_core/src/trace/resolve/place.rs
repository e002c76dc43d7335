//! Targets that are a place in a file.

use std::ops::RangeInclusive;

use super::{Resolved, Subject, ambiguous, did_you_mean};
use crate::document::trace::TargetKind;
use crate::infer::{Code, Routine};
use crate::program::{Body, FileId, NamespaceId, Side};
use crate::syntax::{File, Kind, Span};
use crate::trace::Tracer;
use crate::trace::graph::Access;
use crate::trace::source::Source;
use crate::{Error, Name, Result};

impl<'a> Tracer<'a> {
    /// By its path from the root or, where that names nothing, by the end of its path.
    fn file(&self, path: &str, line: u32) -> Result<FileId> {
        let program = &self.world.program;
        let ending = format!("/{path}");
        let by_ending: Vec<_> = program.file_ids().filter(|&id| program[id].path.ends_with(&ending)).collect();
        let id = match (program.file_at(path), &by_ending[..]) {
            (Some(id), _) | (None, &[id]) => id,
            (None, []) => {
                let near = did_you_mean(path, program.file_ids().map(|id| program[id].path));
                return Err(Error::NotFound(format!(
                    "{path} is not among the app's Ruby files.{near} Give the path from the app's root; to have \
                     another folder read, list it under paths: in .codebase_index_flow.yml."
                )));
            }
            _ => {
                return Err(ambiguous(path, by_ending.iter().map(|&id| format!("{}:{line}", program[id].path).into())));
            }
        };
        let count = lines_of(&program[id]).count();
        if line as usize > count {
            return Err(Error::NotFound(format!(
                "{} has {count} lines, and no line {line}. Name one of them.",
                program[id].path
            )));
        }
        Ok(id)
    }

    /// The innermost `def` that touches `span`, or else the outermost block of a class body that does.
    fn enclosing_code(&self, id: FileId, touches: impl Fn(Span) -> bool) -> Option<Source<'a>> {
        let (file, mut found) = (&*self.world.program[id], None);
        file.root.walk(&mut |node| match &node.kind {
            Kind::Def(def) if touches(def.span) => found = Some(Source { file, code: (&**def).into() }),
            _ => {}
        });
        let blocks = self.index.units.iter().filter_map(|unit| Source::of(self.world, unit.routine.code));
        let blocks = blocks.filter(|source| std::ptr::eq(source.file, file) && touches(source.code.span));
        found.or_else(|| blocks.min_by_key(|source| source.code.span.start))
    }

    fn enclosing_namespaces(&self, id: FileId, touches: impl Fn(Span) -> bool) -> Vec<NamespaceId> {
        let (program, mut nesting) = (&self.world.program, Vec::new());
        program[id].root.walk(&mut |node| match &node.kind {
            Kind::Namespace(namespace) if touches(node.span) => {
                let found = namespace.path.constant_path().and_then(|path| self.constant_in(&nesting, &path));
                nesting.extend(found);
            }
            _ => {}
        });
        nesting
    }

    fn constant_in(&self, nesting: &[NamespaceId], path: &str) -> Option<NamespaceId> {
        let mut scopes = nesting.iter().rev().copied().chain([NamespaceId::OBJECT]);
        scopes.find_map(|scope| self.world.program.namespace_under(scope, path))
    }

    pub(super) fn position(&self, path: &str, line: u32, column: Option<u32>) -> Result<Resolved<'a>> {
        let id = self.file(path, line)?;
        let (program, file) = (&self.world.program, &self.world.program[id]);
        let whole_line = span_of(file, &(line..=line));
        let word = column.and_then(|column| word_at(file, whole_line, column));
        let asked = word.unwrap_or(whole_line);
        let touches = |span: Span| span.start < asked.end && asked.start < span.end;
        let (nesting, text) =
            (self.enclosing_namespaces(id, touches), word.map(|word| file.text(word)).unwrap_or_default());
        if let Some(class) = text.starts_with(char::is_uppercase).then(|| self.constant_in(&nesting, &text)).flatten() {
            return self.class(class);
        }
        if let Some(source) = self.enclosing_code(id, touches) {
            let mut method = self.body(source, None);
            let side =
                if let Subject::Body { code, .. } = &method.subject { code.units.first().copied() } else { None };
            let named = match side.map(|id| self.index.units[id].routine) {
                Some(routine) if text.starts_with('@') => self.variable(self.definer(routine), Name::new(&text)),
                _ => self.local(&method, &text, Some(asked.start)),
            };
            method.target.lines = (line != source.code.line).then_some([line, line]);
            return named.or(Ok(method));
        }
        let Some(&class) = nesting.last() else {
            return Err(Error::Invalid(format!(
                "{}:{line} is in no method and no class. Name a line inside one.",
                file.path
            )));
        };
        let readers = program.method_ids().map(|method| &program[method]).filter(|method| {
            (method.place.file, method.place.line) == (id, line) && matches!(method.body, Body::Reader(_))
        });
        match readers.filter(|reader| text.is_empty() || reader.name == &*text).collect::<Vec<_>>()[..] {
            [only] => self.member(self.holder(only.owner), only.name),
            _ => self.class(class),
        }
    }

    fn definer(&self, routine: Routine) -> Side {
        match routine.code {
            Code::Method(id) => self.world.program[id].owner,
            _ => routine.receiver.side,
        }
    }

    pub(super) fn span(&self, path: &str, lines: &RangeInclusive<u32>) -> Result<Resolved<'a>> {
        let id = self.file(path, *lines.start())?;
        let file = &self.world.program[id];
        let (name, asked) = (format!("{}:{}-{}", file.path, lines.start(), lines.end()), span_of(file, lines));
        let Some(source) = self.enclosing_code(id, |span| span.start <= asked.start && asked.end <= span.end) else {
            return Err(Error::Invalid(format!(
                "{name} is not inside one method, and control flow belongs to one. \
                 Name lines of one method, or trace each."
            )));
        };
        let mut resolved = self.body(source, None);
        (resolved.target.name, resolved.target.kind) = (name.into(), TargetKind::Span);
        resolved.target.lines = Some([*lines.start(), *lines.end()]);
        if let Subject::Body { lines: asked, .. } = &mut resolved.subject {
            *asked = Some(lines.clone());
        }
        Ok(resolved)
    }
}

/// Each line's bytes, with its line break.
fn lines_of(file: &File) -> impl Iterator<Item = Span> {
    file.bytes.split_inclusive(|byte| *byte == b'\n').scan(0, |end, line| {
        let start = std::mem::replace(end, *end + line.len() as u32);
        Some(Span { start, end: *end })
    })
}

/// Without the white space at either end, unless there is nothing else.
fn span_of(file: &File, lines: &RangeInclusive<u32>) -> Span {
    let asked = lines_of(file).take(*lines.end() as usize).skip(*lines.start() as usize - 1);
    let span = asked.reduce(|first, last| Span { end: last.end, ..first }).unwrap_or_default();
    let bytes = &file.bytes[span.start as usize..span.end as usize];
    let start = span.end - bytes.trim_ascii_start().len() as u32;
    if start == span.end { span } else { Span { start, end: start + bytes.trim_ascii().len() as u32 } }
}

fn line_start(file: &File, offset: u32) -> u32 {
    file.bytes[..offset as usize].iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at as u32 + 1)
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '@')
}

/// The name under a column, which counts characters from 1. A constant comes with the names before it: `A::B`.
fn word_at(file: &File, line: Span, column: u32) -> Option<Span> {
    let start = line_start(file, line.start);
    // A letter of another encoding must keep its length in bytes, or the word's place would move.
    let chunks = file.bytes[start as usize..line.end as usize].utf8_chunks();
    let text: String = chunks.map(|chunk| chunk.valid().to_owned() + &"_".repeat(chunk.invalid().len())).collect();
    let (at, _) = text.char_indices().nth(column as usize - 1).filter(|(_, found)| is_word_character(*found))?;
    let mut before = text[..at].trim_end_matches(is_word_character);
    while let Some(outer) = before.strip_suffix("::") {
        before = outer.trim_end_matches(is_word_character);
    }
    let end = text.len() - text[at..].trim_start_matches(is_word_character).len();
    Some(Span { start: start + before.len() as u32, end: start + end as u32 })
}

/// `file:line:column` of a block's variable.
pub(super) fn with_column(source: Source, access: Access, name: &str) -> Name {
    let (file, start) = (source.file, line_start(source.file, access.offset));
    let rest = file.text(Span { start: access.offset, end: source.code.span.end });
    let stands_alone = |(at, _): &(usize, &str)| {
        !rest[..*at].ends_with(is_word_character) && !rest[at + name.len()..].starts_with(is_word_character)
    };
    let skipped = rest.match_indices(name).find(stands_alone).map_or("", |(at, _)| &rest[..at]);
    let before = format!("{}{skipped}", file.text(Span { start, end: access.offset }));
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    format!("{}:{column}", source.at(access.line + skipped.matches('\n').count() as u32)).into()
}
