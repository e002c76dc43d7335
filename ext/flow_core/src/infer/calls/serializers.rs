//! What a serializer calls for the fields that it declares.

use thin_vec::ThinVec;

use super::{Outcome, Site, ask, json, methods, presenters, reads, send};
use crate::Name;
use crate::document::Reason;
use crate::infer::facts::{Arguments, Implicit};
use crate::infer::types::{Atom, Path, Receiver, State, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::NamespaceId;
use crate::rails::{Field, Hook, Library};

/// Of serializers inside one another.
const DEEPEST: usize = 5;

/// What `render json:` calls. None where no serializer takes the body.
pub(super) fn render(
    cx: &mut CallCx,
    controller: NamespaceId,
    body: &Type,
    options: &Type,
) -> Option<ThinVec<Implicit>> {
    let options = options.shape().unwrap_or_default();
    let named = options.get(name!("each_serializer")).or(&options.get(name!("serializer")));
    let mut run = Run::new(cx.world.program[controller].parent);
    let include = options.get(name!("include"));
    run.included = (!include.is_blank()).then(|| included_paths(&include));
    let is_taken =
        |cx: &CallCx| body.flattened().receivers().any(|record| run.serializer_for(cx, record.class()).is_some());
    if !named.classes().any(|class| is_serializer(cx, class)) && (named.only() == Some(Atom::Nil) || !is_taken(cx)) {
        return None;
    }
    run.serialize(cx, &named, body, None);
    Some(run.calls)
}

fn is_serializer(cx: &CallCx, class: NamespaceId) -> bool {
    Library::of(&cx.world.program, class).is_some()
}

/// The associations that `include: "author.bureau,tags"` or `include: { author: :bureau }` asks for.
fn included_paths(include: &Type) -> Vec<Path> {
    let split = |name: &Name| {
        name.as_str().split(',').map(|path| path.trim().split('.').map(Name::new).collect()).collect::<Vec<Path>>()
    };
    let Some(paths) = reads::paths_in(include) else { return vec![vec![name!("**")]] };
    paths.into_iter().flat_map(|path| if let [only] = path[..] { split(&only) } else { vec![path] }).collect()
}

pub(super) fn serializer_call(cx: &mut CallCx, receiver: Receiver, state: State, site: &Site) -> Option<Outcome> {
    let serializes =
        matches!(site.name.as_str(), "as_json" | "to_json" | "serializable_hash" | "serialize" | "to_h" | "to_hash");
    if !(serializes || matches!(site.name.as_str(), "new" | "object" | "represent") || site.name.starts_with("render"))
    {
        return None;
    }
    let (library, class) = (Library::of(&cx.world.program, receiver.class())?, receiver.class());
    let mut outcome = Outcome::quiet(Type::plain());
    match (site.name.as_str(), receiver.side.singleton) {
        ("new", true) => return Some(presenters::wrap(cx, class, &site.args.at(0), site.args)),
        ("represent", true) => {
            let mut run = Run::new(None);
            run.serialize(cx, &cx.world.class_object(class), &site.args.at(0), None);
            outcome.facts.before = run.calls;
        }
        ("object", false) => return Some(presenters::wrapped(cx, receiver, state)),
        (_, false) if serializes => {
            outcome.facts.before = of_serializer(cx, receiver, state, &site.own(Atom::Object(receiver, state)))?;
        }
        (_, true) if library == Library::Blueprinter => {
            let (mut run, own) = (Run::new(None), cx.world.class_object(class));
            let views = site.args.option("view").filter(|_| site.args.given.len() > 1).unwrap_or(Atom::Missing.into());
            for view in views.atoms().iter() {
                run.serialize(cx, &own, &site.args.at(0), Type::from(*view).names().next());
            }
            let is_known = views.only_names().is_some() || views.is_blank() && !views.unknown;
            outcome.facts.unfollowed = (!is_known).then_some(Reason::Dynamic);
            outcome.facts.before = run.calls;
        }
        _ => return None,
    }
    Some(outcome)
}

/// The calls for an object that is a serializer. None for any other, and for one that turns itself into JSON.
pub(super) fn of_serializer(
    cx: &mut CallCx,
    receiver: Receiver,
    state: State,
    own: &Type,
) -> Option<ThinVec<Implicit>> {
    let library = Library::of(&cx.world.program, receiver.class())?;
    let held = presenters::wrapped(cx, receiver, state).returns;
    let held = if own.trail.has_loop() { held } else { held.out_of_loop(None) };
    let mut run = Run::new(None);
    let (records, load) = reads::each_of(cx, &held, name!("serialize"));
    run.calls.extend(load);
    run.fields(cx, Serializing { library, class: receiver.class(), own: *own, record: records }, None);
    Some(run.calls)
}

/// `Alba.serialize(record)` and `ActiveModelSerializers::SerializableResource.new(record)`.
pub(super) fn library_call(cx: &mut CallCx, path: Name, site: &Site) -> Option<Outcome> {
    let mut outcome = Outcome::quiet(Type::plain());
    match (path.as_str(), site.name.as_str()) {
        ("Alba", "serialize" | "hashify") => {
            let mut run = Run { suffixes: &["Resource", "Serializer"], ..Run::new(None) };
            run.serialize(cx, &site.args.option("with").unwrap_or_default(), &site.args.at(0), None);
            outcome.facts.before = run.calls;
        }
        (
            "ActiveModelSerializers::SerializableResource"
            | "ActiveModel::Serializer::CollectionSerializer"
            | "ActiveModel::ArraySerializer",
            "new",
        ) => {
            outcome.facts.before = render(cx, NamespaceId::OBJECT, &site.args.at(0), &site.args.at(1))?;
        }
        _ => return None,
    }
    Some(outcome)
}

#[derive(Clone, Copy)]
struct Serializing {
    library: Library,
    class: NamespaceId,
    /// The serializer, which for Blueprinter is its class.
    own: Type,
    record: Type,
}

struct Run {
    calls: ThinVec<Implicit>,
    /// That of the controller, which is searched first.
    namespace: Option<NamespaceId>,
    suffixes: &'static [&'static str],
    /// None for the default of ActiveModel::Serializer, which is one level of associations.
    included: Option<Vec<Path>>,
    /// The serializers around the one at hand, each with the association that it is serializing.
    open: Vec<(NamespaceId, Name)>,
}

impl Run {
    fn new(namespace: Option<NamespaceId>) -> Self {
        Self { calls: ThinVec::new(), namespace, suffixes: &["Serializer"], included: None, open: vec![] }
    }

    fn serializer_for(&self, cx: &CallCx, record: NamespaceId) -> Option<NamespaceId> {
        let (program, inflector) = (&cx.world.program, &cx.world.rails.inflector);
        let scopes = self.open.last().map(|(outer, _)| *outer).into_iter().chain(self.namespace);
        for class in program.superclasses(record).take_while(|&class| program[class].is_app()) {
            for suffix in self.suffixes {
                let short = inflector.demodulize(&program[class].name) + suffix;
                let scoped = scopes.clone().map(|scope| format!("{}::{short}", program[scope].name));
                let mut names = scoped.chain([format!("{}{suffix}", program[class].name)]);
                let library_fits = |it: &NamespaceId| {
                    Library::of(program, *it).is_some_and(|it| (it == Library::Alba) == (self.suffixes.len() > 1))
                };
                if let Some(found) = names.find_map(|name| program.namespace_named(&name).filter(library_fits)) {
                    return Some(found);
                }
            }
        }
        None
    }

    /// `named` holds the classes that the app chose for the value, if any.
    fn serialize(&mut self, cx: &mut CallCx, named: &Type, value: &Type, view: Option<Name>) {
        let (records, load) = reads::each_of(cx, value, name!("serialize"));
        self.calls.extend(load);
        let mut chosen: Vec<_> =
            named.classes().filter(|&class| is_serializer(cx, class)).map(|class| (class, records)).collect();
        if chosen.is_empty() {
            for (receiver, state) in records.objects() {
                let record = Type::from(Atom::Object(receiver, state)).with_trail(records.trail);
                match self.serializer_for(cx, receiver.class()) {
                    Some(class) => chosen.push((class, record)),
                    None => self.calls.extend(json::as_json(cx, &record, &Type::default())),
                }
            }
        }
        for (class, record) in chosen {
            let Some(library) = Library::of(&cx.world.program, class) else { continue };
            let mut own = cx.world.class_object(class);
            if library != Library::Blueprinter {
                let made = presenters::wrap(cx, class, &record, &Arguments::of([record, Type::unknown()]));
                own = made.returns;
                self.calls.extend(made.facts.into_implicit("new", "initialize"));
            }
            self.fields(cx, Serializing { library, class, own, record }, view);
        }
    }

    fn fields(&mut self, cx: &mut CallCx, at: Serializing, view: Option<Name>) {
        let world = cx.world;
        for field in world.rails.serialized_fields(&world.program, at.class, view) {
            if field.is_association && !self.includes(at, field.name) {
                continue;
            }
            let first = self.calls.len();
            for condition in &field.conditions {
                let (asked, method) = test(cx, at, condition);
                self.calls.extend(asked.facts.into_implicit("serializer", method));
            }
            let asked = self.calls.len();
            let (value, call) = value_of(cx, at, field);
            self.calls.extend(call);
            if field.is_association {
                self.association(cx, at, field, &value);
            } else {
                self.calls.extend(json::as_json(cx, &value, &Type::default()));
            }
            for (index, call) in self.calls.iter_mut().enumerate().skip(first) {
                call.place.get_or_insert(field.place);
                call.call.is_repeated |= at.record.trail.has_loop()
                    || !self.open.is_empty()
                    || index >= asked && !field.conditions.is_empty();
            }
        }
    }

    fn includes(&self, at: Serializing, association: Name) -> bool {
        if self.open.len() >= DEEPEST || self.open.contains(&(at.class, association)) {
            return false;
        }
        let way: Vec<_> = self.open.iter().map(|(_, name)| *name).chain([association]).collect();
        let leads_there = |path: &Path| {
            let fixed = path.iter().take_while(|step| **step != "**").count();
            path[..fixed].iter().zip(&way).all(|(step, name)| step == name || *step == "*")
                && (fixed < path.len() || way.len() <= fixed)
        };
        at.library != Library::ActiveModel
            || self.included.as_ref().map_or(way.len() == 1, |paths| paths.iter().any(leads_there))
    }

    fn association(&mut self, cx: &mut CallCx, at: Serializing, field: &Field, value: &Type) {
        let program = &cx.world.program;
        let by_name =
            |name: Name| crate::rails::class_near(program, at.class, &name).map(|class| cx.world.class_object(class));
        let named =
            field.serializer.as_ref().map(|it| it.name().and_then(by_name).unwrap_or_else(|| cx.world.type_of(it)));
        if at.library == Library::Alba {
            self.suffixes = &["Resource", "Serializer"];
        }
        self.open.push((at.class, field.name));
        self.serialize(cx, &named.unwrap_or_default(), value, field.inner_view);
        self.open.pop();
    }
}

fn test(cx: &mut CallCx, at: Serializing, condition: &Hook) -> (Outcome, Name) {
    let args = match at.library {
        Library::ActiveModel => Arguments::default(),
        Library::Blueprinter => Arguments::of([Type::plain(), at.record, Type::unknown()]),
        Library::Alba | Library::GrapeEntity => Arguments::of([at.record, Type::unknown()]),
    };
    match *condition {
        // For an entity a symbol names an option.
        Hook::Method(method) if at.library != Library::GrapeEntity => {
            (send(cx, &at.own, &Site { on_self: true, ..Site::new(method, &args) }), method)
        }
        Hook::Block(block) => {
            let args = if args.is_empty() { Arguments::of([at.own]) } else { args };
            (methods::call_procs(cx, &Atom::Proc(block).into(), Some(&at.own), &args), name!("call"))
        }
        _ => (Outcome::default(), name!("call")),
    }
}

/// A field's block, or else the serializer's own method of that name, or else the record's.
fn value_of(cx: &mut CallCx, at: Serializing, field: &Field) -> (Type, Option<Implicit>) {
    let given = if at.library == Library::ActiveModel { at.own } else { at.record };
    let has_own = at.library != Library::Blueprinter && cx.world.find(at.class.instances(), field.name).is_some();
    let (outcome, method) = match field.block {
        Some(block) => {
            let args = Arguments::of([given, Type::unknown()]);
            (methods::call_procs(cx, &Atom::Proc(block).into(), Some(&at.own), &args), name!("call"))
        }
        None if has_own => {
            let args = Arguments::of((at.library == Library::Alba).then_some(at.record));
            (send(cx, &at.own, &Site { on_self: true, ..Site::new(field.name, &args) }), field.name)
        }
        None => return ask(cx, &at.record, field.name, "serializer"),
    };
    (outcome.returns, outcome.facts.into_implicit("serializer", method))
}
