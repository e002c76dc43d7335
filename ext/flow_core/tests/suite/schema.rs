//! The published JSON Schema is the one that the document's types give.

use std::path::Path;

#[test]
fn the_published_schema_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/flow-document.schema.json");
    let current = flow_core::document::schema();
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(&path, format!("{current:#}\n")).unwrap();
    }
    let published: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert!(published == current, "the document's types changed: run `UPDATE_SCHEMA=1 cargo test schema`");
}
