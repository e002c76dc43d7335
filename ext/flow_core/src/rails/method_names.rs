//! What the names of Rails' methods say about the objects that they are called on, where the class is not known.

use crate::Name;
use crate::name::is_among;

/// It is Active Support's, and puts its arguments into its receiver.
pub fn is_mutator(name: Name) -> bool {
    name == "reverse_merge!"
}

/// It is Active Support's, and changes a string or a hash.
pub fn changes_in_place(name: Name) -> bool {
    is_among("squish! symbolize_keys! stringify_keys! except!", &name)
}

/// It is Rails', and runs its block again and again.
pub fn iterates(name: Name) -> bool {
    is_among("index_by in_batches find_in_batches in_groups_of", name.trim_end_matches('!'))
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

/// What renders a template.
pub const RENDER: &str = "render";

/// Rails sets it by itself when it writes a row.
pub fn is_timestamp(column: &str) -> bool {
    is_among("created_at created_on updated_at updated_on", column)
}

/// A client's method of this name changes nothing at the service.
pub fn only_asks(name: &str) -> bool {
    ["retrieve", "list", "get", "find", "search", "fetch", "exist", "head"].iter().any(|start| name.starts_with(start))
}

/// What Rails calls on a controller whose action has not answered.
pub const DEFAULT_RENDER: &str = "default_render";

/// Its symbols name the methods of another object.
pub const DELEGATE: &str = "delegate";

/// Whether it is one of the methods that Active Record makes for the attribute.
pub fn is_of_attribute(method: &str, attribute: &str) -> bool {
    const STARTS: &str = "find_by_ reset_ restore_ saved_change_to_ will_save_change_to_";
    const ENDS: &str = "= ? ! _before_last_save _before_type_cast _change _changed? _in_database _previous_change \
        _previously_changed? _previously_was _was _will_change!";
    let Some((start, end)) = method.split_once(attribute) else { return false };
    (start.is_empty() || is_among(STARTS, start)) && (end.is_empty() || is_among(ENDS, end))
}
