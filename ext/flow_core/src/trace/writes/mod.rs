//! Where a variable, an attribute or a column is written, and where a class's instances are changed.

mod attributes;

use std::collections::BTreeMap;

use super::Tracer;
use super::index::{Unit, UnitId, overlaps, overlaps_either_side};
use super::source::{Source, first_line};
use super::vocabulary::{changes_in_place, writes_by_name};
use crate::Name;
use crate::document::trace::{WriteKind, WriteSite};
use crate::infer::Facts;
use crate::program::Side;
use crate::syntax::{Call, Kind, LoopForm, Node, VarScope};

/// What is written.
#[derive(Clone, Copy)]
pub struct Written {
    pub side: Side,
    /// An instance or class variable, with its sigil.
    pub variable: Option<Name>,
    /// An attribute or a column. With neither this nor `variable`, any change of an instance counts.
    pub attribute: Option<Name>,
}

struct Finder<'a> {
    tracer: &'a Tracer<'a>,
    wanted: Written,
    unit: &'a Unit,
    source: Source<'a>,
    conditions: Vec<(&'static str, &'a Node)>,
    found: Vec<WriteSite>,
}

impl Tracer<'_> {
    /// Each with a routine that holds it. Those that are certain come first.
    pub(super) fn write_sites(&self, wanted: Written) -> Vec<(WriteSite, UnitId)> {
        let mut sites = BTreeMap::<_, (WriteSite, UnitId)>::new();
        for (id, unit) in self.index.units.iter().enumerate() {
            if self.interrupt.is_set() {
                break;
            }
            let Some(source) = Source::of(self.world, unit.routine.code) else { continue };
            let mut finder = Finder { tracer: self, wanted, unit, source, conditions: Vec::new(), found: Vec::new() };
            finder.visit(source.code.body);
            for site in finder.found {
                let inferred = site.inferred;
                sites.entry((site.place, site.code, site.kind)).or_insert((site, id)).0.inferred &= inferred;
            }
        }
        let mut sites: Vec<_> = sites.into_values().collect();
        sites.sort_by_key(|(site, _)| (site.kind == WriteKind::PossibleMassAssignment, site.inferred));
        sites
    }
}

impl<'a> Finder<'a> {
    fn facts(&self) -> &'a Facts {
        self.unit.facts(self.tracer.inference)
    }

    fn under(&mut self, keyword: &'static str, test: &'a Node, body: &'a Node) {
        self.conditions.push((keyword, test));
        self.visit(body);
        self.conditions.pop();
    }

    fn visit(&mut self, node: &'a Node) {
        match &node.kind {
            Kind::If(branch) => {
                let [then, otherwise] = if branch.unless { ["unless", "if"] } else { ["if", "unless"] };
                self.visit(&branch.condition);
                self.under(then, &branch.condition, &branch.then);
                self.under(otherwise, &branch.condition, &branch.otherwise);
            }
            Kind::And(sides) | Kind::Or(sides) => {
                self.visit(&sides[0]);
                self.under(if matches!(node.kind, Kind::And(_)) { "if" } else { "unless" }, &sides[0], &sides[1]);
            }
            Kind::Case(case) => {
                let tests = case.arms.iter().flat_map(|arm| &arm.tests);
                case.subject.iter().chain(tests).chain(&case.otherwise).for_each(|part| self.visit(part));
                case.arms.iter().for_each(|arm| self.under("when", arm.tests.first().unwrap_or(node), &arm.body));
            }
            Kind::Assign(assign) | Kind::OpAssign(_, assign) => {
                let kind = if matches!(node.kind, Kind::Assign(_)) { WriteKind::Direct } else { WriteKind::Compound };
                self.target(&assign.target, kind, node);
                self.visit(&assign.value);
            }
            Kind::Def(_) | Kind::Namespace(_) | Kind::Singleton(_) => {}
            _ => {
                match &node.kind {
                    Kind::Call(call) => self.call(call, call.name, WriteKind::Direct, node),
                    Kind::Begin(begin) => {
                        let targets = begin.rescues.iter().filter_map(|rescue| rescue.target.as_ref());
                        targets.for_each(|target| self.target(target, WriteKind::Multiple, target));
                    }
                    Kind::Loop(repeat) if let LoopForm::For(target) = &repeat.form => {
                        self.target(target, WriteKind::Multiple, node)
                    }
                    _ => {}
                }
                node.each_child(&mut |child| self.visit(child));
            }
        }
    }

    fn add(&mut self, kind: WriteKind, node: &Node, inferred: bool) {
        let file = self.source.file;
        let conditions =
            self.conditions.iter().map(|(keyword, test)| format!("{keyword} {}", first_line(file, test.span)).into());
        let (place, method, code) = (self.source.at(node.line), self.unit.name, first_line(file, node.span));
        self.found.push(WriteSite { place, method, kind, code, conditions: conditions.collect(), inferred });
    }

    fn target(&mut self, target: &'a Node, kind: WriteKind, at: &'a Node) {
        match &target.kind {
            Kind::Var(_) if self.is_wanted_variable(target) => self.add(kind, at, false),
            Kind::Call(call) => {
                let name = if kind == WriteKind::Compound { format!("{}=", call.name).into() } else { call.name };
                self.call(call, name, kind, at);
                target.each_child(&mut |child| self.visit(child));
            }
            _ => target.each_child(&mut |part| self.target(part, WriteKind::Multiple, at)),
        }
    }

    /// What a constructor assigns is no change of an instance.
    fn is_wanted_variable(&self, node: &Node) -> bool {
        let Kind::Var(var) = node.kind else { return false };
        let (world, own, wanted) = (self.tracer.world, self.unit.routine.receiver.side, self.wanted);
        let is_named = match (wanted.variable, wanted.attribute) {
            (None, None) => var.scope == VarScope::Instance && !self.unit.name.ends_with("#initialize"),
            (variable, _) => variable == Some(var.name),
        };
        let fits = if var.scope == VarScope::Class { overlaps_either_side } else { overlaps };
        is_named && fits(world, own, wanted.side)
    }

    /// Whether the receiver can be the wanted class's instance, or with `or_class` also the class or a relation of it.
    /// Some(true) where that is not certain.
    fn receiver_fits(&self, call: &Call, or_class: bool) -> Option<bool> {
        let subject = self.facts().subjects.as_ref()?.get(&call.id)?;
        let fits = if or_class { overlaps_either_side } else { overlaps };
        subject.sides.iter().any(|&side| fits(self.tracer.world, side, self.wanted.side)).then_some(subject.guessed)
    }

    fn call(&mut self, call: &Call, name: Name, kind: WriteKind, at: &Node) {
        let first = call.args.first().and_then(Node::literal_name);
        if changes_in_place(name) && call.receiver.as_ref().is_some_and(|receiver| self.is_wanted_variable(receiver)) {
            return self.add(WriteKind::Mutation, at, false);
        }
        let found = match (self.wanted.variable, self.wanted.attribute) {
            (None, None) => self.change(call, name, kind),
            (variable, _) if name == "instance_variable_set" && first == variable => {
                self.receiver_fits(call, false).map(|doubt| (WriteKind::ByName, doubt))
            }
            (_, Some(attribute)) => self.attribute_write(call, name, kind, attribute),
            _ => None,
        };
        found.into_iter().for_each(|(kind, inferred)| self.add(kind, at, inferred));
    }

    fn change(&self, call: &Call, name: Name, kind: WriteKind) -> Option<(WriteKind, bool)> {
        let persists = self.facts().calls.get(&call.id).is_some_and(|facts| facts.is_write());
        let kind = match name.as_str() {
            _ if persists => WriteKind::Persistence,
            "assign_attributes" | "attributes=" => WriteKind::MassAssignment,
            _ if writes_by_name(name) => WriteKind::ByName,
            _ if name.is_writer() => kind,
            _ => return None,
        };
        self.receiver_fits(call, persists).map(|doubt| (kind, doubt))
    }
}
