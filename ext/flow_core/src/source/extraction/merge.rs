//! Sets an extraction beside the app's files. A file wins over its unit, and a unit stands in for a missing file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::code::{original, significant_lines};
use super::unit::{Edge, Record};
use super::{Output, metadata};
use crate::document::Diagnostic;
use crate::name::is_among;
use crate::source::selection::{self, Role, Selection};
use crate::source::tree::{MAX_RUBY_BYTES, check_size, choose_from};
use crate::source::{Extraction, Sources};
use crate::workers::Interrupt;
use crate::{Name, Result};

type Files = FxHashMap<Name, Arc<[u8]>>;

impl Output {
    pub fn merge_into(mut self, sources: &mut Sources, interrupt: &Interrupt) -> Result<()> {
        sources.diagnostics.append(&mut self.diagnostics);
        sources.stamps.append(&mut self.stamps);
        if self.records.is_empty() {
            return Ok(());
        }
        self.records.sort_by_key(|record| (record.identifier, record.unit_type));
        let routes = metadata::routes(&self.records);
        self.records.retain(|record| !record.unit_type.starts_with("route") && is_ruby(record));
        let selection = Selection::with(vec![]);
        for (path, _) in choose_from(self.templates.iter(), &selection).into_iter().filter(|it| it.1 == Role::Template)
        {
            sources.templates.entry(path).or_default();
        }

        let selected = by_path(sources);
        let paths: Vec<_> = self.records.iter().map(|record| app_path(record, sources, &selected)).collect();
        let with_code =
            self.records.iter().zip(&paths).filter_map(|(record, &path)| Some((path?, record, code(record)?)));
        let is_wanted = |path: &Name, record: &Record| {
            record.unit_type != "configuration"
                || (sources.root.is_none() && !choose_from([path].into_iter(), &selection).is_empty())
        };
        let mut unread: Vec<_> =
            with_code.filter(|(path, record, _)| !selected.contains_key(path) && is_wanted(path, record)).collect();
        // Where several units name one file, the longest is the whole of it.
        unread.sort_by_key(|&(path, _, code)| (path, std::cmp::Reverse(code.len())));
        unread.dedup_by_key(|(path, ..)| *path);
        let mut stale: BTreeSet<Name> =
            unread.into_iter().filter_map(|(path, record, code)| add_file(sources, path, record, code)).collect();
        interrupt.check()?;

        let files = by_path(sources);
        let is_compared = sources.root.is_some();
        let units = self.records.par_iter().zip(&paths).filter(|(record, _)| record.unit_type != "configuration");
        let units = units.map(|(record, &path)| {
            let mut unit = metadata::unit(record);
            unit.file_path = path.or(record.file_path.as_deref().map(Name::new));
            unit.stale =
                is_compared && path.and_then(|path| files.get(&path)).is_some_and(|file| differs(record, file));
            unit.outdated_code = code(record).filter(|_| unit.stale).map(|code| original(record, code).to_string());
            unit
        });
        let units: Vec<_> = units.collect();
        stale.extend(units.iter().filter(|unit| unit.stale).filter_map(|unit| unit.file_path));
        sources.diagnostics.extend(stale_diagnostic(&stale));
        let dependencies = self.dependencies();
        sources.extraction = Some(Extraction { rails_version: self.rails_version, units, routes, dependencies });
        Ok(())
    }

    fn dependencies(&self) -> BTreeMap<Name, Vec<Name>> {
        let mut all = BTreeMap::<Name, Vec<Name>>::new();
        for record in &self.records {
            let edges = record.dependencies.iter().chain(self.edges.get(&record.identifier)).flatten();
            let targets = all.entry(record.identifier).or_default();
            targets.extend(edges.filter_map(Edge::target));
            targets.sort();
            targets.dedup();
        }
        all
    }
}

/// woods also makes units of documents, tables and YAML files.
fn is_ruby(record: &Record) -> bool {
    let extension = record.file_path.as_deref().and_then(|path| Path::new(path).extension());
    !is_among("doc database_table config_file", &record.unit_type)
        && extension.is_none_or(|it| it == "rb" || it == "rake")
}

fn by_path(sources: &Sources) -> Files {
    sources.files.iter().map(|file| (file.path, file.bytes.clone())).collect()
}

fn code(record: &Record) -> Option<&str> {
    record.source_code.as_deref().filter(|code| significant_lines(code).next().is_some())
}

/// Where a unit's file is below the root. None for a gem's code, and for any other path that leaves the root.
fn app_path(record: &Record, sources: &Sources, files: &Files) -> Option<Name> {
    let Some(path) = &record.file_path else { return Some(format!("(extraction)/{}", record.identifier).into()) };
    let relative = selection::inside(path, sources.root.as_deref()).or_else(|| {
        // An incremental run wrote absolute paths, perhaps inside a container.
        let is_installed = ["/gems/", "/ruby/"].iter().any(|folder| path.contains(folder));
        let mut endings = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
        let on_disk = endings.find(|ending| files.contains_key(&Name::new(ending)));
        let conventional = || Some(&path[path.rfind("/app/").or(path.rfind("/lib/"))? + 1..]);
        selection::inside(on_disk.or_else(conventional).filter(|_| path.starts_with('/') && !is_installed)?, None)
    })?;
    (!relative.starts_with("vendor/") || !relative.contains("/gems/")).then(|| relative.into())
}

/// Adds a unit's file from disk or, failing that, from the unit. Returns its path if it ought to have been on disk.
fn add_file(sources: &mut Sources, path: Name, record: &Record, code: &str) -> Option<Name> {
    let on_disk = path.ends_with(".rb").then(|| sources.tree.read_named(path, &mut sources.stamps)).flatten();
    let is_gone = on_disk.is_none() && sources.root.is_some() && record.file_path.is_some();
    let from_unit = || {
        let text = original(record, code);
        check_size(text.len() as u64, MAX_RUBY_BYTES).map(|()| Arc::from(text.as_bytes()))
    };
    sources.add_file(path, on_disk.unwrap_or_else(from_unit));
    is_gone.then_some(path)
}

fn differs(record: &Record, file: &[u8]) -> bool {
    let is_not_one_file = record.metadata.as_ref().is_some_and(|metadata| {
        metadata.generated == true || metadata.source_contributors.as_array().is_some_and(|files| files.len() > 1)
    });
    let file = String::from_utf8_lossy(file);
    !is_not_one_file && code(record).is_some_and(|code| !significant_lines(code).eq(significant_lines(&file)))
}

fn stale_diagnostic(paths: &BTreeSet<Name>) -> Option<Diagnostic> {
    let first = *paths.first()?;
    let which = match paths.len() - 1 {
        0 => format!("{first} has"),
        1 => format!("{first} and 1 other file have"),
        others => format!("{first} and {others} other files have"),
    };
    let message = format!(
        "The extraction is stale: {which} changed or gone since it was made. \
         Files on disk are used wherever they exist. Run the extraction again."
    );
    Some(Diagnostic::new("stale_extraction", message))
}
