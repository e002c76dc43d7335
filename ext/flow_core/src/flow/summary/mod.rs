//! What follows from the bodies of a graph, each judgement in one place.

pub mod access;
pub mod blocks;
pub mod clauses;
pub mod deeds;
pub mod effects;
pub mod exceptions;
pub mod exits;
pub mod guards;
pub mod outcomes;
pub mod reads;
pub mod unmodelled;
pub mod unwinding;
