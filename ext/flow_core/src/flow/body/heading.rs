//! How a routine is named and placed in a document.

use crate::Name;
use crate::document::query::Position;
use crate::infer::{Code, Receiver, Routine, World};
use crate::program::{Body, NamespaceId, Place, WILDCARD};
use crate::rails::{Entry, Role, Sequence};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Heading {
    pub id: Name,
    /// The receiver's class.
    pub unit: Name,
    /// `controller`, `service`, `model` and so on.
    pub unit_type: Name,
    /// The class or module that defines the method, when it is not the receiver.
    pub owner: Option<Name>,
    pub method: Option<Name>,
    pub file_path: Option<Name>,
    pub line: Option<u32>,
    /// There is no `def`.
    pub generated: bool,
    pub is_template: bool,
}

/// `Receiver#method`. A `+` marks a receiver that may be any subclass, and brackets mark what has no `def`.
pub fn id(world: &World, Routine { code, receiver }: Routine) -> Name {
    let program = &world.program;
    if let Some(template) = world.template(code) {
        return template.path;
    }
    let receiver = named_receiver(world, Routine { code, receiver });
    let is_record = !receiver.side.singleton && world.role(receiver) == Role::Model;
    let (open, separator) = (if receiver.open && !is_record { "+" } else { "" }, receiver.side.sign());
    let start = format!("{}{open}{separator}", class_name(world, receiver.class()));
    let id = match code {
        Code::Request(name) if world.rails.entries.named(name).is_some() => name.to_string(),
        Code::Request(action) => start + &action,
        Code::Sequence(Sequence::Entry(id)) => world.rails.entries[id].name.to_string(),
        Code::Sequence(sequence) => format!("{start}({})", world.rails.sequence_name(sequence)),
        Code::Closure(closure) if program[program[closure].frame.file].is_stub => {
            let path = program[program[closure].frame.file].path;
            format!("{start}(block of {})", path.rsplit('/').next().unwrap_or_default().trim_end_matches(".rb"))
        }
        Code::Closure(closure) => {
            let (block, file) = (&program[closure].block, &program[program[closure].frame.file]);
            let before = &file.bytes[..block.span.start as usize];
            let before = before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before);
            let column = before.iter().rev().take_while(|&&byte| byte != b'\n').count() + 1;
            format!("{start}(block at {}:{}:{column})", file.path.rsplit('/').next().unwrap_or_default(), block.line)
        }
        Code::Method(method) => {
            let (name, owner) = (program[method].name, program[method].owner);
            let is_it = |side| world.find(side, name).is_some_and(|entry| entry.method == method);
            match (
                is_it(receiver.side),
                program.table(owner).methods.get(&name).is_some_and(|entry| entry.method == method),
            ) {
                (true, _) => start + &name,
                (false, true) => format!("{start}{name} ({})", class_name(world, owner.namespace)),
                (false, false) => {
                    format!("{start}{name} ({}:{})", class_name(world, owner.namespace), program[method].place.line)
                }
            }
        }
    };
    starred(&id)
}

/// A helper is named after its module, since the class of a view is nowhere in the app.
fn named_receiver(world: &World, Routine { code, receiver }: Routine) -> Receiver {
    match code {
        Code::Method(method) if world.role(receiver) == Role::View => Receiver::exactly(world.program[method].owner),
        _ => receiver,
    }
}

fn starred(name: &str) -> Name {
    if name.contains(WILDCARD) { name.replace(WILDCARD, "*").into() } else { name.into() }
}

fn class_name(world: &World, class: NamespaceId) -> Name {
    let namespace = &world.program[class];
    match namespace.place {
        Some(Place { file, line }) if namespace.name.is_empty() => {
            format!("(class at {}:{line})", world.program[file].path).into()
        }
        _ => namespace.name,
    }
}

impl Heading {
    pub fn position(&self) -> Position {
        Position { file_path: self.file_path, line: self.line }
    }

    /// For code of a stub, which has no line of its own in the app.
    pub fn at(self, Position { file_path, line }: Position) -> Self {
        Self { file_path, line, generated: true, ..self }
    }

    pub fn of(world: &World, routine: Routine) -> Self {
        if let Some(template) = world.template(routine.code) {
            let (path, unit_type) = (template.path, "template".into());
            return Self {
                id: path,
                unit: path,
                unit_type,
                file_path: Some(path),
                line: Some(1),
                generated: true,
                is_template: true,
                ..Self::default()
            };
        }
        if let Code::Sequence(Sequence::Entry(id)) = routine.code {
            let Entry { name, kind, place, .. } = world.rails.entries[id];
            let (file_path, line) = (Some(world.program[place.file].path), Some(place.line));
            return Self {
                id: name,
                unit: name,
                unit_type: kind.word().into(),
                method: Some(name),
                file_path,
                line,
                generated: true,
                ..Self::default()
            };
        }
        let (program, class) = (&world.program, named_receiver(world, routine).class());
        let (method, place, owner, has_def) = match routine.code {
            Code::Method(id) => {
                let method = &program[id];
                let is_in_nameless_module = world.is_stub(routine) && program[method.owner.namespace].name.is_empty();
                let has_def = matches!(method.body, Body::Def(..)) && !program.is_evaluated_string(method.place.file);
                (
                    Some(starred(&method.name)),
                    Some(method.place),
                    (!is_in_nameless_module).then(|| class_name(world, method.owner.namespace)),
                    has_def,
                )
            }
            Code::Closure(closure) => (None, Some(program[closure].place()), None, false),
            Code::Sequence(sequence) => (Some(world.rails.sequence_name(sequence)), program[class].place, None, false),
            Code::Request(action) => (Some(action), program[class].place, None, false),
        };
        let unit = class_name(world, class);
        Self {
            id: id(world, routine),
            unit,
            unit_type: world.rails.unit_type(
                program,
                if world.role(routine.receiver) == Role::View { routine.receiver.class() } else { class },
            ),
            owner: owner.filter(|&owner| owner != unit),
            method,
            file_path: place.map(|place| program[place.file].path),
            line: place.map(|place| place.line),
            generated: !has_def,
            is_template: false,
        }
    }
}
