//! Turns a unit's metadata, in the shape of any version, into records.

use serde_json::Value;

use super::unit::{Edge, Metadata, Record};
use crate::Name;
use crate::document::FilterKind;
use crate::source::{ExtractedAssociation, ExtractedFilter, ExtractedRoute, Unit};

pub fn unit(record: &Record) -> Unit {
    let unit = Unit { identifier: record.identifier, unit_type: record.unit_type, ..Unit::default() };
    let Some(metadata) = &record.metadata else { return unit };
    let columns = names(&metadata.column_names);
    Unit {
        ancestors: names(&metadata.ancestors).unwrap_or_default(),
        filters: if record.unit_type == "controller" { filters(metadata) } else { vec![] },
        table_name: name(&metadata.table_name),
        columns: columns
            .unwrap_or_else(|| items(&metadata.columns).filter_map(|column| name(&column["name"])).collect()),
        associations: items(&metadata.associations).filter_map(association).collect(),
        ..unit
    }
}

/// Controllers list their routes in full. Route units add those whose controller is no unit.
pub fn routes(records: &[Record]) -> Vec<ExtractedRoute> {
    let with_metadata = |unit_type| {
        let of_type = records.iter().filter(move |record| record.unit_type == unit_type);
        of_type.filter_map(|record| Some((record, record.metadata.as_ref()?)))
    };
    let mut routes = Vec::new();
    for (record, metadata) in with_metadata("controller") {
        for (action, listed) in metadata.routes.as_object().into_iter().flatten() {
            routes.extend(
                items(listed)
                    .flat_map(|row| each_verb(&row["verb"], &row["path"], record.identifier, Name::new(action))),
            );
        }
        // A flat list has the action in each row.
        for (row, action) in items(&metadata.routes).filter_map(|row| Some((row, name(&row["action"])?))) {
            routes.extend(each_verb(&row["verb"], &row["path"], record.identifier, action));
        }
    }
    let known: rustc_hash::FxHashSet<_> =
        routes.iter().map(|route| (route.path, route.controller, route.action)).collect();
    for (record, metadata) in with_metadata("route") {
        let mut edges = record.dependencies.iter().flatten();
        let dispatch =
            edges.find(|edge| matches!(edge, Edge::Labelled { via: Some(via), .. } if *via == "route_dispatch"));
        if let (Some(controller), Some(action)) =
            (dispatch.and_then(Edge::target).or(name(&metadata.controller)), name(&metadata.action))
        {
            let found = each_verb(&metadata.http_method, &metadata.path, controller, action);
            routes.extend(found.into_iter().filter(|route| !known.contains(&(route.path, controller, action))));
        }
    }
    routes
}

fn each_verb(verbs: &Value, path: &Value, controller: Name, action: Name) -> Vec<ExtractedRoute> {
    let Some(path) = path.as_str().map(|path| Name::new(path.trim_end_matches("(.:format)"))) else { return vec![] };
    let verbs = name(verbs).map_or("ANY", Name::as_str).split('|');
    verbs.map(|verb| ExtractedRoute { verb: verb.to_uppercase().into(), path, controller, action }).collect()
}

/// The oldest output calls them `callbacks`.
fn filters(metadata: &Metadata) -> Vec<ExtractedFilter> {
    let listed = if items(&metadata.filters).next().is_some() { &metadata.filters } else { &metadata.callbacks };
    items(listed).filter_map(filter).collect()
}

fn filter(row: &Value) -> Option<ExtractedFilter> {
    let kind = match row["kind"].as_str().or(row["type"].as_str())?.trim_end_matches("_action") {
        "before" => FilterKind::Before,
        "around" => FilterKind::Around,
        "after" => FilterKind::After,
        _ => return None,
    };
    let is_method = |name: &Name| {
        !name.starts_with(|first: char| first.is_ascii_digit() || first.is_uppercase())
            && name.chars().all(|letter| letter.is_alphanumeric() || "_?!".contains(letter))
    };
    let mut conditions = Vec::new();
    if row["applicability"] != "resolved" {
        for word in ["if", "unless"] {
            let labels = names(&row[word]).unwrap_or_default();
            let each = labels.iter().flat_map(|labels| labels.as_str().split(", "));
            conditions.extend(each.map(|label| Name::from(format!("{word} {}", label.trim_start_matches(':')))));
        }
    }
    Some(ExtractedFilter {
        kind,
        method: name(&row["filter"]).or(name(&row["name"])).filter(is_method),
        only: names(&row["applies_to"]).or(names(&row["only"]).filter(|only| !only.is_empty())),
        except: names(&row["except"]).unwrap_or_default(),
        conditions,
    })
}

fn association(row: &Value) -> Option<ExtractedAssociation> {
    let own_keys = ["through", "polymorphic"].map(|key| (key, &row[key]));
    let options = row["options"].as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value));
    let options =
        own_keys.into_iter().filter(|(_, value)| **value != false).chain(options).filter(|(_, value)| !value.is_null());
    let as_text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    Some(ExtractedAssociation {
        name: name(&row["name"])?,
        kind: name(&row["type"])?,
        target: name(&row["target"]).filter(|_| row["polymorphic"] != true),
        options: options.map(|(key, value)| (key.to_owned(), as_text(value))).collect(),
    })
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn name(value: &Value) -> Option<Name> {
    value.as_str().filter(|text| !text.is_empty()).map(Name::new)
}

/// A list of names, or one by itself.
fn names(value: &Value) -> Option<Vec<Name>> {
    value.as_array().map(|list| list.iter().filter_map(name).collect()).or_else(|| name(value).map(|one| vec![one]))
}
