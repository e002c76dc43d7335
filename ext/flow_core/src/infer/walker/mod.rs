//! Reads one routine's body in statement order, giving each expression a type and each call its facts.

mod call_cx;
mod conditions;
mod env;
mod expressions;
mod invocations;
mod parameters;
mod variables;

use super::calls;
use super::facts::{Arguments, Code, Facts, Routine};
use super::store::Store;
use super::tables::Output;
use super::types::{Atom, Receiver, Row, Type};
use super::world::World;
use crate::Name;
use crate::program::{Body, ClosureId, FileId, LexicalId, NamespaceId, ScopeId};
use crate::rails::{Generated, Role};
use crate::syntax::{Kind, Node, Param};
pub(super) use call_cx::{CallCx, Entered};
use env::Env;

pub(super) struct Walker<'s, 'a> {
    world: &'a World,
    store: &'s mut Store<'a>,
    routine: Routine,
    /// Differs from the routine's receiver inside `instance_eval`, a scope or an association's block.
    self_type: Type,
    lexical: LexicalId,
    /// The locals of the class body in which a block was made.
    captured: Option<ScopeId>,
    params: &'a [Param],
    env: Env,
    returns: Type,
    /// What `next` gives, and what `break` gives, in each open block.
    block_exits: Vec<(Type, Type)>,
    /// The classes that each open `rescue` clause took.
    rescuing: Vec<Vec<Name>>,
    /// The arguments are those of one call, so a branch that they rule out is skipped.
    exact: bool,
    /// Every assignment since the outermost open `begin`, any of which a `rescue` may see.
    attempts: Option<Vec<(Name, Type)>>,
    /// A loop's body is being walked for the second time, so the loops inside it are not.
    repeating: bool,
    indirections: u8,
    /// Calls tried on one class each.
    work: usize,
    facts: Option<Facts>,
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

impl<'s, 'a> Walker<'s, 'a> {
    fn new(store: &'s mut Store<'a>, routine: Routine) -> Self {
        let world = store.world;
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
            indirections: 0,
            work: 0,
            facts: None,
        }
    }

    /// Tells the store what the routine passes on and gives. Gives the work that this took.
    pub fn walk(store: &'s mut Store<'a>, routine: Routine) -> usize {
        let mut walker = Self::new(store, routine);
        walker.read_body(None);
        walker.work
    }

    pub fn facts_of(store: &'s mut Store<'a>, routine: Routine, arguments: Option<&Arguments>) -> Facts {
        let mut walker =
            Self { facts: Some(Facts::default()), exact: arguments.is_some(), ..Self::new(store, routine) };
        walker.read_body(arguments);
        walker.facts.unwrap_or_default()
    }

    pub fn facts_with_subjects(store: &'s mut Store<'a>, routine: Routine) -> Facts {
        let facts = Some(Facts { subjects: Some(Default::default()), ..Facts::default() });
        let mut walker = Self { facts, ..Self::new(store, routine) };
        walker.read_body(None);
        walker.facts.unwrap_or_default()
    }

    pub fn facts_in(store: &'s mut Store<'a>, node: &Node) -> Facts {
        let routine = Routine {
            code: Code::Request(Name::default()),
            receiver: Receiver::exactly(NamespaceId::OBJECT.instances()),
        };
        let mut walker =
            Self { facts: Some(Facts::default()), self_type: Type::unknown(), ..Self::new(store, routine) };
        walker.eval(if let Kind::Def(def) = &node.kind { &def.body } else { node });
        walker.facts.unwrap_or_default()
    }

    fn read_body(&mut self, arguments: Option<&Arguments>) {
        let Some(written) = self.world.written(self.routine.code) else {
            let declared = calls::run_declared(&mut self.cx());
            return self.record(|facts| *facts = declared);
        };
        (self.lexical, self.captured, self.params) = (written.lexical, written.captured, written.params);
        self.receive(arguments);
        self.block_exits.push(Default::default());
        let last = self.eval(written.body);
        let next = self.block_exits.pop().unwrap_or_default().0;
        let returns = last.or(&self.returns).or(&next);
        self.store.hand_out(Output::Result, &returns);
    }

    fn record(&mut self, add: impl FnOnce(&mut Facts)) {
        if let Some(facts) = &mut self.facts {
            add(facts);
        }
    }
}
