//! Follows the pointer by which woods 2 publishes a generation, and keeps that generation from being pruned.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::from_json;
use crate::source::disk::{Stamp, read_file};
use crate::source::tree::MAX_DATA_BYTES;

const ATTEMPTS: usize = 5;

/// The folder that holds the units. woods deletes it only once it can lock the manifest for itself.
pub struct Payload {
    pub folder: PathBuf,
    _lock: Option<File>,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(default)]
struct Pointer {
    number: Value,
    token: Value,
    payload: Option<PathBuf>,
}

pub fn open(folder: &Path, stamps: &mut Vec<Stamp>) -> io::Result<Payload> {
    let folder = folder.canonicalize()?;
    if !folder.is_dir() {
        return Err(io::Error::other("it is not a folder"));
    }
    for _ in 0..ATTEMPTS {
        let before = pointer(&folder, stamps)?;
        let Some(name) = &before.payload else { return Ok(Payload { folder, _lock: None }) };
        let payload = lock(&folder, name);
        if pointer(&folder, &mut vec![])? == before {
            let named = |cause| io::Error::other(format!("generation.json names {}: {cause}", name.display()));
            if let Some(payload) = payload.map_err(named)? {
                return Ok(payload);
            }
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Err(io::Error::other("it is being rewritten"))
}

fn pointer(folder: &Path, stamps: &mut Vec<Stamp>) -> io::Result<Pointer> {
    match read_file(folder.join("generation.json"), MAX_DATA_BYTES, stamps).and_then(|bytes| from_json(&bytes)) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Pointer::default()),
        other => other.map_err(|cause| io::Error::other(format!("generation.json: {cause}"))),
    }
}

/// None while the generation is being pruned.
fn lock(root: &Path, name: &Path) -> io::Result<Option<Payload>> {
    let folder = root.join(name).canonicalize()?;
    if name.has_root() || !folder.starts_with(root) {
        return Err(io::Error::other("that is not a path inside the extraction"));
    }
    let manifest = folder.join("manifest.json");
    if !manifest.is_file() {
        return Err(io::Error::other("it has no manifest.json"));
    }
    let file = File::open(&manifest)?;
    // On a file system without locks, the generations that woods keeps still leave time to read.
    let is_taken = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
    Ok((!is_taken && manifest.is_file()).then_some(Payload { folder, _lock: Some(file) }))
}
