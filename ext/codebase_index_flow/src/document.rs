//! `Native::Document`: a flow that stays in Rust until Ruby asks for its text or its data.

use std::ops::Deref;
use std::sync::Arc;

use flow_core::document::{self, Step};
use flow_core::render;
use magnus::prelude::*;
use magnus::{DataTypeFunctions, Error, RArray, RHash, RModule, Ruby, TypedData, Value, function, method};

use crate::app::Core;
use crate::rendering::Rendering;
use crate::{convert, work};

pub fn define(ruby: &Ruby, native: RModule) -> Result<(), Error> {
    native.const_set("DOCUMENT_FORMAT", document::FORMAT)?;
    native.const_set("DEFAULT_MAX_DEPTH", document::DEFAULT_MAX_DEPTH)?;
    native.define_singleton_method("timestamp", function!(document::timestamp, 0))?;
    let class = convert::class::<Document>(ruby, native, "Document")?;
    class.define_singleton_method("from_json", function!(Document::from_json, 1))?;
    class.define_singleton_method("index", function!(Document::index, 3))?;
    class.define_method("json", method!(Document::json, 0))?;
    class.define_method("effects", method!(Document::effects, 0))?;
    class.define_method("overview", method!(Document::overview, 0))?;
    class.define_method("render", method!(Document::render, 1))
}

#[derive(Clone, TypedData)]
#[magnus(class = "CodebaseIndexFlow::Native::Document", free_immediately, size)]
pub struct Document {
    pub flow: Arc<document::Document>,
    /// Where links and source text come from. None for a document that Ruby made.
    pub app: Option<Arc<Core>>,
}

impl DataTypeFunctions for Document {
    fn size(&self) -> usize {
        size_of::<document::Document>() + self.flow.steps.len() * size_of::<Step>()
    }
}

impl Document {
    pub fn of(app: &Arc<Core>, flow: document::Document) -> Self {
        Self { flow: Arc::new(flow), app: Some(Arc::clone(app)) }
    }

    fn from_json(ruby: &Ruby, parts: Vec<(String, String)>) -> Result<Self, Error> {
        let flow = work::run(ruby, move |_| {
            join(&parts).and_then(serde_json::from_value).map_err(|cause| {
                let help = "docs/document-format.md lists the keys and their values";
                flow_core::Error::Invalid(format!("This flow document cannot be rendered: {cause}. {help}."))
            })
        })?;
        Ok(Self { flow: Arc::new(flow), app: None })
    }

    /// The page that links each document to its file.
    fn index(ruby: &Ruby, documents: RArray, files: Vec<Option<String>>, rendering: RHash) -> Result<String, Error> {
        let flow = |document| Ok(Arc::clone(&<&Self>::try_convert(document)?.flow));
        let flows: Vec<_> = documents.into_iter().map(flow).collect::<Result<_, Error>>()?;
        let rendering = Rendering::from_ruby(ruby, rendering)?;
        work::run(ruby, move |_| {
            let pages: Vec<_> = flows.iter().zip(&files).map(|(flow, file)| (&**flow, file.as_deref())).collect();
            Ok(render::index(&pages, rendering.format()?))
        })
    }

    fn json(ruby: &Ruby, document: &Self) -> Result<String, Error> {
        let flow = Arc::clone(&document.flow);
        work::run(ruby, move |_| flow.to_json().map_err(convert::json_fault))
    }

    fn effects(ruby: &Ruby, document: &Self) -> Result<Value, Error> {
        serde_magnus::serialize(ruby, &document.flow.effects)
    }

    /// The document without its steps and its effects, as a Hash.
    fn overview(ruby: &Ruby, document: &Self) -> Result<Value, Error> {
        serde_magnus::serialize(
            ruby,
            &document::Document { steps: Vec::new(), effects: Vec::new(), ..(*document.flow).clone() },
        )
    }

    fn render(ruby: &Ruby, document: &Self, rendering: RHash) -> Result<String, Error> {
        let (Self { flow, app }, rendering) = (document.clone(), Rendering::from_ruby(ruby, rendering)?);
        work::run(ruby, move |_| {
            let (format, mut options) = (rendering.format()?, rendering.options(app.as_deref().map(Deref::deref))?);
            if let (render::Format::Html, Some(app)) = (format, app) {
                options.sources = app.sources().texts_of(render::source_paths(&flow));
            }
            Ok(render::render(&flow, format, &options))
        })
    }
}

/// Puts together what `DocumentHash.json_parts` gives.
fn join(parts: &[(String, String)]) -> serde_json::Result<serde_json::Value> {
    let mut whole = serde_json::Value::Null;
    for (pointer, json) in parts {
        if let Some(place) = whole.pointer_mut(pointer) {
            *place = serde_json::from_str(json)?;
        }
    }
    Ok(whole)
}
