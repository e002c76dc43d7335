//! Walks and reads an app on disk, without following a link out of its repository.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::selection::Selection;
use super::tree::{Listing, check_size, is_hidden, skipped};
use crate::Name;
use crate::document::Diagnostic;
use crate::workers::Interrupt;

/// How a file or a folder looked just before it was read. A folder's time moves when an entry is added or removed.
#[derive(Clone, Debug)]
pub struct Stamp {
    path: PathBuf,
    state: Option<(Option<SystemTime>, u64)>,
}

impl Stamp {
    pub fn of(path: PathBuf) -> Self {
        Self { state: fs::metadata(&path).ok().as_ref().map(state), path }
    }

    pub fn is_outdated(&self) -> bool {
        fs::metadata(&self.path).ok().as_ref().map(state) != self.state
    }
}

fn state(metadata: &Metadata) -> (Option<SystemTime>, u64) {
    (metadata.modified().ok(), metadata.len())
}

/// Reads a regular file. It is looked at before it is opened, since opening a named pipe waits for ever.
pub fn read_file(path: PathBuf, max_bytes: u64, stamps: &mut Vec<Stamp>) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(&path);
    stamps.push(Stamp { path: path.clone(), state: metadata.as_ref().ok().map(state) });
    let metadata = metadata?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    check_size(metadata.len(), max_bytes)?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path)?.take(max_bytes + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64, max_bytes).map(|()| bytes)
}

#[derive(Clone, Debug)]
pub struct Disk {
    root: PathBuf,
    /// The git work tree that holds the app, or else the root.
    bound: PathBuf,
}

#[derive(Default)]
struct Found {
    files: Vec<Name>,
    links: Vec<Name>,
    diagnostics: Vec<Diagnostic>,
    stamps: Vec<Stamp>,
}

impl Found {
    fn join(mut self, other: Self) -> Self {
        self.files.extend(other.files);
        self.links.extend(other.links);
        self.diagnostics.extend(other.diagnostics);
        self.stamps.extend(other.stamps);
        self
    }
}

impl Disk {
    pub fn new(root: &Path) -> Self {
        let bound = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
        Self { root: root.to_owned(), bound: bound.to_owned() }
    }

    pub fn read(&self, path: &str, max_bytes: u64, stamps: &mut Vec<Stamp>) -> io::Result<Vec<u8>> {
        read_file(self.root.join(path), max_bytes, stamps)
    }

    pub fn check_links(&self, path: &str) -> io::Result<()> {
        self.resolve(path).map(drop)
    }

    fn resolve(&self, path: &str) -> io::Result<PathBuf> {
        let real = self.root.join(path).canonicalize()?;
        if real.starts_with(&self.bound) {
            Ok(real)
        } else {
            Err(io::Error::other("it is a link that leaves the repository"))
        }
    }

    pub fn list(&self, selection: &Selection, interrupt: &Interrupt) -> Listing {
        let mut found = self.walk("", selection, interrupt);
        // Links are taken one at a time and each folder is entered through one of them only, so no tangle is costly.
        let mut links: BTreeSet<Name> = found.links.drain(..).collect();
        let (mut entered, mut linked) = (FxHashSet::default(), BTreeMap::new());
        while let Some(link) = links.pop_first() {
            if !self.root.join(link.as_str()).is_dir() {
                found.files.push(link);
                linked.insert(link, self.resolve(&link));
            } else if selection.enters(&link) {
                match self.resolve_folder(&link) {
                    Ok(real) if !entered.insert(real.clone()) => {}
                    Ok(_) => {
                        let mut below = self.walk(&link, selection, interrupt);
                        links.extend(below.links.drain(..));
                        linked.extend(below.files.iter().map(|&file| (file, self.resolve(&file))));
                        found = found.join(below);
                    }
                    Err(cause) => found.diagnostics.push(skipped(link, cause)),
                }
            }
        }
        found.files.sort();
        let mut files = selection.choose(&found.files);
        if !linked.is_empty() {
            // A Ruby file with two names is loaded once, under its own name if that is selected.
            let unlinked = files.iter().filter(|(path, _)| !linked.contains_key(path));
            let mut seen: FxHashSet<PathBuf> = unlinked.map(|(path, _)| self.root.join(path.as_str())).collect();
            files.retain(|&(path, _)| match linked.remove(&path) {
                None => true,
                Some(Ok(real)) => seen.insert(real) || !path.ends_with(".rb"),
                Some(Err(cause)) => {
                    found.diagnostics.push(skipped(path, cause));
                    false
                }
            });
        }
        Listing { files, diagnostics: found.diagnostics, stamps: found.stamps }
    }

    fn resolve_folder(&self, link: &str) -> io::Result<PathBuf> {
        let real = self.resolve(link)?;
        let holder = self.resolve(link.rsplit_once('/').map_or("", |(folder, _)| folder))?;
        if holder.starts_with(&real) {
            Err(io::Error::other("it is a link back to a folder above it"))
        } else {
            Ok(real)
        }
    }

    fn walk(&self, folder: &str, selection: &Selection, interrupt: &Interrupt) -> Found {
        let place = self.root.join(folder);
        let mut found = Found { stamps: vec![Stamp::of(place.clone())], ..Found::default() };
        let entries = match fs::read_dir(place) {
            Ok(entries) => entries.flatten(),
            Err(cause) => return Found { diagnostics: vec![skipped(folder.into(), cause)], ..found },
        };
        let mut folders = Vec::new();
        for entry in entries {
            let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
            let path = format!("{folder}{}{}", if folder.is_empty() { "" } else { "/" }, name.to_string_lossy());
            if kind.is_dir() {
                folders.extend((selection.enters(&path) && !interrupt.is_set()).then_some(path));
            } else if !is_hidden(&path) {
                if kind.is_symlink() { &mut found.links } else { &mut found.files }.push(path.into());
            }
        }
        let below = folders.par_iter().map(|folder| self.walk(folder, selection, interrupt));
        found.join(below.reduce(Found::default, Found::join))
    }
}
