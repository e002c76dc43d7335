//! ActiveSupport::Concern and `concerning`.

use super::Eval;
use crate::program::{ClosureId, Invocation, Mixin, NamespaceId, Value};

#[derive(Debug, Default)]
pub(super) struct Concern {
    /// Concerns that this one includes, which wait until a class includes this one.
    dependencies: Vec<NamespaceId>,
    included: Vec<ClosureId>,
    prepended: Vec<ClosureId>,
}

pub(super) fn handle(eval: &mut Eval, module: NamespaceId, call: &Invocation) -> Option<Value> {
    match (call.name.as_str(), call.block) {
        ("extended", _) if eval.program[module].name == "ActiveSupport::Concern" => {
            eval.macros.class_mut(call.arg(0).namespace()?).concern.get_or_insert_default();
        }
        ("included", Some(block)) => eval.macros.class_mut(module).concern.as_mut()?.included.push(block),
        ("prepended", Some(block)) => eval.macros.class_mut(module).concern.as_mut()?.prepended.push(block),
        ("class_methods", Some(block)) => {
            let class_methods = own_module(eval, call, "ClassMethods");
            eval.call_block(block, Some(class_methods), &[]);
        }
        ("append_features", _) => apply(eval, module, call, Mixin::Include)?,
        ("prepend_features", _) => apply(eval, module, call, Mixin::Prepend)?,
        ("concerning" | "concern", Some(block)) => {
            let topic = own_module(eval, call, &call.arg(0).name()?);
            eval.macros.class_mut(topic.namespace()?).concern.get_or_insert_default();
            eval.call_block(block, Some(topic.clone()), &[]);
            if call.name == "concerning" {
                let how = if call.option("prepend").is_some_and(|it| it.is_true()) { "prepend" } else { "include" };
                eval.invoke(&call.to(call.receiver.clone(), how, vec![topic]));
            }
        }
        _ => return None,
    }
    Some(Value::Nil)
}

/// The module of this name directly under the call's receiver, which is made if there is none.
pub(super) fn own_module(eval: &mut Eval, call: &Invocation, name: &str) -> Value {
    let known = call.receiver.namespace().and_then(|parent| eval.program[parent].constants.get(&name.into()).cloned());
    known.unwrap_or_else(|| {
        let module_class = eval.constantize(NamespaceId::OBJECT, "Module");
        let module = eval.invoke(&call.to(module_class, "new", vec![]));
        eval.invoke(&call.to(call.receiver.clone(), "const_set", vec![Value::Sym(name.into()), module]))
    })
}

fn apply(eval: &mut Eval, module: NamespaceId, call: &Invocation, how: Mixin) -> Option<()> {
    let concern = eval.macros.class(module)?.concern.as_ref()?;
    let (dependencies, verb) =
        (concern.dependencies.clone(), if how == Mixin::Include { "include" } else { "prepend" });
    let blocks = if how == Mixin::Include { concern.included.clone() } else { concern.prepended.clone() };
    let base @ Value::Module(side) = call.arg(0) else { return None };
    if let Some(outer) = eval.macros.class_mut(side.namespace).concern.as_mut().filter(|_| !side.singleton) {
        if module != side.namespace && !outer.dependencies.contains(&module) {
            outer.dependencies.insert(if how == Mixin::Include { outer.dependencies.len() } else { 0 }, module);
        }
        return Some(());
    }
    if eval.ancestors(side).contains(&module.instances()) || eval.macros.applying.contains(&module) {
        return Some(());
    }
    eval.macros.applying.push(module);
    for dependency in dependencies {
        eval.invoke(&call.to(base.clone(), verb, vec![dependency.into()]));
    }
    eval.macros.applying.pop();
    eval.mix(side, module, how);
    if let Some(class_methods) = eval.program[module].constants.get(&"ClassMethods".into()).cloned() {
        let (receiver, verb) = if how == Mixin::Include {
            (base.clone(), "extend")
        } else {
            (Value::Module(side.namespace.singleton()), verb)
        };
        eval.invoke(&call.to(receiver, verb, vec![class_methods]));
    }
    for block in blocks {
        eval.call_block(block, Some(base.clone()), std::slice::from_ref(&base));
    }
    Some(())
}
