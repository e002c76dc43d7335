//! Reads one routine's body in statement order, giving each expression a type and each call its facts.

mod call_cx;
mod callees;
mod changes;
mod conditions;
mod env;
mod expressions;
mod fields;
mod gaps;
mod invocations;
mod knowledge;
mod lambdas;
mod loops;
mod parameters;
mod templates;
mod variables;

pub(super) use call_cx::CallCx;
pub(super) use callees::{Entered, Invocation};
use env::Env;
use indexmap::IndexMap;
use knowledge::Knowledge;
pub(super) use parameters::distribute;
use rustc_hash::FxBuildHasher;

use super::calls;
use super::context::{Context, ContextId, Outputs, Scene, Solver};
use super::facts::{Arguments, Code, Facts, Routine};
use super::store::{Store, Use};
use super::tables::Output;
use super::types::{Atom, Loading, Origin, Receiver, Row, State, Type, Via};
use super::world::World;
use crate::Name;
use crate::program::{Body, ClosureId, FileId, LexicalId, NamespaceId, ScopeId};
use crate::rails::{Generated, Role};
use crate::syntax::{CallId, Kind, Node, Param};

pub(super) struct Walker<'s, 'a> {
    world: &'a World,
    knowledge: Knowledge<'s, 'a>,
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
    /// The written call that is being worked out.
    call: Option<CallId>,
    line: u32,
    scene: Scene,
    /// The code is the value of a `||=`, which later rounds of a loop do not work out again.
    is_memoised: bool,
    /// The routines that are entered now run later, from a queue, and so take no context.
    is_deferring: bool,
    /// The code is an argument of a call with `&.`.
    is_optional: bool,
    /// What `suppress` and `no_touching` have switched off here.
    muted: Type,
    /// Locals that hold a hash or a list which this routine wrote, so that changing it changes no caller's.
    own_collections: Vec<Name>,
    /// In a context, the instances that it has called and what it hands to its own callers.
    callees: IndexMap<(ContextId, Use), Outputs, FxBuildHasher>,
    outputs: Outputs,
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

    pub fn template(&self, code: Code) -> Option<&crate::rails::Template> {
        if let Code::Method(method) = code { self.rails.views.templates.of(method) } else { None }
    }

    pub(super) fn is_scope(&self, code: Code) -> bool {
        matches!(code, Code::Method(method) if matches!(self.rails.generated(method), Some(Generated::Scope)))
    }

    pub(super) fn self_type(&self, routine: Routine) -> Type {
        let class = routine.receiver.class();
        match (routine.code, self.rails.extended_by(class)) {
            (code, _) if self.is_scope(code) => Atom::Relation(class, None).into(),
            (_, Some(id)) if !self.rails[id].targets.is_empty() => self.rails[id]
                .targets
                .iter()
                .map(|&target| Type::from(Atom::Relation(target, Some(Via::of(id, Row::Either, Origin::ANY)))))
                .collect(),
            (Code::Method(method), _)
                if self.program[method].name == "initialize" && self.role(routine.receiver) == Role::Model =>
            {
                Atom::Object(routine.receiver, State::NEW).into()
            }
            _ => Atom::Object(routine.receiver, State::UNKNOWN).into(),
        }
    }
}

impl<'s, 'a> Walker<'s, 'a> {
    fn new(knowledge: Knowledge<'s, 'a>, routine: Routine) -> Self {
        let world = match &knowledge {
            Knowledge::App(store) => store.world,
            Knowledge::Flow(solver) => solver.world(),
        };
        Self {
            world,
            knowledge,
            routine,
            self_type: world.self_type(routine),
            lexical: LexicalId::TOP,
            captured: None,
            params: &[],
            env: Env::default(),
            returns: Type::default(),
            block_exits: vec![],
            rescuing: vec![],
            call: None,
            line: 0,
            scene: Scene::default(),
            is_memoised: false,
            is_deferring: false,
            is_optional: false,
            muted: Type::default(),
            own_collections: vec![],
            callees: IndexMap::default(),
            outputs: Outputs::default(),
            attempts: None,
            repeating: false,
            indirections: 0,
            work: 0,
            facts: None,
        }
    }

    /// Tells the store what the routine passes on and gives. Gives the work that this took.
    pub fn walk(store: &'s mut Store<'a>, routine: Routine) -> usize {
        let mut walker = Self::new(Knowledge::App(store), routine);
        walker.read_body(None);
        walker.work
    }

    pub fn facts_of(store: &'s mut Store<'a>, routine: Routine) -> Facts {
        let mut walker = Self { facts: Some(Facts::default()), ..Self::new(Knowledge::App(store), routine) };
        walker.read_body(None);
        walker.facts.unwrap_or_default()
    }

    /// Reads the routine for one context. Also gives the work that this took.
    pub fn specialise(solver: &'s mut Solver<'a>, context: &Context) -> (Facts, Outputs, usize) {
        let walker = Self::new(Knowledge::Flow(solver), context.routine);
        // A scope and an association's extension run on a relation, whatever they are called on.
        let self_type = if walker.self_type.has_objects() { context.own } else { walker.self_type };
        let mut walker =
            Self { facts: Some(Facts::default()), self_type, muted: context.muted, scene: context.scene, ..walker };
        walker.env.inserted = context.inserted;
        walker.read_body(Some(&context.params));
        walker.hand_out_statuses();
        (walker.facts.unwrap_or_default(), walker.outputs, walker.work)
    }

    pub fn facts_with_subjects(store: &'s mut Store<'a>, routine: Routine) -> Facts {
        let facts = Some(Facts { subjects: Some(Default::default()), ..Facts::default() });
        let mut walker = Self { facts, ..Self::new(Knowledge::App(store), routine) };
        walker.read_body(None);
        walker.facts.unwrap_or_default()
    }

    pub fn facts_in(store: &'s mut Store<'a>, node: &Node) -> Facts {
        let routine = Routine {
            code: Code::Request(Name::default()),
            receiver: Receiver::exactly(NamespaceId::OBJECT.instances()),
        };
        let mut walker = Self {
            facts: Some(Facts::default()),
            self_type: Type::unknown(),
            ..Self::new(Knowledge::App(store), routine)
        };
        walker.eval(if let Kind::Def(def) = &node.kind { &def.body } else { node });
        walker.facts.unwrap_or_default()
    }

    fn read_body(&mut self, params: Option<&[Type]>) {
        let Some(written) = self.world.written(self.routine.code) else {
            let args = match params {
                Some([given]) if let (Some(Atom::Tuple(items)), false) = (given.only(), given.unknown) => {
                    Arguments::of(items.get().iter().copied())
                }
                _ => Arguments::elsewhere(),
            };
            let declared = calls::run_declared(&mut self.cx(), &args);
            return self.record(|facts| *facts = declared);
        };
        (self.lexical, self.captured, self.params) = (written.lexical, written.captured, written.params);
        self.receive(params);
        self.receive_locals();
        if self.facts.is_some() && self.self_type.has_relation() && self.world.is_scope(self.routine.code) {
            // The caller adds what the scope joins and preloads to what its own relation has.
            self.self_type = self.self_type.with_loading(Loading::fresh(None));
        }
        self.block_exits.push(Default::default());
        let last = self.eval(written.body);
        let next = self.block_exits.pop().unwrap_or_default().0;
        let last = if self.env.ended && self.has_context() { Type::default() } else { last };
        self.hand_out(Output::Result, &self.current(&last.or(&self.returns).or(&next)));
    }

    fn record(&mut self, add: impl FnOnce(&mut Facts)) {
        if let Some(facts) = &mut self.facts {
            add(facts);
        }
    }
}
