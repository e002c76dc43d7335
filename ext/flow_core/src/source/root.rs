//! Finds the folder that is the app.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Location, selection};
use crate::{Error, Result};

/// The root, with links resolved. None when only an extraction is named and no app holds it.
pub fn find(location: &Location) -> Result<Option<PathBuf>> {
    match (&location.root, &location.extracted_dir) {
        (Some(root), _) => named(root).map(Some),
        (None, Some(extraction)) if !location.no_extraction => {
            Ok(extraction.canonicalize().ok().and_then(|folder| app_above(&folder)))
        }
        (None, _) => {
            let here = folder(Path::new("."))?;
            let engine = || here.ancestors().find(|folder| is_engine(folder)).map(Path::to_owned);
            match app_above(&here).or_else(engine) {
                Some(root) => Ok(Some(root)),
                None => match only_app_below(&here)? {
                    Some(root) => Ok(Some(root)),
                    None if here.join("app").is_dir() || subfolders(&here).iter().any(|below| is_engine(below)) => {
                        Ok(Some(here))
                    }
                    None => Err(Error::AppNotFound(format!(
                        "No Rails app at or above {}: no folder has config/application.rb. \
                         Run this inside an app, or name one with --root.",
                        here.display()
                    ))),
                },
            }
        }
    }
}

/// The error for a root in which no file was found to read.
pub fn no_code(root: &Path) -> Error {
    let next = match app_above(root).filter(|app| app != root) {
        Some(app) => format!("It is inside an app: use --root {}", quoted(&app)),
        None => "Name the folder that holds config/application.rb with --root.".into(),
    };
    Error::AppNotFound(format!("{} has no Ruby files under app or lib. {next}", root.display()))
}

fn named(root: &Path) -> Result<PathBuf> {
    let root = folder(root)?;
    Ok(only_app_below(&root)?.unwrap_or(root))
}

fn folder(path: &Path) -> Result<PathBuf> {
    let refuse = |cause: String| {
        Error::AppNotFound(format!("Cannot read {}: {cause}. Name the app's folder with --root.", path.display()))
    };
    let real = path.canonicalize().map_err(|cause| refuse(cause.to_string()))?;
    if real.is_dir() { Ok(real) } else { Err(refuse("it is not a folder".into())) }
}

fn is_app(folder: &Path) -> bool {
    selection::APP_MARKS.iter().any(|mark| folder.join(mark).is_file())
}

fn is_engine(folder: &Path) -> bool {
    folder.join("app").is_dir() && ["bin/rails", "config/routes.rb"].iter().any(|mark| folder.join(mark).is_file())
}

fn app_above(start: &Path) -> Option<PathBuf> {
    let is_installed = |folder: &Path| {
        folder.ancestors().any(|above| above.ends_with("node_modules") || above.ends_with("vendor/bundle"))
    };
    start.ancestors().find(|folder| is_app(folder) && !is_installed(folder)).map(Path::to_owned)
}

/// The app one or two levels down from a folder that has no code of its own.
fn only_app_below(folder: &Path) -> Result<Option<PathBuf>> {
    if is_app(folder) || (folder.join("app").is_dir() && !is_app(&folder.join("app"))) {
        return Ok(None);
    }
    let near = subfolders(folder).into_iter();
    let mut apps: Vec<_> =
        near.flat_map(|below| if is_app(&below) { vec![below] } else { subfolders(&below) }).collect();
    apps.retain(|below| is_app(below));
    if apps.len() < 2 {
        return Ok(apps.pop());
    }
    let commands: String =
        apps.iter().map(|app| format!("\n  codebase-index-flow routes --root {}", quoted(app))).collect();
    Err(Error::AppNotFound(format!("{} holds {} apps. Name one with --root:{commands}", folder.display(), apps.len())))
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let wanted = entries.filter(|entry| !selection::holds_no_app_code(&entry.file_name().to_string_lossy()));
    let mut folders: Vec<_> =
        wanted.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path()).collect();
    folders.sort();
    folders
}

/// A path as it must be typed in a shell.
fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.chars().all(|letter| letter.is_alphanumeric() || "/._-".contains(letter)) {
        text.into_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
