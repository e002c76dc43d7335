//! Action View: the class of view that each controller and mailer renders with, its layout, and the app's templates.

mod helpers;
mod places;
mod templates;

pub(super) use helpers::add_view_classes;
use rustc_hash::FxHashMap;
pub(super) use templates::add_templates;
pub use templates::{Template, Templates};

use super::{Eval, Rails, Role, concerns, framework};
use crate::Name;
use crate::name::is_among;
use crate::program::{ClosureId, Invocation, NamespaceId, Program, Value};

#[derive(Debug, Default)]
pub struct Views {
    pub templates: Templates,
    /// By its controller or its mailer.
    classes: FxHashMap<NamespaceId, NamespaceId>,
    owners: FxHashMap<NamespaceId, NamespaceId>,
    /// The folder of each owner's templates, such as `admin/orders`.
    folders: FxHashMap<NamespaceId, Name>,
    by_folder: FxHashMap<Name, NamespaceId>,
    places: FxHashMap<NamespaceId, places::Places>,
    /// The options of `render` that the app has added, each with its block.
    pub renderers: Vec<(Name, ClosureId)>,
}

/// What one class's own body declares.
#[derive(Debug, Default)]
pub(super) struct ViewFacts {
    /// Modules, and `:all`.
    helpers: Vec<Value>,
    helper_methods: Vec<Name>,
    layout: Option<Layout>,
    form_builder: Option<Value>,
    roots: Vec<places::Root>,
}

#[derive(Debug)]
pub struct Layout {
    /// A name, a method's name as a symbol, a lambda, false or nil.
    pub choice: Value,
    only: Option<Vec<Name>>,
    except: Vec<Name>,
}

impl Layout {
    /// None if that depends on an action which is not known.
    pub fn applies_to(&self, action: Option<Name>) -> Option<bool> {
        match &self.only {
            Some(only) => Some(only.contains(&action?)),
            None => Some(self.except.is_empty() || !self.except.contains(&action?)),
        }
    }
}

pub(super) fn handle(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<Value> {
    let is_macro = is_among("layout helper helper_method helper_attr default_form_builder", &call.name)
        || is_among(places::ROOT_MACROS, &call.name);
    if !is_macro || !matches!(framework::role_of(&eval.program, class), Role::Controller | Role::Mailer) {
        return None;
    }
    let mut helpers = vec![];
    if call.name == "helper" {
        helpers.extend(call.positional().into_iter().map(|given| helpers::named(eval, given)));
        if let Some(block) = call.block {
            helpers.push(concerns::own_module(eval, call, "HelperMethods"));
            eval.call_block(block, helpers.last().cloned(), &[]);
        }
    }
    let facts = &mut eval.macros.class_mut(class).views;
    let actions = |key| call.option(key).and_then(|actions| actions.names());
    match call.name.as_str() {
        "layout" => {
            facts.layout = Some(Layout {
                choice: call.arg(0),
                only: actions("only"),
                except: actions("except").unwrap_or_default(),
            });
        }
        "helper" => facts.helpers.extend(helpers),
        "default_form_builder" => facts.form_builder = Some(call.arg(0)),
        "prepend_view_path" | "append_view_path" => facts.roots.push(places::Root::declared(&eval.program, call)),
        _ => facts.helper_methods.extend(call.names()),
    }
    Some(Value::Nil)
}

impl Views {
    /// The class of the views that a controller or a mailer renders.
    pub fn class_for(&self, owner: NamespaceId) -> Option<NamespaceId> {
        self.classes.get(&owner).copied()
    }

    pub fn owner_of(&self, view: NamespaceId) -> Option<NamespaceId> {
        self.owners.get(&view).copied()
    }

    pub fn folder_of(&self, owner: NamespaceId) -> Option<Name> {
        self.folders.get(&owner).copied()
    }

    /// Where a bare name is looked for, the nearest first.
    pub fn prefixes(&self, owner: NamespaceId) -> &[Name] {
        self.places.get(&owner).map_or(&[], |places| &places.prefixes)
    }

    /// Whether the owner may also look in a folder that is known only when the app runs.
    pub fn has_unknown_folder(&self, owner: NamespaceId) -> bool {
        self.places.get(&owner).is_some_and(|places| places.is_open)
    }

    /// The templates of which the owner renders one for this name. A name with a slash in it takes no prefix.
    pub fn find(&self, owner: NamespaceId, name: &str, prefixes: &[Name], format: Option<Name>) -> Vec<&Template> {
        let Some(places) = self.places.get(&owner) else { return vec![] };
        let under_roots =
            |path: &String| places.roots.iter().map(|root| format!("{root}{path}").into()).collect::<Vec<_>>();
        let paths: Vec<Name> = with_prefixes(name, prefixes).iter().flat_map(under_roots).collect();
        self.templates.at(&paths, format)
    }

    /// Those that it would be if the unknown folder were one of the app's, such as a theme's.
    pub fn find_in_unknown_folder(&self, owner: NamespaceId, name: &str, format: Option<Name>) -> Vec<&Template> {
        if !self.has_unknown_folder(owner) {
            return vec![];
        }
        let paths = with_prefixes(name, self.prefixes(owner));
        let names = paths.iter().flat_map(|path| self.templates.names_ending_in(path));
        names.flat_map(|name| self.templates.at(&[name], format)).collect()
    }

    /// The controller that renders outside any request.
    pub fn default_controller(&self, program: &Program) -> Option<NamespaceId> {
        let named = ["ApplicationController", "ActionController::Base"].map(|name| program.namespace_named(name));
        named.into_iter().flatten().find(|class| self.classes.contains_key(class))
    }

    /// The class on which a template most likely runs: its component, or the view of its folder's controller.
    pub fn home_of(&self, program: &Program, template: &Template) -> Option<NamespaceId> {
        let folders = template.name.rmatch_indices('/').map(|(end, _)| Name::new(&template.name[..end]));
        let owner = folders.into_iter().find_map(|folder| self.by_folder.get(&folder).copied());
        template.component.or_else(|| self.class_for(owner.or_else(|| self.default_controller(program))?))
    }
}

fn with_prefixes(name: &str, prefixes: &[Name]) -> Vec<String> {
    match name.contains('/') || prefixes.is_empty() {
        true => vec![name.trim_start_matches('/').to_owned()],
        false => prefixes.iter().map(|prefix| format!("{prefix}/{name}")).collect(),
    }
}

impl Rails {
    fn view_facts<'a>(&'a self, program: &'a Program, class: NamespaceId) -> impl Iterator<Item = &'a ViewFacts> {
        program.superclasses(class).filter_map(|class| self.class(class)).map(|facts| &facts.views)
    }

    /// The nearest `layout` of the class and its superclasses.
    pub fn layout<'a>(&'a self, program: &'a Program, class: NamespaceId) -> Option<&'a Layout> {
        self.view_facts(program, class).find_map(|facts| facts.layout.as_ref())
    }

    pub fn is_helper_method(&self, program: &Program, owner: NamespaceId, name: Name) -> bool {
        self.view_facts(program, owner).any(|facts| facts.helper_methods.contains(&name))
    }

    /// The class of a form's builder, where the form names none.
    pub fn form_builder(&self, program: &Program, owner: Option<NamespaceId>) -> Option<NamespaceId> {
        let own = owner.and_then(|owner| self.view_facts(program, owner).find_map(|facts| facts.form_builder.as_ref()));
        let chosen = own.or_else(|| self.settings.value("default_form_builder"));
        let class = chosen.and_then(|it| it.namespace().or_else(|| program.namespace_named(&it.name()?)));
        class.or_else(|| program.namespace_named(framework::FORM_BUILDER))
    }

    /// Whether Rails finds a template for the action. None when the views are not there to look at.
    pub fn has_template(&self, program: &Program, controller: NamespaceId, action: Name) -> Option<bool> {
        self.views.templates.are_known.then_some(())?;
        // A gem brings the templates of the actions that it defines.
        let is_of_gem = |class: NamespaceId| {
            program[class].is_stub && program.table(class.instances()).methods.contains_key(&action)
        };
        let found = self.views.find(controller, &action, self.views.prefixes(controller), None);
        let is_there = !found.is_empty() || program.superclasses(controller).any(is_of_gem);
        (is_there || !self.views.has_unknown_folder(controller)).then_some(is_there)
    }
}
