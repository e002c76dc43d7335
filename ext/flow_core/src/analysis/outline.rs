//! The lowered tree as a flat list of the nodes that Ruby callers see. Types are named as in the parser gem.

use std::mem::{Discriminant, discriminant};

use serde::Serialize;

use crate::Name;
use crate::syntax::{Block, Call, File, Jump, Kind, LoopForm, Node, Quote, Span, VarScope};

#[derive(Debug, Default, Serialize)]
pub struct AstNode {
    #[serde(rename = "type")]
    pub node_type: &'static str,
    /// Indexes in the list. None holds the place of an `if`'s empty first branch.
    pub children: Vec<Option<usize>>,
    pub line: u32,
    pub receiver: Option<String>,
    pub method_name: Option<Name>,
    /// A call's arguments, with each keyword apart, or the names of a method's or a block's parameters.
    pub arguments: Vec<String>,
    #[serde(skip)]
    pub(super) origin: Option<Origin>,
}

impl AstNode {
    /// Has text of its own in the source.
    pub fn is_written(&self) -> bool {
        self.origin.is_some()
    }
}

/// Finds a node of the lowered tree again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Origin {
    pub span: Span,
    kind: Discriminant<Kind>,
}

impl Origin {
    fn of(node: &Node) -> Self {
        Self { span: node.span, kind: discriminant(&node.kind) }
    }

    pub fn find_in(self, root: &Node) -> Option<&Node> {
        let mut found = None;
        root.walk(&mut |node| found = found.or((Self::of(node) == self).then_some(node)));
        found
    }
}

pub(super) fn of(file: &File) -> Vec<AstNode> {
    let mut outline = Outline { file, nodes: Vec::new() };
    let whole = Origin { span: Span { start: 0, end: file.bytes.len() as u32 }, ..Origin::of(&file.root) };
    let program = AstNode { node_type: "program", line: 1, origin: Some(whole), ..AstNode::default() };
    outline.push(program, file.root.statements());
    outline.nodes
}

struct Outline<'a> {
    file: &'a File,
    nodes: Vec<AstNode>,
}

impl Outline<'_> {
    fn add(&mut self, node: &Node) -> usize {
        let origin = Some(Origin::of(node));
        let plain = AstNode { node_type: type_of(&node.kind), line: node.line, origin, ..AstNode::default() };
        match &node.kind {
            Kind::Call(call) => match call.block.as_deref().filter(|block| !is_symbol(block)) {
                Some(block) => self.add_block(call, block, plain),
                None => self.add_call(call, origin),
            },
            Kind::Def(def) => {
                let receiver = def.receiver.as_ref().map(|receiver| self.text(receiver.span));
                let arguments = def.params.iter().map(|param| param.name.to_string()).collect();
                self.push(AstNode { receiver, method_name: Some(def.name), arguments, ..plain }, def.body.statements())
            }
            Kind::If(branch) => {
                let index = self.push(plain, [&branch.condition]);
                let then = (!branch.then.is_absent()).then(|| self.add(&branch.then));
                self.nodes[index].children.push(then);
                self.adopt(index, [&branch.otherwise])
            }
            _ => {
                let mut children = Vec::new();
                node.each_child(&mut |child| children.push(child));
                self.push(plain, children)
            }
        }
    }

    /// Its children are the call, and then the body.
    fn add_block(&mut self, call: &Call, block: &Block, plain: AstNode) -> usize {
        let arguments = block.params.iter().map(|param| param.name.to_string()).collect();
        let index = self.push(AstNode { node_type: "block", arguments, ..plain }, []);
        let send = self.add_call(call, None);
        self.nodes[index].children.push(Some(send));
        self.adopt(index, [&block.body])
    }

    fn add_call(&mut self, call: &Call, origin: Option<Origin>) -> usize {
        let symbol = call.block.as_deref().filter(|block| is_symbol(block)).map(|block| block.span);
        let passed = call.block_arg.as_ref().map(|value| value.span).or(symbol);
        let mut arguments: Vec<String> = call.args.iter().flat_map(|argument| self.argument(argument)).collect();
        arguments.extend(passed.map(|span| self.prefixed("&", span)));
        let send = AstNode {
            node_type: "send",
            children: Vec::new(),
            line: call.line,
            receiver: call.receiver.as_ref().map(|receiver| self.text(receiver.span)),
            method_name: Some(call.name),
            arguments,
            origin,
        };
        self.push(send, call.receiver.iter().chain(&call.args).chain(call.block_arg.as_deref()))
    }

    fn argument(&self, node: &Node) -> Vec<String> {
        let whole = self.text(node.span);
        let Kind::Hash(pairs) = &node.kind else { return vec![whole] };
        if whole.starts_with('{') {
            return vec![whole];
        }
        let keywords = pairs.iter().map(|pair| match &pair.key {
            Some(key) => self.text(Span { start: key.span.start, end: pair.value.span.end.max(key.span.end) }),
            None => self.prefixed("**", pair.value.span),
        });
        keywords.collect()
    }

    fn push<'n>(&mut self, node: AstNode, children: impl IntoIterator<Item = &'n Node>) -> usize {
        self.nodes.push(node);
        self.adopt(self.nodes.len() - 1, children)
    }

    fn adopt<'n>(&mut self, parent: usize, children: impl IntoIterator<Item = &'n Node>) -> usize {
        for child in children.into_iter().filter(|child| !child.is_absent()) {
            let index = self.add(child);
            self.nodes[parent].children.push(Some(index));
        }
        parent
    }

    fn text(&self, span: Span) -> String {
        self.file.text(span).into_owned()
    }

    /// The span of an anonymous `&` or `**` has the sign already.
    fn prefixed(&self, sign: &str, span: Span) -> String {
        format!("{sign}{}", self.file.text(span).trim_start_matches(sign))
    }
}

/// Written as `&:name`.
fn is_symbol(block: &Block) -> bool {
    block.body.span == block.span && block.body.as_call().is_some()
}

fn type_of(kind: &Kind) -> &'static str {
    match kind {
        Kind::Nil => "nil",
        Kind::Bool(true) => "true",
        Kind::Bool(false) => "false",
        Kind::SelfRef => "self",
        Kind::Int(_) => "int",
        Kind::Str(_) => "str",
        Kind::Sym(_) => "sym",
        Kind::Regex(_) | Kind::Interpolated(Quote::Regex, _) => "regexp",
        Kind::Opaque => "literal",
        Kind::Interpolated(Quote::String, _) => "dstr",
        Kind::Interpolated(Quote::Symbol, _) => "dsym",
        Kind::Interpolated(Quote::Shell, _) => "xstr",
        Kind::Array(_) => "array",
        Kind::Hash(_) => "hash",
        Kind::Range(_) => "range",
        Kind::Splat(_) => "splat",
        Kind::Var(variable) => match variable.scope {
            VarScope::Local => "lvar",
            VarScope::Instance => "ivar",
            VarScope::Class => "cvar",
            VarScope::Global => "gvar",
        },
        Kind::Const(_) => "const",
        Kind::Assign(_) => "asgn",
        Kind::OpAssign(..) => "op_asgn",
        Kind::Targets(_) => "mlhs",
        Kind::Call(_) => "send",
        Kind::Yield(_) => "yield",
        Kind::Lambda(_) => "lambda",
        Kind::Seq(_) => "begin",
        Kind::If(branch) if branch.unless => "unless",
        Kind::If(_) => "if",
        Kind::And(_) => "and",
        Kind::Or(_) => "or",
        Kind::Case(_) => "case",
        Kind::Pattern(_) => "pattern",
        Kind::Loop(repeat) => match repeat.form {
            LoopForm::While => "while",
            LoopForm::Until => "until",
            LoopForm::For(_) => "for",
        },
        Kind::Begin(begin) if begin.rescues.is_empty() => "ensure",
        Kind::Begin(_) => "rescue",
        Kind::Jump(Jump::Return, _) => "return",
        Kind::Jump(Jump::Break, _) => "break",
        Kind::Jump(Jump::Next, _) => "next",
        Kind::Jump(Jump::Redo, _) => "redo",
        Kind::Jump(Jump::Retry, _) => "retry",
        Kind::Defined(_) => "defined?",
        Kind::Def(_) => "def",
        Kind::Namespace(namespace) if namespace.is_class => "class",
        Kind::Namespace(_) => "module",
        Kind::Singleton(_) => "sclass",
        Kind::Alias(..) => "alias",
        Kind::Undef(_) => "undef",
    }
}
