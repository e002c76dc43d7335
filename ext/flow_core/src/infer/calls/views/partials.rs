//! A view's `render`: a partial by its name or by its record, once or for a collection, or an object that renders itself.

use super::lookup::{Sought, spelled};
use super::{Options, View, pages};
use crate::Name;
use crate::document::Reason;
use crate::infer::Effect;
use crate::infer::calls::{Outcome, Site, ask, implicit, reads, send, send_named};
use crate::infer::facts::{Arguments, Implicit};
use crate::infer::types::{Atom, Receiver, Shape, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::NamespaceId;
use crate::rails::{Role, Template};

#[derive(Clone, Default)]
pub(super) struct Partial {
    /// Names, records, or a collection of records.
    pub named: Type,
    pub locals: Shape,
    pub object: Option<Type>,
    pub collection: Option<Type>,
    /// The local that takes the object, where that is not named after the partial.
    pub local: Option<Name>,
    /// True, or what gives each element its key, where a collection's partials are cached.
    pub cached: Option<Type>,
}

impl Partial {
    pub fn from_options(named: Type, options: &Options) -> Self {
        let local = options.get("as").and_then(|it| it.names().next());
        Self {
            named,
            locals: options.locals(),
            object: options.get("object"),
            collection: options.get("collection"),
            local,
            cached: options.get("cached").filter(|cached| cached.truth() != Some(false)),
        }
    }

    /// A layout around a partial has the partial's object too.
    fn locals_of_layout(&self, cx: &mut CallCx, site: &Site) -> Shape {
        let mut locals = self.locals.clone();
        let by_name = || Some(self.named.names().next()?.as_str().rsplit('/').next()?.into());
        let object = self.collection.map(|all| reads::each_of(cx, &all, site.name).0).or(self.object);
        if let Some((local, object)) = self.local.or_else(by_name).zip(object) {
            locals.set(local, object);
        }
        locals
    }

    fn locals_with(&self, template: &Template, object: Option<Type>) -> Shape {
        let (mut locals, Some(object)) = (self.locals.clone(), object) else { return self.locals.clone() };
        let file = template.name.as_str().rsplit('/').next().unwrap_or_default();
        let local = self.local.unwrap_or_else(|| file.trim_start_matches('_').into());
        locals.set(local, object);
        if object.trail.has_loop() || self.collection.is_some() {
            locals.set(format!("{local}_counter").into(), Type::plain());
            locals.set(format!("{local}_iteration").into(), Type::plain());
        }
        locals
    }
}

pub(super) fn renders_itself(cx: &CallCx, object: Receiver) -> bool {
    cx.world.dispatch(object, name!("render_in"), false).is_some()
}

/// A controller takes a hash after a record for options and not for locals, and looks for a layout among the layouts.
pub(super) fn render_for_controller(cx: &mut CallCx, view: View, site: &Site) -> Outcome {
    let (mut options, first) = (Options::of(site.args), site.args.at(0));
    if first.receivers().any(|object| renders_itself(cx, object)) {
        return render(cx, view, site);
    }
    if first.shape().is_none() {
        options.0.set(name!("partial"), first);
    }
    let among_layouts = |atom: &Atom| match atom {
        Atom::Str(layout) => Atom::Str(spelled(layout, Sought::Layout).into()).into(),
        other => Type::from(*other),
    };
    // Around a renderable it is a page's layout.
    let layout = options.get("layout").filter(|_| options.get("partial").is_some());
    options.0.set(name!("layout"), layout.map_or(Atom::Nil.into(), |layout| layout.map(among_layouts)));
    render_with(cx, view, &options, site)
}

pub(super) fn render(cx: &mut CallCx, view: View, site: &Site) -> Outcome {
    let first = site.args.at(0);
    if first.shape().is_none() {
        let mut partial = Partial { named: first, ..Partial::default() };
        site.args.given.iter().skip(1).for_each(|locals| partial.locals.merge(locals));
        return run(cx, view, &partial, site);
    }
    render_with(cx, view, &Options::in_hash(&first), site)
}

fn render_with(cx: &mut CallCx, view: View, options: &Options, site: &Site) -> Outcome {
    let view = view.asked_with(options);
    let named = options.get("partial").or_else(|| options.get("renderable")).or_else(|| options.get("collection"));
    let mut outcome = match (named, options.get("layout"), options.get("template")) {
        (Some(named), ..) => run(cx, view, &Partial::from_options(named, options), site),
        (None, _, Some(template)) => {
            view.find(cx, &template, Sought::Template).run(cx, view, false, |_| options.locals())
        }
        (None, Some(layout), _) => return run(cx, view, &Partial::from_options(layout, options), site),
        _ if ["plain", "html", "body", "file"].iter().any(|key| options.get(key).is_some()) => {
            Outcome::plain(Type::plain())
        }
        _ => Outcome::unfollowed(Reason::Dynamic),
    };
    // In a view, `layout:` names a partial unless it stands around a whole template.
    let around = if options.get("template").is_some() { Sought::Layout } else { Sought::Partial };
    for (key, sought) in [("layout", around), ("spacer_template", Sought::Partial)] {
        let Some(other) = options.get(key).filter(|other| other.names().next().is_some()) else { continue };
        let locals = match named.filter(|_| key == "layout") {
            Some(named) => Partial::from_options(named, options).locals_of_layout(cx, site),
            None => options.locals(),
        };
        let mut beside = view.find(cx, &other, sought).run(cx, view, false, |_| locals.clone());
        beside.facts.is_repeated = outcome.facts.is_repeated;
        outcome.facts.after.extend(pages::shown(beside, key, site.name));
    }
    outcome
}

pub(super) fn run(cx: &mut CallCx, view: View, partial: &Partial, site: &Site) -> Outcome {
    let (mut outcome, mut named, mut object) = (Outcome::plain(Type::plain()), partial.named, partial.object);
    if let Some(collection) = partial.collection.or(reads::is_collection(&named).then_some(named)) {
        let (elements, load) = reads::each_of(cx, &collection, site.name);
        outcome.facts.before.extend(load);
        if let Some(cached) = partial.cached {
            outcome.facts.before.extend(cache_keys(cx, &cached, elements));
        }
        outcome.facts.is_repeated = true;
        object = Some(elements);
        named = if named.names().next().is_some() || partial.collection.is_some_and(|it| it != named) {
            named
        } else {
            elements
        };
    }
    let names = named.without(|atom| matches!(atom, Atom::Object(..)));
    if !named.has_objects() || !names.is_blank() || names.unknown {
        let found = view.find(cx, &names, Sought::Partial);
        outcome.add(found.run(cx, view, site.has_block, |template| partial.locals_with(template, object)));
    }
    for (receiver, state) in named.objects() {
        let own = Type::from(Atom::Object(receiver, state)).with_trail(named.trail);
        let own = if named.guessed || named.unknown { own.loosened() } else { own };
        if renders_itself(cx, receiver) {
            let args = Arguments::of([view.object(cx)]);
            outcome.add(send(cx, &own, &Site { has_block: site.has_block, ..Site::new("render_in", &args) }));
        } else {
            outcome.add(by_model(cx, view, partial, &own));
        }
    }
    outcome.facts.inferred |= named.guessed && !outcome.facts.targets.is_empty();
    outcome.facts.has_more_targets |= outcome.facts.unfollowed == Some(Reason::Dynamic);
    Outcome { never_yields: false, ..outcome.giving(Type::plain()) }
}

/// What a cached collection calls to look for its partials in the cache.
fn cache_keys(cx: &mut CallCx, cached: &Type, elements: Type) -> Vec<Implicit> {
    let given = cached.shape().map_or(*cached, |options| options.get(name!("key")));
    let lambdas = given.without(|atom| !matches!(atom, Atom::Lambda(_) | Atom::Proc(_)));
    let (mut calls, mut keys) = (vec![], elements);
    if !lambdas.is_blank() {
        let called = send_named(cx, &lambdas, "call", &Arguments::of([elements]));
        calls.extend(called.facts.into_implicit("cached", "call"));
        keys = called.returns.flattened();
    }
    calls.extend(implicit(cx, &keys, "cache_key", "implicit", &Arguments::default()));
    calls.extend(Outcome::default().with_effect(Effect::Cache).facts.into_implicit("cached", "read_multi"));
    calls
}

/// An object that stands for a record is shown by that record's partial.
fn by_model(cx: &mut CallCx, view: View, partial: &Partial, object: &Type) -> Outcome {
    let mut outcome = Outcome::default();
    let mut models = *object;
    if object.receivers().any(|it| cx.world.find(it.side, name!("to_model")).is_some()) {
        let (given, call) = ask(cx, object, name!("to_model"), "render");
        outcome.facts.before.extend(call);
        models = if given.has_objects() { given } else { object.loosened() };
    }
    let partial = Partial { object: (models != *object).then_some(*object), ..partial.clone() };
    for (receiver, state) in models.objects() {
        let model = models.without(|atom| *atom != Atom::Object(receiver, state));
        outcome.add(by_record(cx, view, &partial, &model));
    }
    outcome
}

/// Each class that the record can be of has a partial of its own.
fn by_record(cx: &mut CallCx, view: View, partial: &Partial, record: &Type) -> Outcome {
    let (world, mut outcome) = (cx.world, Outcome::default());
    let Some((receiver, state)) = record.objects().next() else { return outcome };
    let is_chosen = |side| world.find(side, name!("to_partial_path")).is_some();
    let mut paths: Vec<(Name, Type)> = vec![];
    if world.sides(receiver).any(is_chosen) {
        let (chosen, call) = ask(cx, record, name!("to_partial_path"), "render");
        outcome.facts.before.extend(call);
        paths.extend(chosen.names().map(|path| (path, *record)));
        let computed = chosen.without(|atom| matches!(atom, Atom::Str(_) | Atom::Sym(_)));
        if !computed.is_blank() || paths.is_empty() {
            outcome.add(
                view.find(cx, &computed, Sought::Partial)
                    .run(cx, view, false, |it| partial.locals_with(it, partial.object.or(Some(*record)))),
            );
        }
    }
    for side in world.sides(receiver).filter(|&side| !is_chosen(side)) {
        let own = Type::from(Atom::Object(world.receiver(side, receiver.open), state)).with_trail(record.trail);
        paths.push((default_path(cx, side.namespace), own));
    }
    let paths: Vec<_> = paths.into_iter().map(|(path, own)| (under_namespace(cx, view, &path), own)).collect();
    let exists = |cx: &CallCx, path: &str| {
        !View { format: None, ..view }.exactly(cx, &spelled(path, Sought::Partial), Sought::Partial).is_empty()
    };
    // A class with no partial, such as the base of a hierarchy, most likely has no rows of its own.
    let has_any = paths.iter().any(|(path, _)| exists(cx, path));
    for (path, own) in paths.iter().take(if has_any { usize::MAX } else { 1 }) {
        if exists(cx, path) || !has_any {
            let name = Type::from(Atom::Str(path.as_str().into()));
            let is_sure = record.is_exact() && world.role(receiver) == Role::Model;
            let found = view.find(cx, &if is_sure { name } else { name.loosened() }, Sought::Partial);
            outcome.add(
                found.run(cx, view, false, |template| partial.locals_with(template, partial.object.or(Some(*own)))),
            );
        }
    }
    outcome
}

/// `admin/line_items/line_item` for an `Admin::LineItem`.
pub(super) fn default_path(cx: &CallCx, class: NamespaceId) -> Name {
    let inflector = &cx.world.rails.inflector;
    format!("{}/{}", inflector.pluralize(&inflector.underscore(&cx.world.name(class))), element_name(cx, class)).into()
}

pub(super) fn element_name(cx: &CallCx, class: NamespaceId) -> Name {
    let inflector = &cx.world.rails.inflector;
    inflector.underscore(&inflector.demodulize(&cx.world.name(class))).into()
}

/// Under `Admin::OrdersController`, the partial of an order is `admin/orders/order`.
fn under_namespace(cx: &CallCx, view: View, path: &str) -> String {
    let rails = &cx.world.rails;
    let is_off = rails
        .settings
        .value("prefix_partial_path_with_controller_namespace")
        .is_some_and(|it| it.truth() == Some(false));
    let folder = rails.views.folder_of(view.owner).filter(|_| !is_off && path.contains('/')).unwrap_or_default();
    let Some((namespace, _)) = folder.rsplit_once('/') else { return path.to_owned() };
    let parts: Vec<_> = path.split('/').collect();
    let own_namespace = &parts[..parts.len() - 2];
    let added = namespace.split('/').enumerate().take_while(|(index, part)| own_namespace.get(*index) != Some(part));
    added.map(|(_, part)| part).chain([path]).collect::<Vec<_>>().join("/")
}
