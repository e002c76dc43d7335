//! A document as one line of JSON. Flows share most of their steps, so each step is written once.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize, Serializer};

use super::{Document, Operation, Step};

/// The operations of a step, which is cheap to copy.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Vec<Operation>")]
pub struct Operations(Arc<(Vec<Operation>, OnceLock<Written>)>);

/// The first step that was written with these operations, without them, and its whole text.
type Written = (Step, String);

impl Document {
    /// The same text as `serde_json::to_string` gives.
    pub fn to_json(&self) -> serde_json::Result<String> {
        // No string can hold this, since its quotes would be escaped there.
        const NO_STEPS: &str = r#""steps":[]"#;
        let frame = serde_json::to_string(&Self { steps: vec![], ..self.clone() })?;
        let (start, end) = frame.split_at(frame.rfind(NO_STEPS).map_or(frame.len(), |at| at + NO_STEPS.len() - 1));
        let none = Operations::default();
        let steps: Vec<_> = self.steps.iter().map(|step| step.json(&none)).collect::<Result<_, _>>()?;
        let separated = steps.iter().flat_map(|step| [",", step]).skip(1);
        Ok([start].into_iter().chain(separated).chain([end]).collect::<Vec<_>>().concat())
    }
}

impl Step {
    fn json(&self, none: &Operations) -> serde_json::Result<Cow<'_, str>> {
        let (heading, written) = (Self { operations: none.clone(), ..*self }, &self.operations.0.1);
        if written.get().is_none() {
            let text = serde_json::to_string(self)?;
            written.get_or_init(|| (heading.clone(), text));
        }
        match written.get() {
            Some((known, text)) if *known == heading => Ok(text.into()),
            _ => serde_json::to_string(self).map(Cow::Owned),
        }
    }
}

impl Operations {
    /// To change them for this step alone.
    pub fn to_mut(&mut self) -> &mut Vec<Operation> {
        let (list, written) = Arc::make_mut(&mut self.0);
        written.take();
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
