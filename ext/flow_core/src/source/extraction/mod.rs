//! Reads the output of codebase_index and of woods.

mod code;
mod generation;
mod merge;
mod metadata;
mod unit;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use unit::{Edge, Record};

use super::Location;
use super::disk::{Stamp, read_file};
use super::tree::MAX_DATA_BYTES;
use crate::document::Diagnostic;
use crate::workers::Interrupt;
use crate::{Error, Name, Result};

const USUAL_FOLDERS: [&str; 2] = ["tmp/codebase_index", "tmp/woods"];

/// Folders whose units hold no Ruby that a request runs, or only repeat another unit's.
const UNREAD_FAMILIES: &str = "caching database_views dumps engines events factories flows i18n middleware migrations \
                               payloads rails_source rake_tasks scheduled_jobs state_machines test_mappings view_templates";

const EXTRACT_AGAIN: &str = "Run the extraction again, or read source alone with --no-extraction.";

/// An extraction as it is on disk, before it is compared with the app's files.
#[derive(Default)]
pub struct Output {
    rails_version: Option<String>,
    records: Vec<Record>,
    edges: BTreeMap<Name, Vec<Edge>>,
    /// The paths of view templates. Read only when there is no app on disk.
    templates: Vec<Name>,
    diagnostics: Vec<Diagnostic>,
    stamps: Vec<Stamp>,
}

/// A fault of the whole extraction is an error when it was asked for, and a diagnostic when it was only found.
pub fn read(location: &Location, root: Option<&Path>, interrupt: &Interrupt) -> Result<Output> {
    let mut output = Output::default();
    match (&location.extracted_dir, root) {
        _ if location.no_extraction => {}
        (Some(folder), _) => {
            output.read_folder(folder, root, interrupt)?;
            if output.records.is_empty() && root.is_none() {
                let folder = folder.display();
                return Err(Error::Extraction(format!(
                    "{folder} holds no extracted units, and no app is above it. \
                     Run `rake codebase_index:extract`, or name the app with --root."
                )));
            }
        }
        (None, _) => {
            for folder in root.iter().flat_map(|root| USUAL_FOLDERS.map(|usual| root.join(usual))) {
                if !folder.is_dir() {
                    output.stamps.push(Stamp::of(folder));
                } else if output.records.is_empty() {
                    match output.read_folder(&folder, root, interrupt) {
                        Err(Error::Extraction(fault)) => {
                            output.diagnostics = vec![Diagnostic::new("extraction", fault)]
                        }
                        other => other?,
                    }
                }
            }
        }
    }
    Ok(output)
}

impl Output {
    fn read_folder(&mut self, folder: &Path, root: Option<&Path>, interrupt: &Interrupt) -> Result<()> {
        let refuse = |cause: String| {
            Error::Extraction(format!("Cannot read the extraction in {}: {cause}. {EXTRACT_AGAIN}", folder.display()))
        };
        let payload = generation::open(folder, &mut self.stamps).map_err(|cause| refuse(cause.to_string()))?;
        let files = unit_files(&payload.folder, &mut self.stamps).map_err(|cause| refuse(cause.to_string()))?;
        let shown =
            |path: &Path| Name::new(&path.strip_prefix(root.unwrap_or(folder)).unwrap_or(path).to_string_lossy());
        let unreadable = |path: &Path, cause: &io::Error| {
            Diagnostic::new("extraction", format!("Not read: {cause}. {EXTRACT_AGAIN}")).in_file(shown(path))
        };
        let read: Vec<_> =
            files.par_iter().map(|path| interrupt.check().map(|()| Record::read(path))).collect::<Result<_>>()?;
        if let (Some(Err(cause)), true) = (read.first(), read.iter().all(io::Result::is_err)) {
            return Err(refuse(format!("none of its units can be read ({}: {cause})", shown(&files[0]))));
        }
        let mut listings = BTreeMap::new();
        for (path, record) in files.iter().zip(read) {
            let listed = listings.entry(path.parent()).or_insert_with(|| listed_beside(path, &mut self.stamps));
            match record {
                Ok(record) if listed.as_ref().is_some_and(|listed| !listed.contains(&record.identifier)) => {}
                Ok(record) => self.records.push(record),
                Err(cause) => self.diagnostics.push(unreadable(path, &cause)),
            }
        }
        let manifest: Manifest = self.optional(payload.folder.join("manifest.json"), unreadable);
        self.rails_version = manifest.rails_version;
        self.edges = self.optional::<Graph>(payload.folder.join("dependency_graph.json"), unreadable).edges;
        if root.is_none() {
            let index: Vec<IndexRow> = self.optional(payload.folder.join("view_templates/_index.json"), unreadable);
            self.templates = index.into_iter().filter_map(|row| row.file_path).collect();
        }
        Ok(())
    }

    /// The content of a file that the units can be used without.
    fn optional<T: Default + DeserializeOwned>(
        &mut self,
        path: PathBuf,
        unreadable: impl Fn(&Path, &io::Error) -> Diagnostic,
    ) -> T {
        read_file(path.clone(), MAX_DATA_BYTES, &mut self.stamps).and_then(|bytes| from_json(&bytes)).unwrap_or_else(
            |cause| {
                self.diagnostics.extend((cause.kind() != io::ErrorKind::NotFound).then(|| unreadable(&path, &cause)));
                T::default()
            },
        )
    }
}

#[derive(Default, Deserialize)]
struct Manifest {
    rails_version: Option<String>,
}

#[derive(Default, Deserialize)]
struct Graph {
    #[serde(default)]
    edges: BTreeMap<Name, Vec<Edge>>,
}

#[derive(Deserialize)]
struct IndexRow {
    identifier: Option<Name>,
    file_path: Option<Name>,
}

/// The units that the family's index lists, if it can be read. Before woods 2 a deleted class's unit stays on disk
/// however often the extraction is run, and only the index leaves it out.
fn listed_beside(unit: &Path, stamps: &mut Vec<Stamp>) -> Option<FxHashSet<Name>> {
    let bytes = read_file(unit.with_file_name("_index.json"), MAX_DATA_BYTES, stamps).ok()?;
    from_json::<Vec<IndexRow>>(&bytes).ok()?.into_iter().map(|row| row.identifier).collect()
}

fn from_json<T: DeserializeOwned>(bytes: &[u8]) -> io::Result<T> {
    let text = str::from_utf8(bytes).map_err(|_| io::Error::other("it is not UTF-8"))?;
    Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?)
}

/// In path order. Links are not followed, so nothing outside the folder is read.
fn unit_files(folder: &Path, stamps: &mut Vec<Stamp>) -> io::Result<Vec<PathBuf>> {
    let mut entries = |folder: &Path| {
        stamps.push(Stamp::of(folder.to_owned()));
        let visible = |entry: &fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
        fs::read_dir(folder).map(|entries| entries.flatten().filter(visible))
    };
    let mut files = Vec::new();
    for family in entries(folder)? {
        if family.file_type()?.is_dir() && !UNREAD_FAMILIES.split(' ').any(|name| family.file_name() == name) {
            let units = entries(&family.path())?.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
            files.extend(units.filter(|entry| entry.file_name() != "_index.json").map(|entry| entry.path()));
        }
    }
    files.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    files.sort_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
    Ok(files)
}
