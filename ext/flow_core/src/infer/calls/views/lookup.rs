//! The templates that a value names, and what is said where there are none.

use super::View;
use crate::Name;
use crate::document::Reason;
use crate::infer::calls::Outcome;
use crate::infer::types::{Atom, Shape, Type};
use crate::infer::walker::CallCx;
use crate::name::is_among;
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
                Atom::Str(name) | Atom::Sym(name) => self.find_named(cx, &spelled(&name, sought), sought, &mut found),
                Atom::Affixed(ends) => {
                    let (start, end) = *ends.get();
                    self.find_between(cx, &start, &end, sought, &mut found);
                }
                Atom::Nil | Atom::Missing | Atom::Bool(_) => {}
                _ => found.is_computed = true,
            }
        }
        found.is_guess |= names.guessed;
        // Of several names, or of one that is not sure, some may never be asked for.
        found.missing = found.missing.filter(|_| names.is_exact() && names.only().is_some());
        found
    }

    /// Empty where there is none in the view's format.
    pub(super) fn exactly<'a>(self, cx: &CallCx<'_, '_, 'a>, name: &str, sought: Sought) -> Vec<&'a Template> {
        let (templates, prefixes) = (&cx.world.rails.views.templates, self.prefixes(cx));
        if sought == Sought::Action && name.contains('/') {
            let mut under_each =
                prefixes.iter().map(|prefix| templates.find(&format!("{prefix}/{name}"), &[], self.format));
            return under_each
                .find(|found| !found.is_empty())
                .unwrap_or_else(|| templates.find(name, &[], self.format));
        }
        templates.find(name, &prefixes, self.format)
    }

    fn find_named<'a>(self, cx: &CallCx<'_, '_, 'a>, name: &str, sought: Sought, found: &mut Found<'a>) {
        let (world, all) = (cx.world, &cx.world.rails.views.templates);
        let mut templates = self.exactly(cx, name, sought);
        if templates.is_empty() && sought != Sought::Layout {
            // The format may have been changed in a way that is not followed.
            templates = Self { format: None, ..self }.exactly(cx, name, sought);
            found.is_guess |= !templates.is_empty();
        }
        if templates.is_empty() && name.contains('/') && all.find(name, &[], None).is_empty() {
            templates = all.names_ending_in(name).iter().flat_map(|it| all.find(it, &[], self.format)).collect();
            found.is_guess |= !templates.is_empty();
        }
        if templates.is_empty() && (sought != Sought::Layout || all.find(name, &[], None).is_empty()) {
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
        found.templates.extend(names.iter().flat_map(|name| all.find(name, &[], self.format)));
    }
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
