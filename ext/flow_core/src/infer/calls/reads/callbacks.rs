//! What Active Record reads on the way to a save or a destroy.

use super::records::is_assigned;
use crate::Name;
use crate::infer::calls::Outcome;
use crate::infer::facts::Code;
use crate::infer::types::Type;
use crate::infer::walker::CallCx;
use crate::rails::{AssociationId, Cascade, Sequence};

pub(in crate::infer::calls) fn of_validator(cx: &CallCx, attributes: &[Name], is_unique: bool) -> Vec<Name> {
    let (program, rails, class) = (&cx.world.program, &cx.world.rails, cx.routine().receiver.class());
    if !cx.keeps_facts() {
        return vec![];
    }
    let associations = attributes.iter().filter_map(|&name| rails.association_named(program, class, name));
    associations.flat_map(|id| rails.tables_of(program, id)).chain(rails.table(class).filter(|_| is_unique)).collect()
}

/// A `belongs_to` that is required is loaded to see that it is there.
pub(in crate::infer::calls) fn of_required_parents(cx: &mut CallCx, record: &Type) -> Vec<Name> {
    let (program, rails) = (&cx.world.program, &cx.world.rails);
    let validates = matches!(
        cx.routine().code,
        Code::Sequence(Sequence::Create { validate: true } | Sequence::Update { validate: true })
    );
    let required = rails.associations_of(program, cx.routine().receiver.class()).filter(|&id| rails[id].required);
    let mut tables = vec![];
    for id in required {
        if validates && cx.keeps_facts() && !is_assigned(cx, id, record) {
            tables.extend(rails.tables_of(program, id));
        }
    }
    tables
}

pub(in crate::infer::calls) fn of_cascade(
    cx: &CallCx,
    id: AssociationId,
    cascade: Cascade,
    outcome: &Outcome,
) -> Vec<Name> {
    let (program, rails) = (&cx.world.program, &cx.world.rails);
    let loads = match cascade {
        Cascade::Touch => outcome.facts.matters(),
        Cascade::Dependent => {
            !rails[id].is_collection()
                || rails[id].option("dependent").is_some_and(|how| how != "delete_all" && how != "nullify")
        }
        Cascade::Autosave | Cascade::CounterCache => false,
    };
    if loads && cx.keeps_facts() { rails.tables_of(program, id) } else { vec![] }
}
