//! Action View: the object that templates and helpers run on, and the templates that a call renders.
//!
//! Templates are entered only where a call's facts are wanted, so whole-app inference never reads one.

mod forms;
mod helpers;
mod jbuilder;
mod layouts;
mod lookup;
mod pages;
mod partials;
mod rabl;
mod rich_text;
mod turbo;

pub(super) use forms::form_builder_call;
pub(super) use helpers::view_call;
pub(super) use pages::{controller_class_call, mailer_call, render_by_default, render_response, render_to_string};
pub(in crate::infer) use rich_text::shown_text;
pub(super) use turbo::broadcast;

use super::{Outcome, Site, methods, send_named};
use crate::Name;
use crate::document::Reason;
use crate::infer::facts::{Arguments, Code, Routine};
use crate::infer::store::Use;
use crate::infer::types::{Atom, Birth, Origin, Receiver, Shape, State, Type};
use crate::infer::walker::{CallCx, Invocation};
use crate::name::{is_among, name};
use crate::program::NamespaceId;
use crate::rails::{Role, Template};
use crate::syntax::templates::Language;

/// An object that only writes tags, as `tag` and `xml` do.
const MARKUP: &str = "FlowStub::Markup";

#[derive(Clone, Copy)]
struct View {
    /// Its controller or its mailer.
    owner: NamespaceId,
    origin: Origin,
    /// None where it can be any.
    format: Option<Name>,
    /// The options of the `render` at hand, which can narrow its search.
    asked: Type,
}

impl View {
    fn new(owner: NamespaceId, origin: Origin, format: Option<Name>) -> Self {
        Self { owner, origin, format, asked: Type::default() }
    }

    fn of_owner(cx: &CallCx, owner: Receiver, state: State) -> Option<Self> {
        cx.world.rails.views.class_for(owner.class())?;
        Some(Self::new(owner.class(), state.origin, cx.format()))
    }

    /// From a view, a controller or a mailer.
    fn of(cx: &CallCx, receiver: Receiver, state: State) -> Option<Self> {
        let Some(owner) = cx.world.rails.views.owner_of(receiver.class()) else {
            return Self::of_owner(cx, receiver, state);
        };
        Some(match state.origin.birth() {
            Some(Birth::View { owner: origin, format }) => Self::new(owner, origin, format),
            _ => Self::new(owner, Origin::ANY, cx.world.template(cx.routine().code).and_then(|it| it.format)),
        })
    }

    /// The one that renders outside any request.
    fn standing_alone(cx: &CallCx) -> Option<Self> {
        let owner = cx.world.rails.views.default_controller(&cx.world.program)?;
        Some(Self::new(owner, Origin::ANY, None))
    }

    fn in_value(cx: &CallCx, value: &Type) -> Option<Self> {
        value.objects().find_map(|(receiver, state)| Self::of(cx, receiver, state)).or_else(|| Self::standing_alone(cx))
    }

    fn at_hand(cx: &CallCx) -> Option<Self> {
        Self::in_value(cx, &cx.self_type())
    }

    fn in_format(self, format: Option<Name>) -> Self {
        Self { format: format.or(self.format), ..self }
    }

    fn asked_with(self, options: &Options) -> Self {
        let narrows = |key: Name| is_among("formats locale prefixes variants", &key);
        let has_any = options.0.entries().iter().any(|(key, _)| narrows(*key));
        let asked = if has_any { Type::hash(options.0.retain(narrows)) } else { Type::default() };
        Self { asked, ..self.in_format(options.format()) }
    }

    /// Empty unless the option is given, and is known whole.
    fn asked_for(self, key: Name) -> Vec<Name> {
        let value = self.asked.shape().map(|shape| shape.get(key).flattened()).filter(Type::is_exact);
        value.and_then(|value| value.only_names()).map(|names| names.to_vec()).unwrap_or_default()
    }

    fn controller(self) -> Type {
        Atom::Object(Receiver::exactly(self.owner.instances()), State { origin: self.origin, ..State::UNKNOWN }).into()
    }

    fn object(self, cx: &CallCx) -> Type {
        let Some(class) = cx.world.rails.views.class_for(self.owner) else { return Type::unknown() };
        let birth = Birth::View { owner: self.origin, format: self.format };
        let origin = if cx.has_context() { Origin::of(birth) } else { Origin::ANY };
        Atom::Object(Receiver::exactly(class.instances()), State { origin, ..State::UNKNOWN }).into()
    }

    fn prefixes(self, cx: &CallCx) -> Vec<Name> {
        let given = self.asked_for(name!("prefixes"));
        if given.is_empty() { cx.world.rails.views.prefixes(self.owner).to_vec() } else { given }
    }

    /// Links the call to one of these templates.
    fn run(self, cx: &mut CallCx, templates: &[&Template], locals: &Shape, has_block: bool) -> Outcome {
        let mut outcome = Outcome::plain(Type::plain());
        for template in templates {
            // A partial in another format still looks for those of the page's.
            let view = Self { format: self.format.or(template.format), ..self };
            // With no context a template is read once, as the controller of its folder would run it.
            let home = cx.world.rails.views.home_of(&cx.world.program, template).filter(|_| !cx.has_context());
            let own = home.map_or_else(|| view.object(cx), |home| cx.world.instance(home, false, State::UNKNOWN));
            outcome.add(enter(cx, template, &own, locals, has_block));
        }
        outcome.giving(Type::plain())
    }
}

fn enter(cx: &mut CallCx, template: &Template, own: &Type, locals: &Shape, has_block: bool) -> Outcome {
    let Some(receiver) = own.receivers().next().filter(|_| cx.keeps_facts()) else { return Outcome::default() };
    let routine = Routine { code: Code::Method(template.method), receiver };
    // A template that declares its locals takes them as keywords too.
    let declares = cx.world.written(routine.code).is_some_and(|written| written.params.len() > 1);
    let args = Arguments::of(std::iter::repeat_n(Type::hash(locals.clone()), 1 + usize::from(declares)));
    let mut outcome =
        methods::run(cx, Invocation { routine, own: *own, args: &args, used: Use::EffectsOnly, has_block });
    outcome.facts.has_more_targets = template.language == Language::Unknown;
    Outcome { never_yields: false, ..outcome.given_by_code() }
}

/// What `view_context` and `helpers` give.
pub(super) fn view_of(cx: &CallCx, owner: Receiver, state: State) -> Type {
    View::of_owner(cx, owner, state).map_or_else(Type::unknown, |view| view.object(cx))
}

/// The controller of a view. Any other value stands for itself.
pub(super) fn controller_behind(cx: &CallCx, own: &Type) -> Type {
    let is_view = own.receivers().any(|it| cx.world.role(it) == Role::View);
    View::in_value(cx, own).filter(|_| is_view).map_or(*own, View::controller)
}

pub(super) fn view_or_default(cx: &CallCx, given: &Type) -> Type {
    let views = given.without(|atom| !matches!(atom, Atom::Object(it, _) if cx.world.role(*it) == Role::View));
    if views.has_objects() && !views.guessed {
        return views.atoms().iter().map(|&atom| Type::from(atom)).collect();
    }
    View::standing_alone(cx).map_or_else(Type::unknown, |view| view.object(cx))
}

/// Runs the nearest `call` or template that a component's class has.
pub(super) fn render_component(cx: &mut CallCx, components: &Type) -> Outcome {
    let (world, mut outcome) = (cx.world, Outcome::plain(Type::plain()));
    for (receiver, state) in components.objects() {
        let own = Type::from(Atom::Object(receiver, state)).with_trail(components.trail);
        let has_call = |class: NamespaceId| world.program.table(class.instances()).methods.contains_key(&name!("call"));
        let templates = |class| world.rails.views.templates.of_component(class);
        match world
            .program
            .superclasses(receiver.class())
            .find(|&class| has_call(class) || !templates(class).is_empty())
        {
            Some(class) if !has_call(class) => {
                for template in templates(class) {
                    outcome.add(enter(cx, template, &own, &Shape::default(), false));
                }
            }
            _ if world.dispatch(receiver, name!("call"), false).is_some() => {
                outcome.add(send_named(cx, &own, "call", &Arguments::default()));
            }
            _ => outcome.add(Outcome::unfollowed(Reason::Dynamic)),
        }
    }
    outcome.giving(Type::plain())
}

/// The local through which a template of this language writes.
pub(in crate::infer) fn builder_of(language: Language) -> Option<(Name, Type)> {
    match language {
        Language::Jbuilder => Some((name!("json"), Type::foreign(jbuilder::JBUILDER))),
        Language::Builder => Some((name!("xml"), Type::foreign(MARKUP))),
        _ => None,
    }
}

/// A call on one of the objects that Rails and its gems hand to views.
pub(super) fn object_call(cx: &mut CallCx, path: Name, site: &Site) -> Option<Outcome> {
    match path.as_str() {
        MARKUP => Some(Outcome::quiet(Type::plain()).yielding_to(site, || [Type::foreign(MARKUP)]).running_block()),
        jbuilder::JBUILDER => Some(jbuilder::call(cx, site)),
        "turbo_stream" => Some(turbo::stream_call(cx, site)),
        "ActionText" | "ActionText::Content" => rich_text::call(cx, site),
        "renderer" => pages::renderer_call(cx, View::standing_alone(cx)?, site),
        "format" if site.has_block && !matches!(site.name.as_str(), "any" | "all" | "custom") => {
            // The receiver of a variant, as in `format.html.phone`, is its format.
            let of_variant = site.receiver_name.filter(|name| matches!(name.as_str(), "html" | "js" | "json"));
            Some(Outcome { format: of_variant.or(Some(site.name)), ..super::foreign::foreign_call(cx, path, site) })
        }
        _ => None,
    }
}

/// The options that a call is written with. One that is nil counts as left out.
struct Options(Shape);

impl Options {
    fn of(args: &Arguments) -> Self {
        Self::in_hash(&args.given.last().copied().unwrap_or_default())
    }

    fn in_hash(hash: &Type) -> Self {
        Self(hash.shape().as_deref().cloned().unwrap_or_default())
    }

    fn get(&self, key: &str) -> Option<Type> {
        let (_, value) = self.0.entries().iter().find(|(known, _)| *known == key)?;
        let value = value.without(|atom| matches!(atom, Atom::Nil | Atom::Missing));
        let is_left_out = value.is_empty() && !value.inexact;
        (!is_left_out).then_some(value)
    }

    fn is_sure_to_have(&self, key: &str) -> bool {
        self.0.entries().iter().any(|(known, value)| *known == key && !value.may_be_missing())
    }

    fn locals(&self) -> Shape {
        let mut locals = Shape::default();
        self.get("locals").iter().for_each(|given| locals.merge(given));
        locals
    }

    fn format(&self) -> Option<Name> {
        self.get("formats")?.flattened().names().next()
    }
}
