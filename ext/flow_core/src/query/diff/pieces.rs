//! The methods, templates and declarations of a file, as the units in which edits are told.

use std::ops::RangeInclusive;

use crate::Name;
use crate::document::query::{Position, Rewrite};
use crate::infer::World;
use crate::name::is_among;
use crate::syntax::{File, Kind, Node};

/// In bytes. A longer rewrite is better read in the text of the change.
const LONGEST_REWRITE: usize = 70;

/// A `def`, a template, or a statement of a class body, in one version.
#[derive(Clone)]
pub struct Piece<'a> {
    pub name: Name,
    /// The class or the module around it, as it is written.
    pub holder: Name,
    pub file: Name,
    pub lines: RangeInclusive<u32>,
    pub fingerprint: u64,
    pub is_method: bool,
    /// For a constant, each `def` that names it.
    pub users: Vec<Position>,
    pub constant: Option<Name>,
    /// None where the piece is not all of one node.
    code: Option<(&'a File, &'a Node)>,
}

impl Piece<'_> {
    /// The smallest expression that holds all that differs from the earlier piece, if that is short.
    pub fn rewrite_of(&self, earlier: &Self) -> Option<Rewrite> {
        let ((old_file, was), (new_file, now)) = (earlier.code?, self.code?);
        let (was, now) = old_file.difference(was, new_file, now);
        let short = |file: &File, node: &Node| {
            let text = file.text(node.span).split_whitespace().collect::<Vec<_>>().join(" ");
            (1..=LONGEST_REWRITE).contains(&text.len()).then(|| Name::from(text))
        };
        // Two heredocs differ in lines that their spans do not hold.
        Some(Rewrite { from: short(old_file, was)?, to: short(new_file, now)? }).filter(|it| it.from != it.to)
    }
}

/// The declarations in their order, which is that of callbacks.
pub fn outline(file: &File) -> Vec<u64> {
    pieces_of(file, 0).into_iter().filter(|piece| !piece.is_method).map(|piece| piece.fingerprint).collect()
}

/// `salt` makes a template differ from its other version.
pub fn pieces_of(file: &File, salt: u64) -> Vec<Piece<'_>> {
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
            code: None,
        }];
    }
    add_pieces(file, &file.root, Name::default(), '#', &mut pieces);
    pieces
}

fn add_pieces<'a>(file: &'a File, body: &'a Node, holder: Name, mut sign: char, pieces: &mut Vec<Piece<'a>>) {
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
            code: Some((file, node)),
        };
        let in_holder = |text: &str| if holder.is_empty() { text.to_owned() } else { format!("{holder}: {text}") };
        match &node.kind {
            Kind::Def(def) if holder.is_empty() => pieces.push(piece(def.name.to_string(), true)),
            Kind::Def(def) => pieces
                .push(piece(format!("{holder}{}{}", if def.receiver.is_some() { '.' } else { sign }, def.name), true)),
            Kind::Call(call) if call.name == "module_function" && call.args.is_empty() => {
                pieces.push(piece(in_holder(&call.name), false));
                sign = '.';
            }
            Kind::Namespace(namespace) => {
                let own = format!("{holder}::{}", file.text(namespace.path.span));
                let own = Name::from(own.trim_start_matches(':'));
                if let Some(superclass) = &namespace.superclass {
                    let declaration = Piece {
                        holder: own,
                        lines: node.line..=node.line,
                        fingerprint: file.fingerprint(superclass),
                        code: Some((file, superclass)),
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
                pieces.push(Piece {
                    lines: node.line..=node.line,
                    fingerprint,
                    code: None,
                    ..piece(in_holder(&call.name), false)
                });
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
pub fn users_of(world: &World, piece: &Piece, name: Name) -> Vec<Position> {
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
