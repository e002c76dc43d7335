//! Runs the `git` command in an app's repository, and reads revisions as `git diff` takes them.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use super::Location;
use crate::{Error, Result};

#[derive(Debug)]
pub struct Git {
    root: PathBuf,
    /// `GIT_DIR` and `GIT_WORK_TREE` in full, where the root alone leads to no repository.
    environment: Vec<(&'static str, OsString)>,
}

/// What is compared.
pub struct Range {
    pub old: String,
    /// None for the work tree.
    pub new: Option<String>,
    /// As it was given.
    pub name: String,
}

impl Git {
    pub fn at(root: &Path) -> Result<Self> {
        // A hook sets the variables for the top of its own repository, so they are tried last.
        let mut git = Self { root: root.to_owned(), environment: vec![] };
        let mut found = git.output(&["rev-parse", "--git-dir"])?;
        if !found.status.success()
            && let Some(folder) = std::env::var_os("GIT_DIR")
        {
            let work_tree = std::env::var_os("GIT_WORK_TREE").unwrap_or_else(|| ".".into());
            let in_full = |path: OsString| std::path::absolute(&path).map_or(path, PathBuf::into_os_string);
            git.environment = vec![("GIT_DIR", in_full(folder)), ("GIT_WORK_TREE", in_full(work_tree))];
            found = git.output(&["rev-parse", "--git-dir"])?;
        }
        if found.status.success() {
            return Ok(git);
        }
        Err(Error::Invalid(format!(
            "Cannot read a revision of {}: {}. Run this in a git clone.",
            root.display(),
            complaint(&found)
        )))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.root).arg("--literal-pathspecs").args(arguments).stdin(Stdio::null());
        command
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .env_remove("GIT_INDEX_FILE")
            .envs(self.environment.iter().cloned());
        command
    }

    fn output(&self, arguments: &[&str]) -> Result<Output> {
        self.command(arguments).output().map_err(no_git)
    }

    /// What it prints, or its complaint.
    pub fn run(&self, arguments: &[&str]) -> Result<std::result::Result<String, String>> {
        let output = self.output(arguments)?;
        Ok(if output.status.success() {
            Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').into())
        } else {
            Err(complaint(&output))
        })
    }

    pub fn commit(&self, revision: &str) -> Result<String> {
        let resolve = |name: &str| {
            self.run(&["rev-parse", "--verify", "--quiet", "--end-of-options", name]).map(std::result::Result::ok)
        };
        // In one step, the suffix would be a part of the text that `:/text` looks for.
        let commit = match resolve(revision.trim())? {
            Some(object) => resolve(&format!("{object}^{{commit}}"))?,
            None => None,
        };
        commit.ok_or_else(|| Error::Invalid(format!("git knows no revision {revision:?}. Name a branch, a tag or a commit; in a shallow clone, fetch it first.")))
    }
}

impl Range {
    pub fn of(location: &Location, revisions: &[String]) -> Result<Self> {
        let words: Vec<&str> = revisions.iter().map(|word| word.trim()).collect();
        let or_head = |side: &str| if side.is_empty() { "HEAD".to_owned() } else { side.to_owned() };
        let between = |old: String, new: String, name: String| Ok(Self { old, new: Some(new), name });
        match words[..] {
            [] => Ok(Self { old: or_head(""), new: None, name: or_head("") }),
            [old, new] => between(old.into(), new.into(), format!("{old}..{new}")),
            [one]
                if !one.starts_with(":/")
                    && let Some((left, right)) = one.split_once("...") =>
            {
                let git = Git::at(&super::root_for_revisions(location)?)?;
                let base = git.run(&["merge-base", &git.commit(&or_head(left))?, &git.commit(&or_head(right))?])?;
                let refusal = |_| {
                    Error::Invalid(format!(
                        "The two sides of {one} have no commit in common here. In a shallow clone, fetch more history."
                    ))
                };
                between(base.map_err(refusal)?, or_head(right), one.into())
            }
            [one]
                if !one.starts_with(":/")
                    && let Some((left, right)) = one.split_once("..") =>
            {
                between(or_head(left), or_head(right), one.into())
            }
            [one] => Ok(Self { old: one.into(), new: None, name: one.into() }),
            _ => Err(Error::Invalid("diff takes one revision, two, or a range such as main...HEAD.".into())),
        }
    }
}

fn complaint(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or("git failed").trim_start_matches("fatal: ").into()
}

pub fn no_git(cause: io::Error) -> Error {
    Error::Invalid(format!("Could not run git: {cause}. Install git, or put it on the PATH."))
}
