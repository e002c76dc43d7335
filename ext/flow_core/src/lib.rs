//! Reads a Rails app without running it and tells what each request does.
//!
//! The modules are the stages of one pipeline, and each imports only from those above it in this list:
//! `source`, `syntax`, `program`, `rails`, `infer`, `flow`, `query` and `trace`, `render`. `app` joins them.

pub mod analysis;
mod app;
pub mod document;
pub mod error;
pub mod flow;
pub mod infer;
pub mod name;
pub mod program;
pub mod query;
pub mod rails;
pub mod render;
pub mod source;
mod spread;
pub mod syntax;
pub mod trace;
pub mod workers;

pub use app::{App, Question, Reply, diff, each_named};
pub use error::{Error, Result};
pub use flow::FlowOptions;
pub use name::Name;
