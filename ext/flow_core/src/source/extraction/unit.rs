//! One unit's JSON file.

use std::io;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::from_json;
use crate::Name;
use crate::source::disk::read_file;
use crate::source::tree::MAX_DATA_BYTES;

#[derive(Deserialize)]
pub struct Record {
    pub identifier: Name,
    #[serde(rename = "type")]
    pub unit_type: Name,
    pub file_path: Option<String>,
    pub source_code: Option<String>,
    pub metadata: Option<Metadata>,
    pub dependencies: Option<Vec<Edge>>,
}

/// The keys that are used. Their shapes vary with the version and the unit's type, so none is refused for its shape.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Metadata {
    pub action: Value,
    pub ancestors: Value,
    pub associations: Value,
    pub callbacks: Value,
    pub column_names: Value,
    pub columns: Value,
    pub controller: Value,
    pub filters: Value,
    pub generated: Value,
    pub http_method: Value,
    pub path: Value,
    pub routes: Value,
    pub source_contributors: Value,
    pub source_line_map: Value,
    pub table_name: Value,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Edge {
    Plain(Name),
    Labelled { target: Option<Name>, via: Option<Name> },
}

impl Edge {
    pub fn target(&self) -> Option<Name> {
        match *self {
            Self::Plain(target) => Some(target),
            Self::Labelled { target, .. } => target,
        }
    }
}

impl Record {
    pub fn read(path: &Path) -> io::Result<Self> {
        let bytes = read_file(path.to_owned(), MAX_DATA_BYTES, &mut vec![])?;
        Self::before_chunks(&bytes).map_or_else(|| from_json(&bytes), Ok)
    }

    /// `chunks` is most of a unit, and is written after all that is needed. A JSON string cannot hold a line break,
    /// so this text is a key; were it not a top-level one, what precedes it would not parse.
    fn before_chunks(bytes: &[u8]) -> Option<Self> {
        let end = memchr::memmem::find(bytes, b",\n  \"chunks\":")?;
        let record: Self = from_json(&[&bytes[..end], b"}"].concat()).ok()?;
        let has_path = record.file_path.is_some() || record.unit_type == "route";
        (has_path && record.source_code.is_some() && record.metadata.is_some() && record.dependencies.is_some())
            .then_some(record)
    }
}
