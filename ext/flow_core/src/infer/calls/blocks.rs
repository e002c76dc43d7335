//! What the methods of Ruby and Rails do with their blocks, and what their names tell a reader.

use super::vocabulary::Table;
use super::{Outcome, Site};
use crate::infer::effect::{BlockUse, Runs};
use crate::infer::facts::{CallKind, Meaning};
use crate::infer::walker::CallCx;
use crate::name::name;

static RUNS: Table<Runs> = Table::new(&[
    (
        "tap then yield_self instance_eval instance_exec catch suppress no_touching unscoped scoping uncached silence \
         with_locale use_zone timeout instrument run_callbacks synchronize connected_to with_connection",
        Runs::Once,
    ),
    (
        "each each_with_index with_index each_with_object find_all each_pair each_value each_key each_slice each_cons reverse_each find_each \
         find_in_batches in_batches map collect flat_map filter_map select filter reject find detect sum count inject \
         reduce any? all? none? sort_by group_by index_by min_by max_by partition to_h transform_values times upto loop",
        Runs::Each,
    ),
    ("lambda proc define_method define_singleton_method", Runs::Later),
    ("after_commit after_all_transactions_commit", Runs::AfterCommit),
]);

pub(super) fn note_block_use(cx: &CallCx, site: &Site, outcome: &mut Outcome) {
    let facts = &mut outcome.facts;
    if facts.kind == CallKind::Transaction {
        facts.block = BlockUse::of_transaction();
    } else if facts.targets.is_empty() && facts.unfollowed.is_none() || RUNS.get(site.name) == Some(Runs::Later) {
        facts.block.runs = RUNS.get(site.name).unwrap_or(facts.block.runs);
        match site.name.as_str() {
            "suppress" if outcome.mutes.is_empty() => {
                facts.block.swallows = cx.world.class_names(&site.args.all().flattened()).into()
            }
            "loop" => facts.block.signals = [name!("StopIteration")].into(),
            _ => {}
        }
    }
}

impl BlockUse {
    pub fn of_transaction() -> Self {
        let signals = [name!("ActiveRecord::Rollback")].into();
        Self { runs: Runs::Once, in_transaction: true, signals, ..Self::default() }
    }
}

pub(super) fn meaning_of(site: &Site) -> Meaning {
    match site.name.as_str() {
        "performed?" => Meaning::AsksIfResponded,
        "send" | "public_send" | "__send__" => Meaning::Sends,
        name if name.starts_with("render") || name.starts_with("redirect_") => Meaning::NamedAsResponse,
        name if name.starts_with("deliver") => Meaning::Delivers,
        _ => Meaning::Nothing,
    }
}
