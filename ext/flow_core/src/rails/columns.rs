//! Which attributes of a record can change with no call of their writer.

use rustc_hash::FxHashSet;

use super::{ClassFacts, Eval, Rails};
use crate::Name;
use crate::name::is_among;
use crate::program::{Invocation, NamespaceId, Place, Program, Value};

/// What Active Record writes by itself, in any save and in the first.
const WRITTEN_BY_EVERY_SAVE: &str = "updated_at updated_on lock_version";
const WRITTEN_BY_INSERT: &str = "id created_at created_on type";

/// Columns that the callbacks of gems with no stub commonly set without their macro naming them.
const KEPT_BY_GEMS: &str = "slug position lft rgt depth parent_id";

/// Class-level calls of Ruby and Rails that add no callback and set no attribute.
const HARMLESS_MACROS: &str = "add_flash_types all arel_table attr_readonly attribute_names autoload caches_page column_names columns \
    columns_hash connection connects_to constants content_security_policy content_security_policy_report_only \
    controller_name controller_path define_callbacks deprecate encrypts establish_connection etag filter_attributes \
    generates_token_for helper helper_attr helper_method ignored_columns instance_method instance_methods layout logger \
    model_name order permissions_policy primary_key private_constant public_class_method \
    public_instance_methods query_constraints quoted_table_name raise reflect_on_all_associations reflect_on_association require \
    require_dependency require_relative ruby2_keywords stale_when_importmap_changes table_name to_param where wrap_parameters";

#[derive(Debug, Default)]
pub(super) struct ColumnFacts {
    /// The names among the arguments of macros that nothing here understands, with those macros' own names.
    pub unknown_macro_words: FxHashSet<Name>,
    pub unknown_macros: Vec<(Name, Place)>,
    /// By `attribute` and its kin, each with the column that holds it.
    pub declared: Vec<(Name, Name)>,
    /// Those that a new record starts with a value for.
    pub defaults: Vec<Name>,
    /// Those that hold a hash or an array, which any reader may change in place.
    pub serialized: Vec<Name>,
}

pub(super) fn note_unknown_macro(eval: &mut Eval, call: &Invocation) {
    let Some(class) = call.receiver.namespace().filter(|&class| eval.program[class].is_own()) else { return };
    if is_among(HARMLESS_MACROS, &call.name) || call.name.ends_with(['=', '?']) {
        return;
    }
    let options = call.options().pairs().into_iter().flat_map(|(key, value)| [key, value]);
    let given: Vec<Value> = call.positional().into_iter().chain(options).flat_map(|value| value.flattened()).collect();
    let facts = &mut eval.macros.class_mut(class).columns;
    facts.unknown_macros.push((call.name, call.place));
    let words = &mut facts.unknown_macro_words;
    words.insert(call.name);
    words.extend(given.iter().filter_map(Value::name));
}

impl Rails {
    fn column_facts<'a>(&'a self, program: &'a Program, class: NamespaceId) -> impl Iterator<Item = &'a ColumnFacts> {
        program.superclasses(class).filter_map(|class| self.class(class)).map(|facts: &ClassFacts| &facts.columns)
    }

    pub fn has_unknown_macros(&self, program: &Program, class: NamespaceId) -> bool {
        self.column_facts(program, class).any(|facts| !facts.unknown_macro_words.is_empty())
    }

    pub fn is_named_by_unknown_macro(&self, program: &Program, class: NamespaceId, word: &str) -> bool {
        let word = Name::new(word);
        self.column_facts(program, class).any(|facts| facts.unknown_macro_words.contains(&word))
    }

    pub fn is_declared_attribute(&self, program: &Program, class: NamespaceId, name: Name) -> bool {
        self.column_behind(program, class, name).is_some()
    }

    /// For an accessor of a store, an alias or an `attribute`, the column that its writer changes.
    pub fn column_behind(&self, program: &Program, class: NamespaceId, name: Name) -> Option<Name> {
        let mut declared = self.column_facts(program, class).flat_map(|facts| &facts.declared);
        declared.find(|(attribute, _)| *attribute == name).map(|(_, column)| *column)
    }

    pub fn is_changed_in_place(&self, program: &Program, class: NamespaceId, column: Name) -> bool {
        self.table(class).is_some_and(|table| self.structured_columns.contains(&(table, column)))
            || self.column_facts(program, class).any(|facts| facts.serialized.contains(&column))
    }

    /// Whether Rails or a gem may set the column in a save although the app's code does not.
    pub fn is_set_unseen(&self, program: &Program, class: NamespaceId, column: Name, may_be_insert: bool) -> bool {
        let is_default = || self.column_facts(program, class).any(|facts| facts.defaults.contains(&column));
        let by_gem = || {
            let is_generated = ["_token", "_digest", "_count"].iter().any(|ending| column.ends_with(ending));
            self.has_unknown_macros(program, class) && (is_generated || is_among(KEPT_BY_GEMS, &column))
        };
        is_among(WRITTEN_BY_EVERY_SAVE, &column)
            || may_be_insert && (is_among(WRITTEN_BY_INSERT, &column) || is_default())
            || by_gem()
            || self.is_named_by_unknown_macro(program, class, &column)
    }
}
