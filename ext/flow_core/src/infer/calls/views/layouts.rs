//! The layout around a page, as `ActionView::Layouts` chooses it.

use super::lookup::Sought;
use super::{Options, View, pages};
use crate::Name;
use crate::infer::calls::{Outcome, Site, methods, send};
use crate::infer::facts::{Arguments, Implicit};
use crate::infer::types::{Atom, Type};
use crate::infer::walker::CallCx;
use crate::name::name;
use crate::program::Value;

/// The calls that choose the layout of a page in each of these formats, and then that layout.
pub(super) fn around(
    cx: &mut CallCx,
    view: View,
    formats: &[Option<Name>],
    options: &Options,
    action: Option<Name>,
) -> Vec<Implicit> {
    let program = &cx.world.program;
    if formats.is_empty() || program.inherits(view.owner, "ActionController::API") {
        return vec![];
    }
    let given = options.0.entries().iter().find(|(key, _)| *key == "layout").map_or(Atom::Missing.into(), |it| it.1);
    let is_left_open = |atom: &Atom| matches!(atom, Atom::Missing | Atom::Bool(true) | Atom::Plain);
    let mut choice = Choice { names: given.without(is_left_open), calls: vec![] };
    if given.atoms().iter().any(is_left_open) || given.is_blank() && !given.is_exact() {
        choice.names.unknown = false;
        for &format in formats {
            choice.add_declared(cx, View { format, ..view }, action);
        }
    }
    if choice.names.is_blank() && !choice.names.unknown {
        return choice.calls;
    }
    let (mut outcome, mut is_for_all) = (Outcome::default(), true);
    for &format in formats {
        let view = View { format, ..view };
        let mut found = view.find(cx, &choice.names, Sought::Layout);
        // Unlike a partial, a layout is not taken from another format.
        found.templates.retain(|it| it.format.is_none() || format.is_none() || it.format == format);
        is_for_all &= !found.templates.is_empty();
        outcome.add(found.run(cx, view, false, |_| options.locals()));
    }
    outcome.facts.is_repeated = !is_for_all || choice.names.truthy() != choice.names;
    choice.calls.extend(pages::shown(outcome, "layout", name!("render")));
    choice.calls
}

struct Choice {
    /// False stands for no layout.
    names: Type,
    calls: Vec<Implicit>,
}

impl Choice {
    /// A class whose declaration says nothing has the layout of its own name, or else asks its parent.
    fn add_declared(&mut self, cx: &mut CallCx, view: View, action: Option<Name>) {
        let (program, rails) = (&cx.world.program, &cx.world.rails);
        // The `only:` of the controller itself also switches off what its parents declare.
        let applies = rails.layout(program, view.owner).map_or(Some(true), |layout| layout.applies_to(action));
        for class in program.superclasses(view.owner) {
            if let Some(layout) = rails.layout(program, class).filter(|_| applies != Some(false)) {
                let chosen = self.ask(cx, view, &layout.choice);
                let may_be_nil = chosen.atoms().contains(&Atom::Nil) || chosen.is_empty();
                self.names.add(&chosen.without(|atom| *atom == Atom::Nil));
                if !may_be_nil && applies == Some(true) {
                    return;
                }
            }
            let Some(name) = rails.views.folder_of(class).map(|folder| format!("layouts/{folder}")) else { continue };
            if !view.exactly(cx, &name, Sought::Layout).is_empty() {
                self.names.add(&Atom::Str(name.into()).into());
                return;
            }
        }
    }

    fn ask(&mut self, cx: &mut CallCx, view: View, choice: &Value) -> Type {
        let (controller, none) = (view.controller(), Arguments::default());
        let (outcome, method) = match *choice {
            Value::Sym(method) => (send(cx, &controller, &Site { on_self: true, ..Site::new(method, &none) }), method),
            Value::Closure(block) => (
                methods::call_procs(cx, &Atom::Proc(block).into(), Some(&controller), &Arguments::of([controller])),
                name!("call"),
            ),
            _ => return cx.world.type_of(choice),
        };
        let call = outcome.facts.into_implicit("layout", method);
        self.calls.extend(call.filter(|call| !self.calls.contains(call)));
        outcome.returns
    }
}
