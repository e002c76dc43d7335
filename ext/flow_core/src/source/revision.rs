//! Reads an app out of a git commit, through the `git` command.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};

use parking_lot::Mutex;

use super::selection::Selection;
use super::tree::{Listing, check_size, choose_from, skipped};
use crate::{Error, Name, Result};

#[derive(Debug)]
pub struct Revision {
    /// Each file's object id and size.
    files: BTreeMap<Name, (String, u64)>,
    /// Links and submodules, whose content the commit does not hold.
    pointers: Vec<Name>,
    /// `git cat-file --batch`
    reader: Mutex<Child>,
}

impl Revision {
    pub fn open(root: &Path, revision: &str) -> Result<Self> {
        let run = |arguments: &[&str]| git(root, arguments).output().map_err(no_git);
        let repository = run(&["rev-parse", "--git-dir"])?;
        if !repository.status.success() {
            let (root, cause) = (root.display(), complaint(&repository));
            return Err(Error::Invalid(format!("Cannot read a revision of {root}: {cause}. Run this in a git clone.")));
        }
        let commit = format!("{}^{{commit}}", revision.trim());
        let commit = run(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])?;
        if !commit.status.success() {
            return Err(Error::Invalid(format!(
                "git knows no revision {revision:?}. Name a branch, a tag or a commit; in a shallow clone, fetch it first."
            )));
        }
        let listing = run(&["ls-tree", "-r", "-z", "--long", String::from_utf8_lossy(&commit.stdout).trim()])?;
        if !listing.status.success() {
            let cause = complaint(&listing);
            return Err(Error::Invalid(format!("Cannot list {revision}: {cause}. Fetch it in full and try again.")));
        }
        let (mut files, mut pointers) = (BTreeMap::new(), Vec::new());
        for (details, path) in
            String::from_utf8_lossy(&listing.stdout).split('\0').filter_map(|row| row.split_once('\t'))
        {
            match details.split_whitespace().collect::<Vec<_>>()[..] {
                [mode, _, id, size] if mode.starts_with("100") => {
                    files.insert(path.into(), (id.to_owned(), size.parse().unwrap_or(0)));
                }
                _ => pointers.push(path.into()),
            }
        }
        let mut reader = git(root, &["cat-file", "--batch"]);
        let reader = reader.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        Ok(Self { files, pointers, reader: Mutex::new(reader.map_err(no_git)?) })
    }

    pub fn list(&self, selection: &Selection) -> Listing {
        let may_be_code = |path: &&Name| (path.ends_with(".rb") || !path.contains('.')) && selection.enters(path);
        let unread = self.pointers.iter().filter(may_be_code);
        let diagnostics = unread.map(|&path| skipped(path, "links and submodules are not followed in a revision"));
        Listing { files: choose_from(self.files.keys(), selection), diagnostics: diagnostics.collect(), stamps: vec![] }
    }

    pub fn read(&self, path: Name, max_bytes: u64) -> io::Result<Vec<u8>> {
        let (id, size) = self.files.get(&path).ok_or(io::ErrorKind::NotFound)?;
        check_size(*size, max_bytes)?;
        let Child { stdin: Some(input), stdout: Some(output), .. } = &mut *self.reader.lock() else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        input.write_all(format!("{id}\n").as_bytes())?;
        // git sends nothing past one answer, so this buffer cannot swallow a part of the next.
        let (mut output, mut header) = (BufReader::new(output), String::new());
        output.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse::<usize>().ok());
        let mut bytes = vec![0; size.ok_or_else(|| io::Error::other("git does not have its content"))? + 1];
        output.read_exact(&mut bytes)?;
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

fn git(root: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    // A git hook sets these for the top of its own repository.
    command.arg("-C").arg(root).args(arguments).env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
    command
}

fn complaint(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("git failed").trim_start_matches("fatal: ").into()
}

fn no_git(cause: io::Error) -> Error {
    Error::Invalid(format!("Could not run git: {cause}. Install git, or put it on the PATH."))
}
