//! How the value passes through variables, literals and control flow.

use super::{Bond, Carried, Walk, bare, strongest};
use crate::document::trace::ValueKind;
use crate::syntax::{Begin, Block, Case, Jump, Kind, LoopForm, Node, Param, Var, VarScope};

impl<'a> Walk<'_, 'a> {
    /// Lists what `node` does with the value, and says whether its own result carries it.
    pub(super) fn value(&mut self, node: &'a Node) -> Option<Carried<'a>> {
        self.slice.budget.spend(1)?;
        match &node.kind {
            Kind::Var(var) => self.read(*var, node.span.start, node),
            Kind::SelfRef => self.own(node),
            Kind::Assign(assign) => {
                let value = self.value(&assign.value);
                self.assign_each(&assign.target, &assign.value, value, node);
                value
            }
            Kind::OpAssign(_, assign) => {
                let (old, new) = (self.value(&assign.target), self.value(&assign.value));
                match (&assign.target.kind, old) {
                    (Kind::Var(var), Some(old)) if new.is_none() => {
                        self.carry((assign.target.span.start, var.name), old.bond)
                    }
                    _ => self.assign(&assign.target, new, node),
                }
                strongest([old, new])
            }
            Kind::Call(call) => self.call(node, call),
            Kind::Yield(args) => {
                let given = strongest(args.iter().map(|argument| self.value(argument)).collect::<Vec<_>>())?;
                self.exits.yielded = self.exits.yielded.max(Some(given.bond));
                self.step(ValueKind::Yield, given, None, node, false);
                None
            }
            Kind::Lambda(block) => self.block(block, None, node).map(|carried| Carried { node, ..carried }),
            Kind::Seq(statements) => statements.iter().fold(None, |_, statement| self.value(statement)),
            Kind::If(branch) => {
                self.test(&branch.condition);
                strongest([self.value(&branch.then), self.value(&branch.otherwise)])
            }
            Kind::And(sides) => {
                self.test(&sides[0]);
                self.value(&sides[1])
            }
            Kind::Case(case) => self.case(case),
            Kind::Loop(repeat) => {
                let head =
                    if let LoopForm::For(_) = repeat.form { self.value(&repeat.head) } else { self.test(&repeat.head) };
                if let LoopForm::For(target) = &repeat.form {
                    self.assign(target, head, &repeat.head);
                }
                self.block_values.push(None);
                self.value(&repeat.body);
                self.block_values.pop().flatten()
            }
            Kind::Begin(begin) => self.begin(begin),
            Kind::Jump(jump, operand) => {
                let value = self.value(operand).map(|carried| Carried { node, ..carried });
                match self.block_values.last_mut().filter(|_| *jump != Jump::Return) {
                    Some(given) => *given = strongest([*given, value]),
                    None => self.returns(value),
                }
                None
            }
            Kind::Def(_) | Kind::Namespace(_) | Kind::Singleton(_) | Kind::Defined(_) => None,
            _ => {
                let mut parts = Vec::new();
                node.each_child(&mut |child| parts.push(self.value(child)));
                strongest(parts).map(|carried| Carried { node, ..carried })
            }
        }
    }

    pub(super) fn own(&self, node: &'a Node) -> Option<Carried<'a>> {
        self.receiver.map(|bond| Carried { bond, from: "self".into(), node })
    }

    pub(super) fn read(&self, var: Var, offset: u32, node: &'a Node) -> Option<Carried<'a>> {
        let from_self = || match self.receiver.filter(|_| var.scope == VarScope::Instance)? {
            Bond::Holds if !self.slice.held.contains(&bare(&var.name)) => None,
            _ => Some(Bond::Is),
        };
        let writes = self.seen_by.get(&(offset, var.name))?.iter();
        let bond =
            writes.filter_map(|write| write.map_or_else(from_self, |key| self.carrying.get(&key).copied())).max()?;
        Some(Carried { bond, from: var.name, node })
    }

    fn test(&mut self, condition: &'a Node) -> Option<Carried<'a>> {
        let tested = self.value(condition)?;
        if tested.bond == Bond::Is {
            self.step(ValueKind::Condition, tested, None, condition, false);
        }
        Some(tested)
    }

    /// In `a, b = x, y` each target has a value of its own.
    fn assign_each(&mut self, target: &'a Node, source: &'a Node, value: Option<Carried<'a>>, at: &'a Node) {
        let is_plain = |nodes: &[Node]| nodes.iter().all(|node| !matches!(node.kind, Kind::Splat(_)));
        match (&target.kind, &source.kind) {
            (Kind::Targets(targets), Kind::Array(items)) if value.is_some() && is_plain(targets) && is_plain(items) => {
                for (target, item) in targets.iter().zip(items) {
                    let part = self.value(item);
                    self.assign(target, part, at);
                }
            }
            _ => self.assign(target, value, at),
        }
    }

    fn assign(&mut self, target: &'a Node, value: Option<Carried<'a>>, at: &'a Node) {
        let Some(carried) = value else { return };
        match &target.kind {
            Kind::Var(var) => {
                self.carry((target.span.start, var.name), carried.bond);
                if var.scope == VarScope::Instance {
                    self.keep(&var.name);
                }
                let kind =
                    if var.scope == VarScope::Instance { ValueKind::InstanceVariable } else { ValueKind::Variable };
                self.step(kind, carried, Some(var.name), at, false);
            }
            Kind::Call(call) => self.store(call, carried, at),
            Kind::Const(_) => {
                self.step(ValueKind::Variable, carried, target.constant_path().map(Into::into), at, false)
            }
            _ => target.each_child(&mut |part| self.assign(part, value, at)),
        }
    }

    pub(super) fn default(&mut self, param: &'a Param, owner: u32) {
        if let Some(carried) = param.default.as_ref().and_then(|default| self.value(default)) {
            self.carry((owner, param.name), carried.bond);
            self.step(ValueKind::Variable, carried, Some(param.name), carried.node, false);
        }
    }

    /// `given` is what the block's parameters can take.
    pub(super) fn block(&mut self, block: &'a Block, given: Option<Carried<'a>>, at: &'a Node) -> Option<Carried<'a>> {
        for param in &block.params {
            self.default(param, block.span.start);
            match (&param.parts, given) {
                (Some(parts), _) => self.assign(parts, given, at),
                (None, Some(carried)) => {
                    self.carry((block.span.start, param.name), carried.bond);
                    self.step(ValueKind::Variable, carried, Some(param.name), at, false);
                }
                (None, None) => {}
            }
        }
        self.block_values.push(None);
        let last = self.value(&block.body);
        strongest([last, self.block_values.pop().flatten()])
    }

    fn case(&mut self, case: &'a Case) -> Option<Carried<'a>> {
        let subject = case.subject.as_ref().and_then(|subject| self.test(subject));
        let mut results = Vec::new();
        for arm in &case.arms {
            for test in &arm.tests {
                if let (Kind::Pattern(pattern), Some(carried)) = (&test.kind, subject) {
                    for name in &pattern.binds {
                        self.carry((test.span.start, *name), carried.bond);
                        self.step(ValueKind::Variable, carried, Some(*name), test, false);
                    }
                }
                self.test(test);
            }
            results.push(self.value(&arm.body));
        }
        results.extend(case.otherwise.iter().map(|otherwise| self.value(otherwise)));
        strongest(results)
    }

    fn begin(&mut self, begin: &'a Begin) -> Option<Carried<'a>> {
        let body = self.value(&begin.body);
        let mut results = vec![begin.otherwise.as_ref().map_or(body, |otherwise| self.value(otherwise))];
        results.extend(begin.rescues.iter().map(|rescue| self.value(&rescue.body)));
        begin.ensure.iter().for_each(|cleanup| _ = self.value(cleanup));
        strongest(results)
    }
}
