//! What the names of Ruby's and Rails' methods say about the objects that they are called on.

use crate::Name;
use crate::name::is_among;

/// It puts its arguments into its receiver.
pub fn is_mutator(name: Name) -> bool {
    name.is_writer()
        || is_among("<< push append unshift prepend insert concat merge! reverse_merge! store add replace", &name)
}

/// It changes a string, an array, a hash or a set.
pub fn changes_in_place(name: Name) -> bool {
    let bang = "map collect select reject filter compact flatten uniq sort sort_by reverse shuffle slice sub gsub \
                strip chomp squish upcase downcase transform_keys transform_values symbolize_keys stringify_keys \
                except";
    is_mutator(name)
        || is_among("clear delete delete_at delete_if keep_if pop shift", &name)
        || name.strip_suffix('!').is_some_and(|stem| is_among(bang, stem))
}

/// It takes a hash of attributes, or a list of such hashes.
pub fn assigns_in_mass(name: Name) -> bool {
    let names = "new build create update update_attributes assign_attributes attributes= update_columns update_all \
                 insert insert_all upsert upsert_all find_or_create_by create_or_find_by find_or_initialize_by \
                 first_or_create first_or_initialize create_with update_counters";
    is_among(names, name.trim_end_matches('!'))
}

/// Its first argument names the attribute that it writes.
pub fn writes_by_name(name: Name) -> bool {
    let names = "[]= write_attribute update_attribute update_column increment decrement toggle touch touch_all \
                 increment_counter decrement_counter";
    is_among(names, name.trim_end_matches('!'))
}

/// It runs its block again and again.
pub fn iterates(name: Name) -> bool {
    let names = "loop times upto downto step map collect flat_map filter_map select filter reject find detect inject \
                 reduce sum count any? all? none? sort_by group_by index_by min_by max_by partition to_h zip cycle \
                 in_batches find_in_batches in_groups_of transform_values transform_keys take_while drop_while \
                 with_index";
    name.starts_with("each") || name.ends_with("_each") || is_among(names, name.trim_end_matches('!'))
}
