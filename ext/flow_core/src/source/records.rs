//! What the later stages get to know about an app.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::disk::Stamp;
use super::tree::Tree;
use crate::Name;
use crate::document::{Diagnostic, FilterKind};

/// Where to read from. With neither `root` nor `extracted_dir`, both are looked for from the working directory.
#[derive(Clone, Debug, Default)]
pub struct Location {
    pub root: Option<PathBuf>,
    pub extracted_dir: Option<PathBuf>,
    /// Read source alone, even where an extraction would be found.
    pub no_extraction: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// None when there is only an extraction.
    pub root: Option<PathBuf>,
    /// The app's Ruby files, with its configuration, routes and db/schema.rb, in path order.
    pub files: Vec<SourceFile>,
    /// By their paths. None for one that could not be read, or that only an extraction knows of.
    pub templates: BTreeMap<Name, Option<Arc<[u8]>>>,
    pub schedules: Vec<super::Schedule>,
    /// The text of db/structure.sql.
    pub structure_sql: Option<String>,
    /// From Gemfile.lock, such as `(8, 1)`.
    pub rails_version: Option<(u32, u32)>,
    pub lockfile: Option<super::Lockfile>,
    pub config: Config,
    pub extraction: Option<Extraction>,
    pub diagnostics: Vec<Diagnostic>,
    pub(super) tree: Tree,
    pub(super) stamps: Vec<Stamp>,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Relative to the root, with forward slashes.
    pub path: Name,
    pub bytes: Arc<[u8]>,
}

/// `.codebase_index_flow.yml`. A method is written `name`, `Class.name` or `Class#name`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    /// More folders of Ruby files.
    pub paths: Vec<String>,
    /// Methods that are never listed.
    pub noise: Vec<String>,
    /// Methods that put work on a queue.
    pub enqueue: Vec<String>,
    /// Methods that talk to the outside.
    pub io: Vec<String>,
    /// A method or `Class#@variable`, and what it holds: `User`, or `[User]` for a collection.
    pub types: BTreeMap<String, String>,
}

/// What a booted app reported.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extraction {
    pub rails_version: Option<String>,
    /// In the order of their identifiers.
    pub units: Vec<Unit>,
    pub routes: Vec<ExtractedRoute>,
    /// The classes that each unit is known to depend on.
    pub dependencies: BTreeMap<Name, Vec<Name>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unit {
    pub identifier: Name,
    pub unit_type: Name,
    pub file_path: Option<Name>,
    /// The file on disk differs from the unit, so the unit's facts may be out of date.
    pub stale: bool,
    /// For a stale unit, its code as it was.
    pub outdated_code: Option<String>,
    /// A controller's class names, from itself upwards.
    pub ancestors: Vec<Name>,
    /// A controller's whole chain.
    pub filters: Vec<ExtractedFilter>,
    pub table_name: Option<Name>,
    pub columns: Vec<Name>,
    pub associations: Vec<ExtractedAssociation>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ExtractedFilter {
    pub kind: FilterKind,
    /// None for a block or an object.
    pub method: Option<Name>,
    pub only: Option<Vec<Name>>,
    pub except: Vec<Name>,
    /// Each as it reads in a flow: `if signed_in?`, `unless Proc`.
    pub conditions: Vec<Name>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExtractedAssociation {
    pub name: Name,
    /// The macro: `has_many`, `belongs_to` and so on.
    pub kind: Name,
    pub target: Option<Name>,
    /// `dependent`, `through`, `as` and the rest, each as text.
    pub options: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ExtractedRoute {
    /// One verb, or `ANY`.
    pub verb: Name,
    pub path: Name,
    /// The class's name, or its route key (`admin/orders`) where the extraction gives no name.
    pub controller: Name,
    pub action: Name,
}
