//! What stubs say of a gem's plain objects: which of their methods reach the outside, and what each gives.

use rustc_hash::FxHashMap;

use crate::Name;
use crate::name::Pattern;
use crate::program::{Invocation, Value};

#[derive(Debug)]
pub struct ClientRule {
    object: Pattern,
    /// Empty for every method that is not plain noise.
    methods: Vec<Pattern>,
    except: Vec<Pattern>,
    /// The channel, such as `http`. None for a method that only builds or reads.
    pub io: Option<Name>,
    pub service: Option<Name>,
    /// The object that the call gives, and the one that its block is given.
    pub gives: Option<Name>,
    pub yields: Option<Name>,
}

/// By the first word of the object's name, in the order declared.
#[derive(Debug, Default)]
pub struct Clients(FxHashMap<&'static str, Vec<ClientRule>>);

fn first_word(path: Name) -> &'static str {
    path.as_str().split([':', '.']).next().unwrap_or_default()
}

impl Clients {
    pub(super) fn declare(&mut self, call: &Invocation) {
        let patterns = |key| {
            let names = call.option(key).as_ref().and_then(Value::names).unwrap_or_default();
            names.iter().map(|name| Pattern::new(name)).collect()
        };
        let name = |key| call.option(key)?.name();
        for object in call.names() {
            self.0.entry(first_word(object)).or_default().push(ClientRule {
                object: Pattern::new(&object),
                methods: patterns("methods"),
                except: patterns("except"),
                io: name("io"),
                service: name("service"),
                gives: name("gives"),
                yields: name("yields"),
            });
        }
    }

    /// Whether any rule is about this object or another in its namespace.
    pub fn knows(&self, object: Name) -> bool {
        self.0.contains_key(first_word(object))
    }

    pub fn has_rule_on(&self, object: Name) -> bool {
        self.0.get(first_word(object)).is_some_and(|rules| rules.iter().any(|rule| rule.object.matches(&object)))
    }

    /// The first rule that fits.
    pub fn rule(&self, object: Name, method: Name, is_noise: bool) -> Option<&ClientRule> {
        let is_among = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(&method));
        let fits = |rule: &&ClientRule| {
            let is_meant = if rule.methods.is_empty() { !is_noise } else { is_among(&rule.methods) };
            is_meant && rule.object.matches(&object) && !is_among(&rule.except)
        };
        self.0.get(first_word(object))?.iter().find(fits)
    }
}
