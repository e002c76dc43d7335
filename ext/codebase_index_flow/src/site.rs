//! `Native::Site`: HTML pages that share their steps and their source.

use std::sync::{Arc, Mutex, PoisonError};

use flow_core::render;
use magnus::prelude::*;
use magnus::{Error, RHash, RModule, Ruby, function, method};

use crate::document::Document;
use crate::rendering::Rendering;
use crate::{convert, work};

pub fn define(ruby: &Ruby, native: RModule) -> Result<(), Error> {
    let class = convert::class::<Site>(ruby, native, "Site")?;

    class.define_singleton_method("new", function!(Site::default, 0))?;
    class.define_method("page", method!(Site::page, 2))?;
    class.define_method("shared_files", method!(Site::shared_files, 1))
}

#[derive(Default)]
#[magnus::wrap(class = "CodebaseIndexFlow::Native::Site", free_immediately)]
struct Site(Arc<Mutex<render::Site>>);

impl Site {
    fn page(ruby: &Ruby, site: &Self, document: &Document, rendering: RHash) -> Result<String, Error> {
        let (site, flow, rendering) =
            (Arc::clone(&site.0), Arc::clone(&document.flow), Rendering::from_ruby(ruby, rendering)?);
        work::run(ruby, move |_| {
            Ok(site.lock().unwrap_or_else(PoisonError::into_inner).page(&flow, rendering.options(None)?.detail))
        })
    }

    /// Each name with its content. The source comes from the app of `document`.
    fn shared_files(ruby: &Ruby, site: &Self, document: &Document) -> Result<Vec<(&'static str, String)>, Error> {
        let (site, app) = (Arc::clone(&site.0), document.app.clone());
        work::run(ruby, move |_| {
            let site = site.lock().unwrap_or_else(PoisonError::into_inner);
            Ok(site.shared_files(&app.map(|app| app.sources().texts_of(site.paths())).unwrap_or_default()).into())
        })
    }
}
