//! Reads `.codebase_index_flow.yml`.

use std::path::Path;

use serde_yaml_ng::Value;

use super::disk::Stamp;
use super::tree::Tree;
use super::{Config, SourceFile, selection};
use crate::document::Diagnostic;
use crate::{Error, Name, Result};

pub const CONFIG_FILE: &str = ".codebase_index_flow.yml";
const NAMES: [&str; 2] = [CONFIG_FILE, ".codebase_index_flow.yaml"];
const KEYS: [&str; 5] = ["paths", "noise", "enqueue", "io", "types"];

type Parsed<T> = std::result::Result<T, String>;

pub fn read(tree: &Tree, root: Option<&Path>, stamps: &mut Vec<Stamp>) -> Result<Config> {
    let found = NAMES.iter().find_map(|&name| Some((name, tree.read_named(name.into(), stamps)?)));
    let Some((name, bytes)) = found else { return Ok(Config::default()) };
    let bytes = bytes.map_err(|cause| format!("cannot be read: {cause}. Mend or remove it."));
    bytes.and_then(|bytes| parse(&bytes, root)).map_err(|fault| Error::Config(format!("{name}: {fault}")))
}

/// A misspelt folder would otherwise leave its code out without a word.
pub fn unused_paths(config: &Config, files: &[SourceFile]) -> Vec<Diagnostic> {
    let holds = |folder: &str, path: Name| selection::below(folder, &path.split('/').collect::<Vec<_>>()).is_some();
    let unused = config.paths.iter().filter(|folder| !files.iter().any(|file| holds(folder, file.path)));
    let message = |folder| format!("`paths` lists {folder}, which has no Ruby files.");
    unused.map(|folder| Diagnostic::new("config", message(folder)).in_file(CONFIG_FILE.into())).collect()
}

fn parse(bytes: &[u8], root: Option<&Path>) -> Parsed<Config> {
    let text =
        str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or("it is not UTF-8. Save it as UTF-8.")?;
    let document = serde_yaml_ng::from_str(text.trim_start_matches('\u{feff}'));
    let mut config = Config::default();
    let document = document.map_err(|fault| format!("{fault}. Mend the YAML; indent with spaces."))?;
    for (key, value) in pairs(&document).ok_or("it must be keys and their values, such as `paths: [extras]`.")? {
        match key.as_str() {
            "paths" => {
                config.paths = list(&key, value)?.iter().map(|path| folder(path, root)).collect::<Parsed<_>>()?
            }
            "noise" => config.noise = methods(&key, value)?,
            "enqueue" => config.enqueue = methods(&key, value)?,
            "io" => config.io = methods(&key, value)?,
            "types" => {
                let hints = pairs(value).ok_or("`types` must map methods to classes, such as `current_user: User`.")?;
                config.types = hints.into_iter().map(type_hint).collect::<Parsed<_>>()?;
            }
            _ => return Err(format!("unknown key `{key}`. The keys are {}.", KEYS.join(", "))),
        }
    }
    Ok(config)
}

fn pairs(value: &Value) -> Option<Vec<(String, &Value)>> {
    match value {
        Value::Null => Some(vec![]),
        Value::Mapping(pairs) => pairs.iter().map(|(key, value)| Some((name(key)?, value))).collect(),
        _ => None,
    }
}

/// A string, which may be spelt as a Ruby symbol or with a leading `::`.
fn name(value: &Value) -> Option<String> {
    Some(value.as_str()?.trim().trim_start_matches(':').to_owned()).filter(|name| !name.is_empty())
}

fn list(key: &str, value: &Value) -> Parsed<Vec<String>> {
    let items = match value {
        Value::Null => &[],
        Value::Sequence(items) => &items[..],
        one => std::slice::from_ref(one),
    };
    items
        .iter()
        .map(name)
        .collect::<Option<_>>()
        .ok_or(format!("`{key}` must be a list of names, such as `{key}: [a, b]`."))
}

fn folder(path: &str, root: Option<&Path>) -> Parsed<String> {
    selection::inside(path, root).ok_or(format!("`paths` lists {path}. Name a folder below the app's root."))
}

fn methods(key: &str, value: &Value) -> Parsed<Vec<String>> {
    list(key, value)?.into_iter().map(|method| method_name(key, method)).collect()
}

fn method_name(key: &str, method: String) -> Parsed<String> {
    if method.contains([' ', ',', '(']) {
        return Err(format!("`{key}` has `{method}`. Write each method by itself, as name, Class.name or Class#name."));
    }
    Ok(method)
}

fn type_hint((key, value): (String, &Value)) -> Parsed<(String, String)> {
    let hint = match value.as_sequence().map(Vec::as_slice) {
        Some([element]) => name(element).map(|class| format!("[{class}]")),
        _ => name(value),
    };
    let is_class = |hint: &String| {
        let class = hint.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(hint);
        class.split("::").all(|part| {
            part.starts_with(char::is_uppercase) && part.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        })
    };
    let hint = hint.filter(is_class).ok_or(format!("`types` must give `{key}` one class, such as User or [User]."))?;
    Ok((method_name("types", key)?, hint))
}
