//! Reads one routine's body in statement order, giving each expression a type and each call its facts.

mod conditions;
mod expressions;
mod invocations;
mod parameters;
mod variables;

use super::facts::{Arguments, Code, Facts, Routine};
use super::store::{Number, Output, Store};
use super::types::{Atom, Receiver, Row, Type};
use super::world::World;
use crate::Name;
use crate::program::{Body, ClosureId, FileId, LexicalId, NamespaceId, ScopeId};
use crate::rails::{Generated, Role};
use crate::syntax::{Kind, Node, Param};

/// A routine is walked as soon as it is called, so that its result is known, unless this many are open.
const DEEPEST_NESTING: usize = 48;

pub(super) struct Walker<'w, 's, 'a> {
    pub world: &'w World,
    pub store: &'s mut Store<'a>,
    pub routine: Routine,
    /// Differs from the routine's receiver inside `instance_eval`, a scope or an association's block.
    pub self_type: Type,
    lexical: LexicalId,
    /// The locals of the class body in which a block was made.
    captured: Option<ScopeId>,
    params: &'w [Param],
    pub env: Env,
    returns: Type,
    /// What `next` gives, and what `break` gives, in each open block.
    block_exits: Vec<(Type, Type)>,
    /// The classes that each open `rescue` clause took.
    pub rescuing: Vec<Vec<Name>>,
    /// The arguments are those of one call, so a branch that they rule out is skipped.
    exact: bool,
    /// Every assignment since the outermost open `begin`, any of which a `rescue` may see.
    attempts: Option<Vec<(Name, Type)>>,
    /// A loop's body is being walked for the second time, so the loops inside it are not.
    repeating: bool,
    /// Delegations that are being followed, which may be circular.
    pub delegations: u8,
    pub facts: Option<Facts>,
}

/// Locals, and the instance variables that this routine has assigned on the way here.
#[derive(Clone, Default)]
pub(super) struct Env {
    variables: Vec<(Name, Type)>,
    /// No path gets here.
    pub ended: bool,
}

/// The parameters and the body of a routine, with where they were written.
pub struct Written<'a> {
    pub file: FileId,
    pub params: &'a [Param],
    pub body: &'a Node,
    pub lexical: LexicalId,
    captured: Option<ScopeId>,
}

impl World {
    /// None for a sequence or a request.
    pub fn written(&self, code: Code) -> Option<Written<'_>> {
        let of_closure = |id: ClosureId| {
            let (block, frame) = (&self.program[id].block, &self.program[id].frame);
            Written {
                file: frame.file,
                params: &block.params,
                body: &block.body,
                lexical: frame.lexical,
                captured: Some(frame.scope),
            }
        };
        match code {
            Code::Closure(closure) => Some(of_closure(closure)),
            Code::Method(id) => match &self.program[id].body {
                Body::Def(def, lexical) => Some(Written {
                    file: self.program[id].place.file,
                    params: &def.params,
                    body: &def.body,
                    lexical: *lexical,
                    captured: None,
                }),
                Body::Block(closure) => Some(of_closure(*closure)),
                _ => None,
            },
            Code::Sequence(_) | Code::Request(_) => None,
        }
    }

    fn self_type(&self, routine: Routine) -> Type {
        let class = routine.receiver.class();
        match (routine.code, self.rails.extended_by(class)) {
            (Code::Method(method), _) if matches!(self.rails.generated(method), Some(Generated::Scope)) => {
                Atom::Relation(class, None).into()
            }
            (_, Some(id)) if !self.rails[id].targets.is_empty() => {
                self.rails[id].targets.iter().map(|&target| Type::from(Atom::Relation(target, Some(id)))).collect()
            }
            (Code::Method(method), _)
                if self.program[method].name == "initialize" && self.role(routine.receiver) == Role::Model =>
            {
                Atom::Object(routine.receiver, Row::New).into()
            }
            _ => Atom::Object(routine.receiver, Row::Either).into(),
        }
    }
}

/// Makes sure that the routine is walked at least once.
pub(super) fn reach(world: &World, store: &mut Store, routine: Routine) {
    if let Some((number, true)) = store.register(routine) {
        walk_soon(world, store, number, routine);
    }
}

fn walk_soon(world: &World, store: &mut Store, number: Number, routine: Routine) {
    if store.open.len() < DEEPEST_NESTING { walk(world, store, number, routine) } else { store.wake(number) }
}

pub(super) fn walk(world: &World, store: &mut Store, number: Number, routine: Routine) {
    store.open.push(number);
    Walker::new(world, store, routine).read_body(None);
    store.open.pop();
}

impl<'w, 's, 'a> Walker<'w, 's, 'a> {
    fn new(world: &'w World, store: &'s mut Store<'a>, routine: Routine) -> Self {
        Self {
            world,
            store,
            routine,
            self_type: world.self_type(routine),
            lexical: LexicalId::TOP,
            captured: None,
            params: &[],
            env: Env::default(),
            returns: Type::default(),
            block_exits: vec![],
            rescuing: vec![],
            exact: false,
            attempts: None,
            repeating: false,
            delegations: 0,
            facts: None,
        }
    }

    pub fn facts_of(
        world: &'w World,
        store: &'s mut Store<'a>,
        routine: Routine,
        arguments: Option<&Arguments>,
    ) -> Facts {
        let mut walker =
            Self { facts: Some(Facts::default()), exact: arguments.is_some(), ..Self::new(world, store, routine) };
        walker.read_body(arguments);
        walker.facts.unwrap_or_default()
    }

    pub fn facts_with_subjects(world: &'w World, store: &'s mut Store<'a>, routine: Routine) -> Facts {
        let facts = Some(Facts { subjects: Some(Default::default()), ..Facts::default() });
        let mut walker = Self { facts, ..Self::new(world, store, routine) };
        walker.read_body(None);
        walker.facts.unwrap_or_default()
    }

    pub fn facts_in(world: &'w World, store: &'s mut Store<'a>, node: &Node) -> Facts {
        let routine = Routine {
            code: Code::Request(Name::default()),
            receiver: Receiver::exactly(NamespaceId::OBJECT.instances()),
        };
        let mut walker =
            Self { facts: Some(Facts::default()), self_type: Type::unknown(), ..Self::new(world, store, routine) };
        walker.eval(if let Kind::Def(def) = &node.kind { &def.body } else { node });
        walker.facts.unwrap_or_default()
    }

    fn read_body(&mut self, arguments: Option<&Arguments>) {
        let Some(written) = self.world.written(self.routine.code) else { return self.run_hooks() };
        (self.lexical, self.captured, self.params) = (written.lexical, written.captured, written.params);
        self.receive(arguments);
        self.block_exits.push(Default::default());
        let last = self.eval(written.body);
        let next = self.block_exits.pop().unwrap_or_default().0;
        let returns = last.or(&self.returns).or(&next);
        self.store.hand_out(Output::Result, &returns);
    }

    pub fn record(&mut self, add: impl FnOnce(&mut Facts)) {
        if let Some(facts) = &mut self.facts {
            add(facts);
        }
    }
}

impl Env {
    pub fn get(&self, name: Name) -> Option<&Type> {
        self.variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value)
    }

    pub fn set(&mut self, name: Name, value: Type) {
        match self.variables.iter_mut().find(|(known, _)| *known == name) {
            Some((_, known)) => *known = value,
            None => self.variables.push((name, value)),
        }
    }

    /// How many classes its variables can be of, in all.
    fn breadth(&self) -> usize {
        self.variables.iter().map(|(_, value)| value.receivers().count()).sum()
    }

    fn forget(&mut self, name: Name) {
        self.variables.retain(|(known, _)| *known != name);
    }

    /// Where two paths meet. An instance variable that only one of them assigned is read from its slot again.
    fn join(&mut self, other: Self) {
        if other.ended {
            return;
        }
        if self.ended {
            *self = other;
            return;
        }
        self.variables.retain(|(name, _)| !name.starts_with('@') || other.get(*name).is_some());
        for (index, (name, value)) in other.variables.into_iter().enumerate() {
            // Mostly both have it at the same index.
            let start = if self.variables.get(index).is_some_and(|(known, _)| *known == name) { index } else { 0 };
            match self.variables[start..].iter_mut().find(|(known, _)| *known == name) {
                Some((_, known)) if *known == value => {}
                Some((_, known)) => *known = std::mem::take(known).or(&value),
                None if name.starts_with('@') => {}
                None => self.variables.push((name, value.or(&Atom::Nil.into()))),
            }
        }
    }
}
