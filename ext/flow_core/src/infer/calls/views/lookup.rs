//! The templates that a value names, and what is said where there are none.

use super::View;
use crate::Name;
use crate::document::Reason;
use crate::infer::calls::Outcome;
use crate::infer::types::{Atom, Shape, Type};
use crate::infer::walker::CallCx;
use crate::name::{is_among, name};
use crate::rails::{Template, unknown_controller_above};
use crate::syntax::Node;

/// A name with only a known start or end may stand for this many templates.
const MOST_NAMES: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sought {
    /// Under the folders of the controller, whatever its name.
    Action,
    Template,
    Partial,
    Layout,
}

#[derive(Default)]
pub(super) struct Found<'a> {
    pub templates: Vec<&'a Template>,
    is_guess: bool,
    is_computed: bool,
    /// A gem may bring one of them.
    is_elsewhere: bool,
    missing: Option<Name>,
}

impl View {
    pub(super) fn find<'a>(self, cx: &CallCx<'_, '_, 'a>, names: &Type, sought: Sought) -> Found<'a> {
        let mut found = Found { is_computed: names.unknown || names.is_empty(), ..Found::default() };
        for atom in names.atoms().iter() {
            match *atom {
                Atom::Str(name) if has_extension(&name) && cx.world.rails.settings.has_release((7, 0)) => {
                    found.missing = Some(name)
                }
                Atom::Str(name) | Atom::Sym(name) => self.find_named(cx, &spelled(&name, sought), sought, &mut found),
                Atom::Affixed(ends) => {
                    let (start, end) = *ends.get();
                    self.find_between(cx, &start, &end, sought, &mut found);
                }
                Atom::Params(_) if sought == Sought::Template => self.find_any_own(cx, &mut found),
                Atom::Nil | Atom::Missing | Atom::Bool(_) => {}
                _ => found.is_computed = true,
            }
        }
        found.is_guess |= names.guessed;
        // Of several names, or of one that is not sure, some may never be asked for.
        found.missing = found.missing.filter(|_| names.is_exact() && names.only().is_some());
        found
    }

    /// Empty where there is none in the view's format, nor in a later one that the call lists.
    pub(super) fn exactly<'a>(self, cx: &CallCx<'_, '_, 'a>, name: &str, sought: Sought) -> Vec<&'a Template> {
        let listed = self.asked_for(name!("formats"));
        let later = listed.iter().skip_while(|&&it| Some(it) != self.format).skip(1).map(|&it| Some(it));
        let mut in_each =
            [self.format].into_iter().chain(later).map(|format| Self { format, ..self }.in_folders(cx, name, sought));
        let mut found = in_each.find(|found| !found.is_empty()).unwrap_or_default();
        keep_wanted(&mut found, &self.asked_for(name!("locale")), true);
        keep_wanted(&mut found, &self.asked_for(name!("variants")), false);
        found
    }

    fn in_folders<'a>(self, cx: &CallCx<'_, '_, 'a>, name: &str, sought: Sought) -> Vec<&'a Template> {
        let (views, prefixes) = (&cx.world.rails.views, self.prefixes(cx));
        if sought == Sought::Action && name.contains('/') {
            let mut under_each =
                prefixes.iter().map(|prefix| views.find(self.owner, &format!("{prefix}/{name}"), &[], self.format));
            if let Some(found) = under_each.find(|found| !found.is_empty()) {
                return found;
            }
        }
        views.find(self.owner, name, &prefixes, self.format)
    }

    /// The templates of an action, which need not have any.
    pub(super) fn of_action<'a>(self, cx: &CallCx<'_, '_, 'a>, action: &str) -> Found<'a> {
        let mut found = Found::of(self.exactly(cx, action, Sought::Action));
        self.add_from_unknown_folder(cx, action, &mut found);
        found
    }

    fn add_from_unknown_folder<'a>(self, cx: &CallCx<'_, '_, 'a>, name: &str, found: &mut Found<'a>) {
        let views = &cx.world.rails.views;
        for template in views.find_in_unknown_folder(self.owner, name, self.format) {
            if !found.templates.iter().any(|known| known.method == template.method) {
                found.templates.push(template);
                found.is_guess = true;
            }
        }
        found.is_computed |= found.templates.is_empty() && views.has_unknown_folder(self.owner);
    }

    fn find_named<'a>(self, cx: &CallCx<'_, '_, 'a>, name: &str, sought: Sought, found: &mut Found<'a>) {
        let (world, all) = (cx.world, &cx.world.rails.views.templates);
        let is_in_no_format = || all.at(&[name.trim_start_matches('/').into()], None).is_empty();
        let mut templates = self.exactly(cx, name, sought);
        if templates.is_empty() && sought != Sought::Layout {
            // The format may have been changed in a way that is not followed.
            templates = Self { format: None, ..self }.exactly(cx, name, sought);
            found.is_guess |= !templates.is_empty();
        }
        if templates.is_empty() && name.contains('/') && is_in_no_format() {
            templates = all.names_ending_in(name).iter().flat_map(|&it| all.at(&[it], self.format)).collect();
            found.is_guess |= !templates.is_empty();
        }
        // An action that answers with a stream is not sure to fall back to HTML, as a view does.
        let is_html = |template: &&Template| template.format == Some(name!("html"));
        let is_for_stream = cx.format() == Some(name!("turbo_stream")) && self.format == cx.format();
        found.is_guess |= is_for_stream && !cx.is_in_view() && self.asked.is_empty() && templates.iter().any(is_html);
        if templates.is_empty()
            && !world.rails.views.has_unknown_folder(self.owner)
            && (sought != Sought::Layout || is_in_no_format())
        {
            let is_of_app = match name.trim_start_matches('/').rsplit_once('/') {
                Some((folder, _)) => all.has_folder(folder),
                None => {
                    unknown_controller_above(&world.program, self.owner).is_none()
                        && !world.program.superclasses(self.owner).any(|class| world.program[class].is_stub)
                        && cx.has_context()
                }
            };
            match is_of_app
                && all.are_known
                && !all.all().is_empty()
                && !world.is_stub(cx.routine())
                && !asks_for_templates(cx)
            {
                true => found.missing = Some(name.into()),
                false => found.is_elsewhere = true,
            }
        }
        found.templates.extend(templates);
        self.add_from_unknown_folder(cx, name, found);
    }

    /// A name that the request gives most likely means a page in the controller's folder that is no action's own.
    fn find_any_own<'a>(self, cx: &CallCx<'_, '_, 'a>, found: &mut Found<'a>) {
        let (world, all) = (cx.world, &cx.world.rails.views.templates);
        let start = format!("{}/", world.rails.views.folder_of(self.owner).unwrap_or_default());
        let is_spare = |name: &Name| {
            !name.contains("/_") && world.find(self.owner.instances(), name[start.len()..].into()).is_none()
        };
        let names = all.names_between(&start, "").into_iter().filter(is_spare).take(MOST_NAMES);
        found.templates.extend(names.flat_map(|name| all.at(&[name], self.format)));
        (found.is_guess, found.is_computed) = (!found.templates.is_empty(), true);
    }

    fn find_between<'a>(self, cx: &CallCx<'_, '_, 'a>, start: &str, end: &str, sought: Sought, found: &mut Found<'a>) {
        let (all, is_partial) = (&cx.world.rails.views.templates, sought == Sought::Partial);
        let (start, end) = match end.contains('/') {
            true => (start.to_owned(), spelled(end, sought)),
            false => (spelled(start, sought), end.to_owned()),
        };
        let starts = match start.contains('/') || end.contains('/') {
            true => vec![start.trim_start_matches('/').to_owned()],
            false if start.len() + end.len() > usize::from(is_partial) => {
                self.prefixes(cx).iter().map(|prefix| format!("{prefix}/{start}")).collect()
            }
            false => vec![],
        };
        let mut names: Vec<_> = starts.iter().flat_map(|start| all.names_between(start, &end)).collect();
        names.retain(|name| name.contains("/_") == is_partial);
        if names.is_empty() || names.len() > MOST_NAMES {
            found.is_computed = true;
            return;
        }
        found.is_guess = true;
        found.templates.extend(names.iter().flat_map(|&name| all.at(&[name], self.format)));
    }
}

/// Keeps the first of the wanted locales, or variants, that has a template, or else the templates that need none.
fn keep_wanted(found: &mut Vec<&Template>, wanted: &[Name], are_locales: bool) {
    match wanted.iter().find(|&&word| found.iter().any(|template| template.variant == Some(word))) {
        Some(&word) => found.retain(|template| template.variant == Some(word)),
        None if wanted.is_empty() => {}
        None => found.retain(|template| template.variant.is_none() || template.is_for_locale() != are_locales),
    }
}

/// Since Rails 7.0, such a name finds nothing.
fn has_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, end)| is_among("builder erb haml html jbuilder js json slim text xml", end))
}

/// Code that asks whether a template is there is ready for one that is not.
fn asks_for_templates(cx: &CallCx) -> bool {
    let asks = |node: &Node| node.as_call().is_some_and(|call| is_among("lookup_context template_exists?", &call.name));
    cx.world.written(cx.routine().code).is_some_and(|written| written.body.any(asks))
}

/// The name as a template has it: `orders/_line` for the partial `orders/line.html.erb`.
pub(super) fn spelled(name: &str, sought: Sought) -> String {
    let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
    let file = file.split('.').next().unwrap_or_default();
    match sought {
        Sought::Partial => format!("{folder}_{file}"),
        Sought::Layout if !name.contains("layouts") => format!("layouts/{folder}{file}"),
        _ => format!("{folder}{file}"),
    }
}

impl<'a> Found<'a> {
    pub(super) fn of(templates: Vec<&'a Template>) -> Self {
        Self { templates, ..Self::default() }
    }

    pub(super) fn guessed(templates: Vec<&'a Template>) -> Self {
        Self { is_guess: !templates.is_empty(), ..Self::of(templates) }
    }

    /// `locals_of` gives each template its locals.
    pub(super) fn run(
        &self,
        cx: &mut CallCx,
        view: View,
        has_block: bool,
        locals_of: impl Fn(&Template) -> Shape,
    ) -> Outcome {
        let mut outcome = Outcome::plain(Type::plain());
        for &template in &self.templates {
            outcome.add(view.run(cx, &[template], &locals_of(template), has_block));
        }
        let facts = &mut outcome.facts;
        facts.inferred |= self.is_guess;
        facts.missing_template = self.missing;
        if self.templates.is_empty() {
            let is_sought = self.is_elsewhere || self.missing.is_some();
            facts.unfollowed =
                if self.is_computed { Some(Reason::Dynamic) } else { is_sought.then_some(Reason::External) };
        } else {
            facts.has_more_targets |= self.is_computed;
        }
        outcome
    }
}
