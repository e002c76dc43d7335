//! The methods, templates and declarations whose code differs between two versions of an app.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::pieces::{Piece, outline, pieces_of, users_of};
use crate::Name;
use crate::document::query::{EditKind, Edited, Endpoint, Position, Rewrite};
use crate::flow::body::Op;
use crate::flow::graph::{Graph, NodeId};
use crate::infer::World;
use crate::syntax::File;

pub struct Edit<'a> {
    pub kind: EditKind,
    piece: Piece<'a>,
    rewrite: Option<Rewrite>,
}

/// The edits that a flow runs, each with whether it does so with no guess on the way.
pub type Runs = BTreeMap<usize, bool>;

pub struct Edits<'a> {
    pub all: Vec<Edit<'a>>,
    by_file: FxHashMap<Name, Vec<usize>>,
    /// Only bodies of methods were edited or added, so a flow that runs none of them is as it was.
    pub are_local: bool,
}

impl<'a> Edits<'a> {
    /// `texts` are the templates whose text differs, though their Ruby may not.
    pub fn between(old: &'a World, new: &'a World, texts: &[Name]) -> Self {
        let mut files = BTreeMap::<Name, [Option<&File>; 2]>::new();
        for (side, program) in [&old.program, &new.program].into_iter().enumerate() {
            program.file_ids().for_each(|id| files.entry(program[id].path).or_default()[side] = Some(&program[id]));
        }
        files.retain(|path, [was, now]| was.map(|it| &it.bytes) != now.map(|it| &it.bytes) || texts.contains(path));
        let pieces = |side: usize| {
            files
                .values()
                .filter_map(move |pair| pair[side])
                .filter(|file| !file.is_stub)
                .flat_map(move |file| pieces_of(file, if texts.contains(&file.path) { side as u64 } else { 0 }))
        };
        // A method is the same one in another file, and a declaration is known by its code.
        let key = |piece: &Piece| {
            (piece.holder, piece.is_method.then_some(piece.name), (!piece.is_method).then_some(piece.fingerprint))
        };
        let mut before = IndexMap::<_, Vec<Piece>>::new();
        pieces(0).for_each(|piece| before.entry(key(&piece)).or_default().push(piece));
        let mut all = vec![];
        for piece in pieces(1) {
            let rivals = before.entry(key(&piece)).or_default();
            match (!rivals.is_empty()).then(|| rivals.remove(0)) {
                Some(was) if was.fingerprint == piece.fingerprint => {}
                Some(was) => all.push(Edit { kind: EditKind::Changed, rewrite: piece.rewrite_of(&was), piece }),
                None => all.push(Edit { kind: EditKind::Added, rewrite: None, piece }),
            }
        }
        for piece in before.into_values().flatten() {
            let replaces = |edit: &&mut Edit| {
                edit.kind == EditKind::Added
                    && !piece.is_method
                    && (edit.piece.holder, edit.piece.name) == (piece.holder, piece.name)
            };
            match all.iter_mut().find(replaces) {
                Some(edit) => (edit.kind, edit.rewrite) = (EditKind::Changed, edit.piece.rewrite_of(&piece)),
                None => all.push(Edit { kind: EditKind::Removed, rewrite: None, piece }),
            }
        }
        // A class that comes or goes is told by its methods.
        all.retain(|edit| edit.kind == EditKind::Changed || !edit.piece.name.ends_with(": superclass"));
        let was_replayed = |world: &World| {
            world.program.method_ids().map(|id| &world.program[id]).any(|method| {
                method.was_replayed
                    && all.iter().any(|edit| {
                        edit.piece.file == world.program[method.place.file].path
                            && edit.piece.name.ends_with(method.name.as_str())
                    })
            })
        };
        let is_ordinary = |path: &Name| !path.split('/').any(|folder| matches!(folder, "config" | "db"));
        let keeps_files = files.iter().all(|(path, pair)| {
            is_ordinary(path)
                && pair.iter().all(|file| file.is_some_and(|file| !file.is_stub && file.diagnostics.is_empty()))
        });
        let are_local = keeps_files
            && all.iter().all(|edit| edit.piece.is_method && edit.kind != EditKind::Removed)
            && !was_replayed(old)
            && !was_replayed(new)
            && files.values().all(|pair| pair[0].map(outline) == pair[1].map(outline));
        let mut by_file = FxHashMap::<_, Vec<_>>::default();
        for (index, Edit { kind, piece, .. }) in all.iter_mut().enumerate() {
            piece.users = piece
                .constant
                .map(|name| users_of(if *kind == EditKind::Removed { old } else { new }, piece, name))
                .unwrap_or_default();
            let paths: BTreeSet<_> = piece.users.iter().filter_map(|user| user.file_path).chain([piece.file]).collect();
            paths.into_iter().for_each(|path| by_file.entry(path).or_default().push(index));
        }
        Self { all, by_file, are_local }
    }

    /// The positions of those that the graph runs. The old version has what was removed, and the new one the rest.
    pub fn run_by(&self, graph: &Graph, is_old: bool) -> Runs {
        let surely = self.run_in(graph, is_old, graph.reachable(|_, link| !link.inferred).into_iter());
        self.run_in(graph, is_old, 0..graph.nodes.len())
            .into_iter()
            .map(|edit| (edit, surely.contains(&edit)))
            .collect()
    }

    /// In the new version.
    pub fn is_any_run_by(&self, graph: &Graph) -> bool {
        !self.run_in(graph, false, 0..graph.nodes.len()).is_empty()
    }

    fn run_in(&self, graph: &Graph, is_old: bool, nodes: impl Iterator<Item = NodeId>) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        let mut note = |position: Position, is_declared: bool| {
            let candidates = position.file_path.and_then(|path| self.by_file.get(&path)).into_iter().flatten();
            found.extend(candidates.filter(|&&index| {
                let Edit { kind, piece, .. } = &self.all[index];
                let is_inside = position.file_path == Some(piece.file)
                    && position.line.is_some_and(|line| piece.lines.contains(&line));
                (*kind == EditKind::Removed) == is_old
                    && (is_inside && !(is_declared && piece.is_method) || piece.users.contains(&position))
            }));
        };
        for body in nodes.map(|node| &graph[node].body) {
            note(body.heading.position(), false);
            if body.heading.generated || std::ptr::eq(body, &graph.nodes[0].body) {
                Op::walk(&body.ops, &mut |op| {
                    note(
                        Position {
                            file_path: op.as_call().and_then(|call| call.file).or(body.heading.file_path),
                            line: op.line,
                        },
                        true,
                    )
                });
            }
        }
        found
    }
}

impl Edit<'_> {
    pub fn name(&self) -> Name {
        self.piece.name
    }

    pub fn holder(&self) -> Name {
        self.piece.holder
    }

    pub fn position(&self) -> Position {
        Position { file_path: Some(self.piece.file), line: Some(*self.piece.lines.start()) }
    }

    pub fn told(&self, entry_points: Vec<Endpoint>) -> Edited {
        Edited {
            guessed: vec![],
            rewrite: self.rewrite,
            name: self.piece.name,
            edit: self.kind,
            position: self.position(),
            at_load: !self.piece.is_method && entry_points.is_empty(),
            entry_points,
        }
    }
}
