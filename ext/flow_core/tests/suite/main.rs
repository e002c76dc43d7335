//! The integration tests, in one binary because linking is slow.

mod cases;
mod documents;
mod edits;
mod effects;
mod extraction;
mod folder;
mod inflection;
mod limits;
mod properties;
mod queries;
mod query_audit;
mod query_callers;
mod query_diff;
mod query_effort;
mod query_reach;
mod releases;
mod render_formats;
mod render_markdown;
mod render_tree;
mod route_matching;
mod routes;
mod schema;
mod source;
mod statuses;
mod stubs;
mod trace;
