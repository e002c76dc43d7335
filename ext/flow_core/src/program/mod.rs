//! What names mean in Ruby: namespaces, constants, ancestors and methods, found by replaying class bodies.
//!
//! Knows nothing of Rails. A call that the app does not define goes to a `Macros` handler.

mod constants;
mod contents;
mod declarations;
mod evaluator;
mod hierarchy;
mod model;
mod value;

pub use evaluator::{Evaluator, Invocation, Macros, Mixin};
pub use hierarchy::Hierarchy;
pub use model::*;
pub use value::{Value, WILDCARD};
