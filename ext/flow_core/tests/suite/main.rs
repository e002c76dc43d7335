//! The integration tests, in one binary because linking is slow.

mod extraction;
mod folder;
mod inflection;
mod route_matching;
mod routes;
mod source;
mod statuses;
