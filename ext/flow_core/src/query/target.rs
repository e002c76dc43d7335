//! What the target of `reach` names, and which nodes and operations of a flow are it.

use std::mem::discriminant;

use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::start_of;
use crate::document::query::Position;
use crate::flow::body::Op;
use crate::flow::graph::{Graph, Node};
use crate::flow::summary::effects::Place;
use crate::flow::{Flows, file_and_line, nearest, unquoted};
use crate::infer::{Code, Receiver, Routine};
use crate::program::{MethodId, NamespaceId};
use crate::rails::method_names::is_timestamp;
use crate::rails::{Cause, Role, Sequence, Sql, Verb};
use crate::{Error, Name, Result, syntax};

const FORMS: &str =
    "A target is Class#method, Class.method, a class, a job, table:NAME, column:TABLE.NAME or FILE:LINE.";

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
    /// A model's create, update or destroy, with or without its validations.
    Lifecycle(Sequence),
    Template(Position),
    /// Anything else without a `def`, such as an action that only has a template.
    Generated(Name),
    /// With whatever a module or a parent defines for its users.
    Class(Name),
    /// Its writes, of one kind or to one column if that is given.
    Table {
        table: Name,
        verb: Option<Verb>,
        column: Option<Name>,
    },
    /// The reads of this table.
    Reads(Name),
    /// A line outside any `def`, such as a callback's declaration or a line of a scope.
    Line(Position),
}

struct Family {
    /// The class and its descendants.
    own: FxHashSet<NamespaceId>,
    parents: FxHashMap<NamespaceId, Role>,
}

impl Target {
    pub fn parse(flows: &Flows, written: &str, reads: bool) -> Result<Self> {
        let text = unquoted(written);
        let after = |prefix| {
            text.split_once(':').filter(|(word, rest)| word.eq_ignore_ascii_case(prefix) && !rest.starts_with(':'))
        };
        if let Some((_, table)) = after("table") {
            return Ok(Self::table(flows, table.trim(), reads));
        }
        if let Some((_, column)) = after("column") {
            let refusal =
                format!("Reads are known by table. For each line that names this column, ask callers for {text}.");
            return if reads { Err(Error::Invalid(refusal)) } else { Self::column(flows, column.trim()) };
        }
        if reads {
            return Err(Error::Invalid(format!(
                "Only a table has reads, and {text} is not one. Write it as table:orders."
            )));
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
    fn table(flows: &Flows, written: &str, reads: bool) -> Self {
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
        let subject = if reads { Subject::Reads(table) } else { Subject::Table { table, verb: None, column: None } };
        Self { unknown, ..Self::new(format!("table:{table}"), subject, None) }
    }

    fn column(flows: &Flows, written: &str) -> Result<Self> {
        let refusal = || Error::Invalid(format!("{written:?} names no table. Write it as column:orders.status."));
        let (table, name) = written.rsplit_once(['.', '#']).ok_or_else(refusal)?;
        let (mut target, world) = (Self::table(flows, table, false), flows.world());
        let Subject::Table { table, column, .. } = &mut target.subject else { return Err(refusal()) };
        let models = world.program.namespace_ids().filter(|&class| world.rails.table(class) == Some(*table));
        let known: Vec<Name> = models.filter_map(|class| world.rails.columns(class)).flatten().copied().collect();
        if !known.is_empty() && !known.contains(&name.into()) {
            return Err(Error::NotFound(format!(
                "{table} has no column {name}.{}",
                nearest(name, known.iter().map(Name::to_string))
            )));
        }
        (*column, target.name) = (Some(name.into()), format!("column:{table}.{name}"));
        Ok(target)
    }

    /// Makes a whole table stand for its reads. False for any other target.
    pub fn turn_to_reads(&mut self) -> bool {
        let Subject::Table { table, verb: None, column: None } = self.subject else { return false };
        self.subject = Subject::Reads(table);
        true
    }

    /// The table and the name, if it is a column.
    pub fn as_column(&self) -> Option<(Name, Name)> {
        if let Subject::Table { table, column, .. } = self.subject { Some((table, column?)) } else { None }
    }

    /// Keeps one kind of write.
    pub fn narrow_to(&mut self, wanted: Verb) -> Result<()> {
        let Subject::Table { verb, .. } = &mut self.subject else {
            return Err(Error::Invalid(format!(
                "{} is a kind of write, so it needs a table. Write the target as table:orders.",
                wanted.word()
            )));
        };
        *verb = Some(wanted);
        Ok(())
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
        let subject = match routine.code {
            Code::Sequence(sequence @ (Sequence::Create { .. } | Sequence::Update { .. } | Sequence::Destroy)) => {
                Subject::Lifecycle(sequence)
            }
            _ => Subject::Generated(name),
        };
        Self::new(format!("{}#{name}", world.name(side.namespace)), subject, family)
    }

    /// Asked of a class that only inherits it, a method counts where it runs on that class.
    fn method(flows: &Flows, id: MethodId, asked_of: Option<NamespaceId>) -> Self {
        let program = &flows.world().program;
        let method = &program[id];
        if let Some(template) = flows.world().template(Code::Method(id)) {
            let start = Position { file_path: Some(template.path), line: Some(1) };
            return Self::new(template.path.to_string(), Subject::Template(start), None);
        }
        let heir = asked_of.filter(|&class| class != method.owner.namespace);
        let class = program[heir.unwrap_or(method.owner.namespace)].name;
        let position = Position { file_path: Some(program[method.place.file].path), line: Some(method.place.line) };
        Self::new(
            format!("{class}{}{}", method.owner.sign(), method.name),
            Subject::Method { name: method.name, position },
            heir.map(|class| Family::of(flows, class)),
        )
    }

    /// None when the node is not the target, and otherwise whether that is certain.
    pub fn is_node(&self, node: &Node) -> Option<bool> {
        let heading = &node.body.heading;
        let fits = match self.subject {
            Subject::Method { name, position } => heading.method == Some(name) && start_of(heading) == position,
            Subject::Lifecycle(wanted) => {
                matches!(node.routine.code, Code::Sequence(it) if discriminant(&it) == discriminant(&wanted))
            }
            Subject::Template(start) => heading.is_template && start_of(heading) == start,
            Subject::Generated(name) => heading.generated && heading.method == Some(name),
            Subject::Class(name) if heading.owner == Some(name) => return Some(true),
            Subject::Class(_) => true,
            Subject::Line(position) => heading.method.is_none() && start_of(heading) == position,
            Subject::Table { .. } | Subject::Reads(_) => false,
        };
        match &self.family {
            _ if !fits => None,
            Some(family) => family.runs_on(node.routine.receiver),
            None => Some(true),
        }
    }

    /// False where the node's flat lists show that none of its operations is the target.
    pub fn may_stand_in(&self, node: &Node) -> bool {
        match self.subject {
            Subject::Table { table, .. } => node.body.writes.iter().any(|sql| sql.table == table),
            Subject::Reads(table) => node.body.reads.contains(&table),
            Subject::Class(name) => node.body.enqueues.contains(&name),
            // A filter or a callback may be declared in any file.
            Subject::Line(position) => {
                matches!(node.routine.code, Code::Request(_) | Code::Sequence(_))
                    || node.body.heading.file_path == position.file_path
            }
            _ => false,
        }
    }

    pub fn is_op(&self, graph: &Graph, place: Place) -> bool {
        match (&self.subject, place.op.as_call()) {
            (&Subject::Line(position), _) => place.position(graph) == position,
            (Subject::Table { .. }, Some(_)) => !self.writes_at(graph, place).is_empty(),
            (Subject::Reads(table), Some(call)) => call.reads.contains(table),
            // A job whose code is a gem's has no node.
            (&Subject::Class(name), Some(call)) if call.links.is_empty() => {
                call.effects.iter().filter_map(|effect| effect.as_enqueue()).any(|enqueue| enqueue.job == name)
            }
            _ => false,
        }
    }

    /// The operation's writes to the target, if that is a table.
    pub fn writes_at(&self, graph: &Graph, place: Place) -> Vec<Sql> {
        let (Subject::Table { table, verb, column }, Some(call)) = (&self.subject, place.op.as_call()) else {
            return vec![];
        };
        let fits = |sql: &Sql| {
            sql.table == *table
                && verb.is_none_or(|verb| verb == sql.verb)
                && (column.is_none() || sql.verb != Verb::Delete && self.sets_column(graph, place) != Some(false))
        };
        call.effects.iter().filter_map(|effect| effect.as_sql()).filter(fits).collect()
    }

    /// None where the write may set any column.
    pub fn sets_column(&self, graph: &Graph, place: Place) -> Option<bool> {
        let (Subject::Table { column: Some(column), .. }, Some(call)) = (&self.subject, place.op.as_call()) else {
            return Some(true);
        };
        match (graph[place.node].routine.code, call.cause) {
            (Code::Sequence(Sequence::Create { .. } | Sequence::Update { .. }), Some(Cause::Write)) => {
                Some(is_timestamp(column) || graph[place.node].changes.as_ref()?.contains(column))
            }
            (Code::Sequence(_), _) => Some(is_timestamp(column) || column.ends_with("_count")),
            _ => Some(call.columns.as_ref()?.contains(column)),
        }
    }

    pub fn is_table(&self) -> bool {
        matches!(self.subject, Subject::Table { .. } | Subject::Reads(_))
    }

    /// Whether it is the class that a call is written on, or that method of the class.
    pub fn is_called_by(&self, flows: &Flows, call: &syntax::Call) -> bool {
        let world = flows.world();
        let class = call
            .receiver
            .as_ref()
            .and_then(syntax::Node::constant_path)
            .and_then(|path| world.program.namespace_named(&path));
        let Some(class) = class else { return false };
        match self.subject {
            Subject::Class(_) => self.family.as_ref().is_some_and(|family| family.own.contains(&class)),
            Subject::Method { name, position } if name == call.name => {
                let place = world.find(class.singleton(), name).map(|entry| world.program[entry.method].place);
                place.is_some_and(|it| {
                    Position { file_path: Some(world.program[it.file].path), line: Some(it.line) } == position
                }) && self.family.as_ref().is_none_or(|family| family.own.contains(&class))
            }
            _ => false,
        }
    }

    /// The calls by the target's name that were not followed.
    pub fn gaps(&self, graph: &Graph) -> Vec<Position> {
        let Subject::Method { name, .. } = self.subject else { return vec![] };
        let mut gaps = vec![];
        for (id, node) in graph.nodes.iter().enumerate().filter(|(_, node)| node.body.incomplete || graph.is_cut) {
            Op::walk(&node.body.ops, &mut |op| {
                if let Some(call) = op.as_call()
                    && call.method == Some(name)
                    && (call.is_gap()
                        || call
                            .links
                            .clone()
                            .any(|link| node.edges[link].is_none() && node.body.links[link].callee.is_some()))
                {
                    gaps.push(Place { node: id, op }.position(graph));
                }
            });
        }
        gaps
    }
}

impl Family {
    fn of(flows: &Flows, class: NamespaceId) -> Self {
        let world = flows.world();
        Self {
            own: world.hierarchy.descendants(class).iter().copied().chain([class]).collect(),
            parents: world.program.superclasses(class).map(|class| (class, world.rails.role(class))).collect(),
        }
    }

    /// None when the receiver is not of the family, and otherwise whether that is certain.
    fn runs_on(&self, receiver: Receiver) -> Option<bool> {
        if self.own.contains(&receiver.class()) {
            return Some(true);
        }
        // A record of a parent, or a receiver that may be of any subclass, may be of this class.
        let is_record = *self.parents.get(&receiver.class())? == Role::Model && !receiver.side.singleton;
        (receiver.open || is_record).then_some(false)
    }
}
