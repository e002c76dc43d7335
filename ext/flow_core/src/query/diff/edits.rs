//! The methods, templates and declarations whose code differs between two versions of an app.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use crate::Name;
use crate::document::query::{EditKind, Edited, Endpoint, Position};
use crate::flow::body::Op;
use crate::flow::graph::{ENTRY, Graph, NodeId};
use crate::infer::World;
use crate::name::is_among;
use crate::syntax::{File, Kind, Node};

/// A `def`, a template, or a statement of a class body, in one version.
#[derive(Clone)]
struct Piece {
    name: Name,
    /// The class or the module around it, as it is written.
    holder: Name,
    file: Name,
    lines: RangeInclusive<u32>,
    fingerprint: u64,
    is_method: bool,
    /// For a constant, each `def` that names it.
    users: Vec<Position>,
    constant: Option<Name>,
}

pub struct Edit {
    pub kind: EditKind,
    piece: Piece,
}

/// The edits that a flow runs, each with whether it does so with no guess on the way.
pub type Runs = BTreeMap<usize, bool>;

pub struct Edits {
    pub all: Vec<Edit>,
    by_file: FxHashMap<Name, Vec<usize>>,
    /// Only bodies of methods were edited or added, so a flow that runs none of them is as it was.
    pub are_local: bool,
}

impl Edits {
    /// `texts` are the templates whose text differs, though their Ruby may not.
    pub fn between(old: &World, new: &World, texts: &[Name]) -> Self {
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
                was => all.push(Edit { kind: if was.is_some() { EditKind::Changed } else { EditKind::Added }, piece }),
            }
        }
        for piece in before.into_values().flatten() {
            let replaces = |edit: &&mut Edit| {
                edit.kind == EditKind::Added
                    && !piece.is_method
                    && (edit.piece.holder, edit.piece.name) == (piece.holder, piece.name)
            };
            match all.iter_mut().find(replaces) {
                Some(edit) => edit.kind = EditKind::Changed,
                None => all.push(Edit { kind: EditKind::Removed, piece }),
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
        for (index, Edit { kind, piece }) in all.iter_mut().enumerate() {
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
        let surely = self.run_in(graph, is_old, without_guesses(graph).into_iter());
        self.run_in(graph, is_old, 0..graph.nodes.len())
            .into_iter()
            .map(|edit| (edit, surely.contains(&edit)))
            .collect()
    }

    fn run_in(&self, graph: &Graph, is_old: bool, nodes: impl Iterator<Item = NodeId>) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        let mut note = |position: Position, is_declared: bool| {
            let candidates = position.file_path.and_then(|path| self.by_file.get(&path)).into_iter().flatten();
            found.extend(candidates.filter(|&&index| {
                let Edit { kind, piece } = &self.all[index];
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

impl Edit {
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
            name: self.piece.name,
            edit: self.kind,
            position: self.position(),
            at_load: !self.piece.is_method && entry_points.is_empty(),
            entry_points,
        }
    }
}

/// The declarations in their order, which is that of callbacks.
fn outline(file: &File) -> Vec<u64> {
    pieces_of(file, 0).into_iter().filter(|piece| !piece.is_method).map(|piece| piece.fingerprint).collect()
}

/// `salt` makes a template differ from its other version.
fn without_guesses(graph: &Graph) -> IndexSet<NodeId> {
    let (mut nodes, mut next) = (IndexSet::from([ENTRY]), 0);
    while let Some(&node) = nodes.get_index(next) {
        next += 1;
        Op::walk(&graph[node].body.ops, &mut |op| {
            nodes.extend(
                op.as_call().filter(|call| !call.inferred).into_iter().flat_map(|call| graph[node].callees(call)),
            );
        });
    }
    nodes
}

fn pieces_of(file: &File, salt: u64) -> Vec<Piece> {
    let mut pieces = vec![];
    if file.language.is_some() {
        let (name, fingerprint) = (file.path, file.fingerprint(&file.root) ^ salt);
        return vec![Piece {
            name,
            holder: name,
            file: name,
            lines: 1..=u32::MAX,
            fingerprint,
            is_method: true,
            users: vec![],
            constant: None,
        }];
    }
    add_pieces(file, &file.root, Name::default(), '#', &mut pieces);
    pieces
}

fn add_pieces(file: &File, body: &Node, holder: Name, sign: char, pieces: &mut Vec<Piece>) {
    for node in body.statements() {
        let last = node.line + file.slice(node.span).iter().filter(|&&byte| byte == b'\n').count() as u32;
        let piece = |name: String, is_method| Piece {
            name: name.trim().into(),
            holder,
            file: file.path,
            lines: node.line..=last,
            fingerprint: file.fingerprint(node),
            is_method,
            users: vec![],
            constant: None,
        };
        let in_holder = |text: &str| if holder.is_empty() { text.to_owned() } else { format!("{holder}: {text}") };
        match &node.kind {
            Kind::Def(def) => pieces
                .push(piece(format!("{holder}{}{}", if def.receiver.is_some() { '.' } else { sign }, def.name), true)),
            Kind::Namespace(namespace) => {
                let own = format!("{holder}::{}", file.text(namespace.path.span));
                let own = Name::from(own.trim_start_matches(':'));
                if let Some(superclass) = &namespace.superclass {
                    let declaration = Piece {
                        holder: own,
                        lines: node.line..=node.line,
                        fingerprint: file.fingerprint(superclass),
                        ..piece(format!("{own}: superclass"), false)
                    };
                    pieces.push(declaration);
                }
                add_pieces(file, &namespace.body, own, '#', pieces);
            }
            Kind::Singleton(parts) => add_pieces(file, &parts[1], holder, '.', pieces),
            Kind::Call(call)
                if let Some(block) = call.block.as_ref().filter(|block| holds_declarations(&block.body)) =>
            {
                let fingerprint = call
                    .args
                    .iter()
                    .fold(call.name.len() as u64, |all, argument| all.rotate_left(1) ^ file.fingerprint(argument));
                pieces.push(Piece { lines: node.line..=node.line, fingerprint, ..piece(in_holder(&call.name), false) });
                add_pieces(file, &block.body, holder, sign, pieces);
            }
            Kind::Call(call)
                if is_among("desc private protected public require require_relative", &call.name)
                    && !node.any(|it| matches!(it.kind, Kind::Def(_))) => {}
            Kind::Call(call) => {
                let first = call.args.first().and_then(leading_name).map(|name| format!(" {name}")).unwrap_or_default();
                pieces.push(piece(in_holder(&format!("{}{first}", call.name)), false));
            }
            Kind::Assign(assign) => {
                let constant = if let Kind::Const(constant) = &assign.target.kind { Some(constant.name) } else { None };
                pieces.push(Piece { constant, ..piece(in_holder(&file.excerpt(assign.target.span)), false) });
            }
            _ => pieces.push(piece(in_holder(file.text(node.span).lines().next().unwrap_or_default()), false)),
        }
    }
}

/// `:name`, or the first key of `name: value`.
fn leading_name(argument: &Node) -> Option<Name> {
    match &argument.kind {
        Kind::Hash(pairs) => pairs.first()?.key.as_ref()?.literal_name(),
        _ => argument.literal_name(),
    }
}

/// As `included do` and a namespace of tasks do.
fn holds_declarations(body: &Node) -> bool {
    let declares =
        |node: &Node| matches!(node.kind, Kind::Def(_)) || node.as_call().is_some_and(|call| call.receiver.is_none());
    body.statements().iter().all(declares)
        && body.statements().iter().any(|node| node.as_call().is_none_or(|call| !call.args.is_empty()))
}

/// In another file a constant is written after the name of its class, unless it has none.
fn users_of(world: &World, piece: &Piece, name: Name) -> Vec<Position> {
    let (program, class) = (&world.program, piece.holder.rsplit("::").next().unwrap_or_default());
    let mut users = vec![];
    for id in program.method_ids() {
        let (method, Some(written)) = (&program[id], world.written(crate::infer::Code::Method(id))) else { continue };
        let path = program[method.place.file].path;
        let is_near = path == piece.file
            || class.is_empty()
            || world
                .hierarchy
                .ancestors(method.owner.namespace.instances())
                .iter()
                .any(|side| world.name(side.namespace) == piece.holder);
        let is_it = |node: &Node| matches!(&node.kind, Kind::Const(it) if it.name == name && (is_near || it.parent.as_ref().and_then(Node::constant_path).is_some_and(|parent| parent.ends_with(class))));
        users.extend(
            written.body.any(is_it).then_some(Position { file_path: Some(path), line: Some(method.place.line) }),
        );
    }
    users
}
