//! Reads an app out of a git commit, through the `git` command.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};

use parking_lot::Mutex;

use super::disk::Disk;
use super::git::{Git, no_git};
use super::selection::Selection;
use super::tree::{Listing, check_size, choose_from, skipped};
use crate::workers::Interrupt;
use crate::{Error, Name, Result};

/// So many fit on a command line.
const PATHS_AT_ONCE: usize = 1000;

#[derive(Debug)]
pub struct Revision {
    git: Git,
    commit: String,
    /// The object id of each file that is read from the commit.
    files: BTreeMap<Name, String>,
    /// Links and submodules, whose content the commit does not hold.
    pointers: Vec<Name>,
    /// The work tree, and the paths at which it differs. Every other file is read from there.
    beside: Option<(Disk, BTreeSet<Name>)>,
    /// `git cat-file --batch`
    reader: Mutex<Child>,
}

impl Revision {
    pub fn open(root: &Path, revision: &str, beside_work_tree: bool) -> Result<Self> {
        let git = Git::at(root)?;
        let commit = git.commit(revision)?;
        let rows = |arguments: &[&str]| -> Result<Vec<String>> {
            let refusal =
                |cause| Error::Invalid(format!("Cannot list {revision}: {cause}. Fetch it in full and try again."));
            Ok(git.run(arguments)?.map_err(refusal)?.split_terminator('\0').map(String::from).collect())
        };
        let mut beside = None;
        if beside_work_tree {
            let changed =
                rows(&["diff-index", "-z", "--name-only", "--relative", "--ignore-submodules=dirty", &commit])?;
            let untracked = rows(&["ls-files", "-z", "--others", "--exclude-standard"])?;
            let mut differing: BTreeSet<Name> = changed.into_iter().chain(untracked).map(Name::from).collect();
            // What a sparse checkout leaves out is on neither side.
            for left_out in rows(&["ls-files", "-z", "-t"])?.iter().filter_map(|row| row.strip_prefix("S ")) {
                differing.remove(&left_out.into());
            }
            beside = Some((Disk::new(root), differing));
        }
        let (mut files, mut pointers) = (BTreeMap::new(), Vec::new());
        for (details, path) in rows(&["ls-tree", "-r", "-z", &commit])?.iter().filter_map(|row| row.split_once('\t')) {
            match details.split_whitespace().collect::<Vec<_>>()[..] {
                _ if beside.as_ref().is_some_and(|(_, differing)| !differing.contains(&path.into())) => {}
                [mode, _, id] if mode.starts_with("100") => _ = files.insert(path.into(), id.to_owned()),
                _ => pointers.push(path.into()),
            }
        }
        if let Some((_, differing)) = &mut beside {
            differing.retain(|path| !pointers.contains(path));
        }
        let reader = git
            .command(&["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        Ok(Self { git, commit, files, pointers, beside, reader: Mutex::new(reader.map_err(no_git)?) })
    }

    /// The work tree, if the file is read from there.
    pub fn disk_for(&self, path: Name) -> Option<&Disk> {
        self.beside.as_ref().filter(|(_, differing)| !differing.contains(&path)).map(|(disk, _)| disk)
    }

    pub fn list(&self, selection: &Selection, interrupt: &Interrupt) -> Listing {
        let mut listing = self.beside.as_ref().map(|(disk, _)| disk.list(selection, interrupt)).unwrap_or_default();
        let on_disk = listing.files.iter().map(|(path, _)| path).filter(|&&path| self.disk_for(path).is_some());
        let paths: BTreeSet<&Name> = on_disk.chain(self.files.keys()).collect();
        let chosen: BTreeMap<_, _> = choose_from(paths.into_iter(), selection)
            .into_iter()
            .chain(
                listing
                    .files
                    .iter()
                    .copied()
                    .filter(|&(path, _)| self.disk_for(path).is_some() || self.files.contains_key(&path)),
            )
            .collect();
        listing.files = chosen.into_iter().collect();
        let may_be_code = |path: &&Name| (path.ends_with(".rb") || !path.contains('.')) && selection.enters(path);
        let unread = self.pointers.iter().filter(may_be_code);
        listing
            .diagnostics
            .extend(unread.map(|&path| skipped(path, "links and submodules are not followed in a revision")));
        self.fetch_missing(listing.files.iter().map(|(path, _)| *path).filter(|path| self.files.contains_key(path)));
        listing
    }

    /// In a partial clone, reading would fetch each blob by itself. A diff fetches all that it needs at once.
    fn fetch_missing(&self, paths: impl Iterator<Item = Name>) -> Option<()> {
        let run = |arguments: &[&str]| self.git.run(arguments).ok()?.ok();
        run(&["config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"])?;
        let (nothing, paths) =
            (run(&["hash-object", "-t", "tree", "--stdin"])?, paths.map(Name::as_str).collect::<Vec<_>>());
        for some in paths.chunks(PATHS_AT_ONCE) {
            run(&[&["diff-tree", "-r", "--shortstat", &nothing, &self.commit, "--"], some].concat())?;
        }
        Some(())
    }

    pub fn read(&self, path: Name, max_bytes: u64) -> io::Result<Vec<u8>> {
        if let Some(disk) = self.disk_for(path) {
            return disk.read(&path, max_bytes, &mut vec![]);
        }
        let id = self.files.get(&path).ok_or(io::ErrorKind::NotFound)?;
        let Child { stdin: Some(input), stdout: Some(output), .. } = &mut *self.reader.lock() else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        input.write_all(format!("{id}\n").as_bytes())?;
        // git sends nothing past one answer, so this buffer cannot swallow a part of the next.
        let (mut output, mut header) = (BufReader::new(output), String::new());
        output.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| io::Error::other("git does not have its content"))?;
        let (mut content, mut bytes) = (output.take(size + 1), vec![]);
        if let Err(refusal) = check_size(size, max_bytes) {
            return io::copy(&mut content, &mut io::sink()).and(Err(refusal));
        }
        content.read_to_end(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for Revision {
    fn drop(&mut self) {
        // Closing its input is not enough when a forked process also holds the pipe.
        let reader = self.reader.get_mut();
        let _ = reader.kill().and_then(|()| reader.wait());
    }
}
