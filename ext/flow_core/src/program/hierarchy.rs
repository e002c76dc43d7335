//! Ancestors and method lookup, and the frozen index of both that later stages use.

use rustc_hash::FxHashMap;

use super::model::{Body, Entry, MethodId, NamespaceId, Program, Side};
use super::value::WILDCARD;
use crate::Name;

impl Program {
    /// The method tables that a call on `side` searches, in order.
    pub fn linearize(&self, side: Side) -> Vec<Side> {
        let mut classes: Vec<Side> =
            self.superclasses(side.namespace).map(|namespace| Side { namespace, ..side }).collect();
        if self[side.namespace].is_class || side.singleton {
            classes.push(NamespaceId::OBJECT.instances());
        }
        // Built from the top, since Ruby passes over a module that a superclass already has.
        let mut reversed = Vec::with_capacity(16);
        for class in classes.into_iter().rev() {
            self.push_reversed(class, &mut reversed, &mut vec![]);
        }
        reversed.reverse();
        reversed
    }

    fn push_reversed(&self, side: Side, reversed: &mut Vec<Side>, open: &mut Vec<Side>) {
        if reversed.contains(&side) || open.contains(&side) {
            return;
        }
        open.push(side);
        let table = self.table(side);
        table.includes.iter().for_each(|module| self.push_reversed(module.instances(), reversed, open));
        reversed.push(side);
        table.prepends.iter().for_each(|module| self.push_reversed(module.instances(), reversed, open));
        open.pop();
    }

    /// The first of `tables` to define the name.
    pub fn find_in(&self, tables: &[Side], name: Name) -> Option<Entry> {
        self.defined(tables.iter().find_map(|&side| self.table(side).methods.get(&name))?)
    }

    fn defined(&self, entry: &Entry) -> Option<Entry> {
        (!matches!(self[entry.method].body, Body::Undefined)).then_some(*entry)
    }

    /// The method whose partly known name fits this one best.
    pub fn find_by_pattern(&self, tables: &[Side], name: Name) -> Option<Entry> {
        let fits = |pattern: &Name| {
            let ends =
                pattern.split_once(WILDCARD).map(|(start, rest)| (start, rest.rsplit(WILDCARD).next().unwrap_or(rest)));
            ends.is_some_and(|(start, end)| {
                name.len() > start.len() + end.len()
                    && name.starts_with(start)
                    && name.ends_with(end)
                    && (!end.is_empty() || !name.ends_with(['?', '!', '=']))
            })
        };
        let methods = tables
            .iter()
            .filter(|side| self[side.namespace].has_partial_names)
            .flat_map(|&side| &self.table(side).methods);
        methods
            .filter(|(pattern, _)| fits(pattern))
            .min_by_key(|(pattern, _)| usize::MAX - pattern.len())
            .map(|(_, entry)| *entry)
    }

    /// What `super` in `method` reaches.
    pub fn find_super_in(&self, tables: &[Side], method: MethodId) -> Option<Entry> {
        let position = tables.iter().position(|&side| side == self[method].owner)?;
        self.find_in(&tables[position + 1..], self[method].name)
    }

    /// Does nothing, and says so, if the class would become its own ancestor.
    pub(super) fn set_superclass(&mut self, class: NamespaceId, superclass: NamespaceId) -> bool {
        let acyclic = class != NamespaceId::OBJECT && !self.superclasses(superclass).any(|above| above == class);
        if acyclic {
            self[class].is_class = true;
            self[class].superclass = Some(superclass);
        }
        acyclic
    }
}

/// Lookups over a program that no longer changes.
#[derive(Debug, Default)]
pub struct Hierarchy {
    ancestors: Vec<[Box<[Side]>; 2]>,
    /// For each namespace, the app's classes that inherit from it, include it or prepend it.
    descendants: Vec<Vec<NamespaceId>>,
    /// For each module, the app's tables that have it among their ancestors.
    users: FxHashMap<NamespaceId, Vec<Side>>,
    definers: FxHashMap<Name, Definers>,
}

/// The tables that define one name, sorted, and what each has under it. None is an `undef`.
#[derive(Debug, Default)]
struct Definers {
    tables: Vec<Side>,
    entries: Vec<Option<Entry>>,
}

impl Hierarchy {
    pub fn of(program: &Program) -> Self {
        let mut hierarchy = Self { descendants: vec![vec![]; program.namespaces.len()], ..Self::default() };
        for id in program.namespace_ids() {
            let sides = [id.instances(), id.singleton()];
            let ancestors = sides.map(|side| program.linearize(side).into_boxed_slice());
            if program[id].is_class && program[id].is_app() {
                let above = ancestors[0].iter().filter(|side| side.namespace != id);
                above.for_each(|side| hierarchy.descendants[side.namespace.index()].push(id));
            }
            for (side, above) in sides
                .iter()
                .zip(&ancestors)
                .filter(|(side, _)| program[id].is_app() && (side.singleton || program[id].is_class))
            {
                let modules = above.iter().filter(|it| !it.singleton && !program[it.namespace].is_class);
                modules.for_each(|module| hierarchy.users.entry(module.namespace).or_default().push(*side));
            }
            hierarchy.ancestors.push(ancestors);
            for side in sides {
                for (&name, entry) in &program.table(side).methods {
                    let definers = hierarchy.definers.entry(name).or_default();
                    definers.tables.push(side);
                    definers.entries.push(program.defined(entry));
                }
            }
        }
        hierarchy
    }

    pub fn ancestors(&self, side: Side) -> &[Side] {
        &self.ancestors[side.namespace.index()][usize::from(side.singleton)]
    }

    pub fn descendants(&self, namespace: NamespaceId) -> &[NamespaceId] {
        &self.descendants[namespace.index()]
    }

    pub fn users(&self, module: NamespaceId) -> &[Side] {
        self.users.get(&module).map_or(&[], Vec::as_slice)
    }

    pub fn definers(&self, name: Name) -> &[Side] {
        self.definers.get(&name).map_or(&[], |definers| &definers.tables)
    }

    /// The method that a call on `side` runs.
    pub fn find(&self, side: Side, name: Name) -> Option<Entry> {
        let (Definers { tables, entries }, ancestors) = (self.definers.get(&name)?, self.ancestors(side));
        match &tables[..] {
            [only] => entries[0].filter(|_| ancestors.contains(only)),
            _ => entries[ancestors.iter().find_map(|table| tables.binary_search(table).ok())?],
        }
    }

    /// As `instance.is_a?(ancestor)`.
    pub fn is_a(&self, class: NamespaceId, ancestor: NamespaceId) -> bool {
        self.ancestors(class.instances()).contains(&ancestor.instances())
    }
}
