//! Reads two versions of an app, and compares them.

use super::App;
use super::loading::Purpose;
use crate::document::Diagnostic;
use crate::document::query::{Diff, EditKind, Edited, Position};
use crate::query::{self, OtherFiles};
use crate::source::{self, Location, Range};
use crate::workers::{self, Interrupt};
use crate::{Error, Name, Result};

/// `revisions` are as `git diff` takes them. Both versions are read at the same time.
pub fn diff(location: &Location, revisions: &[String], interrupt: &Interrupt) -> Result<Diff> {
    let location =
        &Location { root: Some(source::root_for_revisions(location)?), extracted_dir: None, no_extraction: true };
    let range = Range::of(location, revisions)?;
    let read = |revision: Option<&str>| {
        let sources = match revision {
            Some(revision) => source::load_revision(location, revision, range.new.is_none(), interrupt)?,
            None => source::load(location, interrupt)?,
        };
        App::build(sources, None, Purpose::Questions, interrupt)
    };
    let (new, old) = workers::in_pool(|| Ok(rayon::join(|| read(range.new.as_deref()), || read(Some(&range.old)))))?;
    let (new, old) = (new?, old?);
    let diff = new.diff_from(&old, &range.name, interrupt);
    // Freeing two apps takes a while, and the answer need not wait for it.
    workers::detach(move || drop((new, old)))?;
    diff
}

impl App {
    /// How this app's behaviour differs from that of a git revision of it.
    pub fn diff(&self, revision: &str, interrupt: &Interrupt) -> Result<Diff> {
        self.diff_of(&[revision.into()], interrupt)
    }

    pub(super) fn diff_of(&self, revisions: &[String], interrupt: &Interrupt) -> Result<Diff> {
        let location = Location { root: self.sources.root.clone(), extracted_dir: None, no_extraction: true };
        if location.root.is_none() {
            return Err(Error::AppNotFound("A revision is read from the app's git repository. Give its root.".into()));
        }
        let range = Range::of(&location, revisions)?;
        // A revision has no extraction, so what one adds would show as a change.
        if self.sources.extraction.is_some() || range.new.is_some() || self.sources.changed() {
            return diff(&location, revisions, interrupt);
        }
        let read = || {
            Self::build(
                source::load_revision(&location, &range.old, true, interrupt)?,
                Some(self),
                Purpose::Questions,
                interrupt,
            )
        };
        self.diff_from(&workers::in_pool(read)?, &range.name, interrupt)
    }

    /// How this app's behaviour differs from that of `earlier`, which the report calls `revision`.
    pub fn diff_from(&self, earlier: &Self, revision: &str, interrupt: &Interrupt) -> Result<Diff> {
        let (old, new) = (&earlier.sources, &self.sources);
        let rewritten = new
            .templates
            .iter()
            .filter(|(path, text)| old.templates.get(path).is_some_and(|was| words(was) != words(text)));
        let other = OtherFiles {
            templates: rewritten.map(|(path, _)| *path).collect(),
            has_other_data: !old.has_same_data(new),
        };
        let mut diff = workers::in_pool(|| query::diff(&earlier.flows, &self.flows, &other, revision, interrupt))?;
        let data = [
            ("db/structure.sql", old.structure_sql != new.structure_sql),
            ("Gemfile.lock", old.lockfile != new.lockfile),
        ];
        for (name, _) in data.into_iter().filter(|(_, differs)| *differs) {
            diff.edited.push(Edited {
                guessed: vec![],
                rewrite: None,
                name: Name::new(name),
                edit: EditKind::Changed,
                position: Position::default(),
                entry_points: vec![],
                at_load: true,
            });
        }
        let is_gone = |old: &&Diagnostic| {
            !self.diagnostics.iter().any(|new| (&new.message, new.file_path) == (&old.message, old.file_path))
        };
        let gone = earlier.diagnostics.iter().filter(is_gone);
        diff.diagnostics.extend_from_slice(&self.diagnostics);
        diff.diagnostics
            .extend(gone.map(|old| Diagnostic { message: format!("in {revision}: {}", old.message), ..old.clone() }));
        Ok(diff)
    }
}

/// How a template is indented, and how its lines end, is no edit of its text.
fn words(text: &Option<std::sync::Arc<[u8]>>) -> Vec<&[u8]> {
    text.as_deref().unwrap_or_default().split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect()
}
