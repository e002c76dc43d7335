//! What GraphQL-Ruby calls to answer a query: a field's resolver with its hooks, and the fields of the type that it gives.

use indexmap::IndexSet;

use super::{Outcome, Site, construction, foreign, hooks, implicit, methods, presenters, reads, send, send_named};
use crate::Name;
use crate::document::Reason;
use crate::infer::facts::Arguments;
use crate::infer::types::{Atom, Making, Receiver, Shape, State, Type};
use crate::infer::walker::CallCx;
use crate::infer::{CallFacts, Implicit};
use crate::name::name;
use crate::program::{NamespaceId, Place, Value};
use crate::rails::{Argument, FieldId, SchemaField, Sequence, is_graphql_member};

const CONTEXT: &str = "GraphQL::Query::Context";
const DATALOADER: &str = "GraphQL::Dataloader";

/// The methods that schemas, types, resolvers and loaders inherit.
pub(super) fn member_call(cx: &mut CallCx, receiver: Receiver, state: State, site: &Site) -> Option<Outcome> {
    let (program, class) = (&cx.world.program, receiver.class());
    let is_member = || is_graphql_member(program, class);
    let loader_method = || {
        [("GraphQL::Dataloader::Source", "fetch"), ("GraphQL::Batch::Loader", "perform")]
            .into_iter()
            .find(|(base, _)| program.inherits(class, base))
    };
    Some(match (site.name.as_str(), receiver.side.singleton) {
        ("execute" | "multiplex", true) if is_member() => execute(cx, class, site),
        ("object", false) if is_member() => presenters::wrapped(cx, receiver, state),
        ("context", false) if is_member() => Outcome::quiet(Type::foreign(CONTEXT)),
        ("dataloader", false) if is_member() || loader_method().is_some() => Outcome::quiet(Type::foreign(DATALOADER)),
        ("dataload", false) if is_member() => {
            let keys = site.args.given.len().checked_sub(1)?;
            let source = make_loader(cx, &Arguments::of(site.args.given[..keys].iter().copied())).returns;
            send_named(cx, &source, "load", &site.args.after(keys))
        }
        ("ready?" | "authorized?" | "visible?", _) if is_member() => Outcome::quiet(Type::plain()),
        ("for", true) if loader_method().is_some() => construction::instantiate(cx, receiver, site.args, Making::Built),
        ("load" | "load_all" | "load_many" | "request", false) if let Some((_, method)) = loader_method() => {
            // The keys of all rounds are fetched at once, so nothing here is repeated.
            let keys = Arguments::of([Type::list(site.args.at(0).flattened().bare())]);
            let fetched = send_named(cx, &Atom::Object(receiver, state).into(), method, &keys);
            let values = if method == "fetch" { fetched.returns.elements().bare() } else { Type::unknown() };
            fetched
                .giving(if matches!(site.name.as_str(), "load" | "request") { values } else { Type::list(values) })
                .given_by_code()
        }
        _ => return None,
    })
}

fn make_loader(cx: &mut CallCx, args: &Arguments) -> Outcome {
    let made = args.at(0).receivers().map(|class| construction::instantiate(cx, class, &args.after(1), Making::Built));
    made.collect::<Outcome>().given_by_code()
}

/// The query's context, which all of the app's queries are taken to share, and its dataloader.
pub(super) fn object_call(cx: &mut CallCx, path: Name, site: &Site) -> Option<Outcome> {
    let key = || site.args.at(0).names().next();
    Some(match (path.as_str(), site.name.as_str()) {
        (CONTEXT, "[]" | "fetch") => {
            let held = foreign::keyed(cx, path, key()?, None).returns;
            Outcome::quiet(if held.is_blank() { Type::unknown() } else { held })
        }
        (CONTEXT, "[]=" | "scoped_set!") => foreign::keyed(cx, path, key()?, Some(site.args.at(1))),
        (CONTEXT, "dig" | "key?") => Outcome::quiet(Type::plain()),
        (CONTEXT, "dataloader") => Outcome::quiet(Type::foreign(DATALOADER)),
        (DATALOADER, "with") => make_loader(cx, site.args),
        _ => return None,
    })
}

fn execute(cx: &mut CallCx, schema: NamespaceId, site: &Site) -> Outcome {
    let world = cx.world;
    for (key, value) in
        site.args.option("context").and_then(|context| context.shape()).iter().flat_map(|shape| shape.entries())
    {
        foreign::keyed(cx, CONTEXT.into(), *key, Some(value.given()));
    }
    let asked = cx.asked_field();
    let mut outcome = Outcome::plain(Type::plain());
    for root in world.rails.graphql.roots.iter().filter(|root| root.schema == schema) {
        if asked.is_none_or(|asked| asked == Some(root.field)) {
            let class = world.rails.graphql[root.field].resolver.unwrap_or(root.owner);
            outcome.facts.add(enter(cx, class, &Type::unknown(), Sequence::Field(root.field)));
        }
    }
    let rescuers = world.rails.rescuers(&world.program, schema);
    for rescuer in &rescuers {
        let given = Arguments::of([
            Type::foreign(name!("exception")),
            Type::unknown(),
            Type::unknown(),
            Type::foreign(CONTEXT),
        ]);
        let handled = rescuer
            .handler
            .iter()
            .filter_map(|hook| hooks::run_hook(cx, hook, None, &given).facts.into_implicit("rescue", "call"));
        for mut call in handled.collect::<Vec<_>>() {
            call.call.rescues.push(name!("GraphQL::ExecutionError"));
            outcome.facts.after.push(Implicit {
                condition: Some(format!("if a field raises {}", rescuer.exception).into()),
                place: Some(rescuer.place),
                ..call
            });
        }
    }
    outcome.rescuing(rescuers.iter().map(|rescuer| rescuer.exception).chain([name!("GraphQL::ExecutionError")]))
}

/// Runs the sequence on a new type or resolver for the object.
fn enter(cx: &mut CallCx, class: NamespaceId, object: &Type, sequence: Sequence) -> CallFacts {
    let made = presenters::wrap(cx, class, object, &Arguments::elsewhere()).returns;
    let Some((receiver, state)) = made.objects().next() else { return CallFacts::default() };
    methods::run_sequence(cx, receiver, state, sequence, &Arguments::default()).facts
}

/// The calls of a `Sequence::Field` or a `Sequence::Selection`.
pub(super) fn run(cx: &mut CallCx, sequence: Sequence) -> Vec<Implicit> {
    let (world, own) = (cx.world, cx.self_type());
    let Some((receiver, state)) = own.objects().next() else { return vec![] };
    let object = presenters::wrapped(cx, receiver, state).returns;
    let mut run = Run { calls: vec![], class: receiver.class(), own, object, depth: 0 };
    if let Some(root) = world.rails.graphql.roots.iter().find(|root| sequence == Sequence::Field(root.field)) {
        run.hook(cx, &world.class_object(root.owner), "authorized?", &Arguments::of([object, Type::foreign(CONTEXT)]));
    }
    match sequence {
        Sequence::Field(id) if world.rails.graphql[id].resolver.is_some() => run.resolver(cx, id),
        Sequence::Field(id) => run.field(cx, id),
        Sequence::Selection(depth) => {
            run.depth = depth;
            run.hook(
                cx,
                &world.class_object(run.class),
                "authorized?",
                &Arguments::of([object, Type::foreign(CONTEXT)]),
            );
            world.rails.schema_fields(&world.program, run.class).into_iter().for_each(|id| run.field(cx, id));
        }
        _ => {}
    }
    run.calls
}

struct Run {
    calls: Vec<Implicit>,
    class: NamespaceId,
    own: Type,
    object: Type,
    depth: u8,
}

impl Run {
    fn call(&mut self, cx: &mut CallCx, on: &Type, method: Name, args: &Arguments) -> Type {
        let outcome = send(cx, on, &Site { on_self: *on == self.own, ..Site::new(method, args) });
        self.calls.extend(outcome.facts.into_implicit("graphql", method));
        outcome.returns
    }

    /// Calls the method only where the app defines it. False if it does not.
    fn hook(&mut self, cx: &mut CallCx, on: &Type, method: &str, args: &Arguments) -> bool {
        let call = implicit(cx, on, method, "graphql", args);
        let is_defined = call.is_some();
        self.calls.extend(call);
        is_defined
    }

    fn place_since(&mut self, first: usize, place: Place) {
        self.calls[first..].iter_mut().for_each(|call| _ = call.place.get_or_insert(place));
    }

    fn field(&mut self, cx: &mut CallCx, id: FieldId) {
        let (world, first) = (cx.world, self.calls.len());
        let field = &world.rails.graphql[id];
        let may_refuse = field.resolver.is_none() && self.permissions(cx, field, field.arguments.iter());
        let permitted = self.calls.len();
        self.extensions(cx, field, "resolve");
        if let Some(resolver) = field.resolver {
            self.calls
                .extend(enter(cx, resolver, &self.object, Sequence::Field(id)).into_implicit("graphql", field.name));
        } else {
            let args = self.arguments(cx, field.arguments.iter(), true);
            let value = self.value_of(cx, field, &args);
            self.select(cx, field, &value);
        }
        self.extensions(cx, field, "after_resolve");
        self.place_since(first, field.place);
        self.calls[permitted..].iter_mut().for_each(|call| call.call.is_repeated |= may_refuse);
        self.calls[first..].iter_mut().for_each(|call| call.call.is_repeated |= self.depth > 0);
    }

    /// The checks that the app's own classes of fields and of arguments make. False if there are none.
    fn permissions<'a>(
        &mut self,
        cx: &mut CallCx,
        field: &SchemaField,
        arguments: impl Iterator<Item = &'a Argument>,
    ) -> bool {
        let (first, context) = (self.calls.len(), Type::foreign(CONTEXT));
        let of_arguments: IndexSet<_> = arguments.filter_map(|argument| argument.class).collect();
        for class in field.class.into_iter().chain(of_arguments) {
            let member = cx.world.instance(class, false, State::UNKNOWN);
            self.hook(cx, &member, "visible?", &Arguments::of([context]));
            self.hook(cx, &member, "authorized?", &Arguments::of([self.object, Type::unknown(), context]));
        }
        self.calls.len() > first
    }

    fn extensions(&mut self, cx: &mut CallCx, field: &SchemaField, method: &str) {
        for &class in &field.extensions {
            self.hook(cx, &cx.world.instance(class, false, State::UNKNOWN), method, &Arguments::elsewhere());
        }
    }

    fn value_of(&mut self, cx: &mut CallCx, field: &SchemaField, args: &Arguments) -> Type {
        let (own, object) = (self.own, self.object);
        if cx
            .world
            .find(self.class.instances(), field.own_method)
            .is_some_and(|entry| cx.world.program[entry.method].owner.namespace != NamespaceId::OBJECT)
        {
            return self.call(cx, &own, field.own_method, args);
        }
        let mut records = object.without(|atom| !matches!(atom, Atom::Object(..)));
        records.unknown = false;
        let in_hash = object.shape().map(|shape| shape.get(field.object_method).given()).unwrap_or_default();
        if records.has_objects() { self.call(cx, &records, field.object_method, args).or(&in_hash) } else { in_hash }
    }

    /// The keywords for a field's method. Before `ready?` they are prepared, and not yet loaded.
    fn arguments<'a>(&mut self, cx: &mut CallCx, all: impl Iterator<Item = &'a Argument>, loads: bool) -> Arguments {
        let mut keywords = Shape::default();
        for argument in all {
            let first = self.calls.len();
            let value = match argument.loads {
                Some(loaded) if loads => self.load(cx, argument, loaded),
                _ => self.prepare(cx, argument),
            };
            keywords.set(
                argument.keyword,
                if argument.is_required { value } else { value.or(&Atom::Missing.into()) }.loosened(),
            );
            self.place_since(first, argument.place);
        }
        Arguments::of((!keywords.is_empty()).then(|| Type::hash(keywords)))
    }

    fn prepare(&mut self, cx: &mut CallCx, argument: &Argument) -> Type {
        let given = if argument.input.is_some() { Type::unknown() } else { Type::plain() };
        if let Some(input) = argument.input {
            self.hook(cx, &cx.world.instance(input, false, State::UNKNOWN), "prepare", &Arguments::default());
        }
        match argument.prepare {
            Some(Value::Sym(method)) => self.call(cx, &{ self.own }, method, &Arguments::of([given])),
            Some(Value::Closure(lambda)) => {
                let called = methods::call_procs(
                    cx,
                    &Atom::Proc(lambda).into(),
                    None,
                    &Arguments::of([given, Type::foreign(CONTEXT)]),
                );
                self.calls.extend(called.facts.into_implicit("prepare", "call"));
                called.returns
            }
            _ => given,
        }
    }

    fn load(&mut self, cx: &mut CallCx, argument: &Argument, loaded: NamespaceId) -> Type {
        let (world, own) = (cx.world, Name::from(format!("load_{}", argument.keyword)));
        let schemas: Type =
            world.rails.graphql.roots.first().map(|root| world.class_object(root.schema)).unwrap_or_default();
        let found = match world.find(self.class.instances(), own) {
            Some(_) => self.call(cx, &{ self.own }, own, &Arguments::of([Type::plain()])),
            None => self.call(
                cx,
                &schemas,
                name!("object_from_id"),
                &Arguments::of([Type::plain(), Type::foreign(CONTEXT)]),
            ),
        };
        let record = object_for(cx, loaded, &found);
        self.hook(cx, &world.class_object(loaded), "authorized?", &Arguments::of([record, Type::foreign(CONTEXT)]));
        if world.rails.inflector.pluralize(&argument.keyword) == argument.keyword.as_str() {
            Type::list(record)
        } else {
            record
        }
    }

    fn resolver(&mut self, cx: &mut CallCx, id: FieldId) {
        let (world, own) = (cx.world, self.own);
        let (field, declared) = (&world.rails.graphql[id], world.rails.resolver_arguments(&world.program, self.class));
        self.depth = u8::from(!world.rails.graphql.is_root(id));
        let mut may_refuse = self.permissions(cx, field, declared.iter().copied());
        self.hook(
            cx,
            &world.class_object(self.class),
            "authorized?",
            &Arguments::of([self.object, Type::foreign(CONTEXT)]),
        );
        let mut args = self.arguments(cx, declared.iter().copied(), false);
        may_refuse |= self.hook(cx, &own, "ready?", &args);
        let loaded = self.arguments(cx, declared.iter().copied().filter(|argument| argument.loads.is_some()), true);
        if let Some(mut keywords) = args.at(0).shape().map(|shape| (*shape).clone()).filter(|_| !loaded.is_empty()) {
            keywords.merge(&loaded.at(0));
            args = Arguments::of([Type::hash(keywords)]);
        }
        may_refuse |= self.hook(cx, &own, "authorized?", &args);
        let (first, mut value) = (self.calls.len(), Type::default());
        let is_subscription = world.program.inherits(self.class, "GraphQL::Schema::Subscription");
        for method in if is_subscription { &["subscribe", "update"][..] } else { &["resolve"] } {
            if let Some(entry) = world.find(self.class.instances(), Name::new(method)) {
                let start = self.calls.len();
                value.add(&self.call(cx, &own, Name::new(method), &args));
                self.place_since(start, world.program[entry.method].place);
            }
        }
        // A hook can refuse by its result alone, so nothing after it is promised.
        self.calls[first..].iter_mut().for_each(|call| call.call.is_repeated |= may_refuse || is_subscription);
        self.select(cx, field, &value);
        for part in world.rails.schema_fields(&world.program, self.class).into_iter().map(|id| &world.rails.graphql[id])
        {
            let first = self.calls.len();
            self.select(
                cx,
                part,
                &value.shape().map(|payload| payload.get(part.object_method).given()).unwrap_or_default(),
            );
            self.place_since(first, part.place);
        }
    }

    /// The fields of the type that the field gives, which run only if the query selects them.
    fn select(&mut self, cx: &mut CallCx, field: &SchemaField, value: &Type) {
        let (world, Some(returned)) = (cx.world, field.returns) else { return };
        let (graphql, depth) = (&world.rails.graphql, self.depth + 1);
        if value.has_relation() || value.elements().has_objects() {
            self.hook(
                cx,
                &world.class_object(returned),
                "scope_items",
                &Arguments::of([*value, Type::foreign(CONTEXT)]),
            );
        }
        let (objects, load) = reads::each_of(cx, value, field.name);
        self.calls.extend(load);
        let possible = graphql.object_types(returned);
        if possible != [returned] {
            let context = Type::foreign(CONTEXT);
            if !self.hook(cx, &world.class_object(returned), "resolve_type", &Arguments::of([objects, context]))
                && let Some(root) = graphql.roots.first()
            {
                self.hook(
                    cx,
                    &world.class_object(root.schema),
                    "resolve_type",
                    &Arguments::of([Type::unknown(), objects, context]),
                );
            }
        }
        for class in possible {
            let facts = match graphql.is_followed(class, depth) {
                true => {
                    let object = object_for(cx, class, &objects);
                    enter(cx, class, &object, Sequence::Selection(depth))
                }
                false => Outcome::unfollowed(Reason::MaxDepth).facts,
            };
            let call = facts.implied_by("selection", format!("{} of {}", field.name, world.name(class)));
            self.calls.push(Implicit { condition: Some(name!("if selected")), ..call });
        }
    }
}

/// Those of the values that the type is named after, or else all of them, or else a guess from that name.
fn object_for(cx: &CallCx, class: NamespaceId, values: &Type) -> Type {
    let world = cx.world;
    let Some(model) = world.rails.model_of_type(&world.program, class) else { return *values };
    let is_kin = |atom: &Atom| matches!(atom, Atom::Object(record, _) if world.hierarchy.is_a(record.class(), model) || world.hierarchy.is_a(model, record.class()));
    let mut own = values.without(|atom| !is_kin(atom));
    own.unknown = false;
    match own.has_objects() {
        true => own,
        false if !values.unknown && !values.guessed && (values.has_objects() || values.shape().is_some()) => *values,
        false => world.instance(model, true, State::UNKNOWN).guess(),
    }
}
