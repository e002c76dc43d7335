//! The calls that write one attribute or column: its writer, a write by name, or a mass assignment.

use super::Finder;
use crate::Name;
use crate::document::trace::WriteKind;
use crate::program::Side;
use crate::rails::{Accessor, Generated, Role};
use crate::syntax::{Call, Kind, Node, Pair};
use crate::trace::index::overlaps;
use crate::trace::vocabulary::{assigns_in_mass, changes_in_place, writes_by_name};

impl Finder<'_> {
    /// With whether that is in doubt.
    pub(super) fn attribute_write(
        &self,
        call: &Call,
        name: Name,
        kind: WriteKind,
        attribute: Name,
    ) -> Option<(WriteKind, bool)> {
        let world = self.tracer.world;
        let is_named = |node: &Node| node.literal_name() == Some(attribute);
        let generated = |side: Side| world.rails.generated(world.find(side, name)?.method);
        if name.strip_suffix('=') == Some(&attribute) {
            let doubt = self.receiver_fits(call, false).or(self.is_unknown(call).then_some(true))?;
            return Some((kind, doubt));
        }
        if let Some(reader) = call.receiver.as_ref().and_then(Node::as_call)
            && reader.name == attribute
            && changes_in_place(name)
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
            matches!(generated(self.wanted.side), Some(Generated::EnumSetter(column, _)) if column == attribute);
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
            let subject = self.facts().subjects.as_ref()?.get(&call.id)?;
            subject.sides.iter().any(builds_it).then_some(subject.guessed)
        };
        let kind = self.mass_assignment(call.args.last()?, attribute)?;
        let by_key_alone =
            kind == WriteKind::MassAssignment && assigns_in_mass(name) && name != "new" && self.is_unknown(call);
        doubt.or(by_key_alone.then_some(true)).map(|doubt| (kind, doubt))
    }

    fn is_unknown(&self, call: &Call) -> bool {
        self.facts().subjects.as_ref().and_then(|all| all.get(&call.id)).is_some_and(|subject| subject.unknown)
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
        let (index, facts) = (self.tracer.index, self.facts().calls.get(&call.id));
        let callees = facts.iter().flat_map(|facts| facts.routines()).filter_map(|target| index.id(&target));
        let calls = callees.flat_map(|id| self.tracer.facts(id).calls.values()).chain(facts);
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
