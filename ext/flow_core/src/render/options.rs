//! What a caller can ask of a renderer.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;

use crate::error::choose;
use crate::{Error, Name, Result};

/// The size of `Format::Context` when none is asked for, in tokens.
pub const DEFAULT_BUDGET: usize = 4000;
/// For a tree that goes to no terminal.
pub const DEFAULT_WIDTH: usize = 120;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Tree,
    Markdown,
    Json,
    Mermaid,
    Html,
    Context,
}

impl Format {
    pub const NAMES: [(&str, Self); 6] = [
        ("tree", Self::Tree),
        ("markdown", Self::Markdown),
        ("json", Self::Json),
        ("mermaid", Self::Mermaid),
        ("html", Self::Html),
        ("context", Self::Context),
    ];
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choose_format(text, &Self::NAMES)
    }
}

/// `md` stands for `markdown`.
pub(super) fn choose_format<T: Copy>(text: &str, formats: &[(&str, T)]) -> Result<T> {
    let name = text.trim();
    choose("format", if name.eq_ignore_ascii_case("md") { "markdown" } else { name }, formats)
}

/// How much of a flow is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// The paths that lead to an effect, folded to fit a screen.
    #[default]
    Summary,
    /// Every path that leads to an effect, however long that is.
    Effects,
    /// Every operation.
    All,
}

impl Detail {
    pub const NAMES: [(&str, Self); 3] = [("summary", Self::Summary), ("effects", Self::Effects), ("all", Self::All)];
}

impl FromStr for Detail {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choose("detail", text.trim(), &Self::NAMES)
    }
}

/// Each format reads the options that apply to it and ignores the others.
#[derive(Clone, Debug)]
pub struct Options {
    pub detail: Detail,
    /// Ids of steps to show in full, whatever `detail` is.
    pub expand: Vec<Name>,
    /// The columns that the tree may take.
    pub width: usize,
    /// Colour the tree with terminal escapes.
    pub color: bool,
    /// The app's absolute root. With it, each place in the tree is a terminal hyperlink to its file.
    pub link_root: Option<PathBuf>,
    /// The most tokens that `Format::Context` may take.
    pub budget: usize,
    /// The text of the files that `source_paths` names, for `Format::Html` to show beside each step.
    pub sources: BTreeMap<Name, String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            detail: Detail::default(),
            expand: Vec::new(),
            width: DEFAULT_WIDTH,
            color: false,
            link_root: None,
            budget: DEFAULT_BUDGET,
            sources: BTreeMap::new(),
        }
    }
}
