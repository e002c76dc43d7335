//! One app, read once, and the questions that can be asked of it.

mod comparing;
mod loading;
mod questions;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::Duration;

pub use comparing::diff;
pub use questions::{Question, Reply, each_named};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::document::coverage::Coverage;
use crate::document::query::{Audit, Reach};
use crate::document::trace::TraceReport;
use crate::document::{self, Diagnostic, Document, EntryKind, EntryPoint, RouteEntry};
use crate::flow::{FlowOptions, Flows, file_and_line, unquoted};
use crate::infer::Routine;
use crate::query::Narrowing;
use crate::source::{self, Sources};
use crate::trace::{self, Target, TraceOptions};
use crate::workers::{self, Interrupt};
use crate::{Error, Name, Result, query};

/// Safe to share between threads.
#[derive(Debug)]
pub struct App {
    sources: Sources,
    flows: Flows,
    diagnostics: Vec<Diagnostic>,
    /// How many of `diagnostics`, from the first, are about reading files. Those can leave a gap in any flow.
    general_diagnostics: usize,
    stage_times: [(&'static str, Duration); 3],
    trace_index: OnceLock<trace::Index>,
}

impl App {
    pub fn flow(&self, entry_point: &str, options: &FlowOptions) -> Result<Document> {
        workers::on_large_stack(|| {
            let flow =
                self.flows.document(&self.located(entry_point), options).map_err(|refusal| self.explained(refusal))?;
            Ok(self.finish(Document { entry_point: entry_point.into(), ..flow }))
        })
    }

    /// What inference and lowering make of the steps of a flow whose ids hold `step`. For work on this tool.
    pub fn inspect(&self, entry_point: &str, step: &str) -> Result<String> {
        workers::on_large_stack(|| self.flows.inspect(entry_point, step))
    }

    /// The flow of each routed action. One that fails does not stop the rest.
    pub fn flows(&self, options: &FlowOptions, interrupt: &Interrupt) -> Result<Vec<(String, Result<Document>)>> {
        self.flows_of(&[EntryKind::Action], options, interrupt)
    }

    /// The same for the entry points of these kinds, or of every kind if none is given.
    pub fn flows_of(
        &self,
        kinds: &[EntryKind],
        options: &FlowOptions,
        interrupt: &Interrupt,
    ) -> Result<Vec<(String, Result<Document>)>> {
        let one = |(entry, routine): &(EntryPoint, Routine)| {
            interrupt.check()?;
            let (name, routine) = (entry.entry_point.to_string(), *routine);
            let flow = catch_unwind(AssertUnwindSafe(|| self.finish(self.flows.document_of(routine, &name, options))));
            let flow = flow.map_err(|_| {
                Error::Invalid(format!("{name} could not be traced because of a fault in this tool. Please report it."))
            });
            Ok((name, flow))
        };
        workers::in_pool(|| self.flows.entries.par_iter().filter(|(entry, _)| entry.fits(kinds, "")).map(one).collect())
    }

    /// The same with a path from the working directory written from the app's root.
    fn located(&self, text: &str) -> String {
        let (path, line) = file_and_line(unquoted(text))
            .map_or((unquoted(text), String::new()), |(path, line)| (path, format!(":{line}")));
        let known = source::path_from_root(&self.sources, path)
            .ok()
            .filter(|found| found != path && self.flows.world().program.file_at(found).is_some());
        known.map_or_else(|| text.to_owned(), |found| found + &line)
    }

    /// A class that is not found may be in a file that was not read.
    fn explained(&self, refusal: Error) -> Error {
        let Error::NotFound(message) = &refusal else { return refusal };
        let letters = |text: &str| text.replace('_', "").to_lowercase();
        let words: Vec<_> = message.split(|sign: char| !sign.is_alphanumeric() && sign != '_').map(letters).collect();
        let unread =
            self.diagnostics[..self.general_diagnostics].iter().filter_map(|it| Some((it.file_path?, &it.message)));
        let stem =
            |path: Name| letters(path.rsplit('/').next().unwrap_or_default().split('.').next().unwrap_or_default());
        let is_routes = |path: Name| path.contains("routes") && message.starts_with("No route");
        let causes: String = unread
            .filter(|&(path, _)| words.contains(&stem(path)) || is_routes(path))
            .take(3)
            .map(|(path, cause)| format!("\n{path}: {cause}"))
            .collect();
        Error::NotFound(format!("{message}{causes}"))
    }

    fn finish(&self, mut flow: Document) -> Document {
        let (general, placed) = self.diagnostics.split_at(self.general_diagnostics);
        let files: FxHashSet<_> =
            flow.steps.iter().filter(|_| !placed.is_empty()).filter_map(|step| step.file_path).collect();
        let lacks_route =
            flow.route.is_none() && flow.steps.first().is_some_and(|entry| entry.unit_type == "controller");
        let bears_on_it = |diagnostic: &&Diagnostic| {
            diagnostic.file_path.is_some_and(|path| files.contains(&path) || lacks_route && path.contains("routes"))
        };
        flow.diagnostics.extend(general.iter().chain(placed.iter().filter(bears_on_it)).cloned());

        flow.generated_at = document::timestamp();
        flow
    }

    /// Control, data and exception flow of one symbol. `options` can be a `Mode` alone.
    pub fn trace(&self, target: &str, options: impl Into<TraceOptions>, interrupt: &Interrupt) -> Result<TraceReport> {
        let (mut target, options, inference) = (Target::parse(target)?, options.into(), &self.flows.inference);
        if let Some(path) = target.path_mut() {
            *path = source::path_from_root(&self.sources, path)?;
        }
        let index = match self.trace_index.get() {
            Some(index) => index,
            // Made outside the cell: a child that is forked meanwhile would wait for it for ever.
            None => workers::in_pool(|| trace::Index::of(&self.flows, interrupt))
                .map(|new| self.trace_index.get_or_init(|| new))?,
        };
        let mut report = workers::on_large_stack(|| trace::trace(inference, index, &target, options, interrupt))
            .map_err(|it| self.explained(it))?;
        report.diagnostics.extend_from_slice(&self.diagnostics[..self.general_diagnostics]);
        Ok(report)
    }

    /// Every entry point that can reach a method, a class, a line or the writes to a table.
    pub fn reach(&self, target: &str, interrupt: &Interrupt) -> Result<Reach> {
        self.reach_for(target, &Narrowing::default(), interrupt)
    }

    pub fn reach_for(&self, target: &str, narrowing: &Narrowing, interrupt: &Interrupt) -> Result<Reach> {
        let mut reach = workers::in_pool(|| query::reach(&self.flows, &self.located(target), narrowing, interrupt))?;
        reach.diagnostics.extend_from_slice(&self.diagnostics);
        Ok(reach)
    }

    pub fn audit(&self, required_filters: &[String], interrupt: &Interrupt) -> Result<Audit> {
        let mut audit = workers::in_pool(|| query::audit(&self.flows, required_filters, interrupt))?;
        audit.diagnostics.extend_from_slice(&self.diagnostics);
        Ok(audit)
    }

    /// How much of the app is understood, and which hints would help most.
    pub fn coverage(&self, interrupt: &Interrupt) -> Result<Coverage> {
        let coverage = workers::in_pool(|| query::coverage(&self.flows, interrupt))?;
        Ok(Coverage { diagnostics: self.diagnostics.clone(), ..coverage })
    }

    /// The ways into the app that are of one of the kinds, if any are given, and that hold all of the words.
    pub fn entries(&self, kinds: &[EntryKind], words: &str) -> Vec<EntryPoint> {
        self.flows.entries.iter().map(|(entry, _)| entry).filter(|entry| entry.fits(kinds, words)).cloned().collect()
    }

    pub fn routes(&self) -> Vec<RouteEntry> {
        self.flows.routes.clone()
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// What `query` and `trace` ask their questions of.
    pub fn analysis(&self) -> &Flows {
        &self.flows
    }

    /// How long each stage took after the files were read.
    pub fn stage_times(&self) -> &[(&'static str, Duration)] {
        &self.stage_times
    }

    /// An estimate, for Ruby's garbage collector.
    pub fn memory_bytes(&self) -> usize {
        const BYTES_FOR_EACH_OF_SOURCE: usize = 8;
        self.sources.files.iter().map(|file| file.bytes.len()).sum::<usize>() * BYTES_FOR_EACH_OF_SOURCE
            + self.flows.inference.heap_bytes()
    }
}
