//! How arguments become parameters, for methods and for blocks.

use smallvec::SmallVec;

use super::Walker;
use super::knowledge::Knowledge;
use crate::infer::calls;
use crate::infer::effect::Runs;
use crate::infer::facts::Arguments;
use crate::infer::store::{Question, Use};
use crate::infer::types::{Atom, Shape, Type, Types};
use crate::name::name;
use crate::syntax::{Block, Kind, Node, Param, ParamKind};

/// What each parameter is given. `Missing` leaves it to its default.
pub(in crate::infer) fn distribute(params: &[Param], args: &Arguments) -> Types {
    let takes_keywords = params.iter().any(|param| matches!(param.kind, ParamKind::Keyword | ParamKind::KeywordRest));
    let required = params.iter().filter(|param| param.kind == ParamKind::Positional && param.default.is_none()).count();
    let (keywords, given) = match args.given.split_last() {
        Some((last, rest))
            if takes_keywords && (rest.len() >= required || args.splat.is_some()) && last.shape().is_some() =>
        {
            (last.shape(), rest)
        }
        _ => (args.splat.as_ref().and_then(Type::shape), &args.given[..]),
    };
    let (empty, missing) = (Shape::default(), Type::from(Atom::Missing));
    let keywords = keywords.as_deref().unwrap_or(&empty);
    let beyond = args.splat.unwrap_or_default().or(&missing);
    let mut spare = given.len().saturating_sub(required);
    let mut given = given.iter().cloned();
    let mut give = |param: &Param| match param.kind {
        ParamKind::Positional if param.default.is_some() && spare == 0 => beyond,
        ParamKind::Positional => {
            spare -= usize::from(param.default.is_some());
            given.next().unwrap_or(beyond)
        }
        ParamKind::Rest => {
            let rest: Types = given.by_ref().take(std::mem::take(&mut spare)).collect();
            match &args.splat {
                Some(splat) => Type::list(rest.into_iter().collect::<Type>().or(splat)),
                None => Type::array(&rest),
            }
        }
        ParamKind::Keyword => keywords.get(param.name),
        ParamKind::KeywordRest => {
            Type::hash(keywords.retain(|key| !params.iter().any(|it| it.kind == ParamKind::Keyword && it.name == key)))
        }
        ParamKind::Block => Type::default(),
    };
    let mut values: Types = params.iter().map(|param| give(param).with_block_result(&Type::unknown())).collect();
    // A splat, or a hash that is not known in full, may give what seems to be left out.
    let last = args.given.last().filter(|_| takes_keywords && args.given.len() > required);
    let hides_keywords =
        last.is_some_and(|last| !last.is_exact() || last.only().is_none() || last.only() == Some(Atom::Plain));
    for value in &mut values {
        value.inexact |= args.splat.is_some() || hides_keywords;
    }
    values
}

impl Walker<'_, '_> {
    /// Sets this routine's own parameters, from its context or from the arguments of all its callers.
    pub(super) fn receive(&mut self, given: Option<&[Type]>) {
        let (params, routine) = (self.params, self.routine);
        let given: Types = match (given, &mut self.knowledge) {
            (None, Knowledge::App(store)) => {
                (0..params.len()).map(|index| store.ask(Question::Parameter(routine, index))).collect()
            }
            _ => given.unwrap_or_default().into(),
        };
        for (param, mut value) in params.iter().zip(given) {
            if param.kind == ParamKind::Block {
                value = Type::foreign(name!("block"));
            }
            if param.default.is_some() && !value.may_be_missing() && !value.is_empty() {
                self.record(|facts| facts.always_given.push(param.name));
                self.env.set(param.name, value);
            } else {
                self.set_param(param, value);
            }
        }
    }

    fn set_param(&mut self, param: &Param, value: Type) {
        let given = if value.is_empty() { value.loosened() } else { value.given() };
        let value = param.default.iter().fold(given, |given, default| given.or(&self.eval(default)));
        param.parts.iter().for_each(|parts| self.assign(parts, &value));
        self.env.set(param.name, value);
    }

    pub(super) fn was_given(&self, atom: &Atom) -> bool {
        self.params
            .first()
            .and_then(|param| self.env.get(param.name))
            .is_some_and(|value| value.flattened().atoms().contains(atom))
    }

    /// What a bare `super` passes on.
    pub(super) fn own_arguments(&mut self) -> Arguments {
        let (mut args, mut keywords) = (Arguments::default(), Shape::default());
        for param in self.params {
            let value = self.env.get(param.name).unwrap_or_default();
            match param.kind {
                ParamKind::Positional => args.given.push(value),
                ParamKind::Rest => spread(&mut args, &value),
                ParamKind::Keyword => keywords.set(param.name, value),
                ParamKind::KeywordRest => keywords.merge(&value),
                ParamKind::Block => {}
            }
        }
        args.given.extend((keywords != Shape::default()).then(|| Type::hash(keywords)));
        args
    }

    pub(super) fn arguments(&mut self, nodes: &[Node]) -> Arguments {
        let mut args = Arguments::default();
        for node in nodes {
            match &node.kind {
                Kind::Splat(list) => {
                    let list = self.eval(list);
                    spread(&mut args, &calls::with_added_elements(&mut self.cx(), &list));
                }
                Kind::Hash(pairs) if !pairs.is_empty() && pairs.iter().all(|pair| pair.key.is_none()) => {
                    args.given.extend(
                        Some(self.eval(node)).filter(|keywords| keywords.shape().as_deref() != Some(&Shape::default())),
                    );
                }
                _ => args.given.push(self.eval(node)),
            }
        }
        args
    }

    /// Walks a block with the tuple of its arguments. Gives its result, and what `break` gives.
    pub(super) fn eval_block(&mut self, block: &Block, yielded: &Type, runs: Runs, used: Use) -> (Type, Type) {
        let is_lambda = runs == Runs::Later;
        if is_lambda && self.has_context() {
            // It sees the variables as they are when it is called.
            let params = self.params;
            self.env.loosen(|name| params.iter().all(|param| param.name != name));
        }
        let shadowed: SmallVec<[_; 4]> = block.locals.iter().map(|&name| (name, self.env.get(name))).collect();
        let outer_returns = is_lambda.then(|| std::mem::take(&mut self.returns));
        self.block_exits.push(Default::default());
        let result = self.repeatedly(&block.body, runs, |this| {
            block.locals.iter().for_each(|&name| this.env.set(name, Type::default().loosened()));
            let one_argument = matches!(yielded.only(), Some(Atom::Tuple(args)) if args.get().len() == 1);
            let source = if one_argument && block.params.len() > 1 { yielded.part(0) } else { *yielded };
            for (index, param) in block.params.iter().enumerate() {
                let value = match param.kind {
                    ParamKind::Positional => source.part(index),
                    ParamKind::Rest => Type::list(source.elements()),
                    _ => Type::unknown(),
                };
                let value = if yielded.is_exact() { value } else { value.loosened() };
                this.set_param(param, value);
            }
            let result = this.eval_for(&block.body, used);
            block.locals.iter().for_each(|&name| this.env.forget(name));
            result
        });
        let (next, broke) = self.block_exits.pop().unwrap_or_default();
        let result = outer_returns
            .into_iter()
            .fold(result, |result, outer| result.or(&std::mem::replace(&mut self.returns, outer)));
        for (name, outer) in shadowed {
            self.env.forget(name);
            outer.into_iter().for_each(|value| self.env.set(name, value));
        }
        (result.or(&next), broke)
    }
}

fn spread(args: &mut Arguments, list: &Type) {
    match list.only() {
        Some(Atom::Tuple(items)) if !list.unknown && args.splat.is_none() => {
            args.given.extend(items.get().iter().map(|&item| if list.inexact { item.loosened() } else { item }))
        }
        _ => {
            let is_list = |atom: &Atom| matches!(atom, Atom::List(_) | Atom::Tuple(_) | Atom::Relation(..) | Atom::Nil);
            args.splat
                .get_or_insert_default()
                .add(&list.map(|atom| if is_list(atom) { atom.elements() } else { (*atom).into() }));
        }
    }
}
