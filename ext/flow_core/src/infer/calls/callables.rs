//! `Service.call` on a class whose own `call` cannot be seen, because a gem or a class that was not read defines it.

use super::{Outcome, Site, send_to_object};
use crate::infer::types::{Receiver, State};
use crate::infer::walker::CallCx;

/// By convention it makes an instance and runs that one's `call`.
pub(super) fn instance_call_by_convention(cx: &mut CallCx, class: Receiver, site: &Site) -> Option<Outcome> {
    if !class.side.singleton || site.name != "call" {
        return None;
    }
    let instance = Receiver { side: class.class().instances(), ..class };
    cx.world.find(instance.side, site.name)?;
    let mut outcome = send_to_object(cx, instance, State::UNKNOWN, site)?;
    outcome.facts.inferred = true;
    outcome.returns = outcome.returns.guess();
    Some(outcome)
}
