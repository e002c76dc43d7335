//! The app that the server answers about, kept between calls and read again when its files change.

use std::sync::Arc;

use flow_core::source::Location;
use flow_core::workers::{self, Interrupt};
use flow_core::{App, Result};
use parking_lot::Mutex;

pub struct Workspace {
    location: Location,
    /// None until the first call, so that an app that cannot be read is a refusal that the agent sees.
    loaded: Mutex<Option<Arc<App>>>,
}

impl Workspace {
    pub fn new(location: Location) -> Self {
        Self { location, loaded: Mutex::new(None) }
    }

    pub fn current(&self, interrupt: &Interrupt) -> Result<Arc<App>> {
        let mut loaded = self.loaded.lock();
        let app = match &*loaded {
            Some(app) if !app.sources().changed() => return Ok(Arc::clone(app)),
            Some(app) => app.reload(&self.location, interrupt)?,
            None => App::load_for_editing(&self.location, interrupt)?,
        };
        let app = Arc::new(app);
        // Freeing the earlier app takes a while, and the answer need not wait for it.
        if let Some(earlier) = loaded.replace(Arc::clone(&app)) {
            workers::detach(move || drop(earlier))?;
        }
        Ok(app)
    }
}
