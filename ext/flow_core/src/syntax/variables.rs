//! Lowers reads and writes of variables and constants.

use ruby_prism::{Node as P, NodeList};

use super::lower::{Lowering, lower_by_type, name, span};
use super::tree::{Assign, Const, Kind, Node, Span, Var, VarScope};
use crate::Name;

pub(super) fn local(name: Name) -> Kind {
    Kind::Var(Var { scope: VarScope::Local, name })
}

impl Lowering<'_> {
    pub(super) fn variable(&mut self, node: &P) -> Option<Kind> {
        lower_by_type!(node, {
            LocalVariableReadNode as_local_variable_read_node
                | LocalVariableTargetNode as_local_variable_target_node
                | InstanceVariableReadNode as_instance_variable_read_node
                | InstanceVariableTargetNode as_instance_variable_target_node
                | ClassVariableReadNode as_class_variable_read_node
                | ClassVariableTargetNode as_class_variable_target_node
                | GlobalVariableReadNode as_global_variable_read_node
                | GlobalVariableTargetNode as_global_variable_target_node
                | ConstantReadNode as_constant_read_node
                | ConstantTargetNode as_constant_target_node (it) => named(node, name(&it.name())),
            ItLocalVariableReadNode as_it_local_variable_read_node (_) => local("it".into()),
            RequiredParameterNode as_required_parameter_node (it) => local(name(&it.name())),
            LocalVariableWriteNode as_local_variable_write_node
                | InstanceVariableWriteNode as_instance_variable_write_node
                | ClassVariableWriteNode as_class_variable_write_node
                | GlobalVariableWriteNode as_global_variable_write_node
                | ConstantWriteNode as_constant_write_node (it) => {
                Kind::Assign(self.assign(self.at(span(&it.name_loc()), named(node, name(&it.name()))), &it.value()))
            },
            LocalVariableOrWriteNode as_local_variable_or_write_node
                | InstanceVariableOrWriteNode as_instance_variable_or_write_node
                | ClassVariableOrWriteNode as_class_variable_or_write_node
                | GlobalVariableOrWriteNode as_global_variable_or_write_node
                | ConstantOrWriteNode as_constant_or_write_node
                | LocalVariableAndWriteNode as_local_variable_and_write_node
                | InstanceVariableAndWriteNode as_instance_variable_and_write_node
                | ClassVariableAndWriteNode as_class_variable_and_write_node
                | GlobalVariableAndWriteNode as_global_variable_and_write_node
                | ConstantAndWriteNode as_constant_and_write_node (it) => {
                let target = self.at(span(&it.name_loc()), named(node, name(&it.name())));
                self.op_assign(it.operator_loc().as_slice(), target, &it.value())
            },
            LocalVariableOperatorWriteNode as_local_variable_operator_write_node
                | InstanceVariableOperatorWriteNode as_instance_variable_operator_write_node
                | ClassVariableOperatorWriteNode as_class_variable_operator_write_node
                | GlobalVariableOperatorWriteNode as_global_variable_operator_write_node
                | ConstantOperatorWriteNode as_constant_operator_write_node (it) => {
                let target = self.at(span(&it.name_loc()), named(node, name(&it.name())));
                self.op_assign(it.binary_operator().as_slice(), target, &it.value())
            },
            ConstantPathNode as_constant_path_node | ConstantPathTargetNode as_constant_path_target_node (it) => {
                let parent = it.parent().map(|parent| self.node(&parent));
                Kind::Const(Box::new(Const { rooted: parent.is_none(), parent, name: name(&it.name()?) }))
            },
            ConstantPathWriteNode as_constant_path_write_node (it) => {
                let target = self.node(&it.target().as_node());
                Kind::Assign(self.assign(target, &it.value()))
            },
            ConstantPathOrWriteNode as_constant_path_or_write_node
                | ConstantPathAndWriteNode as_constant_path_and_write_node (it) => {
                let target = self.node(&it.target().as_node());
                self.op_assign(it.operator_loc().as_slice(), target, &it.value())
            },
            ConstantPathOperatorWriteNode as_constant_path_operator_write_node (it) => {
                let target = self.node(&it.target().as_node());
                self.op_assign(it.binary_operator().as_slice(), target, &it.value())
            },
            MultiTargetNode as_multi_target_node (it) => self.targets(&it.lefts(), it.rest(), &it.rights()),
            MultiWriteNode as_multi_write_node (it) => {
                let targets = self.targets(&it.lefts(), it.rest(), &it.rights());
                let place = Span { start: it.location().start(), end: it.operator_loc().start() };
                Kind::Assign(self.assign(self.at(place, targets), &it.value()))
            },
            MatchWriteNode as_match_write_node (it) => {
                let captures = Kind::Targets(self.nodes(&it.targets()));
                Kind::Assign(self.assign(self.at(span(&it.location()), captures), &it.call().as_node()))
            },
        })
    }

    fn assign(&mut self, target: Node, value: &P) -> Box<Assign> {
        Box::new(Assign { target, value: self.node(value) })
    }

    /// The operator is kept without its `=`.
    pub(super) fn op_assign(&mut self, operator: &[u8], target: Node, value: &P) -> Kind {
        let operator = Name::from_bytes(operator.strip_suffix(b"=").unwrap_or(operator));
        Kind::OpAssign(operator, self.assign(target, value))
    }

    fn targets(&mut self, lefts: &NodeList, rest: Option<P>, rights: &NodeList) -> Kind {
        let rest = rest.filter(|rest| rest.as_implicit_rest_node().is_none());
        Kind::Targets(lefts.iter().chain(rest).chain(rights).map(|target| self.node(&target)).collect())
    }

    pub(super) fn or_anonymous(&mut self, node: Option<P>, anonymous: &str, place: Span) -> Node {
        match node {
            Some(node) => self.node(&node),
            None => self.at(place, local(anonymous.into())),
        }
    }
}

fn named(node: &P, name: Name) -> Kind {
    let scope = match node {
        P::ConstantReadNode { .. }
        | P::ConstantTargetNode { .. }
        | P::ConstantWriteNode { .. }
        | P::ConstantOrWriteNode { .. }
        | P::ConstantAndWriteNode { .. }
        | P::ConstantOperatorWriteNode { .. } => {
            return Kind::Const(Box::new(Const { parent: None, rooted: false, name }));
        }
        _ if name.starts_with("@@") => VarScope::Class,
        _ if name.starts_with('@') => VarScope::Instance,
        _ if name.starts_with('$') => VarScope::Global,
        _ => VarScope::Local,
    };
    Kind::Var(Var { scope, name })
}
