//! A file's path as a user gives it, in the form that `SourceFile::path` has.

use std::path::Path;

use super::{Sources, inside};
use crate::{Error, Result};

/// `path` is absolute, or from the app's root, or else from the working directory.
pub fn path_from_root(sources: &Sources, path: &str) -> Result<String> {
    let root = sources.root.as_deref();
    let as_written = inside(path, root);
    let is_known = |path: &String| {
        sources.files.iter().any(|file| file.path == path.as_str())
            || sources.templates.contains_key(&path.as_str().into())
    };
    let on_disk = || inside(Path::new(path).canonicalize().ok()?.to_str()?, Some(&root?.canonicalize().ok()?));
    as_written.clone().filter(is_known).or_else(on_disk).or(as_written).ok_or_else(|| {
        let root = root.map(|root| format!(" at {}", root.display())).unwrap_or_default();
        Error::Invalid(format!("{path} is outside the app{root}. Name one of the app's files, or another root."))
    })
}
