//! Lowers branches, patterns, loops, jumps and `rescue`.

use ruby_prism::{BeginNode, Node as P};

use super::lower::{Lowering, lower_by_type, name, span};
use super::tree::{Arm, Begin, Case, If, Jump, Kind, Loop, LoopForm, Node, Nodes, Pattern, Rescue, Span};

impl Lowering<'_> {
    pub(super) fn control(&mut self, node: &P, place: Span) -> Option<Kind> {
        lower_by_type!(node, {
            IfNode as_if_node (it) => Kind::If(Box::new(If {
                unless: false,
                condition: self.node(&it.predicate()),
                then: self.body(it.statements(), place),
                otherwise: self.optional(it.subsequent(), place),
            })),
            UnlessNode as_unless_node (it) => Kind::If(Box::new(If {
                unless: true,
                condition: self.node(&it.predicate()),
                then: self.body(it.statements(), place),
                otherwise: self.optional(it.else_clause().map(|clause| clause.as_node()), place),
            })),
            AndNode as_and_node (it) => Kind::And(Box::new([self.node(&it.left()), self.node(&it.right())])),
            OrNode as_or_node (it) => Kind::Or(Box::new([self.node(&it.left()), self.node(&it.right())])),
            CaseNode as_case_node | CaseMatchNode as_case_match_node (it) => Kind::Case(Box::new(Case {
                subject: it.predicate().map(|subject| self.node(&subject)),
                arms: it.conditions().iter().filter_map(|arm| self.arm(&arm)).collect(),
                otherwise: it.else_clause().map(|clause| self.node(&clause.as_node())),
            })),
            MatchPredicateNode as_match_predicate_node (it) => self.one_line_match(&it.value(), &it.pattern(), false),
            MatchRequiredNode as_match_required_node (it) => self.one_line_match(&it.value(), &it.pattern(), true),
            WhileNode as_while_node | UntilNode as_until_node (it) => Kind::Loop(Box::new(Loop {
                form: if matches!(node, P::WhileNode { .. }) { LoopForm::While } else { LoopForm::Until },
                head: self.node(&it.predicate()),
                body: self.body(it.statements(), place),
                body_first: it.is_begin_modifier(),
            })),
            ForNode as_for_node (it) => Kind::Loop(Box::new(Loop {
                form: LoopForm::For(self.node(&it.index())),
                head: self.node(&it.collection()),
                body: self.body(it.statements(), place),
                body_first: false,
            })),
            BeginNode as_begin_node (it) => self.begin(&it, place),
            RescueModifierNode as_rescue_modifier_node (it) => {
                let (body, fallback) = (self.node(&it.expression()), self.node(&it.rescue_expression()));
                let line = self.line(it.keyword_loc().start());
                let rescue = Rescue { classes: Nodes::default(), target: None, body: fallback, line };
                Kind::Begin(Box::new(Begin { body, rescues: [rescue].into(), otherwise: None, ensure: None }))
            },
            ReturnNode as_return_node (it) => self.jump(Jump::Return, it.arguments(), place),
            BreakNode as_break_node (it) => self.jump(Jump::Break, it.arguments(), place),
            NextNode as_next_node (it) => self.jump(Jump::Next, it.arguments(), place),
            RedoNode as_redo_node (_) => self.jump(Jump::Redo, None, place),
            RetryNode as_retry_node (_) => self.jump(Jump::Retry, None, place),
            DefinedNode as_defined_node (it) => Kind::Defined(Box::new(self.node(&it.value()))),
        })
    }

    fn jump(&mut self, jump: Jump, arguments: Option<ruby_prism::ArgumentsNode>, place: Span) -> Kind {
        let mut values = self.arguments(arguments).into_vec();
        let value = match values.len() {
            0 | 1 => values.pop().unwrap_or_else(|| self.absent(place)),
            _ => self.at(place, Kind::Array(values.into())),
        };
        Kind::Jump(jump, Box::new(value))
    }

    fn begin(&mut self, begin: &BeginNode, place: Span) -> Kind {
        let body = self.body(begin.statements(), place);
        let rescues: Box<[Rescue]> = std::iter::successors(begin.rescue_clause(), |clause| clause.subsequent())
            .map(|clause| Rescue {
                classes: self.nodes(&clause.exceptions()),
                target: clause.reference().map(|target| self.node(&target)),
                body: self.body(clause.statements(), span(&clause.keyword_loc())),
                line: self.line(clause.location().start()),
            })
            .collect();
        let otherwise = begin.else_clause().map(|clause| self.node(&clause.as_node()));
        let ensure = begin.ensure_clause().map(|clause| self.node(&clause.as_node()));
        if rescues.is_empty() && ensure.is_none() {
            return Kind::Seq([body].into());
        }
        Kind::Begin(Box::new(Begin { body, rescues, otherwise, ensure }))
    }

    fn arm(&mut self, node: &P) -> Option<Arm> {
        let place = span(&node.location());
        let (tests, statements) = lower_by_type!(node, {
            WhenNode as_when_node (it) => (self.nodes(&it.conditions()), it.statements()),
            InNode as_in_node (it) => ([self.pattern(&it.pattern())].into(), it.statements()),
        })?;
        Some(Arm { tests, body: self.body(statements, place), line: self.line(place.start) })
    }

    fn one_line_match(&mut self, value: &P, pattern: &P, required: bool) -> Kind {
        let (subject, pattern) = (self.node(value), self.pattern(pattern));
        let outcome = |matched| Node { kind: Kind::Bool(matched), ..self.absent(pattern.span) };
        let (body, otherwise) = (outcome(true), (!required).then(|| outcome(false)));
        let arm = Arm { line: pattern.line, tests: [pattern].into(), body };
        Kind::Case(Box::new(Case { subject: Some(subject), arms: [arm].into(), otherwise }))
    }

    fn pattern(&mut self, node: &P) -> Node {
        let mut pattern = Pattern::default();
        self.pattern_part(node, true, &mut pattern);
        self.at(span(&node.location()), Kind::Pattern(Box::new(pattern)))
    }

    /// `whole` says that this part is matched against the whole value, and not against one of its elements.
    fn pattern_part(&mut self, node: &P, whole: bool, pattern: &mut Pattern) {
        self.nested(span(&node.location()), |this| {
            let Some((of_same_value, of_elements)) = this.subpatterns(node, pattern) else {
                this.pattern_leaf(node, whole, pattern);
                return Some(());
            };
            of_same_value.iter().for_each(|part| this.pattern_part(part, whole, pattern));
            of_elements.iter().for_each(|part| this.pattern_part(part, false, pattern));
            Some(())
        });
    }

    fn subpatterns<'pr>(&mut self, node: &P<'pr>, pattern: &mut Pattern) -> Option<(Vec<P<'pr>>, Vec<P<'pr>>)> {
        lower_by_type!(node, {
            IfNode as_if_node | UnlessNode as_unless_node (it) => {
                pattern.guard = Some(self.node(&it.predicate()));
                (it.statements()?.body().iter().collect(), vec![])
            },
            ParenthesesNode as_parentheses_node (it) => (it.body().into_iter().collect(), vec![]),
            CapturePatternNode as_capture_pattern_node (it) => (vec![it.value(), it.target().as_node()], vec![]),
            AlternationPatternNode as_alternation_pattern_node (it) => (vec![], vec![it.left(), it.right()]),
            ArrayPatternNode as_array_pattern_node (it) => {
                let elements = it.requireds().iter().chain(it.rest()).chain(&it.posts()).collect();
                (it.constant().into_iter().collect(), elements)
            },
            FindPatternNode as_find_pattern_node (it) => {
                let elements = it.requireds().iter().chain([it.left().as_node(), it.right().as_node()]).collect();
                (it.constant().into_iter().collect(), elements)
            },
            HashPatternNode as_hash_pattern_node (it) => {
                (it.constant().into_iter().collect(), it.elements().iter().chain(it.rest()).collect())
            },
            AssocNode as_assoc_node | ImplicitNode as_implicit_node (it) => (vec![], vec![it.value()]),
            AssocSplatNode as_assoc_splat_node (it) => (vec![], it.value().into_iter().collect()),
            SplatNode as_splat_node (it) => (vec![], it.expression().into_iter().collect()),
        })
    }

    fn pattern_leaf(&mut self, node: &P, whole: bool, pattern: &mut Pattern) {
        if let Some(target) = node.as_local_variable_target_node() {
            pattern.binds.push(name(&target.name()));
            pattern.whole = whole.then(|| name(&target.name())).or(pattern.whole);
            return;
        }
        let value = self.node(node);
        match value.kind {
            Kind::Const(_) if whole => pattern.class = Some(value),
            _ => pattern.values.push(value),
        }
    }
}
