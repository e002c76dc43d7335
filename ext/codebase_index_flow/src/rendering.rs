//! The Hash in which Ruby says how an answer is to be written.

use flow_core::render::{DEFAULT_BUDGET, DEFAULT_WIDTH, Detail, Format, Options};
use flow_core::{App, Name};
use magnus::prelude::*;
use magnus::{Error, RHash, RModule, Ruby, function};
use serde::Deserialize;

use crate::convert;

pub fn define(native: RModule) -> Result<(), Error> {
    native.define_singleton_method("format_name", function!(format_name, 1))?;
    native.const_set("FORMATS", Format::NAMES.map(|(name, _)| name).to_vec())?;
    native.const_set("DETAILS", Detail::NAMES.map(|(name, _)| name).to_vec())?;
    native.const_set("DEFAULT_BUDGET", DEFAULT_BUDGET)
}

/// The format as `FORMATS` spells it, however it was given.
fn format_name(ruby: &Ruby, hash: RHash) -> Result<Option<&'static str>, Error> {
    let format = Rendering::from_ruby(ruby, hash)?.format().map_err(|error| convert::error(ruby, &error))?;
    Ok(Format::NAMES.iter().find(|(_, known)| *known == format).map(|(name, _)| *name))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Rendering {
    format: Option<String>,
    detail: Option<String>,
    expand: Vec<Name>,
    budget: Option<usize>,
    width: Option<usize>,
    color: bool,
    links: bool,
}

impl Rendering {
    pub fn from_ruby(ruby: &Ruby, hash: RHash) -> Result<Self, Error> {
        serde_magnus::deserialize(ruby, hash)
    }

    pub fn format(&self) -> flow_core::Result<Format> {
        self.format.as_deref().map_or(Ok(Format::default()), str::parse)
    }

    pub fn options(&self, app: Option<&App>) -> flow_core::Result<Options> {
        Ok(Options {
            detail: self.detail.as_deref().map_or(Ok(Detail::default()), str::parse)?,
            expand: self.expand.clone(),
            width: self.width.unwrap_or(DEFAULT_WIDTH),
            color: self.color,
            link_root: app.filter(|_| self.links).and_then(|app| app.sources().root.clone()),
            budget: self.budget.unwrap_or(DEFAULT_BUDGET),
            ..Options::default()
        })
    }
}
