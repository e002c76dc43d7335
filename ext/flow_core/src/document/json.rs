//! A document as one line of JSON. Flows share most of their steps, so each step's operations are written once.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, Serializer};

use super::{Document, Operation, Step};

/// The operations of a step, which is cheap to copy.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Vec<Operation>")]
pub struct Operations(Arc<(Vec<Operation>, OnceLock<String>)>);

impl Document {
    /// The same text as `serde_json::to_string` gives.
    pub fn to_json(&self) -> serde_json::Result<String> {
        let frame = serde_json::to_string(&Self { steps: vec![], ..self.clone() })?;
        let (start, end) = split_in_empty(&frame, r#""steps":[]"#);
        let lists: Vec<&str> = self.steps.iter().map(|step| step.operations.json()).collect::<Result<_, _>>()?;
        let (mut text, none) = (start.to_owned(), Operations::default());
        text.reserve(end.len() + lists.iter().map(|list| list.len() + USUAL_HEADING_BYTES).sum::<usize>());
        for (index, (step, list)) in self.steps.iter().zip(lists).enumerate() {
            let heading = serde_json::to_string(&Step { operations: none.clone(), ..*step })?;
            let (start, end) = split_in_empty(&heading, r#""operations":[]"#);
            text.extend([if index == 0 { "" } else { "," }, start, &list[1..list.len() - 1], end]);
        }
        Ok(text + end)
    }
}

const USUAL_HEADING_BYTES: usize = 250;

/// Splits between the brackets. No string can hold `entry`, since its quotes would be escaped there.
fn split_in_empty<'a>(json: &'a str, entry: &str) -> (&'a str, &'a str) {
    json.split_at(json.rfind(entry).map_or(json.len(), |start| start + entry.len() - 1))
}

impl Operations {
    fn json(&self) -> serde_json::Result<&str> {
        let (list, json) = &*self.0;
        match json.get() {
            Some(known) => Ok(known),
            None => serde_json::to_string(list).map(|new| json.get_or_init(|| new).as_str()),
        }
    }

    /// To change them for this step alone.
    pub fn to_mut(&mut self) -> &mut Vec<Operation> {
        let (list, json) = Arc::make_mut(&mut self.0);
        json.take();
        list
    }
}

impl From<Vec<Operation>> for Operations {
    fn from(list: Vec<Operation>) -> Self {
        Self(Arc::new((list, OnceLock::new())))
    }
}

impl Deref for Operations {
    type Target = Vec<Operation>;

    fn deref(&self) -> &Vec<Operation> {
        &self.0.0
    }
}

impl PartialEq for Operations {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Serialize for Operations {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}

impl JsonSchema for Operations {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        Vec::<Operation>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Vec::<Operation>::json_schema(generator)
    }
}
