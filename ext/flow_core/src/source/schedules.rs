//! The jobs that YAML files schedule, for sidekiq-cron, sidekiq-scheduler and Solid Queue.

use std::sync::LazyLock;

use regex::Regex;
use serde_yaml_ng::{Mapping, Value};

use crate::Name;
use crate::name::is_among;

#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    pub name: Name,
    /// The key that gives its time, such as `cron` or `every`, and that key's value.
    pub time: (Name, Name),
    pub class: Name,
    /// Ruby that runs in place of a job.
    pub command: Option<Name>,
    pub path: Name,
    pub line: u32,
}

const TIME_KEYS: [&str; 6] = ["cron", "every", "schedule", "interval", "at", "in"];

pub(super) fn is_schedule_file(name: &str) -> bool {
    let is_yaml = [".yml", ".yaml", ".yml.erb"].iter().any(|end| name.ends_with(end));
    is_yaml && ["schedul", "cron", "recurring", "sidekiq"].iter().any(|word| name.contains(word))
}

/// ERB is not run: a value that it computes reads `(computed)`, and both arms of its `if` count.
pub(super) fn read(path: Name, bytes: &[u8]) -> Result<Vec<Schedule>, serde_yaml_ng::Error> {
    static ERB: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)<%(=)?.*?%>").expect("a valid pattern"));
    let text = String::from_utf8_lossy(bytes);
    // Sidekiq's own settings are none of our business, however they are written.
    if !["cron", "schedule", "every"].iter().any(|word| text.contains(word)) {
        return Ok(vec![]);
    }
    let without_code = |tag: &regex::Captures| {
        format!("{}{}", tag.get(1).map_or("", |_| "(computed)"), "\n".repeat(tag[0].matches('\n').count()))
    };
    let text = ERB.replace_all(text.trim_start_matches('\u{feff}'), without_code);
    let mut document: Value = serde_yaml_ng::from_str(&text)?;
    document.apply_merge()?;
    let mut reader = Reader { path, text: &text, found: vec![] };
    reader.visit("", &document);
    Ok(reader.found)
}

struct Reader<'a> {
    path: Name,
    text: &'a str,
    found: Vec<Schedule>,
}

impl Reader<'_> {
    fn visit(&mut self, key: &str, value: &Value) {
        match value {
            _ if is_among("development test staging", key) => {}
            Value::Sequence(items) => items.iter().for_each(|item| self.visit(key, item)),
            Value::Mapping(entries) => match self.schedule(key, entries) {
                Some(schedule) if is_switched_off(entries) || self.found.contains(&schedule) => {}
                Some(schedule) => self.found.push(schedule),
                None => entries.iter().for_each(|(key, inner)| self.visit(key_text(key), inner)),
            },
            _ => {}
        }
    }

    fn schedule(&self, key: &str, entries: &Mapping) -> Option<Schedule> {
        let text = |wanted: &str| {
            let value = entries.iter().find(|(key, _)| key_text(key) == wanted)?.1;
            let seconds = value.as_u64().map(|seconds| Name::from(format!("{seconds} seconds")));
            value.as_str().or_else(|| value.get(0)?.as_str()).map(Name::new).or(seconds.filter(|_| wanted == "every"))
        };
        let time = TIME_KEYS.iter().find_map(|&key| Some((key.into(), text(key)?)))?;
        let name = text("name").unwrap_or(key.into());
        let names_it = |line: &str| {
            line.split([':', ' ', '"', '\'']).any(|word| word == name.as_str()) || line.contains(&format!("{name}:"))
        };
        let line = self.text.lines().position(|line| !line.trim_start().starts_with('#') && names_it(line)).unwrap_or(0)
            as u32
            + 1;
        Some(Schedule {
            name,
            time,
            class: text("class").or_else(|| text("klass")).unwrap_or(name),
            command: text("command"),
            path: self.path,
            line,
        })
    }
}

fn is_switched_off(entries: &Mapping) -> bool {
    entries.iter().any(|(key, value)| match key_text(key) {
        "status" => value.as_str() == Some("disabled"),
        "enabled" => value.as_bool() == Some(false),
        "rails_env" => value.as_str().is_some_and(|names| !names.contains("production") && !names.contains("computed")),
        _ => false,
    })
}

fn key_text(key: &Value) -> &str {
    key.as_str().unwrap_or_default().trim_start_matches(':')
}
