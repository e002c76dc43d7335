//! What Rails runs, and in which order, when a record is saved, a job performed or a mail built.

use super::callbacks::{Callback, Cascade, Hook};
use super::{Cause, EntryId, FieldId, Plan, Rails, Role, Verb};
use crate::Name;
use crate::document::FilterKind;
use crate::program::{MethodId, NamespaceId, Program};

/// What the `perform` of a `Sidekiq::IterableJob` calls.
const ITERATION: &[&str] =
    &["build_enumerator", "on_start", "on_resume", "around_iteration", "each_iteration", "on_stop", "on_complete"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sequence {
    Create {
        validate: bool,
    },
    Update {
        validate: bool,
    },
    Destroy,
    Touch,
    /// In this context, or in either of `create` and `update`.
    Validate(Option<Name>),
    /// A method inside the callbacks of this chain: a job's `perform`, a mailer's action.
    Wrapped {
        chain: Name,
        method: Name,
    },
    /// A chain that a stub declares, such as the callbacks of a state machine's event.
    Hooks(Name),
    /// The hooks of a task, a schedule or another entry point that is no method.
    Entry(EntryId),
    /// What GraphQL-Ruby calls to resolve a field.
    Field(FieldId),
    /// The same for each field of a type, which stands this many types below a root field.
    Selection(u8),
}

#[derive(Clone, Debug)]
pub enum Stage {
    Run(Callback),
    Transaction(Vec<Stage>),
}

impl Stage {
    pub fn callbacks(&self) -> Vec<&Callback> {
        match self {
            Self::Run(callback) => vec![callback],
            Self::Transaction(stages) => stages.iter().flat_map(Self::callbacks).collect(),
        }
    }
}

impl Rails {
    /// What a step of this sequence is called.
    pub fn sequence_name(&self, sequence: Sequence) -> Name {
        match sequence {
            Sequence::Create { validate: true } => "create".into(),
            Sequence::Create { validate: false } => "create without validation".into(),
            Sequence::Update { validate: true } => "update".into(),
            Sequence::Update { validate: false } => "update without validation".into(),
            Sequence::Destroy => "destroy".into(),
            Sequence::Touch => "touch".into(),
            Sequence::Validate(None) => "validate".into(),
            Sequence::Validate(Some(context)) => format!("validate on {context}").into(),
            Sequence::Wrapped { chain, method } if chain == "deliver" => format!("deliver {method}").into(),
            Sequence::Wrapped { method, .. } => method,
            Sequence::Hooks(chain) => chain,
            Sequence::Entry(id) => self.entries[id].name,
            Sequence::Field(id) => self.graphql[id].name,
            Sequence::Selection(_) => "fields".into(),
        }
    }

    pub fn stages(&self, program: &Program, class: NamespaceId, sequence: Sequence) -> Vec<Stage> {
        let builder = Builder { rails: self, program, class };
        match sequence {
            Sequence::Create { validate } => builder.save("create", Verb::Insert, validate),
            Sequence::Update { validate } => builder.save("update", Verb::Update, validate),
            Sequence::Destroy => {
                let delete = [builder.write(Verb::Delete), builder.around("counter", &[], vec![])].concat();
                builder.committed("destroy", builder.around("destroy", &[], delete))
            }
            Sequence::Touch => builder.committed("update", builder.around("touch", &[], builder.write(Verb::Update))),
            Sequence::Validate(None) => builder.validation(&["create", "update"]),
            Sequence::Validate(Some(context)) => builder.validation(&[&context]),
            Sequence::Wrapped { chain, method } => builder.wrapped(chain, method),
            Sequence::Hooks(chain) => run(self.stub_chain(program, class, chain)),
            Sequence::Entry(id) if let Plan::Hooks(hooks) = &self.entries[id].plan => run(hooks.clone()),
            Sequence::Entry(_) | Sequence::Field(_) | Sequence::Selection(_) => vec![],
        }
    }

    /// Whether the class declares anything that makes its sequences differ from its superclass's.
    pub fn has_own_callbacks(&self, class: NamespaceId) -> bool {
        self.class(class).is_some_and(|facts| !facts.declarations.is_empty())
    }
}

fn run(callbacks: Vec<Callback>) -> Vec<Stage> {
    callbacks.into_iter().map(Stage::Run).collect()
}

struct Builder<'a> {
    rails: &'a Rails,
    program: &'a Program,
    class: NamespaceId,
}

impl Builder<'_> {
    /// The chain's callbacks around `inner`. One with `on:` or `except_on:` stays only if it runs for one of `events`.
    fn around(&self, chain: &str, events: &[&str], inner: Vec<Stage>) -> Vec<Stage> {
        let mut chain = self.rails.chain(self.program, self.class, chain);
        chain.callbacks.retain_mut(|callback| {
            if let Hook::Cascade(id, Cascade::Autosave) = callback.hook {
                return self.rails[id].autosave() != Some(false);
            }
            if callback.on.is_none() && events.is_empty() {
                return true;
            }
            let named: Vec<_> = events.iter().copied().filter(|event| callback.runs_on(event)).collect();
            if named.len() < events.len() {
                callback
                    .conditions
                    .push(super::Condition::from_text(format!("if it is validated for {}", named.join(" or ")).into()));
            }
            !named.is_empty()
        });
        let (before, after) = chain.in_order();
        [run(before), inner, run(after)].concat()
    }

    fn write(&self, verb: Verb) -> Vec<Stage> {
        run(vec![Callback::new(
            FilterKind::Before,
            Cause::Write,
            Hook::Write(self.rails.write(self.program, verb, self.class)),
        )])
    }

    fn validation(&self, events: &[&str]) -> Vec<Stage> {
        self.around("validation", events, self.around("validate", events, vec![]))
    }

    fn save(&self, event: &str, verb: Verb, validate: bool) -> Vec<Stage> {
        let counters = self.around("counter", &[], vec![]);
        let write = self.around(
            event,
            &[],
            [self.overrides(&[&format!("_{event}_record")]), self.write(verb), counters].concat(),
        );
        let validation =
            if validate { [self.overrides(&["valid?"]), self.validation(&[event])].concat() } else { vec![] };
        self.committed(
            event,
            [validation, self.overrides(&["create_or_update"]), self.around("save", &[], write)].concat(),
        )
    }

    /// Methods of Active Record that the app has wrapped in its own.
    fn overrides(&self, names: &[&str]) -> Vec<Stage> {
        self.defined(names, FilterKind::Around, "override".into())
    }

    /// Those of these methods that the app defines.
    fn defined(&self, names: &[&str], kind: FilterKind, cause: Cause) -> Vec<Stage> {
        let ancestors = self.program.linearize(self.class.instances());
        let defined =
            names.iter().filter_map(|&name| Some((name, self.program.find_in(&ancestors, name.into())?.method)));
        let callback = |(name, method): (&str, MethodId)| Callback {
            place: Some(self.program[method].place),
            ..Callback::new(kind, cause, Hook::Method(name.into()))
        };
        run(defined.map(callback).collect())
    }

    fn includes(&self, module: &str) -> bool {
        self.program.linearize(self.class.instances()).iter().any(|side| self.program[side.namespace].name == module)
    }

    fn committed(&self, event: &str, inner: Vec<Stage>) -> Vec<Stage> {
        let inside = [inner, self.around("before_commit", &[event], vec![])].concat();
        let mut rollback = self.around("rollback", &[event], vec![]);
        for stage in &mut rollback {
            if let Stage::Run(callback) = stage {
                callback.conditions.insert(0, super::Condition::from_text("if rolled back".into()));
            }
        }
        [vec![Stage::Transaction(inside)], self.around("commit", &[event], vec![]), rollback].concat()
    }

    fn wrapped(&self, chain: Name, method: Name) -> Vec<Stage> {
        let main = run(vec![Callback::new(FilterKind::Before, Cause::Main, Hook::Method(method))]);
        match self.rails.role(self.class) {
            Role::Mailer => {
                let filters = self.rails.filters(self.program, self.class, method);
                let delivery = if chain == "deliver" { self.around(&chain, &[], vec![]) } else { vec![] };
                [self.overrides(&["process"]), run(filters.before), main, run(filters.after), delivery].concat()
            }
            Role::Worker if self.includes("Sidekiq::IterableJob") => {
                self.defined(ITERATION, FilterKind::Before, Cause::Main)
            }
            _ => self.around(&chain, &[], main),
        }
    }
}
