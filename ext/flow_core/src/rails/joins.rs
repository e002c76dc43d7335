//! The tables that a query reads besides its model's own.

use std::sync::LazyLock;

use regex::Regex;

use super::{AssociationId, AssociationKind, Rails, STORED_MODELS};
use crate::Name;
use crate::program::{NamespaceId, Program};

/// A `through:` that leads through itself ends here.
const DEEPEST_THROUGH: u8 = 5;

impl Rails {
    /// The tables of the association's records, and then those between them and its owner.
    pub fn tables_of(&self, program: &Program, id: AssociationId) -> Vec<Name> {
        let mut tables = vec![];
        self.add_tables(program, id, DEEPEST_THROUGH, &mut tables);
        tables
    }

    fn add_tables(&self, program: &Program, id: AssociationId, depth: u8, tables: &mut Vec<Name>) {
        let association = &self[id];
        tables.extend(
            association.targets.iter().filter_map(|&class| self.table(class)).chain(self.join_table(association)),
        );
        let Some(through) = association.through.filter(|_| depth > 0) else { return };
        let singular = self.inflector.singularize(&association.name).into();
        let sources = association.option("source").map_or(vec![singular, association.name], |source| vec![source]);
        let source_on =
            |&class: &NamespaceId| sources.iter().find_map(|&name| self.association_named(program, class, name));
        let is_direct = |source: &AssociationId| self[*source].has("polymorphic");
        for next in self[through].targets.iter().filter_map(source_on).filter(|it| !is_direct(it)).chain([through]) {
            self.add_tables(program, next, depth - 1, tables);
        }
    }

    /// Those of each association on a path such as `[:author, :bureau]`.
    pub fn tables_along(&self, program: &Program, class: NamespaceId, path: &[Name]) -> Vec<Name> {
        let (mut classes, mut tables) = (vec![class], vec![]);
        for &name in path {
            let ids: Vec<_> =
                classes.iter().filter_map(|&class| self.association_named(program, class, name)).collect();
            tables.extend(ids.iter().flat_map(|&id| self.tables_of(program, id)));
            tables.extend(stored_table(&name).filter(|_| ids.is_empty()).map(Name::new));
            classes = ids.iter().flat_map(|&id| self[id].targets.clone()).collect();
        }
        tables
    }

    /// Whether a column of the owner says how many records the collection has.
    pub fn has_cached_count(&self, program: &Program, id: AssociationId) -> bool {
        let association = &self[id];
        let column =
            association.option("counter_cache").unwrap_or_else(|| format!("{}_count", association.name).into());
        let mut parents = association.targets.iter().flat_map(|&class| self.associations_of(program, class));
        let is_counted = parents.any(|it| self[it].has("counter_cache") && self.points_back(program, it, id));
        association.kind == AssociationKind::HasMany
            && (is_counted || association.has("counter_cache"))
            && self.columns(association.owner).is_none_or(|columns| columns.contains(&column))
    }

    /// Whether a gem preloads an association for all the records of a query when one of them reads it.
    pub fn preloads_by_itself(&self) -> bool {
        let lockfile = self.stubs.lockfile.as_ref();
        lockfile.is_some_and(|it| {
            ["goldiloader", "ar_lazy_preload", "jit_preloader"].iter().any(|&gem| it.gems.contains_key(&gem.into()))
        })
    }

    /// The tables that a piece of SQL selects from or joins. A piece is no statement, so no parser takes it.
    pub fn tables_in(&self, sql: &str) -> Vec<Name> {
        static SOURCE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?i-u)\b(delete\s+from|from|join)\s+(?:["`]?\w+["`]?\.)?["`]?([a-z_]\w*)"#)
                .expect("a valid pattern")
        });
        let is_table = |keyword: &str, name: Name| match keyword {
            _ if keyword.len() > "from".len() => false,
            "JOIN"
                if name != "LATERAL" && !sql.contains(&format!("{name} AS")) && !sql.contains(&format!("{name}(")) =>
            {
                true
            }
            _ => self.known_tables.contains(&name),
        };
        let found = SOURCE.captures_iter(sql).map(|it| (it.get(1).map_or("", |it| it.as_str()), Name::new(&it[2])));
        found.filter(|&(keyword, name)| is_table(keyword, name)).map(|(_, name)| name).collect()
    }

    pub(super) fn note_known_tables(&mut self) {
        let of_models = self.classes.values().filter_map(|facts| facts.table);
        let joining = self.associations.iter().filter_map(|association| self.join_table(association));
        self.known_tables = self.schema.keys().copied().chain(of_models).chain(joining).collect();
    }
}

/// The table of an association that Active Storage or Action Text adds.
fn stored_table(association: &str) -> Option<&'static str> {
    let [(_, blobs), (_, attachments), (_, rich_texts)] = STORED_MODELS;
    match association.trim_end_matches('s') {
        "variant_record" => Some("active_storage_variant_records"),
        name if name.starts_with("rich_text_") => Some(rich_texts),
        name if name.ends_with("_attachment") => Some(attachments),
        name => name.ends_with("blob").then_some(blobs),
    }
}
