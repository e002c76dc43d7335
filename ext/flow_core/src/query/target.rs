//! What the target of `reach` names, and which steps and operations of a flow are it.

use rustc_hash::FxHashSet;

use crate::document::query::Position;
use crate::document::{Operation, Step};
use crate::flow::{Flows, file_and_line, nearest, unquoted};
use crate::infer::{Code, Routine};
use crate::program::{MethodId, NamespaceId};
use crate::rails::Sequence;
use crate::{Error, Name, Result};

const FORMS: &str = "A target is Class#method, Class.method, a class, a job, table:NAME or FILE:LINE.";

pub struct Target {
    pub name: String,
    subject: Subject,
    /// The classes on which it must run. None when any will do.
    family: Option<Family>,
    /// The refusal to give if no flow has it, where only the flows can show that it exists.
    pub unknown: Option<Error>,
}

enum Subject {
    Method {
        name: Name,
        position: Position,
    },
    /// A model's create, update or destroy, or an action without a `def`.
    Generated(Name),
    /// With whatever a module or a parent defines for its users.
    Class(Name),
    Table(Name),
    /// A line outside any `def`, such as a callback's declaration or a line of a scope.
    Line(Position),
}

struct Family {
    /// The class and its descendants.
    own: FxHashSet<Name>,
    parents: FxHashSet<Name>,
}

impl Target {
    pub fn parse(flows: &Flows, written: &str) -> Result<Self> {
        let text = unquoted(written);
        let table =
            text.split_once(':').filter(|(word, rest)| word.eq_ignore_ascii_case("table") && !rest.starts_with(':'));
        if let Some((_, table)) = table {
            return Ok(Self::table(flows, table.trim()));
        }
        if let Some((path, line)) = file_and_line(text) {
            return Self::line(flows, path, line);
        }
        if text.is_empty() || text.ends_with(".rb") {
            return Err(Error::Invalid(format!("{text:?} is not a target. {FORMS}")));
        }
        if text.contains(['#', '.', '/']) {
            return Ok(Self::routine(flows, flows.entry(text)?.routine));
        }
        if text.starts_with(char::is_lowercase) {
            return Err(Error::NotFound(format!("{text} names no class. {FORMS}")));
        }
        let class = flows.class(text, None)?;
        let name = flows.world().name(class);
        Ok(Self::new(name.to_string(), Subject::Class(name), Some(Family::of(flows, class))))
    }

    fn new(name: String, subject: Subject, family: Option<Family>) -> Self {
        Self { name, subject, family, unknown: None }
    }

    /// A model's name stands for its table.
    fn table(flows: &Flows, written: &str) -> Self {
        let world = flows.world();
        let tables = || world.program.namespace_ids().filter_map(|class| world.rails.table(class));
        let known = tables()
            .find(|table| *table == written)
            .or_else(|| world.rails.table(world.program.namespace_named(written)?))
            .or_else(|| tables().find(|table| table.eq_ignore_ascii_case(written)));
        let unknown = known.is_none().then(|| {
            let near = nearest(written, tables().map(|table| table.to_string()));
            Error::NotFound(format!("No model of the app has the table {written:?}.{near} Write it as table:orders."))
        });
        let table = known.unwrap_or(written.into());
        Self { unknown, ..Self::new(format!("table:{table}"), Subject::Table(table), None) }
    }

    fn line(flows: &Flows, path: &str, line: u32) -> Result<Self> {
        let file = flows.world().program[flows.file(path)?].path;
        Ok(match flows.method_at(path, line) {
            Ok(method) => Self::method(flows, method, None),
            Err(refusal) => {
                let subject = Subject::Line(Position { file_path: Some(file), line: Some(line) });
                Self { unknown: Some(refusal), ..Self::new(format!("{file}:{line}"), subject, None) }
            }
        })
    }

    fn routine(flows: &Flows, routine: Routine) -> Self {
        let (world, side) = (flows.world(), routine.receiver.side);
        let method = match routine.code {
            Code::Method(method) => Some(method),
            Code::Request(name) | Code::Sequence(Sequence::Wrapped { method: name, .. }) => {
                world.find(side, name).map(|entry| entry.method).filter(|&it| world.written(Code::Method(it)).is_some())
            }
            _ => None,
        };
        if let Some(method) = method {
            return Self::method(flows, method, Some(side.namespace));
        }
        let name = flows.body(routine).heading.method.unwrap_or_default();
        let family = Some(Family::of(flows, side.namespace));
        Self::new(format!("{}#{name}", world.name(side.namespace)), Subject::Generated(name), family)
    }

    /// Asked of a class that only inherits it, a method counts where it runs on that class.
    fn method(flows: &Flows, id: MethodId, asked_of: Option<NamespaceId>) -> Self {
        let program = &flows.world().program;
        let method = &program[id];
        let heir = asked_of.filter(|&class| class != method.owner.namespace);
        let class = program[heir.unwrap_or(method.owner.namespace)].name;
        let position = Position { file_path: Some(program[method.place.file].path), line: Some(method.place.line) };
        Self::new(
            format!("{class}{}{}", method.owner.sign(), method.name),
            Subject::Method { name: method.name, position },
            heir.map(|class| Family::of(flows, class)),
        )
    }

    /// None when the step is not the target, and otherwise whether that is certain.
    pub fn is_step(&self, step: &Step) -> Option<bool> {
        let here = Position { file_path: step.file_path, line: step.line };
        let fits = match self.subject {
            Subject::Method { name, position } => step.method == Some(name) && here == position,
            Subject::Generated(name) => {
                step.generated && step.method.is_some_and(|method| method.split(' ').next() == Some(&name))
            }
            Subject::Class(name) if step.owner == Some(name) => return Some(true),
            Subject::Class(_) => true,
            Subject::Line(position) => step.method.is_none() && here == position,
            Subject::Table(_) => false,
        };
        match &self.family {
            _ if !fits => None,
            Some(family) => family.runs(step),
            None => Some(true),
        }
    }

    pub fn is_operation(&self, step: &Step, operation: &Operation) -> bool {
        match self.subject {
            Subject::Table(_) => self.writes(operation).next().is_some(),
            Subject::Line(position) => Position::of(step, operation) == position,
            // A job whose `perform` is a gem's has no step.
            Subject::Class(name) => operation.enqueues.contains(&name) && operation.links().next().is_none(),
            _ => false,
        }
    }

    pub fn writes(&self, operation: &Operation) -> impl Iterator<Item = Name> {
        let is_wanted = |write: &Name| match (&self.subject, write.split_once(' ')) {
            (Subject::Table(wanted), Some((_verb, table))) => *wanted == table,
            _ => false,
        };
        operation.writes.iter().copied().filter(is_wanted)
    }

    pub fn may_hide_behind(&self, operation: &Operation) -> bool {
        matches!(self.subject, Subject::Method { name, .. } if operation.method == Some(name))
            && operation.gap().is_some()
    }
}

impl Family {
    fn of(flows: &Flows, class: NamespaceId) -> Self {
        let world = flows.world();
        let own = world.hierarchy.descendants(class).iter().copied().chain([class]);
        Self {
            own: own.map(|class| world.name(class)).collect(),
            parents: world.program.superclasses(class).map(|class| world.name(class)).collect(),
        }
    }

    /// A parent's record, or a receiver that is marked `+`, may be of this class.
    fn runs(&self, step: &Step) -> Option<bool> {
        let is_open = || {
            let rest = step.id.and_then(|id| id.as_str().strip_prefix(step.unit.as_str())).unwrap_or_default();
            rest.starts_with('+') || step.unit_type == "model" && rest.starts_with('#')
        };
        let is_own = self.own.contains(&step.unit);
        (is_own || self.parents.contains(&step.unit) && is_open()).then_some(is_own)
    }
}
