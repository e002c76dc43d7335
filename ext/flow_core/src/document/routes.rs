//! One row of an app's route table.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Route;
use crate::Name;

/// A route for one verb. It leads to an action, a redirect or a mounted Rack app.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RouteEntry {
    /// One verb, or `ANY`.
    pub verb: Name,
    /// Without the optional `(.:format)`.
    pub path: Name,
    /// The class's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub controller: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<Name>,
    /// What the request must also satisfy, such as `subdomain: "api"`. One that fails goes on to later routes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub constraints: Vec<Name>,
    /// The regular expression that a segment must match, such as `("id", "\\d+")`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<(Name, Name)>,
    /// Declared with `format: false`, so that `.json` after the path does not match.
    #[serde(skip_serializing_if = "super::is_false")]
    pub no_format: bool,
    /// Declared with `anchor: false`, as a mount is, so that any longer path matches too.
    #[serde(skip_serializing_if = "super::is_false")]
    pub prefix: bool,
    /// Where it redirects to, as written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub redirect: Option<Name>,
    /// That of the redirect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// The Rack app that answers, as written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mount: Option<Name>,
    /// None for a route that only the extraction knows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_path: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

impl RouteEntry {
    pub fn route(&self) -> Route {
        Route { verb: self.verb, path: self.path }
    }

    /// Its requirements and its constraints, as text.
    pub fn conditions(&self) -> Vec<String> {
        let requirements = self.requirements.iter().map(|(name, pattern)| format!("{name}: /{pattern}/"));
        requirements.chain(self.constraints.iter().map(Name::to_string)).collect()
    }

    /// `OrdersController#show`, `redirect /orders` or the Rack app.
    pub fn target(&self) -> String {
        match (self.controller, self.action, self.redirect, self.mount) {
            (_, _, Some(location), _) => format!("redirect {location}"),
            (_, _, _, Some(app)) => app.to_string(),
            (controller, action, ..) => {
                format!("{}#{}", controller.map_or(":controller", Name::as_str), action.map_or(":action", Name::as_str))
            }
        }
    }
}
