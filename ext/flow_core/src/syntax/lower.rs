//! The entry to lowering, and literals. Variables, calls, control flow and definitions have files of their own.

use ruby_prism::{self as prism, Location, Node as P, NodeList, StatementsNode};

use super::runs::blank_slow_runs;
use super::tree::{Kind, Node, Nodes, Pair, Quote, Span};
use crate::Name;
use crate::document::Diagnostic;

/// Code nested deeper than this is left out, so that no later walk can exhaust a stack.
const MAX_NESTING: u32 = 500;

pub(super) fn parse(path: Name, bytes: &[u8], first_line: u32) -> (Node, Vec<Diagnostic>) {
    let (bytes, blanked_at) = blank_slow_runs(bytes);
    let result = prism::parse(&bytes);
    let mut lowering =
        Lowering { line_starts: result.line_offsets(), first_line, depth: 0, too_deep_at: None, next_call: 0 };
    let root = lowering.node(&result.node());
    // Prism refuses a `=>` match as a statement inside a value, which Ruby 3.1 runs, and still parses it whole.
    let syntax_error =
        result.errors().find(|error| error.message() != b"unexpected void value expression").map(|error| {
            let (cause, offset) = match merge_marker(&bytes, lowering.line_starts) {
                Some(offset) => ("a merge conflict is still open".into(), offset),
                None => (String::from_utf8_lossy(error.message()), error.location().start()),
            };
            let message = format!("{cause}; only what could be parsed is used");
            Diagnostic::new("syntax_error", message).at(path, lowering.line(offset))
        });
    let too_deep = lowering.too_deep_at.map(|line| {
        Diagnostic::new("limit", format!("code nested more than {MAX_NESTING} deep is left out")).at(path, line)
    });
    let too_long = blanked_at.map(|offset| {
        Diagnostic::new("limit", "a very long run of digits or operators is left out").at(path, lowering.line(offset))
    });
    (root, too_long.or(syntax_error).or(too_deep).into_iter().collect())
}

fn merge_marker(bytes: &[u8], line_starts: &[u32]) -> Option<u32> {
    let is_marker = |start: &u32| bytes.get(*start as usize..).is_some_and(|line| line.starts_with(b"<<<<<<< "));
    line_starts.iter().copied().find(is_marker)
}

pub(super) struct Lowering<'a> {
    line_starts: &'a [u32],
    first_line: u32,
    depth: u32,
    too_deep_at: Option<u32>,
    pub(super) next_call: u32,
}

/// Matches a Prism node against its types, binding each arm's own view of it.
macro_rules! lower_by_type {
    ($node:expr, { $($($variant:ident $cast:ident)|+ ($it:pat) => $lowered:expr,)* }) => {
        match $node {
            $($(ruby_prism::Node::$variant { .. } => {
                let $it = $node.$cast()?;
                Some($lowered)
            })+)*
            _ => None,
        }
    };
}
pub(super) use lower_by_type;

/// After a syntax error Prism can give a length that is negative and has wrapped, on which `Location::end` overflows.
pub(super) fn span(location: &Location) -> Span {
    let (start, length) = (location.start(), location.as_slice().len() as u32);
    Span { start, end: start.checked_add(length).unwrap_or(start) }
}

pub(super) fn name(id: &prism::ConstantId) -> Name {
    Name::from_bytes(id.as_slice())
}

impl Lowering<'_> {
    pub(super) fn line(&self, offset: u32) -> u32 {
        self.first_line + self.line_starts.partition_point(|&start| start <= offset).saturating_sub(1) as u32
    }

    pub(super) fn at(&self, span: Span, kind: Kind) -> Node {
        Node { kind, span, line: self.line(span.start) }
    }

    /// Stands for what was left out at the end of `place`.
    pub(super) fn absent(&self, place: Span) -> Node {
        let end = place.end.saturating_sub(1).max(place.start);
        self.at(Span { start: end, end }, Kind::Nil)
    }

    /// Runs `lower` one level deeper, unless that is too deep.
    pub(super) fn nested<T>(&mut self, place: Span, lower: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth >= MAX_NESTING {
            self.too_deep_at = self.too_deep_at.or(Some(self.line(place.start)));
            return None;
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        lowered
    }

    pub(super) fn node(&mut self, node: &P) -> Node {
        let place = span(&node.location());
        let lowered = self.nested(place, |this| {
            if let Some(inner) = this.unwrapped(node, place) {
                return Some(inner);
            }
            let kind = this
                .call(node)
                .or_else(|| this.variable(node))
                .or_else(|| this.literal(node, place))
                .or_else(|| this.control(node, place))
                .or_else(|| this.definition(node, place))?;
            Some(this.at(place, kind))
        });
        lowered.unwrap_or_else(|| self.at(place, Kind::Opaque))
    }

    pub(super) fn nodes(&mut self, list: &NodeList) -> Nodes {
        let mut nodes = Vec::with_capacity(list.len());
        nodes.extend(list.iter().map(|node| self.node(&node)));
        nodes.into()
    }

    pub(super) fn optional(&mut self, node: Option<P>, place: Span) -> Node {
        match node {
            Some(node) => self.node(&node),
            None => self.absent(place),
        }
    }

    pub(super) fn body(&mut self, statements: Option<StatementsNode>, place: Span) -> Node {
        self.optional(statements.map(|it| it.as_node()), place)
    }

    /// Nodes that only wrap another.
    fn unwrapped(&mut self, node: &P, place: Span) -> Option<Node> {
        lower_by_type!(node, {
            ProgramNode as_program_node (it) => self.body(Some(it.statements()), place),
            StatementsNode as_statements_node (it) => match it.body().first() {
                Some(only) if it.body().len() == 1 => self.node(&only),
                _ => {
                    let statements = self.nodes(&it.body());
                    self.at(place, Kind::Seq(statements))
                }
            },
            ParenthesesNode as_parentheses_node (it) => {
                let inner = self.optional(it.body(), place);
                if matches!(inner.kind, Kind::Def(_)) { inner } else { Node { span: place, ..inner } }
            },
            ElseNode as_else_node | EnsureNode as_ensure_node | EmbeddedStatementsNode as_embedded_statements_node
                | PreExecutionNode as_pre_execution_node (it) => self.body(it.statements(), place),
            EmbeddedVariableNode as_embedded_variable_node (it) => self.node(&it.variable()),
            ImplicitNode as_implicit_node (it) => self.node(&it.value()),
            ShareableConstantNode as_shareable_constant_node (it) => self.node(&it.write()),
            PinnedExpressionNode as_pinned_expression_node (it) => self.node(&it.expression()),
            PinnedVariableNode as_pinned_variable_node (it) => self.node(&it.variable()),
        })
    }

    fn literal(&mut self, node: &P, place: Span) -> Option<Kind> {
        lower_by_type!(node, {
            NilNode as_nil_node (_) => Kind::Nil,
            TrueNode as_true_node (_) => Kind::Bool(true),
            FalseNode as_false_node (_) => Kind::Bool(false),
            SelfNode as_self_node (_) => Kind::SelfRef,
            IntegerNode as_integer_node (it) => {
                TryInto::<i32>::try_into(it.value()).map_or(Kind::Opaque, |number| Kind::Int(number.into()))
            },
            StringNode as_string_node (it) => Kind::Str(Name::from_bytes(it.unescaped())),
            SymbolNode as_symbol_node (it) => Kind::Sym(Name::from_bytes(it.unescaped())),
            RegularExpressionNode as_regular_expression_node (it) => {
                let source = Name::from_bytes(it.unescaped());
                Kind::Regex(match (it.is_ignore_case(), it.is_extended()) {
                    (false, false) => source,
                    (true, false) => format!("(?i:{source})").into(),
                    // The line break ends a comment on the last line.
                    (any_case, true) => format!("(?{}x:{source}\n)", if any_case { "i" } else { "" }).into(),
                })
            },
            XStringNode as_x_string_node (it) => {
                Kind::Interpolated(Quote::Shell, [self.at(place, Kind::Str(Name::from_bytes(it.unescaped())))].into())
            },
            InterpolatedStringNode as_interpolated_string_node (it) => self.parts(Quote::String, &it.parts()),
            InterpolatedSymbolNode as_interpolated_symbol_node (it) => self.parts(Quote::Symbol, &it.parts()),
            InterpolatedXStringNode as_interpolated_x_string_node (it) => self.parts(Quote::Shell, &it.parts()),
            InterpolatedRegularExpressionNode as_interpolated_regular_expression_node (it) => {
                self.parts(Quote::Regex, &it.parts())
            },
            ArrayNode as_array_node (it) => Kind::Array(self.nodes(&it.elements())),
            HashNode as_hash_node | KeywordHashNode as_keyword_hash_node (it) => {
                Kind::Hash(it.elements().iter().filter_map(|element| self.pair(&element)).collect())
            },
            RangeNode as_range_node | FlipFlopNode as_flip_flop_node (it) => {
                let (first, mut last) = (self.optional(it.left(), place), self.optional(it.right(), place));
                if let Kind::Int(end) = &mut last.kind {
                    *end -= i64::from(it.is_exclude_end());
                }
                Kind::Range(Box::new([first, last]))
            },
            SplatNode as_splat_node (it) => Kind::Splat(Box::new(self.or_anonymous(it.expression(), "*", place))),
            ForwardingArgumentsNode as_forwarding_arguments_node (_) => {
                Kind::Splat(Box::new(self.or_anonymous(None, "*", place)))
            },
        })
    }

    fn parts(&mut self, quote: Quote, parts: &NodeList) -> Kind {
        Kind::Interpolated(quote, self.nodes(parts))
    }

    fn pair(&mut self, node: &P) -> Option<Pair> {
        lower_by_type!(node, {
            AssocNode as_assoc_node (it) => Pair { key: Some(self.node(&it.key())), value: self.node(&it.value()) },
            AssocSplatNode as_assoc_splat_node (it) => {
                Pair { key: None, value: self.or_anonymous(it.value(), "**", span(&it.location())) }
            },
        })
    }
}
