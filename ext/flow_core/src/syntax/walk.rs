//! Small questions about a node, and the walk over its children.

use super::tree::{Block, Call, CallForm, Kind, LoopForm, Node, Param};
use crate::Name;

impl Node {
    /// Calls `visit` on each direct child, in the order of evaluation.
    pub fn each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Node)) {
        match &self.kind {
            Kind::Interpolated(_, nodes) | Kind::Array(nodes) | Kind::Targets(nodes) => nodes.iter().for_each(visit),
            Kind::Yield(nodes) | Kind::Seq(nodes) => nodes.iter().for_each(visit),
            Kind::Hash(pairs) => pairs.iter().flat_map(|pair| pair.key.iter().chain([&pair.value])).for_each(visit),
            Kind::Range(two) | Kind::And(two) | Kind::Or(two) | Kind::Singleton(two) => two.iter().for_each(visit),
            Kind::Splat(node) | Kind::Jump(_, node) | Kind::Defined(node) => visit(node),
            Kind::Const(constant) => constant.parent.iter().for_each(visit),
            Kind::Assign(assign) => [&assign.value, &assign.target].into_iter().for_each(visit),
            Kind::OpAssign(_, assign) => [&assign.target, &assign.value].into_iter().for_each(visit),
            Kind::Call(call) => {
                let block = call.block.iter().flat_map(|block| block.children());
                call.receiver.iter().chain(&call.args).chain(call.block_arg.as_deref()).chain(block).for_each(visit);
            }
            Kind::Lambda(block) => block.children().for_each(visit),
            Kind::If(branch) => [&branch.condition, &branch.then, &branch.otherwise].into_iter().for_each(visit),
            Kind::Case(case) => {
                let arms = case.arms.iter().flat_map(|arm| arm.tests.iter().chain([&arm.body]));
                case.subject.iter().chain(arms).chain(&case.otherwise).for_each(visit);
            }
            Kind::Pattern(pattern) => pattern.class.iter().chain(&pattern.values).chain(&pattern.guard).for_each(visit),
            Kind::Loop(repeat) => {
                visit(&repeat.head);
                if let LoopForm::For(target) = &repeat.form {
                    visit(target);
                }
                visit(&repeat.body);
            }
            Kind::Begin(begin) => {
                let rescues = begin.rescues.iter().flat_map(|it| it.classes.iter().chain(&it.target).chain([&it.body]));
                [&begin.body].into_iter().chain(rescues).chain(&begin.otherwise).chain(&begin.ensure).for_each(visit);
            }
            Kind::Def(def) => def.receiver.iter().chain(defaults(&def.params)).chain([&def.body]).for_each(visit),
            Kind::Namespace(it) => [&it.path].into_iter().chain(&it.superclass).chain([&it.body]).for_each(visit),
            Kind::Nil | Kind::Bool(_) | Kind::SelfRef | Kind::Int(_) | Kind::Str(_) | Kind::Sym(_) => {}
            Kind::Regex(_) | Kind::Opaque | Kind::Var(_) | Kind::Alias(..) | Kind::Undef(_) => {}
        }
    }

    /// Calls `visit` on this node and on everything under it.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Node)) {
        visit(self);
        self.each_child(&mut |child| child.walk(visit));
    }

    pub fn any(&self, test: impl Fn(&Node) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |node| found = found || test(node));
        found
    }

    /// The outermost call whose name stands on the line.
    pub fn call_on_line(&self, line: u32) -> Option<&Call> {
        let mut found = self.as_call().filter(|call| call.line == line);
        self.each_child(&mut |child| {
            if found.is_none() && child.line <= line && !matches!(child.kind, Kind::Def(_)) {
                found = child.call_on_line(line);
            }
        });
        found
    }

    /// The statements of a body.
    pub fn statements(&self) -> &[Node] {
        match &self.kind {
            Kind::Seq(nodes) => nodes,
            _ if self.is_absent() => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// A body or a value that was left out.
    pub fn is_absent(&self) -> bool {
        matches!(self.kind, Kind::Nil) && self.span.start == self.span.end
    }

    pub fn as_call(&self) -> Option<&Call> {
        match &self.kind {
            Kind::Call(call) => Some(call),
            _ => None,
        }
    }

    /// The text of a string or a symbol.
    pub fn literal_name(&self) -> Option<Name> {
        match self.kind {
            Kind::Str(name) | Kind::Sym(name) => Some(name),
            _ => None,
        }
    }

    /// `A::B` for a constant that is written out in full, without any leading `::`.
    pub fn constant_path(&self) -> Option<String> {
        let Kind::Const(constant) = &self.kind else { return None };
        match &constant.parent {
            Some(parent) => Some(format!("{}::{}", parent.constant_path()?, constant.name)),
            None => Some(constant.name.to_string()),
        }
    }
}

impl Call {
    pub fn is_super(&self) -> bool {
        matches!(self.form, CallForm::Super | CallForm::BareSuper)
    }

    /// Has no receiver, or has `self`.
    pub fn is_on_self(&self) -> bool {
        self.receiver.as_ref().is_none_or(|receiver| matches!(receiver.kind, Kind::SelfRef))
    }

    /// The value of `key:` among the keywords.
    pub fn keyword(&self, key: &str) -> Option<&Node> {
        let Kind::Hash(pairs) = &self.args.last()?.kind else { return None };
        let named = |node: &Node| node.literal_name().is_some_and(|name| name == key);
        pairs.iter().rev().find(|pair| pair.key.as_ref().is_some_and(named)).map(|pair| &pair.value)
    }
}

impl Block {
    fn children(&self) -> impl Iterator<Item = &Node> {
        defaults(&self.params).chain([&self.body])
    }
}

fn defaults(params: &[Param]) -> impl Iterator<Item = &Node> {
    params.iter().filter_map(|param| param.default.as_ref())
}
