//! Lowers `def`, `class`, `module`, `alias` and parameter lists.

use std::sync::Arc;

use ruby_prism::{ConstantId, Node as P, ParametersNode};

use super::lower::{Lowering, lower_by_type, name};
use super::tree::{Def, Kind, Namespace, Param, ParamKind, Span};
use crate::Name;

impl Param {
    fn new(kind: ParamKind, name: Name) -> Self {
        Self { kind, name, default: None, parts: None }
    }

    pub(super) fn positional(name: Name) -> Self {
        Self::new(ParamKind::Positional, name)
    }
}

impl Lowering<'_> {
    pub(super) fn definition(&mut self, node: &P, place: Span) -> Option<Kind> {
        let end_line = self.line(place.end.saturating_sub(1));
        lower_by_type!(node, {
            DefNode as_def_node (it) => Kind::Def(Arc::new(Def {
                receiver: it.receiver().map(|receiver| self.node(&receiver)),
                name: name(&it.name()),
                params: self.params(it.parameters()),
                body: self.optional(it.body(), place),
                span: place,
                line: self.line(place.start),
                end_line,
            })),
            ClassNode as_class_node (it) => Kind::Namespace(Box::new(Namespace {
                is_class: true,
                path: self.node(&it.constant_path()),
                superclass: it.superclass().map(|superclass| self.node(&superclass)),
                body: self.optional(it.body(), place),
                end_line,
            })),
            ModuleNode as_module_node (it) => Kind::Namespace(Box::new(Namespace {
                is_class: false,
                path: self.node(&it.constant_path()),
                superclass: None,
                body: self.optional(it.body(), place),
                end_line,
            })),
            SingletonClassNode as_singleton_class_node (it) => {
                Kind::Singleton(Box::new([self.node(&it.expression()), self.optional(it.body(), place)]))
            },
            AliasMethodNode as_alias_method_node (it) => {
                Kind::Alias(self.node(&it.new_name()).literal_name()?, self.node(&it.old_name()).literal_name()?)
            },
            UndefNode as_undef_node (it) => {
                Kind::Undef(self.nodes(&it.names()).iter().filter_map(|node| node.literal_name()).collect())
            },
        })
    }

    pub(super) fn params(&mut self, parameters: Option<ParametersNode>) -> Box<[Param]> {
        let Some(all) = parameters else { return Box::default() };
        let forwards = all.keyword_rest().is_some_and(|rest| rest.as_forwarding_parameter_node().is_some());
        let positional = all.requireds().iter().chain(&all.optionals()).chain(all.rest()).chain(&all.posts());
        let written = positional.chain(&all.keywords()).chain(all.keyword_rest()).chain(all.block());
        let mut params: Vec<Param> = written.filter_map(|param| self.param(&param)).collect();
        params.extend(forwards.then(|| Param::new(ParamKind::Block, "&".into())));
        params.into()
    }

    fn param(&mut self, node: &P) -> Option<Param> {
        let named = |id: Option<ConstantId>, anonymous: &str| id.map_or_else(|| anonymous.into(), |id| name(&id));
        lower_by_type!(node, {
            RequiredParameterNode as_required_parameter_node (it) => Param::positional(name(&it.name())),
            OptionalParameterNode as_optional_parameter_node (it) => {
                Param { default: Some(self.node(&it.value())), ..Param::positional(name(&it.name())) }
            },
            MultiTargetNode as_multi_target_node (_) => {
                Param { parts: Some(Box::new(self.node(node))), ..Param::positional("()".into()) }
            },
            RestParameterNode as_rest_parameter_node (it) => Param::new(ParamKind::Rest, named(it.name(), "*")),
            ForwardingParameterNode as_forwarding_parameter_node | ImplicitRestNode as_implicit_rest_node (_) => {
                Param::new(ParamKind::Rest, "*".into())
            },
            RequiredKeywordParameterNode as_required_keyword_parameter_node (it) => {
                Param::new(ParamKind::Keyword, name(&it.name()))
            },
            OptionalKeywordParameterNode as_optional_keyword_parameter_node (it) => {
                Param { default: Some(self.node(&it.value())), ..Param::new(ParamKind::Keyword, name(&it.name())) }
            },
            KeywordRestParameterNode as_keyword_rest_parameter_node (it) => {
                Param::new(ParamKind::KeywordRest, named(it.name(), "**"))
            },
            BlockParameterNode as_block_parameter_node (it) => Param::new(ParamKind::Block, named(it.name(), "&")),
        })
    }
}
