//! The stages that make an app of its files: parsing, replaying and inference.

use std::panic::catch_unwind;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::App;
use crate::document::Diagnostic;
use crate::flow::Flows;
use crate::infer::{Editing, Inference, World, unmatched_hints};
use crate::source::{self, Location, SourceFile, Sources};
use crate::syntax::templates::{self, Handler, Handlers};
use crate::syntax::{File, Kind, Node, Span};
use crate::workers::{self, Interrupt};
use crate::{Name, Result, rails};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Listing,
    Questions,
    Editing,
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

    pub(super) fn build(
        mut sources: Sources,
        earlier: Option<&Self>,
        purpose: Purpose,
        interrupt: &Interrupt,
    ) -> Result<Self> {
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
