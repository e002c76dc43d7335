//! A temporary folder to put an app in.

use std::fs;
use std::path::PathBuf;

use flow_core::Result;
use flow_core::source::{self, Location, Sources};
use flow_core::workers::{Interrupt, in_pool};
use tempfile::TempDir;

pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::with_prefix("café app").unwrap());
        files.iter().for_each(|(path, text)| folder.write(path, text));
        folder
    }

    pub fn path(&self, below: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(below)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn location(&self, root: Option<&str>, extraction: Option<&str>) -> Location {
        let [root, extracted_dir] = [root, extraction].map(|below| below.map(|below| self.path(below)));
        Location { root, extracted_dir, no_extraction: false }
    }

    pub fn load(&self, root: Option<&str>, extraction: Option<&str>) -> Result<Sources> {
        in_pool(|| source::load(&self.location(root, extraction), &Interrupt::default()))
    }

    pub fn app(&self) -> Sources {
        self.load(Some(""), None).unwrap()
    }
}

pub fn paths(sources: &Sources) -> Vec<&str> {
    sources.files.iter().map(|file| file.path.as_str()).collect()
}

/// Each as `path: message`.
pub fn diagnostics(sources: &Sources) -> Vec<String> {
    sources.diagnostics.iter().map(|it| format!("{}: {}", it.file_path.unwrap_or(it.kind), it.message)).collect()
}

#[track_caller]
pub fn assert_refused(result: Result<Sources>, words: &str) {
    let message = result.map(drop).unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}
