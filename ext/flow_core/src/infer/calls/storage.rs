//! Active Storage's attachments and Action Text's rich texts, which live in Rails' own tables.

use super::records::Record;
use super::{Outcome, Site, foreign, saves};
use crate::infer::effect::Effect;
use crate::infer::types::{Atom, State};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::NamespaceId;
use crate::rails::Verb;

const ATTACHMENTS: &str = "active_storage_attachments";
const BLOBS: &str = "active_storage_blobs";

fn attach() -> Outcome {
    let written = Outcome::default().writing([Verb::Insert.on(ATTACHMENTS), Verb::Insert.on(BLOBS)]);
    written.with_effect(Effect::enqueue("ActiveStorage::AnalyzeJob"))
}

fn purge_later() -> Outcome {
    Outcome::default().writing([Verb::Delete.on(ATTACHMENTS)]).with_effect(Effect::enqueue("ActiveStorage::PurgeJob"))
}

/// A call on what is attached to a record of the class `owner`.
pub(super) fn attachment_call(cx: &mut CallCx, owner: NamespaceId, site: &Site) -> Outcome {
    let itself = Atom::Attached(owner);
    let mut outcome = match site.name.as_str() {
        "attach" => attach(),
        "purge" => Outcome::default().writing([Verb::Delete.on(ATTACHMENTS), Verb::Delete.on(BLOBS)]),
        "purge_later" | "destroy" | "destroy!" => purge_later(),
        "detach" => Outcome::default().writing([Verb::Delete.on(ATTACHMENTS)]),
        "analyze" => Outcome::default().writing([Verb::Update.on(BLOBS)]),
        "processed" => return attach().writing([Verb::Insert.on("active_storage_variant_records")]).giving(itself),
        _ => {
            // A blob or a variant of it stands for the attachment too.
            let path = name!("attachment");
            let mut outcome = foreign::foreign_call(cx, path, site);
            let attached = |atom: &Atom| if *atom == Atom::Foreign(path) { itself } else { *atom }.into();
            outcome.returns = outcome.returns.map(attached);
            outcome.yields = outcome.yields.map_inner(&|argument| argument.map(attached));
            return outcome;
        }
    };
    // An attachment touches the record that it belongs to.
    let record = Record { receiver: cx.world.receiver(owner.instances(), true), state: State::STORED };
    let touched = saves::touch(cx, record);
    outcome.facts.after.extend(touched.facts.into_implicit("touch", "touch"));
    outcome.giving(itself)
}

/// What the record's own statement, which has this verb, brings with it for one attachment.
pub(super) fn for_attachment(verb: Verb) -> Outcome {
    match verb {
        Verb::Insert => attach(),
        Verb::Update => attach().or(purge_later()),
        Verb::Delete => purge_later(),
    }
}

/// The same for one rich text.
pub(super) fn for_rich_text(verb: Verb) -> Outcome {
    let first_text = (verb == Verb::Update).then_some(Verb::Insert);
    Outcome::default().writing([verb].into_iter().chain(first_text).map(|verb| verb.on("action_text_rich_texts")))
}
