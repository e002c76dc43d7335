//! The frozen program with what Rails adds to it, and the questions that inference asks of both.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::hints::Hints;
use super::memo::remember;
use super::types::{Atom, Receiver, State, Type};
use crate::Name;
use crate::program::{Body, ClosureId, Entry, Hierarchy, MethodId, NamespaceId, Program, Side, Value};
use crate::rails::{AssociationId, Rails, Role};
use crate::source::Sources;
use crate::syntax::{Kind, Node};

type Found = smallvec::SmallVec<[(Receiver, MethodId); 2]>;

/// So many classes that share a class method each run it as themselves.
const MOST_CLASSES_APART: usize = 3;

/// The app's methods that a call can run.
pub(super) struct Dispatch {
    pub found: Found,
    /// The receiver's own class has one, and not only some subclasses.
    pub is_own: bool,
}

#[derive(Debug)]
pub struct World {
    pub program: Program,
    pub rails: Rails,
    pub hierarchy: Hierarchy,
    pub(super) hints: Hints,
    /// The models that have each column.
    pub(super) columns: FxHashMap<Name, Vec<NamespaceId>>,
    pub(super) associations: FxHashMap<Name, Vec<AssociationId>>,
    /// The app's classes by the last part of their name, underscored.
    pub(super) by_variable_name: FxHashMap<Name, Vec<NamespaceId>>,
    /// The classes that the extraction saw each class use.
    pub(super) dependencies: FxHashMap<Name, Vec<Name>>,
}

impl World {
    pub fn new(program: Program, rails: Rails, sources: &Sources) -> Self {
        let mut associations: FxHashMap<_, Vec<_>> = FxHashMap::default();
        rails.all_associations().for_each(|id| associations.entry(rails[id].name).or_default().push(id));
        let mut by_variable_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for class in program.namespace_ids().filter(|&id| program[id].is_class && program[id].is_own()) {
            let word = rails.inflector.underscore(&rails.inflector.demodulize(&program[class].name));
            by_variable_name.entry(word.into()).or_default().push(class);
        }
        let dependencies = sources.extraction.iter().flat_map(|it| it.dependencies.clone()).collect();
        let hierarchy = Hierarchy::of(&program);
        let mut columns: FxHashMap<_, Vec<_>> = rails.all_columns().map(|column| (column, vec![])).collect();
        for class in program.namespace_ids() {
            for &column in rails.columns(class).unwrap_or_default() {
                columns.entry(column).or_default().push(class);
            }
        }
        let hints = Hints::new(&sources.config);
        Self { program, rails, hierarchy, hints, columns, associations, by_variable_name, dependencies }
    }

    pub fn name(&self, class: NamespaceId) -> Name {
        self.program[class].name
    }

    /// `Order#ship` by the class or the module that defines it, or a template's path.
    pub fn method_name(&self, id: MethodId) -> Name {
        let method = &self.program[id];
        match self.template(super::Code::Method(id)) {
            Some(template) => template.path,
            None => format!("{}{}{}", self.name(method.owner.namespace), method.owner.sign(), method.name).into(),
        }
    }

    pub fn role(&self, receiver: Receiver) -> Role {
        self.rails.role(receiver.class())
    }

    pub fn find(&self, side: Side, name: Name) -> Option<Entry> {
        self.hierarchy.find(side, name)
    }

    pub(super) fn models_with_column(&self, column: Name) -> &[NamespaceId] {
        self.columns.get(&column).map_or(&[], Vec::as_slice)
    }

    pub(super) fn ancestor_names(&self, side: Side) -> impl Iterator<Item = Name> {
        self.hierarchy.ancestors(side).iter().map(|side| self.name(side.namespace))
    }

    /// For a module at the top level.
    pub(super) fn mixes_in(&self, side: Side, module: Name) -> bool {
        self.program[NamespaceId::OBJECT]
            .constants
            .get(&module)
            .and_then(Value::namespace)
            .is_some_and(|module| self.hierarchy.ancestors(side).contains(&module.instances()))
    }

    /// Whether a block names any method that the app defines, beyond those that share a name with Rails' own.
    pub(super) fn may_call_app(&self, block: ClosureId) -> bool {
        let is_query =
            |name: Name| matches!(name.as_str(), "where" | "order" | "includes" | "joins" | "select" | "table_name");
        let names_one = |node: &Node| {
            node.as_call().is_some_and(|call| !self.hierarchy.definers(call.name).is_empty() && !is_query(call.name))
        };
        remember(|memo| &mut memo.calls_app, block, || self.program[block].block.body.any(names_one))
    }

    /// A record can be of any subclass, since its row decides. Anything else is open only where that can matter.
    pub fn receiver(&self, side: Side, open: bool) -> Receiver {
        let is_record = !side.singleton && self.rails.role(side.namespace) == Role::Model;
        Receiver { side, open: is_record || (open && !self.hierarchy.descendants(side.namespace).is_empty()) }
    }

    pub(super) fn instance(&self, class: NamespaceId, open: bool, state: State) -> Type {
        Atom::Object(self.receiver(class.instances(), open), state).into()
    }

    pub(super) fn class_object(&self, class: NamespaceId) -> Type {
        Atom::Object(Receiver::exactly(class.singleton()), State::UNKNOWN).into()
    }

    /// A method as it runs for a caller that is not known.
    pub fn routine_of(&self, method: MethodId) -> super::Routine {
        let code = super::Code::Method(method);
        let home = self.template(code).and_then(|template| self.rails.views.home_of(&self.program, template));
        let receiver = home.map_or_else(
            || self.receiver(self.program[method].owner, true),
            |home| Receiver::exactly(home.instances()),
        );
        super::Routine { code, receiver }
    }

    /// The sides that the receiver can really be, itself first.
    pub(super) fn sides(&self, receiver: Receiver) -> impl Iterator<Item = Side> {
        let below = if receiver.open { self.hierarchy.descendants(receiver.class()) } else { &[] };
        std::iter::once(receiver.side).chain(below.iter().map(move |&namespace| Side { namespace, ..receiver.side }))
    }

    /// With `shares`, the helpers of controllers get the receivers that whole-app inference walks them on.
    pub(super) fn dispatch(&self, receiver: Receiver, name: Name, shares: bool) -> Option<Rc<Dispatch>> {
        let look_up = || {
            let mut found = Found::new();
            for (on, method) in self.methods_for(receiver, name) {
                let target = (if shares { self.shared_receiver(on, method) } else { on }, method);
                found.extend((!found.contains(&target)).then_some(target));
            }
            (!found.is_empty()).then(|| Dispatch { found, is_own: self.find(receiver.side, name).is_some() }.into())
        };
        self.hierarchy.definers(name).first()?;
        remember(|memo| &mut memo.dispatch, (receiver, name, shares), look_up)
    }

    /// Each method of this name that the receiver can run, with the topmost class that has it.
    fn methods_for(&self, receiver: Receiver, name: Name) -> Found {
        let own =
            || self.find(receiver.side, name).map(|entry| (self.receiver(receiver.side, receiver.open), entry.method));
        match self.hierarchy.definers(name) {
            [] => Found::new(),
            _ if !receiver.open || self.hierarchy.descendants(receiver.class()).is_empty() => {
                own().into_iter().collect()
            }
            [_] if let Some(only) = own() => [only].into_iter().collect(),
            _ => self.overrides(receiver, |side| self.find(side, name)),
        }
    }

    /// Each method that `lookup` can find for the receiver, with the topmost class on which it finds it.
    pub(super) fn overrides(&self, receiver: Receiver, lookup: impl Fn(Side) -> Option<Entry>) -> Found {
        let mut found = Found::new();
        for side in self.sides(receiver) {
            let Some(entry) = lookup(side) else { continue };
            let covered = |(known, method): &(Receiver, MethodId)| {
                *method == entry.method && self.hierarchy.is_a(side.namespace, known.class())
            };
            if !found.iter().any(covered) {
                found.push((self.receiver(side, receiver.open), entry.method));
            }
        }
        if found.len() > 1 && self.is_placeholder(found[0].1) {
            found.rotate_left(1);
        }
        found
    }

    /// Several receivers that run one method become one that stands for them all, so that the method is one step
    /// and what it calls on `self` is one of several, not certain.
    pub(super) fn generalized(&self, receivers: &Type, name: Name) -> Type {
        if receivers.only().is_some() || receivers.receivers().nth(1).is_none() {
            return *receivers;
        }
        remember(|memo| &mut memo.generalized, (*receivers, name), || self.generalize(receivers, name))
    }

    fn generalize(&self, receivers: &Type, name: Name) -> Type {
        let method_of = |receiver: Receiver| {
            self.find(receiver.side, name)
                .map(|entry| entry.method)
                .filter(|&method| matches!(self.program[method].body, Body::Def(..)))
        };
        let general = |receiver: Receiver| {
            let method = method_of(receiver)?;
            let kin: Vec<_> = receivers
                .receivers()
                .filter(|&other| other.side.singleton == receiver.side.singleton && method_of(other) == Some(method))
                .collect();
            let covers_all = |side: &Side| kin.iter().all(|other| self.hierarchy.is_a(other.class(), side.namespace));
            // One of two services is not every subclass of their base.
            if receiver.side.singleton && kin.len() <= MOST_CLASSES_APART && self.role(receiver) == Role::Plain {
                return None;
            }
            let above =
                self.program.superclasses(receiver.class()).map(|namespace| Side { namespace, ..receiver.side });
            let has_rows = |side: &Side| {
                self.role(receiver) != Role::Model || self.rails.is_concrete_model(&self.program, side.namespace)
            };
            let class = above
                .take_while(|&side| method_of(Receiver::exactly(side)) == Some(method))
                .filter(has_rows)
                .find(covers_all);
            let module = Some(self.program[method].owner)
                .filter(|owner| kin.len() > 2 && !receiver.side.singleton && !self.program[owner.namespace].is_class);
            kin.iter().any(|other| other.side != receiver.side).then(|| Some(self.receiver(class.or(module)?, true)))?
        };
        receivers.map(|atom| match atom {
            Atom::Object(receiver, state) => general(*receiver)
                .map_or(Atom::Object(*receiver, *state), |general| Atom::Object(general, State::UNKNOWN))
                .into(),
            other => (*other).into(),
        })
    }

    /// A method that is empty or only raises, which subclasses are meant to replace.
    pub(super) fn is_placeholder(&self, method: MethodId) -> bool {
        let Body::Def(def, _) = &self.program[method].body else { return false };
        def.body.as_call().is_some_and(|call| call.name == "raise") || def.body.is_absent()
    }

    /// The tables that mix a module in, without those that only inherit it.
    pub(super) fn topmost_users(&self, module: NamespaceId) -> impl Iterator<Item = Side> {
        let has_it = move |side: Side| self.hierarchy.ancestors(side).contains(&module.instances());
        let is_topmost = move |side: &Side| {
            self.program[side.namespace]
                .superclass
                .is_none_or(|namespace| !self.program[namespace].is_app() || !has_it(Side { namespace, ..*side }))
        };
        let is_no_view = |side: &Side| self.rails.role(side.namespace) != Role::View;
        self.hierarchy.users(module).iter().copied().filter(is_no_view).filter(is_topmost)
    }

    /// The receivers on which a table's methods run: a module's are the topmost classes that mix it in.
    pub(super) fn users_of(&self, table: Side) -> Vec<Receiver> {
        if table.singleton || self.program[table.namespace].is_class {
            return vec![self.receiver(table, true)];
        }
        let users: Vec<_> = self.topmost_users(table.namespace).collect();
        match users[..] {
            [only] => vec![self.receiver(only, true)],
            _ if users.iter().any(|side| side.singleton) => {
                users.into_iter().take(3).map(|side| self.receiver(side, true)).collect()
            }
            _ => vec![self.receiver(table, true)],
        }
    }

    /// The receiver under which instance variables are kept. Records of one table share theirs.
    pub(super) fn variable_holder(&self, receiver: Receiver) -> Receiver {
        if receiver.side.singleton || self.role(receiver) != Role::Model {
            return receiver;
        }
        let concrete = self
            .program
            .superclasses(receiver.class())
            .take_while(|&class| self.rails.is_concrete_model(&self.program, class));
        self.receiver(concrete.last().unwrap_or(receiver.class()).instances(), true)
    }
}

/// The last name in an expression: `user` for `current.user` and `options[:user]`.
pub(super) fn name_in(node: &Node) -> Option<Name> {
    match &node.kind {
        Kind::Var(var) => Some(var.name),
        Kind::Call(call) if call.name == "[]" => call.args.first()?.literal_name(),
        Kind::Call(call) => Some(call.name),
        _ => None,
    }
}
