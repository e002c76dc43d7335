//! What Rails adds to Ruby, one module for each idea.

pub mod inflection;
pub mod statuses;
