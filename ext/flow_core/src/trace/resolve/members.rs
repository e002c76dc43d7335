//! Targets that belong to a class: methods, attributes, columns and variables.

use std::collections::BTreeSet;

use super::{OTHERWISE, Resolved, Subject, did_you_mean};
use crate::document::trace::{TargetKind, TraceTarget};
use crate::infer::Code;
use crate::program::{Body, MethodId, Side, Storage};
use crate::syntax::{Kind, VarScope};
use crate::trace::Tracer;
use crate::trace::index::{member_name, overlaps, overlaps_either_side, place};
use crate::trace::source::Source;
use crate::trace::writes::Written;
use crate::{Error, Name, Result};

impl<'a> Tracer<'a> {
    fn field(&self, name: Name, kind: TargetKind, written: Written, declaration: Option<MethodId>) -> Resolved<'a> {
        let declaration = declaration.map(|id| place(self.world, self.world.program[id].place));
        let (name, owner) =
            (member_name(self.world, written.side, &name), Some(self.world.name(written.side.namespace)));
        Resolved {
            target: TraceTarget { name, kind, declaration, owner, signature: None, lines: None },
            subject: Subject::Field(written),
        }
    }

    pub(super) fn variable(&self, side: Side, name: Name) -> Result<Resolved<'a>> {
        let (attribute, mut known) = (Name::new(name.trim_start_matches('@')), BTreeSet::new());
        let is_class_variable = name.starts_with("@@");
        let fits = if is_class_variable { overlaps_either_side } else { overlaps };
        for unit in &self.index.units {
            let runs_on_it = |_: &Source| fits(self.world, unit.routine.receiver.side, side);
            let Some(source) = Source::of(self.world, unit.routine.code).filter(runs_on_it) else { continue };
            source.code.body.walk(&mut |node| match node.kind {
                Kind::Var(var) if matches!(var.scope, VarScope::Instance | VarScope::Class) => {
                    _ = known.insert(var.name)
                }
                _ => {}
            });
        }
        let accessor = |name: &str| {
            self.world.find(side, name.into()).map(|entry| entry.method).filter(|&id| self.stored_in(id).is_some())
        };
        let (reader, writer) = (accessor(&attribute), accessor(&format!("{attribute}=")));
        if !known.contains(&name) && reader.or(writer).is_none() {
            let (class, near) = (self.world.name(side.namespace), did_you_mean(&name, known));
            return Err(Error::NotFound(format!("No method of {class} uses {name}.{near} {OTHERWISE}")));
        }
        let kind = if is_class_variable { TargetKind::ClassVariable } else { TargetKind::InstanceVariable };
        let written = Written { side, variable: Some(name), attribute: writer.map(|_| attribute) };
        Ok(self.field(name, kind, written, reader.or(writer)))
    }

    /// The instance variable behind an `attr_reader` or an `attr_writer`.
    fn stored_in(&self, method: MethodId) -> Option<Name> {
        match self.world.program[method].body {
            Body::Reader(Storage::Instance(name)) | Body::Writer(Storage::Instance(name)) => Some(name),
            _ => None,
        }
    }

    pub(super) fn member(&self, side: Side, name: Name) -> Result<Resolved<'a>> {
        let world = self.world;
        let find = |name: &str| world.find(side, name.into()).map(|entry| entry.method);
        let stem = Name::new(name.strip_suffix('=').filter(|_| name.starts_with(char::is_alphabetic)).unwrap_or(&name));
        let columns = world.rails.columns(side.namespace).filter(|_| !side.singleton).unwrap_or_default();
        let (method, writer, is_column) = (find(&name), find(&format!("{stem}=")), columns.contains(&stem));
        let stored = method.or(writer).and_then(|id| self.stored_in(id));
        let variable = stored.or((!is_column).then(|| format!("@{stem}").into()));
        let is_attribute = is_column || writer.is_some() || stored.is_some();
        let attribute = is_attribute.then_some(Written { side, variable, attribute: Some(stem) });
        match (method.and_then(|id| Source::of(world, Code::Method(id))), attribute, method) {
            (Some(source), ..) => {
                let mut resolved = self.body(source, Some(side));
                resolved.target.name = member_name(world, side, &name);
                if let Subject::Body { attribute: also, .. } = &mut resolved.subject {
                    *also = attribute;
                }
                Ok(resolved)
            }
            (None, Some(written), _) => {
                let kind = if is_column { TargetKind::Column } else { TargetKind::Attribute };
                Ok(self.field(stem, kind, written, method.or(writer)))
            }
            (None, None, Some(id)) => Err(Error::Invalid(format!(
                "{} is made by the macro at {}, so it has no code to analyse. \
                 Trace a method that calls it, or the one it stands for.",
                member_name(world, side, &name),
                place(world, world.program[id].place)
            ))),
            (None, None, None) => Err(self.no_member(side, name, columns)),
        }
    }

    fn no_member(&self, side: Side, name: Name, columns: &[Name]) -> Error {
        let (world, other) = (self.world, Side { singleton: !side.singleton, ..side });
        let members = |side: Side| {
            let names =
                world.hierarchy.ancestors(side).iter().flat_map(|&table| world.program.table(table).methods.keys());
            names.map(move |name| (side, *name))
        };
        let near = match world.find(other, name) {
            Some(_) => format!(" Did you mean {}?", member_name(world, other, &name)),
            None => did_you_mean(&name, members(side).map(|(_, name)| name).chain(columns.iter().copied())),
        };
        if world.rails.table(side.namespace).is_some()
            && world.rails.columns(side.namespace).is_none()
            && !side.singleton
        {
            let member = member_name(world, side, &name);
            return Error::NotFound(format!(
                "{member} is no method of the app, and no schema says whether it is a column.{near} Ask callers for the lines that name it."
            ));
        }
        Error::NotFound(format!(
            "{} is not a method, an attribute or a column that the app defines.{near} {OTHERWISE}",
            member_name(world, side, &name)
        ))
    }
}
