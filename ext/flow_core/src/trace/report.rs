//! Picks the analyses that fit a target's kind and the mode, and puts their results together.

use std::ops::RangeInclusive;

use indexmap::IndexMap;

use super::control::Control;
use super::graph::{Graph, Region, VariableId};
use super::index::UnitId;
use super::resolve::{Resolved, Routines, Subject};
use super::source::Source;
use super::target::check_size;
use super::writes::Written;
use super::{Tracer, data, summary};
use crate::document::FORMAT;
use crate::document::trace::{BodyFlow, Listing, MethodFlow, Mode, TraceReport, TraceTarget};
use crate::infer::Code;
use crate::{Error, Result};

type Lines<'a> = Option<&'a RangeInclusive<u32>>;

impl<'a> Tracer<'a> {
    fn wants(&self, mode: Mode) -> bool {
        self.options.mode == mode || self.options.mode == Mode::All
    }

    pub(super) fn graph(&self, code: &Routines) -> Graph {
        code.source.graph(code.units.first().map(|&id| self.facts(id)))
    }

    pub(super) fn report(&'a self, Resolved { target, subject }: Resolved<'a>) -> Result<TraceReport> {
        self.check_mode(&target, &subject)?;
        let mut report = TraceReport {
            format: FORMAT,
            target,
            mode: self.options.mode,
            body: BodyFlow::default(),
            value_flow: None,
            exception_flow: None,
            callers: None,
            callees: None,
            write_sites: None,
            methods: None,
            summary: Vec::new(),
            follow_ups: Vec::new(),
            diagnostics: Vec::new(),
        };
        match subject {
            Subject::Body { code, attribute, lines } => {
                self.add_method(&mut report, &code, lines.as_ref())?;
                if let Some(written) = attribute.filter(|_| self.options.mode == Mode::All) {
                    self.add_writes(&mut report, written);
                }
            }
            Subject::Local(code, variable) => self.add_local(&mut report, &code, variable)?,
            Subject::Field(written) => self.add_writes(&mut report, written),
            Subject::Exception(class) => report.exception_flow = Some(self.exceptions_of_class(class)),
            Subject::Class(written) => self.add_mutations(&mut report, written)?,
        }
        report.diagnostics = self.limits.take();
        (report.summary, report.follow_ups) = (summary::sentences(&report), summary::follow_ups(&report));
        Ok(report)
    }

    fn check_mode(&self, target: &TraceTarget, subject: &Subject) -> Result<()> {
        let (fitting, instead): (&[Mode], _) = match subject {
            Subject::Body { .. } => return Ok(()),
            Subject::Local(..) => (&[Mode::Control, Mode::Data], "trace its method"),
            Subject::Field(_) => (&[Mode::Control, Mode::Data], "trace a method that writes it"),
            Subject::Exception(_) => (&[Mode::Exception], "trace a method that raises it"),
            Subject::Class(_) => (&[], "trace one of its methods"),
        };
        let mode = self.options.mode;
        if mode == Mode::All || fitting.contains(&mode) {
            return Ok(());
        }
        let choices: String = fitting.iter().map(|mode| format!("{mode} or ")).collect();
        Err(Error::Invalid(format!(
            "Mode {mode} does not apply to the {} {}. Use mode {choices}all, or {instead}.",
            target.kind, target.name
        )))
    }

    fn add_method(&self, report: &mut TraceReport, code: &Routines, lines: Lines) -> Result<()> {
        let (graph, name) = (self.graph(code), report.target.name);
        match lines {
            Some(_) if Region::new(&graph, lines).is_empty() => {
                return Err(Error::Invalid(format!("{name} holds no statement. Name lines with code on them.")));
            }
            Some(_) => {}
            None => check_size(&name, &code.source.lines())?,
        }
        report.body = self.body_flow(code, &graph, lines, &|_| true);
        if self.wants(Mode::Exception) && !code.units.is_empty() {
            report.exception_flow = Some(self.exceptions_of_method(&code.units, lines));
        }
        self.add_context(report, code, lines);
        Ok(())
    }

    fn body_flow(&self, code: &Routines, graph: &Graph, lines: Lines, shown: &dyn Fn(VariableId) -> bool) -> BodyFlow {
        let region = Region::new(graph, lines);
        let rescued_at = |line| self.rescued_at(&code.units, line);
        let control = Control { file: code.source.file, graph, region: &region, rescued_at: &rescued_at };
        BodyFlow {
            control_flow: self.wants(Mode::Control).then(|| control.section()),
            data_flow: self.wants(Mode::Data).then(|| data::section(graph, &region, shown)),
        }
    }

    fn add_context(&self, report: &mut TraceReport, code: &Routines, lines: Lines) {
        if self.options.mode == Mode::All && !code.units.is_empty() {
            report.callers = Some(Listing::first(self.options.limit, self.callers(&code.units)));
            report.callees = Some(Listing::first(self.options.limit, self.callees(&code.units, lines)));
        }
    }

    fn add_local(&'a self, report: &mut TraceReport, code: &Routines, variable: VariableId) -> Result<()> {
        check_size(&report.target.name, &code.source.lines())?;
        report.body = self.body_flow(code, &self.graph(code), None, &|id| id == variable);
        if self.wants(Mode::Data) && !code.units.is_empty() {
            report.value_flow = Some(self.slice(&code.units, variable));
        }
        self.add_context(report, code, None);
        Ok(())
    }

    fn add_writes(&self, report: &mut TraceReport, written: Written) {
        let sites = self.write_sites(written);
        let accessors = written.attribute.into_iter().flat_map(|name| [name, format!("{name}=").into()]);
        let accessors = accessors.filter_map(|name| self.world.find(written.side, name));
        let accessors = accessors.filter_map(|entry| {
            self.index.units.iter().position(|unit| unit.routine.code == Code::Method(entry.method))
        });
        let mut holders = IndexMap::new();
        for id in accessors.chain(sites.iter().map(|(_, id)| *id)) {
            holders.entry(self.index.units[id].name).or_insert(id);
        }
        holders.shift_remove(&report.target.name);
        let rows = holders.values().take(self.options.limit).filter_map(|&id| self.method_flow(id)).collect();
        report.methods = Some(Listing { total: holders.len(), rows });
        report.write_sites = Some(Listing::first(self.most_rows(), sites.into_iter().map(|(site, _)| site).collect()));
    }

    fn method_flow(&self, id: UnitId) -> Option<MethodFlow> {
        self.interrupt.check().ok()?;
        let unit = &self.index.units[id];
        let code = Routines { source: Source::of(self.world, unit.routine.code)?, units: vec![id] };
        check_size(&unit.name, &code.source.lines()).ok()?;
        let body = self.body_flow(&code, &self.graph(&code), None, &|_| true);
        Some(MethodFlow { method: unit.name, place: code.source.at(code.source.code.line), body })
    }

    fn add_mutations(&self, report: &mut TraceReport, written: Written) -> Result<()> {
        let sites: Vec<_> = self.write_sites(written).into_iter().map(|(site, _)| site).collect();
        if sites.is_empty() {
            return Err(Error::Invalid(format!(
                "No analysis applies to {0}: it is not an exception, and nothing was found that changes an instance \
                 of it. Trace one of its methods, as {0}#name or {0}.name.",
                report.target.name
            )));
        }
        report.write_sites = Some(Listing::first(self.most_rows(), sites));
        Ok(())
    }
}
