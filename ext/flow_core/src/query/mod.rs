//! Questions about a whole app, answered from the flow of every entry point. Call them inside a pool of workers.

mod access;
mod audit;
mod callers;
mod column_uses;
mod coverage;
mod diff;
mod effort;
mod filters;
mod paths;
mod reach;
mod survey;
mod target;
mod unused;
mod why;

pub use access::access;
pub use audit::audit;
pub use callers::callers;
pub use coverage::coverage;
pub use diff::{OtherFiles, diff};
pub use reach::{Narrowing, reach};
pub use unused::unused;
pub use why::why;
