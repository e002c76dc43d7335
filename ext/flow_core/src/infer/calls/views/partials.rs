//! A view's `render`: a partial by its name or by its record, once or for a collection, or an object that renders itself.

use super::lookup::{Sought, spelled};
use super::{Options, View, pages};
use crate::Name;
use crate::document::Reason;
use crate::infer::calls::{Outcome, Site, ask, reads, send};
use crate::infer::facts::Arguments;
use crate::infer::types::{Atom, Receiver, Shape, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::NamespaceId;
use crate::rails::{Role, Template};

#[derive(Default)]
pub(super) struct Partial {
    /// Names, records, or a collection of records.
    pub named: Type,
    pub locals: Shape,
    pub object: Option<Type>,
    pub collection: Option<Type>,
    /// The local that takes the object, where that is not named after the partial.
    pub local: Option<Name>,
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
        }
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

pub(super) fn render(cx: &mut CallCx, view: View, site: &Site) -> Outcome {
    let first = site.args.at(0);
    if first.shape().is_none() {
        let mut partial = Partial { named: first, ..Partial::default() };
        site.args.given.iter().skip(1).for_each(|locals| partial.locals.merge(locals));
        return run(cx, view, &partial, site);
    }
    let options = Options::in_hash(&first);
    let view = view.in_format(options.format());
    let named = options.get("partial").or_else(|| options.get("renderable")).or_else(|| options.get("collection"));
    let mut outcome = match (named, options.get("layout"), options.get("template")) {
        (Some(named), ..) => run(cx, view, &Partial::from_options(named, &options), site),
        (None, _, Some(template)) => {
            view.find(cx, &template, Sought::Template).run(cx, view, false, |_| options.locals())
        }
        (None, Some(layout), _) => return run(cx, view, &Partial::from_options(layout, &options), site),
        _ if ["plain", "html", "body", "file"].iter().any(|key| options.get(key).is_some()) => {
            Outcome::plain(Type::plain())
        }
        _ => Outcome::unfollowed(Reason::Dynamic),
    };
    // In a view, `layout:` names a partial unless it stands around a whole template.
    let around = if options.get("template").is_some() { Sought::Layout } else { Sought::Partial };
    for (key, sought) in [("layout", around), ("spacer_template", Sought::Partial)] {
        let Some(named) = options.get(key).filter(|named| named.names().next().is_some()) else { continue };
        let mut beside = view.find(cx, &named, sought).run(cx, view, false, |_| options.locals());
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
            outcome.add(by_record(cx, view, partial, &own));
        }
    }
    outcome.facts.inferred |= named.guessed && !outcome.facts.targets.is_empty();
    outcome.facts.has_more_targets |= outcome.facts.unfollowed == Some(Reason::Dynamic);
    Outcome { never_yields: false, ..outcome.giving(Type::plain()) }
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
                    .run(cx, view, false, |it| partial.locals_with(it, Some(*record))),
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
            outcome.add(found.run(cx, view, false, |template| partial.locals_with(template, Some(*own))));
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
