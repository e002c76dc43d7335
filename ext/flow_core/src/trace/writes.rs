//! Where a variable, an attribute or a column is written, and where a class's instances are changed.

use std::collections::{BTreeMap, BTreeSet};

use super::Tracer;
use super::control::first_line;
use super::index::{Source, Unit, UnitId, overlaps};
use super::vocabulary::{assigns_in_mass, changes_in_place, is_writer, writes_by_name};
use crate::Name;
use crate::document::Effect;
use crate::document::trace::{WriteKind, WriteSite};
use crate::infer::{CallFacts, Code};
use crate::program::Side;
use crate::rails::{Accessor, Generated, Role};
use crate::syntax::{Call, Kind, LoopForm, Node, Pair, VarScope};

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

    /// Such as `insert orders`, for the call's own statement and not those of its callbacks.
    pub(super) fn tables_written(&self, call: &CallFacts) -> BTreeSet<String> {
        let sequences = call.targets.iter().filter(|target| matches!(target.code, Code::Sequence(_)));
        let mut writes: BTreeSet<_> = call.writes.iter().map(Name::to_string).collect();
        for sequence in sequences {
            let table = self.world.rails.table(sequence.receiver.class()).unwrap_or_default();
            let hooks = self.index.id(sequence).into_iter().flat_map(|id| &self.index.units[id].facts.hooks);
            writes.extend(
                hooks
                    .flat_map(|hook| &hook.call.writes)
                    .filter(|write| write.ends_with(&format!(" {table}")))
                    .map(Name::to_string),
            );
        }
        writes
    }
}

impl<'a> Finder<'a> {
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
                case.subject
                    .iter()
                    .chain(case.arms.iter().flat_map(|arm| &arm.tests))
                    .chain(&case.otherwise)
                    .for_each(|part| self.visit(part));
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
                    Kind::Begin(begin) => begin
                        .rescues
                        .iter()
                        .filter_map(|it| it.target.as_ref())
                        .for_each(|it| self.target(it, WriteKind::Multiple, it)),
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
        is_named
            && overlaps(
                world,
                Side {
                    singleton: if var.scope == VarScope::Class { wanted.side.singleton } else { own.singleton },
                    ..own
                },
                wanted.side,
            )
    }

    /// Whether the receiver can be the wanted class's instance, or with `or_class` also the class or a relation of it.
    /// Some(true) where that is not certain.
    fn receiver_fits(&self, call: &Call, or_class: bool) -> Option<bool> {
        let subject = self.unit.facts.subjects.as_ref()?.get(&call.id)?;
        let wanted = self.wanted.side;
        let fits = |side: &Side| {
            overlaps(
                self.tracer.world,
                Side { singleton: if or_class { wanted.singleton } else { side.singleton }, ..*side },
                wanted,
            )
        };
        subject.sides.iter().any(fits).then_some(subject.guessed)
    }

    fn is_unknown(&self, call: &Call) -> bool {
        self.unit.facts.subjects.as_ref().and_then(|all| all.get(&call.id)).is_some_and(|subject| subject.unknown)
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
        let persists = self.unit.facts.calls.get(&call.id).is_some_and(|facts| facts.effect == Some(Effect::Write));
        let kind = match name.as_str() {
            _ if persists => WriteKind::Persistence,
            "assign_attributes" | "attributes=" => WriteKind::MassAssignment,
            _ if writes_by_name(name) => WriteKind::ByName,
            _ if is_writer(name) => kind,
            _ => return None,
        };
        self.receiver_fits(call, persists).map(|doubt| (kind, doubt))
    }

    fn attribute_write(&self, call: &Call, name: Name, kind: WriteKind, attribute: Name) -> Option<(WriteKind, bool)> {
        let world = self.tracer.world;
        let is_named = |node: &Node| node.literal_name() == Some(attribute);
        let generated = |side: Side| world.rails.generated(world.find(side, name)?.method);
        if name.strip_suffix('=') == Some(&attribute) {
            return self
                .receiver_fits(call, false)
                .or(self.is_unknown(call).then_some(true))
                .map(|doubt| (kind, doubt));
        }
        if let Some(reader) =
            call.receiver.as_ref().and_then(Node::as_call).filter(|it| it.name == attribute && changes_in_place(name))
        {
            return self.receiver_fits(reader, false).map(|doubt| (WriteKind::Mutation, doubt));
        }
        if !matches!(world.rails.role(self.wanted.side.namespace), Role::Model | Role::ActiveModel) {
            return None;
        }
        let association = attribute.strip_suffix("_id").filter(|stem| name.strip_suffix('=') == Some(stem));
        if association.is_some_and(|stem| world.find(self.wanted.side, stem.into()).is_some()) {
            return self.receiver_fits(call, false).map(|doubt| (kind, doubt));
        }
        let sets_enum =
            matches!(generated(self.wanted.side), Some(Generated::EnumSetter(column)) if column == attribute);
        if sets_enum || writes_by_name(name) && call.args.first().is_some_and(is_named) {
            return self.receiver_fits(call, true).map(|doubt| (WriteKind::ByName, doubt));
        }
        let builds_it = |side: &Side| match generated(*side) {
            Some(Generated::Association(id, Accessor::Build | Accessor::Create { .. })) => {
                world.rails[id].targets.iter().any(|target| overlaps(world, target.instances(), self.wanted.side))
            }
            _ => false,
        };
        let doubt = if assigns_in_mass(name) {
            self.receiver_fits(call, true)
        } else {
            let subject = self.unit.facts.subjects.as_ref()?.get(&call.id)?;
            subject.sides.iter().any(builds_it).then_some(subject.guessed)
        };
        let kind = self.mass_assignment(call.args.last()?, attribute)?;
        let by_key_alone =
            kind == WriteKind::MassAssignment && assigns_in_mass(name) && name != "new" && self.is_unknown(call);
        doubt.or(by_key_alone.then_some(true)).map(|doubt| (kind, doubt))
    }

    fn mass_assignment(&self, attributes: &Node, attribute: Name) -> Option<WriteKind> {
        let of_call = |call: &Call| match call.name.as_str() {
            "merge" | "reverse_merge" | "with_defaults" => {
                call.receiver.iter().chain(&call.args).filter_map(|part| self.mass_assignment(part, attribute)).min()
            }
            _ => self.permitted(call, attribute),
        };
        match &attributes.kind {
            Kind::Hash(pairs) => {
                let of_pair = |pair: &Pair| match pair.key.as_ref().map(Node::literal_name) {
                    Some(Some(key)) => (key == attribute).then_some(WriteKind::MassAssignment),
                    Some(None) => Some(WriteKind::PossibleMassAssignment),
                    None => self.mass_assignment(&pair.value, attribute),
                };
                pairs.iter().filter_map(of_pair).min()
            }
            // SQL, and then the values for its placeholders.
            Kind::Array(parts) if parts.first().is_some_and(is_text) => self.mass_assignment(&parts[0], attribute),
            Kind::Array(rows) => rows.iter().filter_map(|row| self.mass_assignment(row, attribute)).min(),
            _ if is_text(attributes) => {
                let names_it = |part: &Node| part.literal_name().is_some_and(|sql| sql.contains(attribute.as_str()));
                attributes.any(names_it).then_some(WriteKind::PossibleMassAssignment)
            }
            Kind::Call(call) => of_call(call),
            _ => Some(WriteKind::PossibleMassAssignment),
        }
    }

    /// Strong parameters, written in place or in a method such as `order_params`, say which keys can come.
    fn permitted(&self, call: &Call, attribute: Name) -> Option<WriteKind> {
        let (index, facts) = (self.tracer.index, self.unit.facts.calls.get(&call.id));
        let callees = facts.iter().flat_map(|facts| &facts.targets).filter_map(|target| index.id(target));
        let calls = callees.flat_map(|id| index.units[id].facts.calls.values()).chain(facts);
        let keys: Vec<_> = calls.flat_map(|call| &call.permits).filter_map(|path| path.rsplit('.').next()).collect();
        if keys.contains(&attribute.as_str()) {
            return Some(WriteKind::MassAssignment);
        }
        (keys.is_empty() || keys.contains(&"*")).then_some(WriteKind::PossibleMassAssignment)
    }
}

fn is_text(node: &Node) -> bool {
    matches!(node.kind, Kind::Str(_) | Kind::Interpolated(..))
}
