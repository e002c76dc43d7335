//! Finds what a target names, or says what to write instead.

mod locals;
mod members;
mod place;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::Tracer;
use super::graph::VariableId;
use super::index::{UnitId, member_name, overlaps, place};
use super::source::Source;
use super::target::Target;
use super::writes::Written;
use crate::document::trace::{TargetKind, TraceTarget};
use crate::flow::nearest;
use crate::infer::Code;
use crate::program::{NamespaceId, Side};
use crate::syntax::Span;
use crate::{Error, Name, Result};

/// Code, and the routines that run it. There are none for a `def` that no class body is found to reach.
pub struct Routines<'a> {
    pub source: Source<'a>,
    pub units: Vec<UnitId>,
}

pub enum Subject<'a> {
    /// With the attribute that it also is, or the lines that were asked about.
    Body {
        code: Routines<'a>,
        attribute: Option<Written>,
        lines: Option<RangeInclusive<u32>>,
    },
    Local(Routines<'a>, VariableId),
    Field(Written),
    Exception(Name),
    Class(Written),
}

pub struct Resolved<'a> {
    pub target: TraceTarget,
    pub subject: Subject<'a>,
}

impl<'a> Tracer<'a> {
    pub(super) fn resolve(&self, target: &Target) -> Result<Resolved<'a>> {
        match *target {
            Target::Class(name) => self.class(self.namespace(name)?),
            Target::Member { class, singleton, name, local } => {
                let side = match class {
                    Some(class) => Side { namespace: self.namespace(class)?, singleton },
                    None => self.only_definer(name)?,
                };
                let member = if name.starts_with('@') {
                    self.variable(side, name.into())?
                } else {
                    self.member(side, name.into())?
                };
                match local {
                    Some(local) => self.local(&member, local, None),
                    None => Ok(member),
                }
            }
            Target::Position { ref path, line, column } => self.position(path, line, column),
            Target::Span { ref path, ref lines } => self.span(path, lines),
        }
    }

    /// By its full name or, where that names nothing, by the end of it.
    fn namespace(&self, name: &str) -> Result<NamespaceId> {
        let program = &self.world.program;
        if let Some(namespace) = program.namespace_named(name) {
            return Ok(namespace);
        }
        let ending = format!("::{name}");
        let nested: Vec<_> = program.namespace_ids().filter(|&id| program[id].name.ends_with(&ending)).collect();
        let (outer, last) = name
            .rsplit_once("::")
            .map_or((Some(NamespaceId::OBJECT), name), |(outer, last)| (program.namespace_named(outer), last));
        match nested[..] {
            [only] => Ok(only),
            [] if outer.is_some_and(|outer| program.constant_under(outer, last.into()).is_some()) => {
                Err(Error::Invalid(format!(
                    "{name} is a constant that holds no class, and no analysis applies to it. \
                     Trace a method that uses it."
                )))
            }
            [] => {
                let known = program.namespace_ids().map(|id| program[id].name);
                Err(Error::NotFound(format!(
                    "No class or module is named {name}.{} {OTHERWISE}",
                    did_you_mean(name, known)
                )))
            }
            _ => Err(ambiguous(name, nested.into_iter().map(|id| program[id].name))),
        }
    }

    fn only_definer(&self, name: &str) -> Result<Side> {
        let definers = self.world.hierarchy.definers(name.into()).iter().map(|&side| self.holder(side));
        let definers: BTreeSet<_> = definers.collect();
        match (definers.first(), definers.len()) {
            (Some(only), 1) => Ok(*only),
            (None, _) => {
                let program = &self.world.program;
                let near = did_you_mean(name, program.method_ids().map(|id| program[id].name));
                Err(Error::NotFound(format!(
                    "No method is named {name}.{near} For a variable or a column, name its class too: Order#{name}."
                )))
            }
            _ => Err(ambiguous(name, definers.into_iter().map(|side| member_name(self.world, side, name)))),
        }
    }

    /// The class itself, for the module that holds what its macros generate.
    fn holder(&self, side: Side) -> Side {
        let program = &self.world.program;
        let includers =
            self.world.hierarchy.descendants(side.namespace).iter().filter(|_| program[side.namespace].place.is_none());
        let class =
            includers.copied().find(|class| program.table(class.instances()).includes.contains(&side.namespace));
        class.map_or(side, NamespaceId::instances)
    }

    pub(super) fn class(&self, class: NamespaceId) -> Result<Resolved<'a>> {
        let (program, namespace) = (&self.world.program, &self.world.program[class]);
        let is_raised = || {
            let sites = self.index.graph.nodes.iter().flat_map(|node| &node.body.sites);
            sites.flat_map(|site| &site.raises).any(|thrown| thrown.class == Some(namespace.name))
        };
        let (kind, subject) = if program.inherits(class, "Exception") || is_raised() {
            (TargetKind::ExceptionClass, Subject::Exception(namespace.name))
        } else {
            (TargetKind::Class, Subject::Class(Written { side: class.instances(), variable: None, attribute: None }))
        };
        let above = namespace
            .superclass
            .filter(|&above| above != NamespaceId::OBJECT)
            .map(|above| format!(" < {}", program[above].name));
        let keyword = if namespace.is_class || kind == TargetKind::ExceptionClass { "class" } else { "module" };
        let target = TraceTarget {
            name: namespace.name,
            kind,
            declaration: namespace.place.map(|declared| place(self.world, declared)),
            owner: namespace.parent.filter(|&parent| parent != NamespaceId::OBJECT).map(|parent| program[parent].name),
            signature: Some(format!("{keyword} {}{}", namespace.name, above.unwrap_or_default()).into()),
            lines: None,
        };
        Ok(Resolved { target, subject })
    }

    /// The routines that run `source` on `side`, or on any receiver.
    pub(super) fn body(&self, source: Source<'a>, side: Option<Side>) -> Resolved<'a> {
        let runs_it =
            |id: &UnitId| Source::of(self.world, self.index.units[*id].routine.code).is_some_and(|it| it.is(&source));
        let mut units: Vec<_> = (0..self.index.units.len()).filter(runs_it).collect();
        let fits = |id: &UnitId| {
            side.is_none_or(|side| overlaps(self.world, self.index.units[*id].routine.receiver.side, side))
        };
        if units.iter().any(fits) {
            units.retain(fits);
        }
        let first = units.first().map(|&id| &self.index.units[id]);
        let is_block = first.is_some_and(|unit| matches!(unit.routine.code, Code::Closure(_)));
        let owner = first.map(|unit| match unit.routine.code {
            Code::Method(id) => self.holder(self.world.program[id].owner).namespace,
            _ => unit.routine.receiver.class(),
        });
        let head = Span {
            end: if source.code.body.is_absent() { source.code.span.end } else { source.code.body.span.start },
            ..source.code.span
        };
        let head = source.file.excerpt(if head.end > head.start { head } else { source.code.span });
        let declaration = source.at(source.code.line);
        let target = TraceTarget {
            name: first.map_or_else(|| format!("method at {declaration}").into(), |unit| unit.name),
            kind: if is_block { TargetKind::Block } else { TargetKind::Method },
            declaration: Some(declaration),
            owner: owner.map(|owner| self.world.name(owner)),
            signature: Some(head),
            lines: None,
        };
        Resolved { target, subject: Subject::Body { code: Routines { source, units }, attribute: None, lines: None } }
    }
}

const OTHERWISE: &str = "A full name, or file:line, finds it for sure.";

fn did_you_mean(name: &str, known: impl IntoIterator<Item = Name>) -> String {
    nearest(name, known.into_iter().map(|name| name.to_string()))
}

fn ambiguous(name: &str, choices: impl Iterator<Item = Name>) -> Error {
    const MOST_LISTED: usize = 20;
    let choices: BTreeSet<_> = choices.collect();
    let listed: String = choices.iter().take(MOST_LISTED).map(|choice| format!("\n  {choice}")).collect();
    let (total, others) = (choices.len(), choices.len().saturating_sub(MOST_LISTED));
    let more = if others > 0 { format!("\n  and {others} more") } else { String::new() };
    Error::Ambiguous(format!("{name} can mean {total} things. Name one of them:{listed}{more}"))
}
