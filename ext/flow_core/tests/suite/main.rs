//! The integration tests, in one binary because linking is slow.

mod extraction;
mod folder;
mod inflection;
mod source;
mod statuses;
