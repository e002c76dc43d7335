//! Which arguments carry the value, and which parameters take them.

use super::{Carried, Walk, strongest};
use crate::Name;
use crate::syntax::{Call, CallForm, Kind, Node, Param, ParamKind, Var, VarScope};

/// One argument that carries the value.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub slot: Slot,
    pub carried: Carried<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Slot {
    Position(usize),
    /// In or after a `*splat`, so at this position or any later one.
    From(usize),
    /// With the position of the hash, which a callee without keywords takes whole. No name stands for any.
    Keyword(usize, Option<Name>),
    Block,
}

impl<'a> Walk<'_, 'a> {
    pub(super) fn arguments(&mut self, node: &'a Node, call: &'a Call) -> Vec<Given<'a>> {
        let (mut given, mut spread) = (Vec::new(), None);
        let mut add = |slot, value: Option<Carried<'a>>| given.extend(value.map(|carried| Given { slot, carried }));
        for (position, argument) in call.args.iter().enumerate() {
            spread = spread.or(matches!(argument.kind, Kind::Splat(_)).then_some(position));
            match &argument.kind {
                Kind::Hash(pairs) if position + 1 == call.args.len() => {
                    for pair in pairs {
                        let key = pair.key.as_ref().and_then(|key| self.value(key));
                        let name = pair.key.as_ref().and_then(Node::literal_name);
                        add(Slot::Keyword(position, name), strongest([key, self.value(&pair.value)]));
                    }
                }
                // `...` passes keywords on too.
                Kind::Splat(_) if self.source.file.text(argument.span) == "..." => {
                    let value = self.value(argument);
                    [Slot::From(position), Slot::Keyword(position, None)].into_iter().for_each(|slot| add(slot, value));
                }
                _ => add(spread.map_or(Slot::Position(position), Slot::From), self.value(argument)),
            }
        }
        add(Slot::Block, call.block_arg.as_ref().and_then(|block| self.value(block)));
        let code = self.source.code;
        for (position, param) in code.params.iter().enumerate().filter(|_| call.form == CallForm::BareSuper) {
            let slot = match param.kind {
                ParamKind::Positional => Slot::Position(position),
                ParamKind::Rest => Slot::From(position),
                ParamKind::Keyword => Slot::Keyword(position, Some(param.name)),
                ParamKind::KeywordRest => Slot::Keyword(position, None),
                ParamKind::Block => Slot::Block,
            };
            add(slot, self.read(Var { scope: VarScope::Local, name: param.name }, code.span.start, node));
        }
        given
    }
}

pub(super) fn strongest_given<'a>(given: &[Given<'a>]) -> Option<Carried<'a>> {
    strongest(given.iter().map(|given| Some(given.carried)))
}

/// The parameters that can take an argument. The first `skipped` arguments are not passed on, as with `send`.
pub(super) fn parameters_for(params: &[Param], slot: Slot, skipped: usize) -> Vec<Name> {
    let of_kind = |kind| params.iter().filter(move |param| param.kind == kind).map(|param| param.name);
    let positional = || params.iter().filter(|param| matches!(param.kind, ParamKind::Positional | ParamKind::Rest));
    let rest = positional().position(|param| param.kind == ParamKind::Rest);
    let from = |position: usize, count| positional().skip(position).take(count).map(|param| param.name).collect();
    let takes_keywords = of_kind(ParamKind::Keyword).chain(of_kind(ParamKind::KeywordRest)).next().is_some();
    match slot {
        Slot::Block => of_kind(ParamKind::Block).collect(),
        Slot::Keyword(_, Some(key)) if of_kind(ParamKind::Keyword).any(|name| name == key) => vec![key],
        Slot::Keyword(_, Some(_)) if takes_keywords => of_kind(ParamKind::KeywordRest).collect(),
        Slot::Keyword(_, None) if takes_keywords => {
            of_kind(ParamKind::Keyword).chain(of_kind(ParamKind::KeywordRest)).collect()
        }
        Slot::From(position) => from(position.saturating_sub(skipped).min(rest.unwrap_or(usize::MAX)), usize::MAX),
        Slot::Position(position) | Slot::Keyword(position, _) => match (position.checked_sub(skipped), rest) {
            (None, _) => Vec::new(),
            (Some(position), Some(rest)) if position >= rest => from(rest, usize::MAX),
            (Some(position), _) => from(position, 1),
        },
    }
}
