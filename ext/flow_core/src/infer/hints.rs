//! What `.codebase_index_flow.yml` says about particular methods.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Name;
use crate::document::Diagnostic;
use crate::name::Pattern;
use crate::source::{CONFIG_FILE, Config};
use crate::syntax::{File, Kind, Node};

#[derive(Clone, Copy, Debug)]
pub(super) enum Hint {
    Noise,
    Enqueue,
    Io,
    /// The class's name, and whether it is a collection of them.
    Gives(Name, bool),
}

#[derive(Debug)]
pub(super) struct Rule {
    /// The classes that it is limited to.
    pub class: Option<Pattern>,
    method: Pattern,
    pub hint: Hint,
}

#[derive(Debug, Default)]
pub(super) struct Hints {
    /// By the name of the method or the instance variable.
    by_name: FxHashMap<Name, Vec<Rule>>,
    with_wildcard: Vec<Rule>,
}

/// Its class, if it has one, and its method. `Stripe::*` stands for `Stripe::*.*`.
fn parts(entry: &str) -> (Option<&str>, &str) {
    match entry.rsplit_once(['#', '.']) {
        Some((class, method)) => (Some(class), method),
        None if entry.contains('*') && entry.starts_with(char::is_uppercase) => (Some(entry), "*"),
        None => (None, entry),
    }
}

fn entries(config: &Config) -> impl Iterator<Item = (&'static str, &String, Hint)> {
    let lists = [
        ("noise", &config.noise, Hint::Noise),
        ("enqueue", &config.enqueue, Hint::Enqueue),
        ("io", &config.io, Hint::Io),
    ];
    let listed =
        lists.into_iter().flat_map(|(key, methods, hint)| methods.iter().map(move |method| (key, method, hint)));
    let gives = |class: &str| Hint::Gives(class.trim_matches(['[', ']', ' ']).into(), class.starts_with('['));
    listed.chain(config.types.iter().map(move |(method, class)| ("types", method, gives(class))))
}

impl Hints {
    pub fn new(config: &Config) -> Self {
        let mut hints = Self::default();
        for (_, entry, hint) in entries(config) {
            let (class, method) = parts(entry);
            let rule = Rule { class: class.map(Pattern::new), method: Pattern::new(method), hint };
            if method.contains('*') {
                hints.with_wildcard.push(rule)
            } else {
                hints.by_name.entry(method.into()).or_default().push(rule)
            }
        }
        hints
    }

    /// A wildcard passes over the methods that `is_noise`, such as `to_s`.
    pub fn rules_for(&self, name: Name, is_noise: impl Fn() -> bool) -> impl Iterator<Item = &Rule> {
        let by_wildcard = self.with_wildcard.iter().filter(move |rule| rule.method.matches(&name) && !is_noise());
        self.by_name.get(&name).into_iter().flatten().chain(by_wildcard)
    }
}

/// A misspelt entry would otherwise do nothing without a word.
pub fn unmatched_hints(config: &Config, files: &[Arc<File>]) -> Vec<Diagnostic> {
    if entries(config).next().is_none() {
        return vec![];
    }
    let words: FxHashSet<Name> = files.par_iter().flat_map_iter(|file| words_in(file)).collect();
    let is_written = |pattern: &str| {
        let pattern = Pattern::new(pattern);
        words.iter().any(|word| pattern.matches(word))
    };
    // A class may be written by the last part of its name alone.
    let last_part = |class: &str| class.rsplit("::").next().is_some_and(|last| !last.contains('*') && is_written(last));
    let is_matched = |entry: &str| {
        let (class, method) = parts(entry);
        is_written(method) && class.is_none_or(|class| is_written(class) || last_part(class))
    };
    let message = |key, entry| format!("`{key}` lists {entry}, which matches nothing in the app's code.");
    let unmatched = entries(config).filter(|(_, entry, _)| !is_matched(entry));
    unmatched
        .map(|(key, entry, _)| Diagnostic::new("config", message(key, entry)).in_file(CONFIG_FILE.into()))
        .collect()
}

/// The names of its methods, variables, symbols and constants.
fn words_in(file: &File) -> FxHashSet<Name> {
    let mut words = FxHashSet::default();
    file.root.walk(&mut |node: &Node| match &node.kind {
        Kind::Call(call) => _ = words.insert(call.name),
        Kind::Var(var) => _ = words.insert(var.name),
        Kind::Sym(name) => _ = words.insert(*name),
        Kind::Const(constant) => words.extend([constant.name, file.text(node.span).trim_start_matches(':').into()]),
        Kind::Namespace(definition) => _ = words.insert(file.text(definition.path.span).as_ref().into()),
        _ => {}
    });
    words
}
