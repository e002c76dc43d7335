//! Finds the app and reads its files and its extraction output into plain records. Knows no Ruby syntax.

mod records;

pub use records::*;
