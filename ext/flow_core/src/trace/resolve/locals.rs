//! Targets that are a parameter or a local of a method.

use std::collections::BTreeSet;

use super::place::with_column;
use super::{Resolved, Routines, Subject, ambiguous};
use crate::document::trace::{TargetKind, TraceTarget};
use crate::trace::Tracer;
use crate::trace::graph::VariableId;
use crate::{Error, Result};

impl<'a> Tracer<'a> {
    /// The variable of that name, or with `offset` the one that is written there.
    pub(super) fn local(&self, method: &Resolved<'a>, name: &str, offset: Option<u32>) -> Result<Resolved<'a>> {
        let holder = method.target.name;
        let Subject::Body { code, .. } = &method.subject else {
            let message = format!("{holder} is not a method, so it has no parameters or locals. Trace {holder}.");
            return Err(Error::Invalid(message));
        };
        let graph = self.graph(code);
        let accesses = || graph.sites().map(|site| site.access);
        let first_access = |id: VariableId| accesses().find(|access| access.variable == id);
        let is_named = |id: &VariableId| graph.variables.get(*id).var.name == name;
        let named: Vec<_> = (0..graph.variables.iter().len()).filter(is_named).collect();

        let before = accesses().filter(|access| is_named(&access.variable) && Some(access.offset) <= offset);
        let at_offset = before.max_by_key(|access| access.offset).map(|access| access.variable);
        let of_method = named.iter().copied().find(|&id| graph.variables.get(id).scope == 0);
        let id = match (at_offset.or(of_method), &named[..]) {
            (Some(id), _) | (None, &[id]) => id,
            (None, []) => {
                let known: BTreeSet<_> = graph.variables.iter().map(|variable| variable.var.name.as_str()).collect();
                let known = if known.is_empty() { "none".to_owned() } else { Vec::from_iter(known).join(", ") };
                return Err(Error::NotFound(format!("{holder} has no variable {name}. It has: {known}.")));
            }
            (None, _) => {
                let firsts = named.iter().filter_map(|&id| first_access(id));
                let places = firsts.map(|access| with_column(code.source, access, name));
                return Err(ambiguous(&format!("{holder}({name})"), places));
            }
        };
        let target = TraceTarget {
            name: format!("{holder}({name})").into(),
            kind: if graph.variables.get(id).is_parameter { TargetKind::Parameter } else { TargetKind::Local },
            declaration: first_access(id).map(|access| code.source.at(access.line)),
            ..method.target.clone()
        };
        let routines = Routines { source: code.source, units: code.units.clone() };
        Ok(Resolved { target, subject: Subject::Local(routines, id) })
    }
}
