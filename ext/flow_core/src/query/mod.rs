//! Questions about a whole app, answered from the flow of every route and job. Call them inside a pool of workers.

mod audit;
mod coverage;
mod diff;
mod effort;
mod filters;
mod paths;
mod reach;
mod survey;
mod target;

pub use audit::audit;
pub use coverage::coverage;
pub use diff::diff;
pub use reach::reach;
