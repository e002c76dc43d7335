//! Replays class bodies, hooks and the app's own macros on literal values, under a step limit.
//!
//! Nothing of the app really runs: what cannot be worked out is `Value::Unknown`, and under an unknown
//! condition both branches are replayed, with the condition noted as a doubt.

mod calls;
mod collections;
mod definitions;
mod expressions;
mod modules;
mod objects;
mod scalars;
mod variables;

use std::sync::Arc;

pub use modules::Mixin;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::declarations::{Autoloads, declare_all};
use super::model::*;
use super::value::Value;
use crate::Name;
use crate::syntax::{File, Jump, Kind, Node};
use crate::workers::Interrupt;

/// Expressions replayed for one file, with the macros that it calls.
const MAX_STEPS: u32 = 300_000;
/// Calls, blocks and loads inside one another.
const MAX_DEPTH: u32 = 400;
/// The cost of reaching that depth. A recursion that branches reaches it again and again, and so soon ends.
const STEPS_FOR_DEPTH: usize = 5_000;

/// Gives meaning to calls that the app does not define.
pub trait Macros: Sized {
    /// None leaves the call to Ruby's own methods.
    fn call(evaluator: &mut Evaluator<Self>, call: &Invocation) -> Option<Value>;

    /// Hears of a call that neither the app, the macros nor Ruby answered.
    fn unanswered(_eval: &mut Evaluator<Self>, _call: &Invocation) {}
}

/// A call with its receiver and arguments worked out. Keywords are a hash at the end of `args`.
#[derive(Clone, Debug)]
pub struct Invocation {
    pub receiver: Value,
    pub name: Name,
    pub args: Vec<Value>,
    pub block: Option<ClosureId>,
    pub place: Place,
    /// What a bare `private` has set where the call stands.
    pub visibility: Visibility,
}

impl Invocation {
    pub fn new(receiver: Value, name: &str, args: Vec<Value>, place: Place) -> Self {
        Self { receiver, name: name.into(), args, block: None, place, visibility: Visibility::Public }
    }

    pub fn arg(&self, index: usize) -> Value {
        self.args.get(index).cloned().unwrap_or(Value::Nil)
    }

    /// The hash at the end of the arguments, or an empty one.
    pub fn options(&self) -> Value {
        self.args.last().filter(|last| last.is_hash()).cloned().unwrap_or_else(|| Value::hash([]))
    }

    pub fn option(&self, key: &str) -> Option<Value> {
        self.args.last()?.get(key)
    }

    /// The arguments before the options, with arrays opened.
    pub fn positional(&self) -> Vec<Value> {
        let count = self.args.len() - usize::from(self.args.last().is_some_and(Value::is_hash));
        self.args[..count].iter().flat_map(Value::flattened).collect()
    }

    /// The strings and symbols among the positional arguments.
    pub fn names(&self) -> Vec<Name> {
        self.positional().iter().filter_map(Value::name).collect()
    }

    /// Another call from the same place.
    pub fn to(&self, receiver: Value, name: &str, args: Vec<Value>) -> Self {
        Self { receiver, name: name.into(), args, block: None, ..*self }
    }
}

pub struct Evaluator<M> {
    pub program: Program,
    pub macros: M,
    interrupt: Interrupt,
    autoloads: Autoloads,
    loaded: Vec<bool>,
    /// Steps spent on each file's calls after every file was loaded.
    late_steps: FxHashMap<FileId, u32>,
    ancestors: FxHashMap<Side, Arc<[Side]>>,
    run: Run,
    objects: objects::Objects,
    depth: u32,
    /// Calls on a class that nothing answered. A file that loads later may still define them.
    unanswered: Vec<Invocation>,
}

/// The state of one file's replay. A file that is loaded on demand starts with its own.
#[derive(Default)]
struct Run {
    steps: u32,
    /// Where a limit was reached.
    cut_at: Option<Place>,
    doubts: Vec<Name>,
    /// The outermost call of an app's method that is still running.
    origin: Option<Place>,
    /// The innermost call that is still running. All that a stub declares stands there.
    caller: Option<Place>,
}

/// Why an expression gave no value.
enum Exit {
    Jump(Jump, Value),
    Limit,
}

type Outcome = Result<Value, Exit>;

impl<M: Macros> Evaluator<M> {
    /// `files` must be in path order.
    pub fn new(files: Vec<Arc<File>>, macros: M, interrupt: Interrupt) -> Self {
        let mut program = Program { real_files: files.len(), files, ..Program::default() };
        let object = program.add_namespace(Namespace {
            name: "Object".into(),
            is_class: true,
            foreign: true,
            ..Namespace::default()
        });
        program.set_constant(object, "Object".into(), object.into());
        program.lexicals.push(Lexical { side: object.instances(), outer: None });
        let autoloads = declare_all(&mut program);
        modules::declare_core(&mut program);
        let (loaded, ancestors) = (vec![false; program.real_files], FxHashMap::default());
        Self {
            program,
            macros,
            interrupt,
            autoloads,
            loaded,
            late_steps: FxHashMap::default(),
            ancestors,
            run: Run::default(),
            objects: Default::default(),
            depth: 0,
            unanswered: vec![],
        }
    }

    /// Replays a file at the top level, once.
    pub fn load(&mut self, file: FileId) {
        if self.depth >= MAX_DEPTH / 2 || std::mem::replace(&mut self.loaded[file.index()], true) {
            return;
        }
        self.apart(|this| this.run_file(file, Value::Object(NamespaceId::OBJECT)));
    }

    /// Runs a block that was put off, under a limit of its own.
    pub fn run_apart(&mut self, block: ClosureId) {
        self.apart(|this| this.call_block(block, None, &[]));
    }

    /// Replays a file as `instance_eval` would.
    pub fn run_file(&mut self, file: FileId, self_value: Value) {
        let mut frame = self.frame(file, LexicalId::TOP, self_value);
        let tree = self.program[file].clone();
        self.enter(&tree.root, &mut frame).ok();
    }

    /// Replays a script whose top-level methods go to `host`, so that the app's own objects do not inherit them.
    pub fn load_script(&mut self, file: FileId, host: NamespaceId) {
        if std::mem::replace(&mut self.loaded[file.index()], true) {
            return;
        }
        let mut frame = Frame { definee: host.instances(), ..self.frame(file, LexicalId::TOP, host.into()) };
        let tree = self.program[file].clone();
        self.apart(|this| this.enter(&tree.root, &mut frame).ok());
    }

    /// A block of Ruby that stands as text at this line of any file.
    pub fn block_of_text(&mut self, path: Name, line: u32, code: &str, host: NamespaceId) -> Option<ClosureId> {
        let file = Arc::new(File::parse_from_line(path, format!("-> {{ {code}\n}}").as_bytes().into(), line));
        self.program.files.push(file.clone());
        let mut frame = self.frame(FileId(self.program.files.len() as u32 - 1), LexicalId::TOP, host.into());
        self.apart(|this| this.enter(&file.root, &mut frame).ok())?.closure()
    }

    /// The conditions that could not be decided on the way to the current call, such as `if Rails.env.test?`.
    pub fn doubts(&self) -> &[Name] {
        &self.run.doubts
    }

    /// Where the class body stands that led to `call`, which may be inside one of the app's macros.
    pub fn origin(&self, call: &Invocation) -> Place {
        self.run.origin.unwrap_or(call.place)
    }

    /// Applies what only became possible once every file was loaded.
    pub fn settle(&mut self) {
        self.apply_mixins_in_methods();
        loop {
            let waiting = std::mem::take(&mut self.unanswered);
            let (ready, waiting): (Vec<_>, _) = waiting.into_iter().partition(|call| self.app_method(call).is_some());
            self.unanswered = waiting;
            if ready.is_empty() {
                return;
            }
            ready.iter().for_each(|call| drop(self.late(call.place.file, |this| this.invoke(call))));
        }
    }

    /// `Order.include Audit` inside a method counts, although nothing here may call that method.
    fn apply_mixins_in_methods(&mut self) {
        let found = self.program.methods.par_iter_mut().filter_map(|method| match &method.body {
            Body::Def(def, lexical) if def.body.any(is_literal_mixin) => {
                method.was_replayed = true;
                Some((def.clone(), *lexical, method.place.file))
            }
            _ => None,
        });
        for (def, lexical, file) in found.collect::<Vec<_>>() {
            def.body.walk(&mut |node| {
                if is_literal_mixin(node) {
                    let mut frame = self.frame(file, lexical, Value::Unknown);
                    self.late(file, |this| this.enter(node, &mut frame).ok());
                }
            });
        }
    }

    /// The late calls of one file share a limit, or each of many could use up a whole one.
    fn late<T>(&mut self, file: FileId, work: impl FnOnce(&mut Self) -> T) -> T {
        self.apart(|this| {
            this.run.steps = this.late_steps.get(&file).copied().unwrap_or_default();
            let result = work(this);
            this.late_steps.insert(file, this.run.steps);
            result
        })
    }

    fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, were_open) = (std::mem::take(&mut self.run), std::mem::take(&mut self.objects.are_open));
        let result = work(self);
        self.objects.are_open = were_open;
        if let Some(place) = std::mem::replace(&mut self.run, outer).cut_at {
            let message = "a macro or a loop here does not end within the limits, so what follows it may be missing";
            self.program.diagnose("limit", message.into(), place);
        }
        result
    }

    /// Evaluates a body one level deeper. Doubts raised inside end with it.
    fn enter(&mut self, body: &Node, frame: &mut Frame) -> Outcome {
        if self.depth >= MAX_DEPTH || self.interrupt.is_set() {
            self.run.cut_at.get_or_insert(Place { file: frame.file, line: body.line });
            self.charge(STEPS_FOR_DEPTH);
            return Err(Exit::Limit);
        }
        let doubts = self.run.doubts.len();
        self.depth += 1;
        let outcome = self.eval(body, frame);
        self.depth -= 1;
        let may_have_left = self.run.doubts.len() > doubts;
        self.run.doubts.truncate(doubts);
        if may_have_left { Ok(Value::Unknown) } else { outcome }
    }

    /// Counts work against the limit. Past it, definitions are still read but no app method runs.
    fn spend(&mut self, steps: usize, place: Place) -> Result<(), Exit> {
        self.charge(steps);
        if self.run.steps > MAX_STEPS {
            self.run.cut_at.get_or_insert(self.run.origin.unwrap_or(place));
            return Err(Exit::Limit);
        }
        Ok(())
    }

    /// For work that is done even past the limit if it is too small to cost a step.
    fn spend_if_any(&mut self, steps: usize, place: Place) -> Result<(), Exit> {
        if steps == 0 { Ok(()) } else { self.spend(steps, place) }
    }

    /// Counts work that cannot be refused.
    fn charge(&mut self, steps: usize) {
        self.run.steps = self.run.steps.saturating_add(steps.try_into().unwrap_or(u32::MAX));
    }

    /// Uses up the limit, for a macro handler that has met one of its own.
    pub fn give_up(&mut self, place: Place) {
        self.spend(usize::MAX, place).ok();
    }

    fn frame(&mut self, file: FileId, lexical: LexicalId, self_value: Value) -> Frame {
        let (scope, definee) = (self.new_scope(None), self.program[lexical].side);
        let (visibility, args) = (Visibility::Public, Arc::default());
        Frame {
            file,
            lexical,
            scope,
            self_value,
            definee,
            visibility,
            module_function: false,
            method: None,
            args,
            block: None,
        }
    }

    fn new_scope(&mut self, outer: Option<ScopeId>) -> ScopeId {
        self.program.scopes.push(Scope { locals: vec![], outer });
        ScopeId(self.program.scopes.len() as u32 - 1)
    }

    pub fn ancestors(&mut self, side: Side) -> Arc<[Side]> {
        if let Some(known) = self.ancestors.get(&side) {
            return known.clone();
        }
        let ancestors: Arc<[Side]> = self.program.linearize(side).into();
        self.charge(ancestors.len().pow(2) / 256);
        self.ancestors.insert(side, ancestors.clone());
        ancestors
    }

    pub fn find_method(&mut self, side: Side, name: Name) -> Option<Entry> {
        let ancestors = self.ancestors(side);
        self.program.find_in(&ancestors, name)
    }
}

fn is_literal_mixin(node: &Node) -> bool {
    let Some(call) = node.as_call() else { return false };
    let is_constant = |node: &Node| matches!(node.kind, Kind::Const(_));
    let (name, modules) = match call.args.split_first() {
        Some((first, rest)) if call.name == "send" => (first.literal_name().unwrap_or_default(), rest),
        _ => (call.name, &call.args[..]),
    };
    matches!(name.as_str(), "include" | "prepend" | "extend")
        && call.receiver.as_ref().is_some_and(is_constant)
        && !modules.is_empty()
        && modules.iter().all(is_constant)
}
