//! Gives each controller and mailer a class of view that mixes in its helpers, as Rails does.

use super::super::{Eval, Role};
use crate::Name;
use crate::program::{Invocation, NamespaceId, Value};

/// The module that `helper :orders` means. `:all` stays as it is.
pub(super) fn named(eval: &mut Eval, given: Value) -> Value {
    match given.name() {
        Some(name) if name != "all" => {
            let module = eval.macros.inflector.camelize(&name) + "Helper";
            eval.constantize(NamespaceId::OBJECT, &module)
        }
        _ => given,
    }
}

pub(in crate::rails) fn add_view_classes(eval: &mut Eval) {
    let renders = |&class: &NamespaceId| {
        eval.program[class].is_class && matches!(eval.macros.role(class), Role::Controller | Role::Mailer)
    };
    let mut owners: Vec<_> = eval.program.namespace_ids().filter(renders).collect();
    owners.sort_by_cached_key(|&owner| eval.program.superclasses(owner).count());
    let (all, base) = (helper_modules(eval), eval.program.foreign("ActionView::Base", None));
    let mut finder = super::places::Finder::default();
    for owner in owners {
        let folder = folder_of(eval, owner);
        let places = finder.places_of(eval, owner, folder);
        let above = eval.program[owner].superclass.and_then(|above| eval.macros.views.class_for(above));
        let name = format!("{}::View", eval.program[owner].name).into();
        let helpers = helpers_of(eval, owner, &all);
        let view = eval.program.add_implied_class(name, above.unwrap_or(base), helpers);
        eval.macros.roles.resize(view.index(), Role::Plain);
        eval.macros.roles.push(Role::View);
        let views = &mut eval.macros.views;
        views.classes.insert(owner, view);
        views.owners.insert(view, owner);
        views.places.insert(owner, places);
        views.folders.extend(folder.map(|folder| (owner, folder)));
        views.by_folder.extend(folder.map(|folder| (folder, owner)));
    }
}

/// None for Rails' own classes, which have no templates.
fn folder_of(eval: &mut Eval, owner: NamespaceId) -> Option<Name> {
    let (name, place) = (eval.program[owner].name, eval.program[owner].place);
    if let Some(place) = place.filter(|_| eval.find_method(owner.singleton(), "controller_path".into()).is_some())
        && let Some(own) = eval.invoke(&Invocation::new(owner.into(), "controller_path", vec![], place)).name()
    {
        return Some(own);
    }
    let is_abstract = name.starts_with("ActionController::") || name.starts_with("ActionMailer::");
    (!is_abstract).then(|| eval.macros.inflector.underscore(name.strip_suffix("Controller").unwrap_or(&name)).into())
}

/// The module of each file under any `app/helpers`, with the folder that holds that `app`.
fn helper_modules(eval: &Eval) -> Vec<(&'static str, NamespaceId)> {
    let module_of = |path: &'static str| {
        let (root, name) = path.split_once("app/helpers/").filter(|(_, name)| name.ends_with("_helper.rb"))?;
        Some((root, eval.program.namespace_named(&eval.macros.inflector.camelize(name.strip_suffix(".rb")?))?))
    };
    eval.program.file_ids().filter_map(|file| module_of(eval.program[file].path.as_str())).collect()
}

/// In the order that they are mixed in, so that a later one wins.
fn helpers_of(eval: &Eval, owner: NamespaceId, all: &[(&str, NamespaceId)]) -> Vec<NamespaceId> {
    let (program, rails) = (&eval.program, &eval.macros);
    let path = program[owner].place.map(|place| program[place.file].path).unwrap_or_default();
    let mut all = all.to_vec();
    // An engine's own helpers come last.
    all.sort_by_key(|(root, _)| path.starts_with(&format!("{root}app/")));
    let all = || all.iter().map(|(_, module)| *module);
    let is_topmost = program[owner].is_own() && program[owner].superclass.is_some_and(|above| !program[above].is_own());
    let takes_all = is_topmost
        && rails.role(owner) == Role::Controller
        && rails.settings.value("include_all_helpers").is_none_or(|it| it.truth() != Some(false));
    let name = program[owner].name;
    let own = program.namespace_named(&format!("{}Helper", name.strip_suffix("Controller").unwrap_or(&name)));
    let mut modules: Vec<_> = own.into_iter().chain(all().filter(|_| takes_all)).collect();
    for helper in rails.class(owner).iter().flat_map(|facts| &facts.views.helpers) {
        modules.extend(helper.namespace());
        modules.extend(all().filter(|_| helper.name().is_some()));
    }
    modules.retain(|&module| !program[module].is_class);
    modules
}
