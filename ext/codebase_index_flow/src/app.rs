//! `Native::App`: an app that has been read, its routes and its flows.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use flow_core::source::Location;
use flow_core::workers::Interrupt;
use flow_core::{FlowOptions, render};
use magnus::prelude::*;
use magnus::{DataTypeFunctions, Error, RArray, RHash, RModule, RString, Ruby, TypedData, Value, function, method};

use crate::document::Document;
use crate::rendering::Rendering;
use crate::{convert, work};

pub fn define(ruby: &Ruby, native: RModule) -> Result<(), Error> {
    let class = convert::class::<App>(ruby, native, "App")?;
    class.define_singleton_method("load", function!(App::load, 4))?;
    class.define_method("root", method!(App::root, 0))?;
    class.define_method("diagnostics", method!(App::diagnostics, 0))?;
    class.define_method("routes", method!(App::routes, 0))?;
    class.define_method("render_routes", method!(App::render_routes, 1))?;

    class.define_method("flow", method!(App::flow, 3))?;
    class.define_method("inspect_steps", method!(App::inspect_steps, 2))?;
    class.define_method("flows", method!(App::flows, 3))
}

/// Not `free_immediately`, which magnus allows only where `drop` makes no call of Ruby.
#[derive(TypedData)]
#[magnus(class = "CodebaseIndexFlow::Native::App", size)]
pub struct App {
    core: Arc<Core>,
    /// What Ruby's collector was told that this holds.
    bytes: usize,
}

/// Freed on a thread of its own, since that takes long enough to hold up Ruby's collector or its exit.
pub struct Core(ManuallyDrop<flow_core::App>);

impl Deref for Core {
    type Target = flow_core::App;

    fn deref(&self) -> &flow_core::App {
        &self.0
    }
}

impl Drop for Core {
    fn drop(&mut self) {
        // SAFETY: nothing reads the field after this.
        work::discard(unsafe { ManuallyDrop::take(&mut self.0) });
    }
}

impl DataTypeFunctions for App {
    fn size(&self) -> usize {
        self.bytes
    }
}

impl Drop for App {
    fn drop(&mut self) {
        if let Ok(ruby) = Ruby::get() {
            ruby.gc_adjust_memory_usage(-self.bytes.cast_signed());
        }
    }
}

impl App {
    /// Asks the core a question, without the GVL.
    pub fn ask<T: Send + 'static>(
        &self,
        ruby: &Ruby,
        question: impl FnOnce(&Arc<Core>, &Interrupt) -> flow_core::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        let core = Arc::clone(&self.core);
        work::run(ruby, move |interrupt| question(&core, interrupt))
    }

    fn load(
        ruby: &Ruby,
        root: Option<PathBuf>,
        extracted_dir: Option<PathBuf>,
        no_extraction: bool,
        only_lists: bool,
    ) -> Result<Self, Error> {
        let location = Location { root, extracted_dir, no_extraction };
        let load = if only_lists { flow_core::App::load_for_listing } else { flow_core::App::load };
        let core = work::run(ruby, move |interrupt| load(&location, interrupt))?;
        let core = Arc::new(Core(ManuallyDrop::new(core)));
        let bytes = core.memory_bytes();
        ruby.gc_adjust_memory_usage(bytes.cast_signed());
        Ok(Self { core, bytes })
    }

    fn root(&self) -> Option<String> {
        self.core.sources().root.as_ref().map(|root| root.display().to_string())
    }

    fn diagnostics(ruby: &Ruby, app: &Self) -> Result<Value, Error> {
        serde_magnus::serialize(ruby, app.core.diagnostics())
    }

    fn routes(ruby: &Ruby, app: &Self) -> Result<Value, Error> {
        serde_magnus::serialize(ruby, &app.ask(ruby, |core, _| Ok(core.routes()))?)
    }

    fn render_routes(ruby: &Ruby, app: &Self, rendering: RHash) -> Result<String, Error> {
        let rendering = Rendering::from_ruby(ruby, rendering)?;
        app.ask(ruby, move |core, _| Ok(render::routes(&core.routes(), rendering.format()?)))
    }

    fn flow(ruby: &Ruby, app: &Self, entry: RString, max_depth: u32, expand_private: bool) -> Result<Document, Error> {
        let (entry, options) = (convert::text(entry), FlowOptions { max_depth, expand_private });
        app.ask(ruby, move |core, _| Ok(Document::of(core, core.flow(&entry, &options)?)))
    }

    fn inspect_steps(ruby: &Ruby, app: &Self, entry: RString, step: RString) -> Result<String, Error> {
        let (entry, step) = (convert::text(entry), convert::text(step));
        app.ask(ruby, move |core, _| core.inspect(&entry, &step))
    }

    fn flows(
        ruby: &Ruby,
        app: &Self,
        max_depth: u32,
        expand_private: bool,
        kinds: Vec<String>,
    ) -> Result<RArray, Error> {
        let documents: Vec<Document> = app.ask(ruby, move |core, interrupt| {
            let flows = core
                .flows_of(&flow_core::each_named(&kinds)?, &FlowOptions { max_depth, expand_private }, interrupt)?
                .into_iter();
            let flows = flows.map(|(entry, flow)| {
                flow.unwrap_or_else(|cause| flow_core::document::Document::not_traced(entry, max_depth, &cause))
            });
            Ok(flows.map(|flow| Document::of(core, flow)).collect())
        })?;
        Ok(ruby.ary_from_iter(documents))
    }
}
