//! Names of Ruby's and Rails' own methods, and the lookup tables in which their behaviour is written down.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::Name;
use crate::infer::facts::CallKind;

/// Method names, separated by spaces, and the rule that they share.
pub(super) struct Table<T: 'static> {
    rows: &'static [(&'static str, T)],
    index: OnceLock<FxHashMap<Name, T>>,
}

impl<T: Copy> Table<T> {
    pub const fn new(rows: &'static [(&'static str, T)]) -> Self {
        Self { rows, index: OnceLock::new() }
    }

    pub fn get(&self, name: Name) -> Option<T> {
        let index = || {
            self.rows
                .iter()
                .flat_map(|(names, rule)| names.split_whitespace().map(|name| (name.into(), *rule)))
                .collect()
        };
        self.index.get_or_init(index).get(&name).copied()
    }
}

/// Never listed unless the app defines them: they only read, convert or log.
const NOISE: &str = "! != !~ % & * ** + +@ - -@ / < << <= <=> == === =~ > >= >> [] []= ^ | Array Float Hash Integer String \
    abs acts_like? ago all? any? as_json between? blank? block_given? capitalize ceil chars chomp class clone compact \
    count debug deep_dup deep_merge dig downcase dup empty? end_with? eql? equal? except exclude? extend fetch first \
    flatten floor format freeze from_now frozen? gsub gsub! has_key? hash humanize in? include? inquiry inspect \
    instance_of? instance_variable_defined? instance_variable_get instance_variable_set is_a? itself join key? keys \
    kind_of? l lambda last length localize logger many? match match? max merge merge! min nil? none? object_id one? p \
    parameterize pluralize positive? pp presence present? print proc puts require respond_to? reverse round scan \
    singularize size slice sort split sprintf squish start_with? strftime strip strip! sub sub! sum symbolize_keys t \
    titleize to_a to_d to_date to_f to_h to_hash to_i to_json to_param to_s to_set to_sym to_time translate truncate \
    underscore uniq upcase values values_at zero?";

/// Too common in Ruby, Rails and gems for the app's method of the same name to be a fair guess.
const COMMON: &str = "add after all append assign attributes before begin body build call children clear close code collect \
    concat connect connection content content_type create create! data date day decode default delete delete_all \
    delete_if description destroy destroy! destroy_all detect each each_with_index each_with_object enabled? encode end \
    entries error errors execute exist? exists? filename filter find find_by find_each flush get group group_by header \
    headers host id ids index info init initialize inject insert invalid? items key label limit lines load lock log map \
    message method model month name new new_record? next now offset open options order original_filename output params \
    parent parse path perform persisted? pluck pop post prepend process push put query read record reduce register reject \
    reload remove render replace request reset response result root run save save! scope search select send set shift \
    sort_by source start state status step stop store subject success? take tap text then time times title to to_xml today \
    touch try type update update! update_all update_attribute update_column upto uri url user valid? validate value \
    version warn where with write year";

static KNOWN: Table<CallKind> = Table::new(&[(NOISE, CallKind::Quiet), (COMMON, CallKind::Plain)]);

pub(in crate::infer) fn is_core(name: Name) -> bool {
    KNOWN.get(name).is_some()
}

/// How a call that reaches none of the app's code is listed.
pub(super) fn kind_of(name: Name) -> CallKind {
    let is_route_helper = name.ends_with("_path") || name.ends_with("_url");
    KNOWN.get(name).unwrap_or(if is_route_helper { CallKind::Quiet } else { CallKind::Plain })
}
