//! One app, read once: the stages joined into a pipeline, and the questions that can then be asked of it.

mod comparing;
mod questions;

pub use comparing::diff;
pub use questions::{Question, Reply, each_named};

use crate::document::coverage::Coverage;
use crate::document::{EntryKind, EntryPoint};
use crate::infer::Routine;
use crate::query::Narrowing;
use crate::syntax::templates::{self, Handler, Handlers};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::query::{Audit, Reach};
use crate::document::trace::TraceReport;
use crate::document::{self, Diagnostic, Document, RouteEntry};
use crate::flow::{FlowOptions, Flows, file_and_line, unquoted};
use crate::infer::{Editing, Inference, World, unmatched_hints};
use crate::source::{self, Location, SourceFile, Sources};
use crate::syntax::{File, Kind, Node, Span};
use crate::trace::{self, Target, TraceOptions};
use crate::workers::{self, Interrupt};
use crate::{Error, Name, Result, query, rails};

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Listing,
    Questions,
    Editing,
}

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
    pub fn load(location: &Location, interrupt: &Interrupt) -> Result<Self> {
        workers::in_pool(|| Self::build(source::load(location, interrupt)?, None, Purpose::Questions, interrupt))
    }

    /// As `load` with no types inferred, which is enough for `routes` and `entries` and for nothing else.
    pub fn load_for_listing(location: &Location, interrupt: &Interrupt) -> Result<Self> {
        workers::in_pool(|| Self::build(source::load(location, interrupt)?, None, Purpose::Listing, interrupt))
    }

    /// As `load`, and it keeps what makes a second question quick, and `reload` after an edit inside methods. That costs memory.
    pub fn load_for_editing(location: &Location, interrupt: &Interrupt) -> Result<Self> {
        workers::in_pool(|| Self::build(source::load(location, interrupt)?, None, Purpose::Editing, interrupt))
    }

    /// What is the same as in `earlier` is not worked out again, and more is kept for the next time.
    pub fn from_sources(sources: Sources, earlier: Option<&Self>, interrupt: &Interrupt) -> Result<Self> {
        workers::in_pool(|| {
            Self::build(
                sources,
                earlier,
                if earlier.is_some() { Purpose::Editing } else { Purpose::Questions },
                interrupt,
            )
        })
    }

    /// The app as it is on disk now.
    pub fn reload(&self, location: &Location, interrupt: &Interrupt) -> Result<Self> {
        workers::in_pool(|| Self::build(source::load(location, interrupt)?, Some(self), Purpose::Editing, interrupt))
    }

    fn build(mut sources: Sources, earlier: Option<&Self>, purpose: Purpose, interrupt: &Interrupt) -> Result<Self> {
        let mut start = Instant::now();
        let mut lap = |stage| (stage, std::mem::replace(&mut start, Instant::now()).elapsed());
        if let Some(application) = sources.files.iter().find(|file| file.path == "config/application.rb") {
            let folders = rails::configured_folders(&parse(application));
            source::add_folders(&mut sources, &folders);
        }
        let program = earlier.map(|app| &app.flows.world().program);
        let parsed: FxHashMap<Name, &Arc<File>> =
            program.iter().flat_map(|program| program.file_ids().map(|id| (program[id].path, &program[id]))).collect();
        let parsed_or_kept = |path: Name, bytes: &Arc<[u8]>, is_stub| {
            interrupt.check()?;
            let known = parsed.get(&path).filter(|known| known.bytes == *bytes);
            Ok(known.map_or_else(
                || Arc::new(File { is_stub, ..parse(&SourceFile { path, bytes: bytes.clone() }) }),
                |&known| known.clone(),
            ))
        };
        let own =
            sources.files.par_iter().map(|file| parsed_or_kept(file.path, &file.bytes, rails::is_own_stub(&file.path)));
        let mut files: Vec<Arc<File>> = own.collect::<Result<_>>()?;
        let stubs = rails::built_in_stubs(&files, sources.lockfile.as_ref());
        files.extend(
            stubs.par_iter().map(|(path, bytes)| parsed_or_kept(*path, bytes, true)).collect::<Result<Vec<_>>>()?,
        );
        let mut diagnostics = sources.diagnostics.clone();
        let templates = parse_templates(&sources, &Handlers::of(&files), &parsed, interrupt)?;
        files.extend(templates);
        files.sort_by_key(|file| file.path);
        let (templates, code): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.language.is_some());
        diagnostics.extend(code.iter().flat_map(|file| file.diagnostics.clone()));
        diagnostics.extend(unmatched_hints(&sources.config, &files));
        let mut general_diagnostics = diagnostics.len();
        diagnostics.extend(templates.iter().flat_map(|file| file.diagnostics.clone()));
        let parsing = lap("parse");

        let (mut program, mut rails) = rails::boot(files, &sources, interrupt)?;
        diagnostics
            .extend(std::mem::take(&mut program.diagnostics).into_iter().collect::<std::collections::BTreeSet<_>>());
        let replaying = lap("replay");
        let routes = std::mem::take(&mut rails.routes);

        let editing = match earlier {
            _ if purpose != Purpose::Editing => Editing::NotExpected,
            Some(earlier) if earlier.sources.has_same_data(&sources) => Editing::After(&earlier.flows.inference),
            _ => Editing::Expected,
        };
        let world = World::new(program, rails, &sources);
        let inference = if purpose == Purpose::Listing {
            Inference::unsolved(world)
        } else {
            Inference::solve(world, editing, interrupt)?
        };
        if inference.is_cut {
            let message = "types did not settle within the limit, so some calls may have more targets than are shown";
            diagnostics.insert(general_diagnostics, Diagnostic::new("limit", message));
            general_diagnostics += 1;
        }
        let (flows, stage_times) =
            (Flows::new(inference, routes, purpose == Purpose::Editing), [parsing, replaying, lap("infer")]);
        Ok(Self { sources, flows, diagnostics, general_diagnostics, stage_times, trace_index: OnceLock::new() })
    }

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

/// `earlier` are the files of an earlier reading. One whose Ruby is the same is kept.
fn parse_templates(
    sources: &Sources,
    handlers: &Handlers,
    earlier: &FxHashMap<Name, &Arc<File>>,
    interrupt: &Interrupt,
) -> Result<Vec<Arc<File>>> {
    let unread = Handler::default();
    let parse = |(&path, bytes): (&Name, &Option<Arc<[u8]>>)| {
        interrupt.check()?;
        let handler = if bytes.is_some() { handlers.for_path(&path) } else { &unread };
        let ruby = catch_unwind(|| templates::translate(bytes.as_deref().unwrap_or_default(), handler));
        let ruby = ruby.unwrap_or(Err("this tool has a fault"));
        let is_same = |known: &&&Arc<File>| {
            known.language == Some(handler.language) && ruby.as_ref().is_ok_and(|ruby| *known.bytes == *ruby.as_bytes())
        };
        let kept = earlier.get(&path).filter(is_same).map(|&known| known.clone());
        Ok(kept.unwrap_or_else(|| File::of_template(path, ruby, handler).into()))
    };
    sources.templates.par_iter().map(parse).collect()
}

/// A panic costs one file.
fn parse(file: &SourceFile) -> File {
    catch_unwind(|| File::parse(file.path, file.bytes.clone())).unwrap_or_else(|_| File {
        is_stub: false,
        language: None,
        path: file.path,
        bytes: file.bytes.clone(),
        root: Node { kind: Kind::Nil, span: Span::default(), line: 1 },
        diagnostics: vec![
            Diagnostic::new("skipped_file", "could not be parsed because of a fault in this tool").in_file(file.path),
        ],
    })
}
