//! ActiveSupport::Callbacks: the chains behind filters, model callbacks, validations and job callbacks.

use super::associations::AssociationId;
use super::{Cause, Eval, Rails, Sql};
use crate::Name;
use crate::document::FilterKind;
use crate::program::{ClosureId, Invocation, NamespaceId, Place, Program, Value};

#[derive(Clone, Debug)]
pub struct Callback {
    pub kind: FilterKind,
    pub cause: Cause,
    pub hook: Hook,
    pub conditions: Vec<Condition>,
    /// The events or validation contexts that it is limited to.
    pub on: Option<Vec<Name>>,
    pub except_on: Vec<Name>,
    pub place: Option<Place>,
    pub declared_by: Option<NamespaceId>,
    pub passes: Passes,
}

/// What a callback runs.
#[derive(Clone, Debug)]
pub enum Hook {
    Method(Name),
    Block(ClosureId),
    /// This method of a class or an object, which is given the record or the controller.
    Object(Value, Name),
    /// Code of Rails or a gem, with the statuses it can halt a request with.
    Foreign(Name, &'static [u16]),
    /// One of Rails' own validators. It reads the attributes and calls the options that are code.
    Validator {
        attributes: Vec<Name>,
        options: Vec<Hook>,
        /// It asks the table whether another row has the value.
        is_unique: bool,
    },
    Cascade(AssociationId, Cascade),
    /// Saves or destroys an attachment or a rich text, which lives in Rails' own tables.
    Stored {
        owner: NamespaceId,
        name: Name,
        rich_text: bool,
        destroys: bool,
    },
    /// The entry point of this name, as a task's prerequisite is.
    Entry(Name),
    /// Calls `method` with each element of what the method `source` gives.
    ForEach {
        source: Name,
        method: Name,
    },
    /// The SQL statement itself.
    Write(Sql),
}

/// What a callback and its conditions are given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Passes {
    /// A block gets the record or the controller, and a method nothing.
    #[default]
    AsRails,
    /// One value that is not the record, such as an attribute's or a mail.
    Unknown,
    /// Rack's request.
    Request,
    /// What the chain is run with.
    Arguments,
    /// The same, with the record first for a block.
    SubjectAndArguments,
}

/// What saving or destroying a record does to an association.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cascade {
    Autosave,
    Dependent,
    Touch,
    CounterCache,
}

#[derive(Clone, Debug)]
pub struct Condition {
    /// False for `unless:`.
    pub wanted: bool,
    pub test: Test,
}

#[derive(Clone, Debug)]
pub enum Test {
    Method(Name),
    Block(ClosureId),
    Action(Vec<Name>),
    Constant(bool),
    /// Cannot be decided here, and reads like this.
    Text(Name),
}

#[derive(Clone, Debug)]
pub(super) struct Declaration {
    pub chain: Name,
    pub change: Change,
    pub callback: Callback,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Change {
    Append,
    Prepend,
    Skip,
    /// Empties the chain.
    Reset,
}

impl Callback {
    pub fn new(kind: FilterKind, cause: impl Into<Cause>, hook: Hook) -> Self {
        Self {
            kind,
            cause: cause.into(),
            hook,
            conditions: vec![],
            on: None,
            except_on: vec![],
            place: None,
            declared_by: None,
            passes: Passes::default(),
        }
    }

    pub fn method(&self) -> Option<Name> {
        match self.hook {
            Hook::Method(name) => Some(name),
            _ => None,
        }
    }

    pub fn runs_on(&self, event: &str) -> bool {
        let names = |events: &[Name]| events.contains(&event.into());
        self.on.as_deref().is_none_or(names) && !names(&self.except_on)
    }

    fn is_same(&self, other: &Self) -> bool {
        self.kind == other.kind
            && match (&self.hook, &other.hook) {
                (Hook::Method(a), Hook::Method(b)) => a == b,
                (Hook::Object(a, _), Hook::Object(b, _)) => a.equals(b) == Some(true),
                _ => false,
            }
    }

    /// None if it does not run for the action. Otherwise itself, with the conditions that are still open.
    pub fn for_action(&self, action: Name) -> Option<Self> {
        let mut conditions = vec![];
        for condition in &self.conditions {
            match &condition.test {
                Test::Action(actions) if actions.contains(&action) != condition.wanted => return None,
                Test::Constant(holds) if *holds != condition.wanted => return None,
                Test::Action(_) | Test::Constant(_) => {}
                _ => conditions.push(condition.clone()),
            }
        }
        Some(Self { conditions, ..self.clone() })
    }

    /// Such as `if vip? and unless draft?`. None when it always runs.
    pub fn condition_text(&self, program: &Program) -> Option<Name> {
        let describe = |condition: &Condition| {
            let test = match &condition.test {
                Test::Method(text) | Test::Text(text) => *text,
                Test::Block(id) => program[program[*id].frame.file].excerpt(program[*id].block.body.span),
                Test::Action(_) | Test::Constant(_) => return None,
            };
            Some(format!("{} {test}", if condition.wanted { "if" } else { "unless" }))
        };
        let texts: Vec<_> = self.conditions.iter().filter_map(describe).collect();
        (!texts.is_empty()).then(|| texts.join(" and ").into())
    }
}

impl Hook {
    /// `method` is what Rails calls on an object that is given as the callback.
    pub(super) fn of(value: &Value, method: &str) -> Self {
        match value {
            Value::Sym(name) | Value::Str(name) => Self::Method(*name),
            Value::Closure(closure) => Self::Block(*closure),
            Value::Foreign(path) => Self::Foreign(*path, &[]),
            other => Self::Object(other.clone(), method.into()),
        }
    }
}

impl Condition {
    /// From its text, such as `unless Rails.env.test?`.
    pub(super) fn from_text(text: Name) -> Self {
        let (keyword, test) = text.split_once(' ').unwrap_or(("if", &text));
        Self { wanted: keyword != "unless", test: Test::Text(test.into()) }
    }

    pub(super) fn all_in(options: &Value) -> Vec<Self> {
        let unreadable = |key: &str| Test::Text(format!("{key} that could not be read").into());
        let mut conditions = vec![];
        for (key, wanted) in [("only", true), ("except", false)] {
            let actions = options.get(key).filter(|value| value.truth() != Some(false));
            let test = actions
                .map(|actions| actions.names().map_or_else(|| unreadable("the action is in a list"), Test::Action));
            conditions.extend(test.map(|test| Self { wanted, test }));
        }
        for (key, wanted) in [("if", true), ("unless", false)] {
            conditions.extend(options.get(key).iter().flat_map(Value::flattened).map(|value| {
                let test = match value {
                    Value::Sym(name) => Test::Method(name),
                    Value::Closure(closure) => Test::Block(closure),
                    Value::Bool(holds) => Test::Constant(holds),
                    _ => unreadable("a condition"),
                };
                Self { wanted, test }
            }));
        }
        if options.has_unknown_keys() {
            conditions.push(Self { wanted: true, test: unreadable("it meets options") });
        }
        conditions
    }
}

/// The hooks that a macro is given: its arguments, then its block.
pub(super) fn hooks_in(call: &Invocation, object_method: &str) -> Vec<Hook> {
    let given = call.positional().into_iter().chain(call.block.map(Value::Closure));
    given.map(|value| Hook::of(&value, object_method)).collect()
}

/// In one class. Past it, the loop that declares them is ended.
const MOST_CALLBACKS: usize = 5_000;

/// Records one change to a chain, with the conditions of the macro's options.
pub(super) fn declare(eval: &mut Eval, call: &Invocation, chain: &str, change: Change, mut callback: Callback) {
    let Some(class) = call.receiver.namespace() else { return };
    callback.conditions.extend(Condition::all_in(&call.options()));
    callback.conditions.extend(eval.doubts().iter().copied().map(Condition::from_text));
    callback.on = callback.on.or_else(|| call.option("on")?.names());
    callback.except_on = call.option("except_on").and_then(|events| events.names()).unwrap_or_default();
    let place = if change == Change::Skip { eval.origin(call) } else { call.place };
    callback.place = Some(place).filter(|place| !eval.program[place.file].is_stub);
    callback.declared_by = Some(class);
    let prepends = change == Change::Append && call.option("prepend").is_some_and(|it| it.is_true());
    let change = if prepends { Change::Prepend } else { change };
    let declarations = &mut eval.macros.class_mut(class).declarations;
    declarations.push(Declaration { chain: chain.into(), change, callback });
    if declarations.len() > MOST_CALLBACKS {
        eval.give_up(call.place);
    }
}

/// A reset under a condition that cannot be decided leaves the callbacks, since they may still run.
pub(super) fn reset(eval: &mut Eval, call: &Invocation, chain: &str) {
    if eval.doubts().is_empty() {
        let nothing = Callback::new(FilterKind::Before, call.name, Hook::Foreign(call.name, &[]));
        declare(eval, call, chain, Change::Reset, nothing);
    }
}

pub(super) fn kind_named(name: &str) -> Option<FilterKind> {
    match name {
        "before" => Some(FilterKind::Before),
        "around" => Some(FilterKind::Around),
        "after" => Some(FilterKind::After),
        _ => None,
    }
}

/// A chain in the order that Rails stores it.
#[derive(Debug, Default)]
pub struct Chain {
    pub callbacks: Vec<Callback>,
    /// Each skip, with the callback as it stood before.
    pub skips: Vec<(Callback, Callback)>,
}

impl Chain {
    /// What starts before the event, and what runs after it.
    pub fn in_order(self) -> (Vec<Callback>, Vec<Callback>) {
        let (mut after, before): (Vec<_>, Vec<_>) =
            self.callbacks.into_iter().partition(|it| it.kind == FilterKind::After);
        after.reverse();
        (before, after)
    }

    fn apply(&mut self, Declaration { change, callback, .. }: &Declaration) {
        if *change == Change::Reset {
            return self.callbacks.clear();
        }
        let same = self.callbacks.iter().position(|known| known.is_same(callback));
        if *change != Change::Skip {
            same.filter(|_| callback.method().is_some()).map(|position| self.callbacks.remove(position));
            return self
                .callbacks
                .insert(if *change == Change::Prepend { 0 } else { self.callbacks.len() }, callback.clone());
        }
        let Some(position) = same else { return };
        self.skips.push((callback.clone(), self.callbacks[position].clone()));
        if callback.conditions.is_empty() {
            self.callbacks.remove(position);
        } else {
            // Each of a skip's conditions is enough to skip: Rails adds them, reversed, to the callback's own.
            let reversed = callback.conditions.iter().map(|it| Condition { wanted: !it.wanted, test: it.test.clone() });
            self.callbacks[position].conditions.extend(reversed);
        }
    }
}

impl Rails {
    pub fn chain(&self, program: &Program, class: NamespaceId, name: &str) -> Chain {
        let (mut chain, name) = (Chain::default(), Name::new(name));
        let declarations = self.lineage(program, class).flat_map(|facts| &facts.declarations);
        declarations.filter(|it| it.chain == name).for_each(|declaration| chain.apply(declaration));
        chain
    }
}
