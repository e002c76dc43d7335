//! Reads and writes of variables and constants, and the binding of parameters.

use super::{Evaluator, Exit, Invocation, Macros, Outcome};
use crate::Name;
use crate::program::{Frame, NamespaceId, Place, ScopeId, Value};
use crate::syntax::{Assign, Kind, Node, Param, ParamKind, Var, VarScope};

impl<M: Macros> Evaluator<M> {
    pub(super) fn read(&self, var: Var, frame: &Frame) -> Value {
        if let (VarScope::Instance, Some(class)) = (var.scope, self.open_object(&frame.self_value)) {
            return self.object_variable(class, var.name);
        }
        let found = match (var.scope, self.variable_holder(var, frame)) {
            (VarScope::Local, _) => self.program.local(frame.scope, var.name),
            (VarScope::Global, _) | (_, None) => return Value::Unknown,
            (_, Some(holder)) => self.program[holder].variables.get(&var.name),
        };
        found.cloned().unwrap_or(Value::Nil)
    }

    fn variable_holder(&self, var: Var, frame: &Frame) -> Option<NamespaceId> {
        let class = self.program[frame.lexical].side.namespace;
        match var.scope {
            VarScope::Local => None,
            VarScope::Instance => frame.self_value.namespace(),
            VarScope::Class => self
                .program
                .superclasses(class)
                .find(|&id| self.program[id].variables.contains_key(&var.name))
                .or(Some(class)),
            VarScope::Global => Some(NamespaceId::OBJECT),
        }
    }

    pub(super) fn assign(&mut self, target: &Node, value: Value, frame: &mut Frame) -> Result<(), Exit> {
        match &target.kind {
            Kind::Var(Var { scope: VarScope::Local, name }) => self.set_local(*name, value, frame),
            Kind::Var(Var { scope: VarScope::Instance, name })
                if let Some(class) = self.open_object(&frame.self_value) =>
            {
                self.set_object_variable(class, *name, value);
            }
            Kind::Var(var) => {
                if let Some(holder) = self.variable_holder(*var, frame) {
                    self.program[holder].variables.insert(var.name, value);
                }
            }
            Kind::Const(_) => {
                if let Some((parent, name)) = self.constant_place(target, frame)? {
                    if !self.doubts().is_empty() {
                        self.program.doubtful_constants.insert(name);
                    }
                    self.program.set_constant(parent, name, value);
                }
            }
            Kind::Call(call) => {
                let mut invocation = self.invocation(call, frame)?;
                if !call.name.ends_with('=') {
                    invocation.name = format!("{}=", call.name).into();
                }
                invocation.args.push(value);
                self.invoke(&invocation);
            }
            Kind::Targets(targets) => {
                let mut items = value.items().into_iter();
                for (index, target) in targets.iter().enumerate() {
                    let count = items.len().saturating_sub(targets.len() - index - 1);
                    let (target, part) = match &target.kind {
                        Kind::Splat(rest) => (&**rest, Value::array(items.by_ref().take(count))),
                        _ => (target, items.next().unwrap_or(Value::Nil)),
                    };
                    self.assign(target, if value.is_known() { part } else { Value::Unknown }, frame)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn set_local(&mut self, name: Name, value: Value, frame: &Frame) {
        let position =
            |scope: ScopeId| Some((scope, self.program[scope].locals.iter().position(|(known, _)| *known == name)?));
        match std::iter::successors(Some(frame.scope), |&scope| self.program[scope].outer).find_map(position) {
            Some((scope, position)) => self.program[scope].locals[position].1 = value,
            None => self.program[frame.scope].locals.push((name, value)),
        }
    }

    pub(super) fn op_assign(&mut self, operator: Name, assign: &Assign, frame: &mut Frame) -> Outcome {
        let is_constant = matches!(assign.target.kind, Kind::Const(_));
        let current = if is_constant { Value::Nil } else { self.eval(&assign.target, frame)? };
        let value = match (operator.as_str(), current.truth()) {
            ("||", Some(true)) | ("&&", Some(false)) | ("||" | "&&", None) => return Ok(current),
            ("||" | "&&", _) => self.eval(&assign.value, frame)?,
            _ => {
                let (args, place) =
                    (vec![self.eval(&assign.value, frame)?], Place { file: frame.file, line: assign.value.line });
                self.invoke(&Invocation {
                    receiver: current,
                    name: operator,
                    args,
                    block: None,
                    place,
                    visibility: frame.visibility,
                })
            }
        };
        self.assign(&assign.target, value.clone(), frame)?;
        Ok(value)
    }

    /// A constant that nothing declares is taken for a gem's. `skip` is the class whose superclass this is.
    pub(super) fn eval_constant(&mut self, node: &Node, frame: &mut Frame, skip: Option<NamespaceId>) -> Outcome {
        let Kind::Const(constant) = &node.kind else { return self.eval(node, frame) };
        if constant.parent.is_none() && !constant.rooted {
            let holder = self.program.holder_from(frame.lexical, constant.name, skip);
            return Ok(self.constant_in(holder.unwrap_or(NamespaceId::OBJECT), constant.name));
        }
        Ok(self.constant_place(node, frame)?.map(|(parent, name)| self.constant_in(parent, name)).unwrap_or_default())
    }

    /// Reads `parent::name`, loading the files that define it.
    pub fn constant_in(&mut self, parent: NamespaceId, name: Name) -> Value {
        let Some(holder) = self.program.holder_under(parent, name) else {
            return self.program.child(parent, name).into();
        };
        self.autoloads.remove(&(holder, name)).into_iter().flatten().for_each(|file| self.load(file));
        self.program[holder].constants.get(&name).cloned().unwrap_or_default()
    }

    /// As `"A::B".constantize`.
    pub fn constantize(&mut self, from: NamespaceId, path: &str) -> Value {
        let step = |value: Value, part: &str| Some(self.constant_in(value.namespace()?, part.into()));
        path.trim_start_matches("::").split("::").try_fold(from.into(), step).unwrap_or_default()
    }

    /// The namespace in which a definition of this constant puts it, and its name there.
    pub(super) fn constant_place(
        &mut self,
        path: &Node,
        frame: &mut Frame,
    ) -> Result<Option<(NamespaceId, Name)>, Exit> {
        let Kind::Const(constant) = &path.kind else { return Ok(None) };
        let parent = match &constant.parent {
            Some(parent) => self.eval(parent, frame)?.namespace(),
            None if constant.rooted => Some(NamespaceId::OBJECT),
            None => Some(self.program[frame.lexical].side.namespace),
        };
        Ok(parent.map(|parent| (parent, constant.name)))
    }

    pub(super) fn bind(&mut self, params: &[Param], args: &[Value], frame: &mut Frame) -> Result<(), Exit> {
        let takes_keywords =
            params.iter().any(|param| matches!(param.kind, ParamKind::Keyword | ParamKind::KeywordRest));
        let (keywords, args) = match args.split_last() {
            Some((last, rest)) if takes_keywords && last.is_hash() => (last.clone(), rest),
            _ => (Value::hash([]), args),
        };
        let positional = |optional| {
            params.iter().filter(|it| it.kind == ParamKind::Positional && it.default.is_some() == optional).count()
        };
        let mut spare = args.len().saturating_sub(positional(false));
        let mut args = args.iter().cloned();
        for param in params {
            let given = match param.kind {
                ParamKind::Positional if param.default.is_none() => args.next(),
                ParamKind::Positional => spare.checked_sub(1).and_then(|left| {
                    spare = left;
                    args.next()
                }),
                ParamKind::Rest => Some(Value::array(args.by_ref().take(spare))),
                ParamKind::Keyword => {
                    keywords.get(&param.name).or(keywords.has_unknown_keys().then_some(Value::Unknown))
                }
                ParamKind::KeywordRest => {
                    let named = |key: &Value| {
                        params.iter().any(|it| it.kind == ParamKind::Keyword && key.name() == Some(it.name))
                    };
                    Some(Value::hash(keywords.pairs().into_iter().filter(|(key, _)| !named(key))))
                }
                ParamKind::Block => frame.block.map(Value::Closure),
            };
            let value = match (given, &param.default) {
                (Some(value), _) => value,
                (None, Some(default)) => self.eval(default, frame)?,
                (None, None) => Value::Nil,
            };
            self.program[frame.scope].locals.push((param.name, value.clone()));
            param.parts.iter().try_for_each(|parts| self.assign(parts, value.clone(), frame))?;
        }
        Ok(())
    }
}
