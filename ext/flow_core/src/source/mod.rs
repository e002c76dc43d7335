//! Finds the app and reads its files and its extraction output into plain records. Knows no Ruby syntax.

mod config;
mod disk;
mod extraction;
mod git;
mod lockfile;
mod paths;
mod records;
mod revision;
mod root;
mod schedules;
mod selection;
mod tree;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use config::CONFIG_FILE;
pub use git::Range;
pub use lockfile::Lockfile;
pub use paths::path_from_root;
pub use records::*;
use revision::Revision;
pub use schedules::Schedule;
use selection::Selection;
pub use selection::inside;
pub use tree::MAX_RUBY_BYTES;
use tree::Tree;

use crate::workers::Interrupt;
use crate::{Error, Name, Result};

const SCRIPT_FOLDERS: [&str; 7] =
    ["db/migrate", "db/post_migrate", "db/data", "db/seeds", "db/seeds.d", "script", "scripts"];

/// Where an app keeps stubs of its own.
pub const STUB_FOLDER: &str = ".codebase_index_flow/stubs";

/// Reads the app and the extraction that `location` leads to. Call it inside a pool of workers.
pub fn load(location: &Location, interrupt: &Interrupt) -> Result<Sources> {
    let root = root::find(location)?;
    let (sources, output) = rayon::join(
        || match &root {
            Some(root) => Sources::read(Tree::Disk(disk::Disk::new(root)), Some(root), interrupt),
            None => Ok(Sources::default()),
        },
        || extraction::read(location, root.as_deref(), interrupt),
    );
    let mut sources = sources?;
    output?.merge_into(&mut sources, interrupt)?;
    match root {
        Some(root) if sources.files.is_empty() && sources.diagnostics.is_empty() => Err(root::no_code(&root)),
        _ => Ok(sources.sorted()),
    }
}

/// Reads the app as it is in a git revision. The work tree and the index are left alone, and no extraction is read.
pub fn root_for_revisions(location: &Location) -> Result<PathBuf> {
    root::find(location)?.ok_or_else(|| {
        Error::AppNotFound("A revision is read from the app's git repository. Name the app with --root.".into())
    })
}

/// Reads the app as it is in a git revision. The work tree and the index are left alone, and no extraction is read.
///
/// With `beside_work_tree`, only what git says differs is taken from the revision. What it ignores, a submodule and
/// what lies behind a link are then the same on both sides.
pub fn load_revision(
    location: &Location,
    revision: &str,
    beside_work_tree: bool,
    interrupt: &Interrupt,
) -> Result<Sources> {
    let root = root_for_revisions(location)?;
    let tree = Tree::Revision(Arc::new(Revision::open(&root, revision, beside_work_tree)?));
    let sources = Sources::read(tree, Some(&root), interrupt).map_err(|refusal| match refusal {
        Error::Config(message) => Error::Config(format!("In the revision {revision}: {message}")),
        other => other,
    })?;
    if sources.files.is_empty() {
        let root = root.display();
        return Err(Error::Invalid(format!("{revision} has no Ruby files under {root}. Name a later revision.")));
    }
    Ok(sources.sorted())
}

/// Also reads the Ruby files under `folders`, such as the app's `config.autoload_paths`, and tells whether any were
/// new. `files` stays in path order. Folders outside the root, tests and vendored code are passed over.
pub fn add_folders(sources: &mut Sources, folders: &[String]) -> bool {
    let inside = folders.iter().filter_map(|folder| selection::inside(folder, sources.root.as_deref()));
    let selection = Selection::only(inside.filter(|folder| selection::is_unread_app_folder(folder)).collect());
    let before = sources.files.len();
    if !selection.is_empty() && sources.add_selected(&selection, &Interrupt::default()).is_ok() {
        *sources = std::mem::take(sources).sorted();
    }
    sources.files.len() > before
}

impl Sources {
    /// An app given as paths and their text, read by the same rules as one on disk.
    ///
    /// # Panics
    /// If one of the files is a config file with a fault.
    pub fn in_memory(files: &[(&str, &str)]) -> Self {
        let files = files.iter().map(|&(path, text)| (Name::new(path), Arc::from(text.as_bytes()))).collect();
        Self::read(Tree::Memory(Arc::new(files)), None, &Interrupt::default()).expect("a valid config file").sorted()
    }

    /// The texts of migrations, seeds and scripts, which are read only when they are asked for.
    pub fn scripts(&self, interrupt: &Interrupt) -> Result<Vec<String>> {
        let mut scripts = Self { tree: self.tree.clone(), ..Self::default() };
        scripts.add_selected(&Selection::only(SCRIPT_FOLDERS.map(String::from).into()), interrupt)?;
        Ok(scripts.files.iter().map(|file| String::from_utf8_lossy(&file.bytes).into()).collect())
    }

    /// The text of those of the paths that are Ruby files or templates of the app.
    pub fn texts_of(&self, paths: impl IntoIterator<Item = Name>) -> BTreeMap<Name, String> {
        let ruby = |path: Name| {
            self.files.binary_search_by_key(&path, |file| file.path).ok().map(|index| &self.files[index].bytes)
        };
        let text = |path: Name| {
            Some((path, String::from_utf8_lossy(ruby(path).or_else(|| self.templates.get(&path)?.as_ref())?).into()))
        };
        paths.into_iter().filter_map(text).collect()
    }

    /// Whether a file has been edited, added or removed since it was loaded. Reads no file, only their times and sizes.
    pub fn changed(&self) -> bool {
        self.stamps.iter().any(disk::Stamp::is_outdated)
    }

    /// Whether the two differ in their Ruby files and templates at most.
    pub fn has_same_data(&self, other: &Self) -> bool {
        // With no `..`, so that a new field cannot be passed over.
        let Self {
            structure_sql,
            rails_version,
            lockfile,
            config,
            extraction,
            schedules,
            root: _,
            files: _,
            templates: _,
            diagnostics: _,
            tree: _,
            stamps: _,
        } = self;
        schedules == &other.schedules
            && (structure_sql, rails_version, lockfile, config, extraction)
                == (&other.structure_sql, &other.rails_version, &other.lockfile, &other.config, &other.extraction)
    }

    fn read(tree: Tree, root: Option<&Path>, interrupt: &Interrupt) -> Result<Self> {
        let mut sources = Self { root: root.map(Path::to_owned), tree, ..Self::default() };
        sources.config = config::read(&sources.tree, root, &mut sources.stamps)?;
        sources.read_lockfile();
        let folders = sources.config.paths.iter().cloned().chain([STUB_FOLDER.into()]).collect();
        sources.add_selected(&Selection::with(folders), interrupt)?;
        sources.diagnostics.extend(config::unused_paths(&sources.config, &sources.files));
        Ok(sources)
    }

    fn sorted(mut self) -> Self {
        self.files.sort_by_key(|file| file.path);
        self.diagnostics.sort();
        self.diagnostics.dedup();
        self
    }
}
