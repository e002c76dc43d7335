//! The lines that name a column: its attribute's methods, its symbol, and SQL.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Name;
use crate::document::lookups::{Caller, Certainty};
use crate::document::query::Position;
use crate::flow::Flows;
use crate::infer::{Code, World};

use crate::program::{FileId, NamespaceId};
use crate::rails::method_names::{DELEGATE, is_of_attribute};
use crate::syntax::{CallId, File, Kind, Node};

struct Column<'a> {
    world: &'a World,
    table: Name,
    name: Name,
    /// The files of its models and of the modules that only they have.
    own_files: FxHashSet<FileId>,
    /// Those of the models of other tables that have a column of this name.
    other_files: FxHashSet<FileId>,
}

/// The certain ones first. A line that is known to mean another table's column is left out.
pub fn column_uses(flows: &Flows, table: Name, name: Name) -> Vec<Caller> {
    let (program, column) = (&flows.world().program, Column::of(flows.world(), table, name));
    let mut uses = vec![];
    for id in program.file_ids().filter(|&id| !program[id].is_stub && !program[id].path.starts_with("db/")) {
        let mut mentions = vec![];
        column.find(&program[id].root, None, &mut mentions);
        if mentions.is_empty() {
            continue;
        }
        let by_receiver = column.judge_calls(flows, id);
        for (node, around) in mentions {
            let known = node.as_call().and_then(|call| by_receiver.get(&call.id).copied());
            let certainty = known.unwrap_or_else(|| column.judge_by_place(id, node, around));
            uses.extend(certainty.map(|certainty| shown(flows, &program[id], node, around, certainty)));
        }
    }
    uses.sort_by_key(|it| (it.certainty, it.position));
    let mut seen = FxHashSet::default();
    uses.retain(|it| seen.insert(it.position));
    uses
}

fn shown(flows: &Flows, file: &File, node: &Node, around: Option<&Node>, certainty: Certainty) -> Caller {
    let line = node.as_call().map_or(node.line, |call| call.line);
    let position = Position { file_path: Some(file.path), line: Some(line) };
    let written = around.filter(|around| node.as_call().is_none() && around.line == node.line).unwrap_or(node);
    let step = flows.name_around(position).unwrap_or(file.path);
    Caller { step, position, call: file.excerpt(written.span), certainty, enqueues: false, callers: vec![] }
}

impl<'a> Column<'a> {
    fn of(world: &'a World, table: Name, name: Name) -> Self {
        let mut column =
            Self { world, table, name, own_files: FxHashSet::default(), other_files: FxHashSet::default() };
        for id in world.program.namespace_ids() {
            let Some(place) = world.program[id].place else { continue };
            let users = world.hierarchy.users(id);
            if column.is_own(id) || !users.is_empty() && users.iter().all(|user| column.is_own(user.namespace)) {
                column.own_files.insert(place.file);
            } else if column.has_namesake(id) {
                column.other_files.insert(place.file);
            }
        }
        column
    }

    fn is_own(&self, class: NamespaceId) -> bool {
        self.world.rails.table(class) == Some(self.table)
    }

    fn has_namesake(&self, class: NamespaceId) -> bool {
        !self.is_own(class) && self.world.rails.columns(class).is_some_and(|columns| columns.contains(&self.name))
    }

    fn is_method(&self, method: &str) -> bool {
        is_of_attribute(method, &self.name)
    }

    /// Each node that names it, with the innermost call around that.
    fn find(&self, node: &'a Node, around: Option<&'a Node>, found: &mut Vec<(&'a Node, Option<&'a Node>)>) {
        let is_in_word = |sign: char| sign.is_alphanumeric() || sign == '_';
        let names_it = match &node.kind {
            Kind::Call(call) => self.is_method(&call.name),
            Kind::Sym(word) => self.is_method(word),
            Kind::Str(text) => text.split(|sign| !is_in_word(sign)).any(|word| self.name == word),
            _ => false,
        };
        found.extend(names_it.then_some((node, around)));
        let around = if node.as_call().is_some() { Some(node) } else { around };
        node.each_child(&mut |child| self.find(child, around, found));
    }

    /// What the receivers of the file's calls say, where they are known. None is for another table's column.
    fn judge_calls(&self, flows: &Flows, file: FileId) -> FxHashMap<CallId, Option<Certainty>> {
        let (world, mut judged) = (self.world, FxHashMap::default());
        let calls_it = |node: &Node| node.as_call().is_some_and(|call| self.is_method(&call.name));
        for method in world.program.method_ids().filter(|&id| world.program[id].place.file == file) {
            if !world.written(Code::Method(method)).is_some_and(|written| written.body.any(calls_it)) {
                continue;
            }
            for (call, subject) in
                flows.inference.facts_with_subjects(world.routine_of(method)).subjects.unwrap_or_default()
            {
                if subject.unknown || subject.guessed || subject.sides.is_empty() {
                    continue;
                }
                let own = subject.sides.iter().filter(|side| self.is_own(side.namespace)).count();
                if own > 0 {
                    let is_only = own == subject.sides.len();
                    judged.insert(call, Some(if is_only { Certainty::Certain } else { Certainty::OneOfSeveral }));
                } else if subject.sides.iter().all(|side| self.has_namesake(side.namespace)) {
                    judged.insert(call, None);
                }
            }
        }
        judged
    }

    /// A bare name in a model's file is that model's own.
    fn judge_by_place(&self, file: FileId, node: &Node, around: Option<&Node>) -> Option<Certainty> {
        let is_bare = match &node.kind {
            Kind::Str(text) if text.contains(&format!("{}.{}", self.table, self.name)) => {
                return Some(Certainty::Certain);
            }
            Kind::Call(call) => call.is_on_self(),
            Kind::Sym(_) => {
                around.and_then(Node::as_call).is_some_and(|call| call.is_on_self() && call.name != DELEGATE)
            }
            _ => false,
        };
        match (is_bare, self.own_files.contains(&file)) {
            (true, true) => Some(Certainty::Certain),
            (true, false) if self.other_files.contains(&file) => None,
            _ => Some(Certainty::Guess),
        }
    }
}
