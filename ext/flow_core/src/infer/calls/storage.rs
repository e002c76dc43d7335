//! Active Storage's attachments and Action Text's rich texts, which live in Rails' own tables.

use super::records::Record;
use super::saves::OnFailure;
use super::{Outcome, Site, changes, foreign, methods, saves};
use crate::Name;
use crate::infer::effect::Effect;
use crate::infer::facts::{Arguments, Implicit};
use crate::infer::types::{Atom, Receiver, State, Type};
use crate::infer::walker::CallCx;
use crate::name::{is_among, name};
use crate::program::NamespaceId;
use crate::rails::{Attachment, STORED_MODELS, Sequence, Verb};

const BLOBS: &str = STORED_MODELS[0].1;
const ATTACHMENTS: &str = STORED_MODELS[1].1;
const RICH_TEXTS: &str = STORED_MODELS[2].1;

fn attach() -> Outcome {
    let written = Outcome::default().writing([Verb::Insert.on(ATTACHMENTS), Verb::Insert.on(BLOBS)]);
    written.with_effect(Effect::enqueue("ActiveStorage::AnalyzeJob"))
}

fn detach(purges: bool) -> Outcome {
    let deleted = Outcome::default().writing([Verb::Delete.on(ATTACHMENTS)]);
    if purges { deleted.with_effect(Effect::enqueue("ActiveStorage::PurgeJob")) } else { deleted }
}

/// A call on the attachment `name` of a record of the class `owner`.
pub(super) fn attachment_call(cx: &mut CallCx, owner: NamespaceId, name: Name, site: &Site) -> Outcome {
    let (itself, attachment) = (Atom::Attached(owner, name), cx.world.rails.attachment(&cx.world.program, owner, name));
    let mut outcome = match site.name.as_str() {
        "attach" => attach(),
        "create" | "create!" => Outcome::default().writing([Verb::Insert.on(ATTACHMENTS)]),
        "purge" => Outcome::default().writing([Verb::Delete.on(ATTACHMENTS), Verb::Delete.on(BLOBS)]),
        "purge_later" => detach(true),
        "destroy" | "destroy!" => detach(attachment.purges),
        "detach" => detach(false),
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
    let record = Record { receiver: cx.world.receiver(owner.instances(), true), state: State::STORED };
    if site.name == "attach" {
        let only_if = |condition: &str, call: Option<Implicit>| {
            call.map(|call| Implicit { condition: Some(condition.into()), ..call })
        };
        let saved = saves::save(cx, record, OnFailure::GivesFalse).facts.into_implicit("attach", "save");
        let replaced =
            detach(attachment.purges).facts.into_implicit("replace", "detach").filter(|_| attachment.is_single);
        outcome.facts.before.extend(
            only_if("if it is stored and unchanged", saved).into_iter().chain(only_if("if there is one", replaced)),
        );
    }
    // An attachment touches the record that it belongs to.
    let touched = saves::touch(cx, record);
    outcome.facts.after.extend(touched.facts.into_implicit("touch", "touch"));
    with_callbacks(cx, outcome).giving(itself)
}

/// A read or a write that is asked of one of these models or of its records, as `ActiveStorage::Blob.create_and_upload!`.
pub(super) fn model_call(cx: &mut CallCx, path: Name, site: &Site) -> Option<Outcome> {
    let (model, table) = STORED_MODELS.into_iter().find(|(model, _)| path.split('.').next() == Some(model))?;
    if is_among("all exists? find find_by find_by! find_signed find_signed! first joins last where", &site.name) {
        let mut found = Outcome::plain(Type::foreign(Name::new(model)));
        found.facts.reads.push(table.into());
        return Some(found);
    }
    let (verbs, is_sure): (&[Verb], _) = match site.name.as_str() {
        "create" | "create!" | "create_and_upload!" | "create_before_direct_upload!" => (&[Verb::Insert], true),
        "find_or_create_by" | "find_or_create_by!" | "create_or_find_by" | "create_or_find_by!" => {
            (&[Verb::Insert], false)
        }
        "save" | "save!" => (&[Verb::Insert, Verb::Update], false),
        "update" | "update!" | "update_all" | "update_column" | "update_columns" => (&[Verb::Update], false),
        "destroy" | "destroy!" | "destroy_all" | "delete_all" | "purge" => (&[Verb::Delete], false),
        _ => return None,
    };
    let written = verbs.iter().map(|verb| Outcome::default().writing([verb.on(table)]));
    let mut outcome = with_callbacks(cx, written.collect());
    outcome.facts.is_repeated = !is_sure;
    Some(outcome.giving(Type::foreign(Name::new(model))))
}

/// What the record's own statement, which has this verb, brings with it for one attachment.
pub(super) fn for_attachment(cx: &mut CallCx, attachment: Attachment, verb: Verb) -> Outcome {
    let outcome = match verb {
        Verb::Insert => attach(),
        Verb::Update => attach().or(detach(attachment.purges)),
        Verb::Delete => detach(attachment.purges),
    };
    with_callbacks(cx, outcome)
}

/// The same for one rich text.
pub(super) fn for_rich_text(cx: &mut CallCx, verb: Verb) -> Outcome {
    let first_text = (verb == Verb::Update).then_some(Verb::Insert);
    with_callbacks(cx, Outcome::default().writing([verb].into_iter().chain(first_text).map(|verb| verb.on(RICH_TEXTS))))
}

/// Adds the callbacks that the app has given to the models of the tables that are written.
fn with_callbacks(cx: &mut CallCx, mut outcome: Outcome) -> Outcome {
    let world = cx.world;
    for sql in outcome.facts.statements().collect::<Vec<_>>() {
        let model = STORED_MODELS
            .iter()
            .find(|(_, table)| sql.table == *table)
            .and_then(|it| world.program.namespace_named(it.0));
        let Some(model) = model.filter(|&model| world.rails.has_own_callbacks(model)) else { continue };
        let (sequence, state) = match sql.verb {
            Verb::Insert => (Sequence::Create { validate: true }, State::NEW),
            Verb::Update => (Sequence::Update { validate: true }, State::STORED),
            Verb::Delete => (Sequence::Destroy, State::STORED),
        };
        changes::note_any_assignment(cx, Record { receiver: Receiver::exactly(model.instances()), state });
        let mut ran =
            methods::run_sequence(cx, Receiver::exactly(model.instances()), state, sequence, &Arguments::default());
        ran.facts.is_repeated = true;
        outcome.facts.after.extend(ran.facts.into_implicit("callbacks", sql.name()));
    }
    outcome
}
