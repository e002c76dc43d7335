//! What the names of methods say about the objects that they are called on. Ruby's own are listed here.

use crate::Name;
use crate::name::is_among;
use crate::rails::method_names;
pub use crate::rails::method_names::{assigns_in_mass, writes_by_name};

/// It puts its arguments into its receiver.
pub fn is_mutator(name: Name) -> bool {
    name.is_writer()
        || is_among("<< push append unshift prepend insert concat merge! store add replace", &name)
        || method_names::is_mutator(name)
}

/// It changes a string, an array, a hash or a set.
pub fn changes_in_place(name: Name) -> bool {
    let bang = "map collect select reject filter compact flatten uniq sort sort_by reverse shuffle slice sub gsub \
                strip chomp upcase downcase transform_keys transform_values";
    is_mutator(name)
        || is_among("clear delete delete_at delete_if keep_if pop shift", &name)
        || name.strip_suffix('!').is_some_and(|stem| is_among(bang, stem))
        || method_names::changes_in_place(name)
}

/// It runs its block again and again.
pub fn iterates(name: Name) -> bool {
    let names = "loop times upto downto step map collect flat_map filter_map select filter reject find detect inject \
                 reduce sum count any? all? none? sort_by group_by min_by max_by partition to_h zip cycle \
                 transform_values transform_keys take_while drop_while with_index";
    name.starts_with("each")
        || name.ends_with("_each")
        || is_among(names, name.trim_end_matches('!'))
        || method_names::iterates(name)
}
