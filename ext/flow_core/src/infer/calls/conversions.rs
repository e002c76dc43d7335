//! What Rails asks of a record that stands for a path, an id or a key.

use super::{Outcome, Site, implicit, methods, views};
use crate::infer::effect::Effect;
use crate::infer::facts::Arguments;
use crate::infer::types::{Atom, Type};
use crate::infer::walker::CallCx;

/// Route helpers ask a record for its `to_param`, Turbo and `dom_id` for its `to_key`, and caches for its `cache_key`.
pub(super) fn note(cx: &mut CallCx, site: &Site, outcome: &mut Outcome) {
    let is_route_helper = site.name.ends_with("_path") || site.name.ends_with("_url") || site.name == "url_for";
    if is_route_helper && site.on_self {
        if let Some(block) = cx.world.rails.mapper.block_of_helper(&site.name) {
            let mut args = site.args.clone();
            args.given.push(Type::unknown());
            let called = methods::call_procs(cx, &Atom::Proc(block).into(), Some(&Type::default()), &args);
            outcome.facts.before.extend(called.facts.into_implicit("direct", "call"));
        }
        let own = views::controller_behind(cx, &cx.self_type());
        outcome.facts.before.extend(implicit(cx, &own, "default_url_options", "implicit", &Arguments::default()));
    }
    let method = match site.name.as_str() {
        _ if site.args.is_empty() => return,
        name if is_route_helper || matches!(name, "redirect_to" | "link_to" | "button_to") => "to_param",
        name if matches!(name, "fresh_when" | "stale?") || outcome.facts.effects.contains(&Effect::Cache) => {
            "cache_key"
        }
        name if matches!(name, "dom_id" | "turbo_frame_tag") || outcome.facts.effects.contains(&Effect::Broadcast) => {
            "to_key"
        }
        _ => return,
    };
    let given = site.args.all();
    let mut records = given
        .shape()
        .filter(|_| site.name != "redirect_to" || site.args.given.len() == 1)
        .map(|shape| shape.values())
        .unwrap_or_default()
        .or(&given)
        .flattened();
    if method == "to_key" && site.on_self {
        records.add(&cx.self_type());
    }
    records.unknown = false;
    let with_version = ["cache_key_with_version", "cache_version"].into_iter().filter(|_| method == "cache_key");
    for method in with_version.chain([method]) {
        outcome.facts.before.extend(implicit(cx, &records, method, "implicit", &Arguments::default()));
    }
}
