//! The Ruby extension, `CodebaseIndexFlow::Native`. Each method converts its arguments, calls `flow_core` through
//! `work::run`, and converts the result.

mod app;
mod convert;
mod document;
mod queries;
mod rendering;
mod site;
mod snippet;
mod trace;
mod work;

use magnus::prelude::*;
use magnus::{Error, Ruby};

/// For the Rust code alone. A load touches much fresh memory, which this gets with far fewer page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[magnus::init]
fn init(ruby: &Ruby) -> Result<(), Error> {
    check_version(ruby)?;
    work::hold_forks();
    let native = ruby.define_module("CodebaseIndexFlow")?.define_module("Native")?;
    app::define(ruby, native)?;
    document::define(ruby, native)?;
    site::define(ruby, native)?;
    trace::define(ruby, native)?;
    queries::define(ruby, native)?;
    rendering::define(native)?;
    snippet::define(ruby, native)
}

/// A library built for one Ruby loads under another, and then reads its objects wrongly.
fn check_version(ruby: &Ruby) -> Result<(), Error> {
    let built = [rb_sys::RUBY_API_VERSION_MAJOR, rb_sys::RUBY_API_VERSION_MINOR];
    // SAFETY: Ruby never writes to this constant.
    let [major, minor, _] = unsafe { rb_sys::ruby_api_version };
    if built == [major as u32, minor as u32] {
        return Ok(());
    }
    let message = format!("The extension was built for Ruby {}.{}, and this is {major}.{minor}.", built[0], built[1]);
    Err(Error::new(ruby.exception_load_error(), message))
}
