//! Where an app's files are kept, and how the selected ones get into `Sources`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::{fmt, io};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::disk::{Disk, Stamp};
use super::revision::Revision;
use super::selection::{Role, Selection};
use super::{SourceFile, Sources};
use crate::document::Diagnostic;
use crate::workers::Interrupt;
use crate::{Name, Result};

/// Bounds the time and the stack that parsing one file can take.
pub const MAX_RUBY_BYTES: u64 = 1 << 20;

/// For files that are not Ruby.
pub const MAX_DATA_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug)]
pub enum Tree {
    Disk(Disk),
    Revision(Arc<Revision>),
    Memory(Arc<BTreeMap<Name, Arc<[u8]>>>),
}

impl Default for Tree {
    fn default() -> Self {
        Self::Memory(Arc::default())
    }
}

/// The selected files, and what was learned while looking for them.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<(Name, Role)>,
    pub diagnostics: Vec<Diagnostic>,
    pub stamps: Vec<Stamp>,
}

impl Tree {
    fn list(&self, selection: &Selection, interrupt: &Interrupt) -> Listing {
        match self {
            Self::Disk(disk) => disk.list(selection, interrupt),
            Self::Revision(revision) => revision.list(selection, interrupt),
            Self::Memory(files) => Listing { files: choose_from(files.keys(), selection), ..Listing::default() },
        }
    }

    /// Reads a file that no walk has vouched for. None when there is no such file.
    pub fn read_named(&self, path: Name, stamps: &mut Vec<Stamp>) -> Option<io::Result<Arc<[u8]>>> {
        let disk = match self {
            Self::Disk(disk) => Some(disk),
            Self::Revision(revision) => revision.disk_for(path),
            Self::Memory(_) => None,
        };
        let allowed = disk.map_or(Ok(()), |disk| disk.check_links(&path));
        let read = allowed.and_then(|()| self.read(path, MAX_RUBY_BYTES, stamps));
        Some(read).filter(|read| !read.as_ref().is_err_and(|cause| cause.kind() == io::ErrorKind::NotFound))
    }

    fn read(&self, path: Name, max_bytes: u64, stamps: &mut Vec<Stamp>) -> io::Result<Arc<[u8]>> {
        match self {
            Self::Disk(disk) => disk.read(&path, max_bytes, stamps).map(Arc::from),
            Self::Revision(revision) => revision.read(path, max_bytes).map(Arc::from),
            Self::Memory(files) => {
                let bytes = files.get(&path).ok_or(io::ErrorKind::NotFound)?;
                check_size(bytes.len() as u64, max_bytes).map(|()| bytes.clone())
            }
        }
    }
}

/// Selects from a full list of paths, as a walk over them would.
pub fn choose_from<'a>(paths: impl Iterator<Item = &'a Name>, selection: &Selection) -> Vec<(Name, Role)> {
    let entered = paths.filter(|path| path.rsplit_once('/').is_none_or(|(folder, _)| selection.enters(folder)));
    selection.choose(&entered.copied().filter(|path| !is_hidden(path)).collect::<Vec<_>>())
}

/// Editors and archivers leave such files beside real ones: `.#order.rb`, `._order.rb`.
pub fn is_hidden(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with('.'))
}

pub fn check_size(bytes: u64, max_bytes: u64) -> io::Result<()> {
    if bytes > max_bytes { Err(io::Error::other(format!("it is larger than {} MiB", max_bytes >> 20))) } else { Ok(()) }
}

pub fn skipped(path: Name, cause: impl fmt::Display) -> Diagnostic {
    Diagnostic::new("skipped_file", format!("Not read: {cause}.")).in_file(path)
}

impl Sources {
    pub(super) fn add_selected(&mut self, selection: &Selection, interrupt: &Interrupt) -> Result<()> {
        let listing = self.tree.list(selection, interrupt);
        self.diagnostics.extend(listing.diagnostics);
        self.stamps.extend(listing.stamps);
        let known: FxHashSet<Name> = self.files.iter().map(|file| file.path).collect();
        let mut wanted = Vec::new();
        for (path, role) in listing.files {
            match role {
                Role::Template => wanted.push((path, role)),
                Role::Ruby if known.contains(&path) => {}
                Role::Ruby => wanted.push((path, role)),
                Role::Schedules => {
                    let bytes = self.tree.read(path, MAX_RUBY_BYTES, &mut self.stamps);
                    match bytes.and_then(|bytes| super::schedules::read(path, &bytes).map_err(io::Error::other)) {
                        Ok(schedules) => self.schedules.extend(schedules),
                        Err(cause) => self.diagnostics.push(skipped(path, cause)),
                    }
                }
                Role::StructureSql => match self.tree.read(path, MAX_DATA_BYTES, &mut self.stamps) {
                    Ok(bytes) => self.structure_sql = Some(String::from_utf8_lossy(&bytes).into_owned()),
                    Err(cause) => self.diagnostics.push(skipped(path, cause)),
                },
            }
        }
        let read = wanted.into_par_iter().map(|(path, role)| {
            let mut stamps = Vec::new();
            interrupt.check().map(|()| (path, role, self.tree.read(path, MAX_RUBY_BYTES, &mut stamps), stamps))
        });
        for (path, role, bytes, stamps) in read.collect::<Result<Vec<_>>>()? {
            self.stamps.extend(stamps);
            if role == Role::Template {
                self.diagnostics.extend(bytes.as_ref().err().map(|cause| skipped(path, cause)));
                self.templates.insert(path, bytes.ok());
            } else {
                self.add_file(path, bytes);
            }
        }
        interrupt.check()
    }

    pub(super) fn add_file(&mut self, path: Name, bytes: io::Result<Arc<[u8]>>) {
        match bytes {
            Ok(bytes) if is_binary(&bytes) => {
                self.diagnostics
                    .push(skipped(path, "it is binary or UTF-16, which Ruby cannot load; save it as UTF-8"));
            }
            Ok(bytes) if !bytes.contains(&b'\n') && bytes.trim_ascii_end().contains(&b'\r') => {
                self.diagnostics.push(skipped(path, "its lines end in CR alone, which Ruby does not take; use LF"));
            }
            Ok(bytes) => self.files.push(SourceFile { path, bytes }),
            Err(cause) => self.diagnostics.push(skipped(path, cause)),
        }
    }
}

/// What follows `__END__` may be anything.
fn is_binary(bytes: &[u8]) -> bool {
    let first_nul = memchr::memchr(0, &bytes[..bytes.len().min(1024)]);
    first_nul.is_some_and(|nul| memchr::memmem::find(&bytes[..nul], b"\n__END__").is_none())
}
