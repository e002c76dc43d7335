//! Stubs: short Ruby files that stand in for gems. This answers what they ask of `FlowStub` while classes load.

mod choice;
mod clients;

pub use choice::{built_in_stubs, has_stub_for, is_own_stub};
pub use clients::{ClientRule, Clients};

use super::callbacks::{Callback, Condition, Hook, Passes};
use super::{Cause, Eval, Rails};
use crate::Name;
use crate::document::FilterKind;
use crate::name::is_among;
use crate::program::{ClosureId, Invocation, NamespaceId, Place, Program, Value};
use crate::source::Lockfile;

/// The constant through which a stub says what Ruby and Rails cannot.
pub const STUB_API: &str = "FlowStub";

const IN_METHODS: &str = "assigns changes class_named_after class_of defines? enqueue io maybe not_followed run stored template unknown value view write";

#[derive(Debug, Default)]
pub struct Stubs {
    pub clients: Clients,
    pub lockfile: Option<Lockfile>,
    pub(super) after_initializers: Vec<ClosureId>,
    pub(super) after_boot: Vec<ClosureId>,
    /// What `FlowStub.here` has given, by number, with the conditions that were open there.
    places: Vec<(Place, Vec<Name>)>,
}

/// One entry of a chain that a stub runs with `FlowStub.run`.
#[derive(Debug)]
pub(super) struct StubHook {
    chain: Name,
    /// A lower phase runs first.
    phase: i64,
    is_prepended: bool,
    callback: Callback,
}

pub(super) fn handle(eval: &mut Eval, call: &Invocation) -> Option<Value> {
    call.receiver.namespace().filter(|&module| eval.program[module].name == STUB_API)?;
    let doubts = eval.doubts().to_vec();
    let stubs = &mut eval.macros.stubs;
    match call.name.as_str() {
        "client" => stubs.clients.declare(call),
        "after_initializers" => stubs.after_initializers.push(call.block?),
        "after_boot" => stubs.after_boot.push(call.block?),
        "setting" => return Some(eval.macros.settings.value(&call.arg(0).name()?).cloned().unwrap_or(call.arg(1))),
        "before?" => {
            let (gem, release) = (call.arg(0).name()?, call.arg(1).name()?);
            let (major, minor) = release.split_once('.')?;
            return Some(Value::Bool(stubs.is_locked_before(gem, (major.parse().ok()?, minor.parse().ok()?))));
        }
        "here" => {
            stubs.places.push((call.place, doubts));
            return Some(Value::Int(stubs.places.len() as i64 - 1));
        }
        "find_class" => {
            let found = eval.program.namespace_named(&call.arg(0).name()?).filter(|&it| eval.program[it].is_class);
            return Some(
                found.map_or(Value::Nil, |class| eval.constantize(NamespaceId::OBJECT, &{ eval.program[class].name })),
            );
        }
        "locked?" => {
            let gem = call.arg(0).name()?;
            return Some(Value::Bool(stubs.lockfile.as_ref().is_some_and(|it| it.gems.contains_key(&gem))));
        }
        // A class body can call a method that is meant for requests.
        name if is_among(IN_METHODS, name) => return Some(Value::Unknown),
        "known?" => return Some(Value::Bool(call.arg(0).is_known())),
        "hook" => add_hook(eval, call)?,
        name => {
            let message = format!("a stub calls {STUB_API}.{name}, and there is no such method");
            eval.program.diagnose("stub", message, call.place);
        }
    }
    Some(Value::Nil)
}

impl Stubs {
    /// A gem that is not locked is taken to be the newest release.
    pub(super) fn is_locked_before(&self, gem: Name, release: (u32, u32)) -> bool {
        self.lockfile.as_ref().and_then(|it| it.gems.get(&gem)).is_some_and(|&locked| locked < release)
    }
}

fn add_hook(eval: &mut Eval, call: &Invocation) -> Option<()> {
    let (class, chain) = (call.arg(0).namespace()?, call.arg(1).name()?);
    let is_set = |key| call.option(key).is_some_and(|it| it.is_true());
    let number = |key| if let Some(Value::Int(number)) = call.option(key) { Some(number) } else { None };
    let hook = Hook::of(&call.block.map_or(call.arg(2), Value::Closure), "call");
    let cause =
        if is_set("main") { Cause::Main } else { call.option("as").and_then(|it| it.name()).unwrap_or(chain).into() };
    let mut callback =
        Callback::new(if is_set("around") { FilterKind::Around } else { FilterKind::Before }, cause, hook);
    let tests = ["if", "unless"].into_iter().filter_map(|key| Some((Value::Sym(key.into()), call.option(key)?)));
    callback.conditions = Condition::all_in(&Value::hash(tests));
    let texts = call.option("when").and_then(|texts| texts.names()).unwrap_or_default();
    let given = number("at").and_then(|number| eval.macros.stubs.places.get(usize::try_from(number).ok()?));
    let (place, doubts) = given.map_or((call.place, eval.doubts()), |(place, doubts)| (*place, doubts));
    callback.conditions.extend(texts.iter().chain(doubts).copied().map(Condition::from_text));
    callback.place = Some(place).filter(|place| !eval.program[place.file].is_stub);
    callback.passes = if is_set("pass_self") { Passes::SubjectAndArguments } else { Passes::Arguments };
    let hook = StubHook { chain, phase: number("phase").unwrap_or(0), is_prepended: is_set("prepend"), callback };
    eval.macros.class_mut(class).stub_hooks.push(hook);
    Some(())
}

impl Rails {
    /// The hooks of the class and of its superclasses, in the order that they run.
    pub fn stub_chain(&self, program: &Program, class: NamespaceId, chain: Name) -> Vec<Callback> {
        let mut hooks = vec![];
        for hook in self.lineage(program, class).flat_map(|facts| &facts.stub_hooks).filter(|it| it.chain == chain) {
            hooks.insert(if hook.is_prepended { 0 } else { hooks.len() }, hook);
        }
        hooks.sort_by_key(|hook| hook.phase);
        hooks.into_iter().map(|hook| hook.callback.clone()).collect()
    }

    pub fn has_own_stub_hooks(&self, class: NamespaceId, chain: Name) -> bool {
        self.class(class).is_some_and(|facts| facts.stub_hooks.iter().any(|hook| hook.chain == chain))
    }
}
