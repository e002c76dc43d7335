//! The two ends of one link between tables.

use super::{Association, AssociationId, AssociationKind, Rails};
use crate::Name;
use crate::program::{NamespaceId, Program};

impl Rails {
    /// The column that holds the link, in whichever of the two tables has it.
    pub fn foreign_key(&self, program: &Program, id: AssociationId) -> Name {
        let association = &self[id];
        association.option("foreign_key").unwrap_or_else(|| {
            let word = match association.option("as") {
                _ if association.kind == AssociationKind::BelongsTo => association.name.to_string(),
                Some(role) => role.to_string(),
                None => self.inflector.underscore(&self.inflector.demodulize(&program[association.owner].name)),
            };
            format!("{word}_id").into()
        })
    }

    /// Whether `parent` is the `belongs_to` by which the members of `children` point back at their owner.
    pub fn points_back(&self, program: &Program, parent: AssociationId, children: AssociationId) -> bool {
        let (up, down) = (&self[parent], &self[children]);
        let is_direct = matches!(down.kind, AssociationKind::HasMany | AssociationKind::HasOne) && !down.has("through");
        let leads_to = |from: &Association, class: NamespaceId| {
            let is_a = |low, high| program.superclasses(low).any(|it| it == high);
            from.targets.iter().any(|&target| is_a(class, target) || is_a(target, class))
        };
        up.kind == AssociationKind::BelongsTo
            && is_direct
            && leads_to(up, down.owner)
            && leads_to(down, up.owner)
            && self.foreign_key(program, parent) == self.foreign_key(program, children)
    }

    /// Whether a row of this table may belong to a record of the class.
    pub fn has_children_in(&self, program: &Program, class: NamespaceId, table: Name) -> bool {
        let mut children = self
            .associations_of(program, class)
            .map(|id| &self[id])
            .filter(|it| it.kind != AssociationKind::BelongsTo && !it.has("through"));
        children.any(|it| {
            self.join_table(it) == Some(table) || it.targets.iter().any(|&target| self.table(target) == Some(table))
        })
    }
}
