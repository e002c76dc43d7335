//! Lowers calls, their arguments and their blocks.

use std::sync::Arc;

use ruby_prism::{ArgumentsNode, ConstantList, Location, Node as P};

use super::lower::{Lowering, lower_by_type, name, span};
use super::tree::{Block, Call, CallForm, CallId, Kind, Node, Nodes, Param, Span};
use super::variables::local;
use crate::Name;

impl Lowering<'_> {
    pub(super) fn call(&mut self, node: &P) -> Option<Kind> {
        lower_by_type!(node, {
            CallNode as_call_node (it) => {
                let place = it.message_loc().or_else(|| it.opening_loc()).unwrap_or_else(|| it.location());
                let call = self.bare_call(it.receiver(), name(&it.name()), &place, it.is_safe_navigation());
                self.with_arguments(call, it.arguments(), it.block())
            },
            SuperNode as_super_node (it) => {
                let call = Call { form: CallForm::Super, ..self.bare_call(None, "super".into(), &it.location(), false) };
                self.with_arguments(call, it.arguments(), it.block())
            },
            ForwardingSuperNode as_forwarding_super_node (it) => {
                let call = self.bare_call(None, "super".into(), &it.location(), false);
                let call = Call { form: CallForm::BareSuper, ..call };
                self.with_arguments(call, None, it.block().map(|block| block.as_node()))
            },
            CallTargetNode as_call_target_node (it) => {
                let (receiver, safe) = (Some(it.receiver()), it.is_safe_navigation());
                Kind::Call(Box::new(self.bare_call(receiver, name(&it.name()), &it.message_loc(), safe)))
            },
            IndexTargetNode as_index_target_node (it) => {
                let call = self.bare_call(Some(it.receiver()), "[]=".into(), &it.opening_loc(), false);
                self.with_arguments(call, it.arguments(), None)
            },
            CallOrWriteNode as_call_or_write_node | CallAndWriteNode as_call_and_write_node (it) => {
                let reader = self.reader(it.receiver(), name(&it.read_name()), &it.message_loc()?, it.is_safe_navigation());
                self.op_assign(it.operator_loc().as_slice(), reader, &it.value())
            },
            CallOperatorWriteNode as_call_operator_write_node (it) => {
                let reader = self.reader(it.receiver(), name(&it.read_name()), &it.message_loc()?, it.is_safe_navigation());
                self.op_assign(it.binary_operator().as_slice(), reader, &it.value())
            },
            IndexOrWriteNode as_index_or_write_node | IndexAndWriteNode as_index_and_write_node (it) => {
                let reader = self.index_reader(it.receiver(), it.arguments(), &it.closing_loc());
                self.op_assign(it.operator_loc().as_slice(), reader, &it.value())
            },
            IndexOperatorWriteNode as_index_operator_write_node (it) => {
                let reader = self.index_reader(it.receiver(), it.arguments(), &it.closing_loc());
                self.op_assign(it.binary_operator().as_slice(), reader, &it.value())
            },
            YieldNode as_yield_node (it) => Kind::Yield(self.arguments(it.arguments())),
            LambdaNode as_lambda_node (it) => {
                let block = self.block(it.parameters(), &it.locals(), it.body(), span(&it.location()));
                Kind::Lambda(Arc::new(Block { lambda: true, ..block }))
            },
        })
    }

    pub(super) fn arguments(&mut self, arguments: Option<ArgumentsNode>) -> Nodes {
        arguments.map(|it| self.nodes(&it.arguments())).unwrap_or_default()
    }

    fn bare_call(&mut self, receiver: Option<P>, name: Name, name_place: &Location, safe: bool) -> Call {
        let receiver = receiver.map(|receiver| self.node(&receiver));
        let call = self.new_call(receiver, name, self.line(name_place.start()));
        Call { form: if safe { CallForm::Safe } else { CallForm::Plain }, ..call }
    }

    pub(super) fn new_call(&mut self, receiver: Option<Node>, name: Name, line: u32) -> Call {
        // Every other id is kept free for `CallId::writer`.
        self.next_call += 2;
        let (id, args) = (CallId(self.next_call), Nodes::default());
        Call { id, form: CallForm::Plain, receiver, name, line, args, block: None, block_arg: None }
    }

    fn reader(&mut self, receiver: Option<P>, name: Name, name_place: &Location, safe: bool) -> Node {
        let call = self.bare_call(receiver, name, name_place, safe);
        self.at(up_to(&call, name_place), Kind::Call(Box::new(call)))
    }

    fn index_reader(&mut self, receiver: Option<P>, arguments: Option<ArgumentsNode>, closing: &Location) -> Node {
        let call = self.bare_call(receiver, "[]".into(), closing, false);
        let place = up_to(&call, closing);
        let kind = self.with_arguments(call, arguments, None);
        self.at(place, kind)
    }

    fn with_arguments(&mut self, mut call: Call, arguments: Option<ArgumentsNode>, block: Option<P>) -> Kind {
        if let Some(forwarding) = arguments.as_ref().filter(|it| it.is_contains_forwarding()) {
            call.block_arg = Some(Box::new(self.or_anonymous(None, "&", span(&forwarding.location()))));
        }
        call.args = self.arguments(arguments);
        if let Some(literal) = block.as_ref().and_then(P::as_block_node) {
            let place = span(&literal.location());
            call.block = Some(Arc::new(self.block(literal.parameters(), &literal.locals(), literal.body(), place)));
        } else if let Some(passed) = block.as_ref().and_then(P::as_block_argument_node) {
            let value = self.or_anonymous(passed.expression(), "&", span(&passed.location()));
            match value.kind {
                Kind::Sym(method) => call.block = Some(Arc::new(self.symbol_block(method, value.span))),
                _ => call.block_arg = Some(Box::new(value)),
            }
        }
        Kind::Call(Box::new(call))
    }

    fn block(&mut self, parameters: Option<P>, locals: &ConstantList, body: Option<P>, place: Span) -> Block {
        let params = parameters.and_then(|it| self.block_params(&it)).unwrap_or_default();
        let mut locals: Vec<Name> = locals.iter().map(|id| name(&id)).collect();
        locals.extend(params.iter().map(|param| param.name).find(|name| *name == "it" && !locals.contains(name)));
        let body = self.optional(body, place);
        Block { params, locals: locals.into(), body, span: place, line: self.line(place.start), lambda: false }
    }

    fn block_params(&mut self, node: &P) -> Option<Box<[Param]>> {
        lower_by_type!(node, {
            BlockParametersNode as_block_parameters_node (it) => self.params(it.parameters()),
            ItParametersNode as_it_parameters_node (_) => [Param::positional("it".into())].into(),
            NumberedParametersNode as_numbered_parameters_node (it) => {
                (1..=it.maximum()).map(|number| Param::positional(format!("_{number}").into())).collect()
            },
        })
    }

    /// The receiver has an empty span, since it is not written anywhere.
    fn symbol_block(&mut self, method: Name, place: Span) -> Block {
        let (element, line) = (Name::new("it"), self.line(place.start));
        let receiver = self.at(Span { start: place.start, end: place.start }, local(element));
        let call = self.new_call(Some(receiver), method, line);
        let body = self.at(place, Kind::Call(Box::new(call)));
        Block {
            params: [Param::positional(element)].into(),
            locals: [element].into(),
            body,
            span: place,
            line,
            lambda: false,
        }
    }
}

fn up_to(call: &Call, end: &Location) -> Span {
    let own = span(end);
    Span { start: call.receiver.as_ref().map_or(own.start, |receiver| receiver.span.start), ..own }
}
