//! Turns a call into a node, and either opens the step that it runs or folds it. A step is opened once, where it
//! is first seen, so an outline is never larger than its document.

use rustc_hash::FxHashSet;

use super::node::{Fold, Folded, Key, Kind, Node, Place};
use super::wording::{effect_node, gap_node, short_call};
use crate::document::effects::Origin;
use crate::document::{Effect, EffectKind, Operation, OperationType, Step, UNKNOWN_STATUS};
use crate::render::Detail;
use crate::render::graph::Graph;
use crate::render::text::{effect_text, is_marked, join};

/// A step that would be indented further than this continues in a section of its own.
const MAX_DEPTH: usize = 40;

/// A fold behind a guess is opened as late as one that is this many calls further away.
const GUESS_RANK: usize = 2;

/// From this many calls below the action on, several steps that lead only to guesses stay folded.
const GUESS_CALLS: usize = 2;

/// Which steps are open.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub detail: Detail,
    /// Open no step, for a format that lets the reader open them.
    pub shallow: bool,
    /// Open the action's own methods, and one level of each other class that they call.
    pub opens_services: bool,
    /// Opened because there is room.
    pub open: FxHashSet<Key>,
    /// Asked for by name: open, with every operation.
    pub expanded: Vec<usize>,
}

/// Where in the flow a list of operations stands.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub step: &'a Step,
    /// The number of nodes above.
    pub depth: usize,
    /// The number of calls above.
    pub calls: usize,
    /// The rank of a fold here.
    pub rank: usize,
    /// Show the operations that lead to no effect, too.
    pub everything: bool,
    pub effect_follows: bool,
    /// Inside a model's sequence, where a further write is a cascade.
    pub saving: bool,
    /// Inside a method of another class that does more than hand the call on.
    pub in_service: bool,
    /// The statuses that the call above can give, or none when it does not say.
    pub statuses: &'a [u16],
}

impl Scope<'_> {
    pub fn place(&self, line: Option<u32>) -> Option<Place> {
        line.and_then(|_| Place::new(self.step.file_path, line))
    }
}

pub struct Builder<'a> {
    pub graph: &'a Graph<'a>,
    pub view: &'a View,
    /// The steps that are open so far.
    pub shown: FxHashSet<usize>,
    /// The steps that were to be open, and stood too deep.
    pub postponed: Vec<usize>,
}

impl<'a> Builder<'a> {
    pub fn new(graph: &'a Graph<'a>, view: &'a View) -> Self {
        Self { graph, view, shown: FxHashSet::default(), postponed: Vec::new() }
    }

    /// The scope of a step that stands at the left margin.
    pub fn top(&self, step: usize) -> Scope<'a> {
        Scope {
            step: &self.graph.document.steps[step],
            depth: 0,
            calls: usize::from(step != 0),
            rank: usize::from(self.view.expanded.iter().all(|&asked| asked != step)),
            everything: self.view.detail == Detail::All || self.view.expanded.contains(&step),
            effect_follows: false,
            saving: false,
            in_service: false,
            statuses: &[],
        }
    }

    /// The node of a call, an enqueue or a response, unless it is pruned.
    pub fn call(&mut self, operation: &Operation, scope: Scope) -> Option<Node> {
        if self.graph.first_use.contains(operation) && !scope.everything {
            return None;
        }
        let targets = self.shown_targets(operation, scope);
        let mut statuses = operation.statuses();
        let status_known = !statuses.is_empty();
        statuses.retain(|status| scope.statuses.is_empty() || scope.statuses.contains(status));
        let effects = operation.own_effects();

        let mut node = if let Some(&(kind, _)) = effects.first() {
            effect_node(operation, kind, &effects)
        } else if !targets.is_empty() && operation.op_type != OperationType::Response {
            self.call_node(operation, &targets)
        } else if operation.responds() && (!statuses.is_empty() || !status_known) {
            let statuses = if status_known { join(&statuses, " or ") } else { format!("with {UNKNOWN_STATUS} status") };
            let text = effect_text(EffectKind::Response, &statuses);
            Node { aside: operation.call_text(), ..Node::new(Kind::Effect(EffectKind::Response), text) }
        } else if operation.hides_effects {
            Node { aside: "(writes or enqueues past max depth)".into(), ..Node::new(Kind::Gap, operation.call_text()) }
        } else if scope.everything {
            gap_node(operation).unwrap_or_else(|| Node::new(Kind::Call, operation.call_text()))
        } else {
            return None;
        };
        node.guess =
            operation.inferred || node.kind == Kind::Call && targets.len() == 1 && self.graph.is_guess(operation);
        node.hook = operation
            .callback
            .filter(|hook| !matches!(hook.as_str(), "assign" | "condition" | "implicit" | "override"));
        // A model's own write has no line of code: the call that saves it is the place.
        node.place = scope.place(operation.line).filter(|_| {
            !(scope.step.generated && operation.label.is_some() && operation.callback.is_none() && !effects.is_empty())
        });
        self.attach(&mut node, operation, &targets, Scope { statuses: &statuses, ..scope });
        if let [write] = node.children.as_mut_slice()
            && operation.effect.is_some()
            && node.kind == Kind::Call
            && write.place.is_none()
            && write.kind == Kind::Effect(EffectKind::Write)
        {
            // A sequence that holds nothing but its write reads as that write.
            (node.kind, node.text, node.aside) = (write.kind, std::mem::take(&mut write.text), short_call(operation));
            node.children.clear();
        } else if node.kind == Kind::Call && node.children.is_empty() && !statuses.is_empty() {
            node.text += &format!(" (responds {})", join(&statuses, " or "));
        }
        Some(node)
    }

    /// A helper that only responds is not opened when the call gives its statuses.
    pub fn shown_targets(&self, operation: &Operation, scope: Scope) -> Key {
        let shown = |&step: &usize| {
            // A template is no response, though a helper that it calls may give one.
            let matters = if operation.responds() && operation.renders.is_empty() {
                self.graph.acts(step)
            } else {
                self.graph.step_matters(step)
            };
            matters || scope.everything || self.view.expanded.contains(&step)
        };
        self.graph.targets(operation).filter(shown).collect()
    }

    fn call_node(&self, operation: &Operation, targets: &[usize]) -> Node {
        let ids = || join(targets.iter().map(|&step| self.graph.id(step)), " or ");
        let by_own_name =
            operation.target.is_none() && operation.method == self.graph.document.steps[targets[0]].method;
        let (text, aside) = match targets {
            _ if operation.op_type == OperationType::Cycle => (ids(), "again".to_owned()),
            [_] if by_own_name && operation.method.is_some() => (operation.call_text(), String::new()),
            [_] if operation.effect.is_none() => (ids(), String::new()),
            _ => (operation.call_text(), ids()),
        };
        Node { aside, ..Node::new(Kind::Call, text) }
    }

    /// Puts under `node` the steps that `operation` runs, open or folded.
    pub fn attach(&mut self, node: &mut Node, operation: &Operation, targets: &[usize], scope: Scope) {
        let is_cascade = operation.effect.is_some() && scope.saving;
        let only_guesses = || {
            self.graph.is_guess(operation) || self.graph.digest(targets).effects.iter().all(|effect| is_marked(effect))
        };
        let is_far_guess = self.view.detail == Detail::Summary
            && scope.calls >= GUESS_CALLS
            && only_guesses()
            && self.graph.digest(targets).steps > 1;
        let is_view = !operation.renders.is_empty() && self.view.detail == Detail::Summary;
        let is_selection = operation.callback.is_some_and(|why| why == "selection");
        let aside = is_view
            || is_selection
            || is_cascade
            || is_far_guess
            || operation.op_type == OperationType::Async
            || Origin::of(operation) != Origin::Action;
        let rank = scope.rank + if self.graph.is_guess(operation) { GUESS_RANK } else { 0 };
        let why = if aside { Folded::Aside } else { Folded::ForRoom { rank } };
        let scope = Scope { rank, saving: scope.saving || operation.effect == Some(Effect::Write), ..scope };
        match *targets {
            [] => {}
            [step] => {
                let is_own_step =
                    self.view.opens_services && !scope.in_service && !scope.saving && !self.graph.is_guess(operation);
                self.attach_step(node, step, why, is_own_step && why != Folded::Aside, scope);
            }
            _ if self.view.shallow || self.is_open(targets) => {
                for (position, &step) in targets.iter().enumerate() {
                    let (kind, word) = if position == 0 { (Kind::Branch, "either") } else { (Kind::OtherBranch, "or") };
                    let mut call = Node::new(Kind::Call, &*self.graph.id(step));
                    self.attach_step(&mut call, step, why, false, Scope { depth: scope.depth + 2, ..scope });
                    call.quiet = !self.graph.step_matters(step);
                    node.children.push(Node { quiet: call.quiet, children: vec![call], ..Node::new(kind, word) });
                }
                if node.kind == Kind::Call {
                    node.aside.clear();
                }
            }
            _ => node.fold = Some(self.fold(targets, why)),
        }
    }

    fn attach_step(&mut self, node: &mut Node, step: usize, why: Folded, is_wanted: bool, scope: Scope) {
        node.step = Some(step);
        if self.shown.contains(&step) {
            node.fold = Some(self.fold(&[step], Folded::Repeat));
        } else if !is_wanted && !self.is_open(&[step]) {
            node.fold = Some(self.fold(&[step], why));
        } else if scope.depth > MAX_DEPTH {
            self.postponed.push(step);
            node.fold = Some(Fold { steps: vec![step], digest: Default::default(), why: Folded::Aside });
        } else {
            let top = self.top(step);
            let rank = if top.rank == 0 { 0 } else { scope.rank + 1 };
            let scope = Scope {
                depth: scope.depth + 1,
                calls: scope.calls + 1,
                rank,
                statuses: scope.statuses,
                saving: scope.saving,
                in_service: scope.in_service || self.is_service(step),
                ..top
            };
            node.children = self.step(step, scope);
            if node.kind == Kind::Effect(EffectKind::Enqueue) && !node.children.is_empty() {
                node.children =
                    vec![Node { children: std::mem::take(&mut node.children), ..Node::new(Kind::Block, "later") }];
            } else if node.kind == Kind::Call && !scope.everything {
                node.aside.clear();
                // An id is needed only to ask for what is folded.
                if scope.step.generated && node.text.contains("(block") {
                    node.text = "block".to_owned();
                }
                skip_pass_through(node);
            }
        }
    }

    fn is_service(&self, step: usize) -> bool {
        let (steps, mut deeds) = (&self.graph.document.steps, 0);
        Operation::walk(&steps[step].operations, &mut |operation| {
            deeds += usize::from(
                !operation.own_effects().is_empty() || self.graph.targets(operation).any(|step| self.graph.acts(step)),
            );
        });
        let is_handler =
            steps[step].unit_type == "controller" || steps[step].method.is_some_and(|name| name == "resolve");
        deeds > 1 && !is_handler && !steps[step].generated
    }

    pub fn step(&mut self, step: usize, scope: Scope) -> Vec<Node> {
        self.shown.insert(step);
        self.operations(self.graph.document.steps[step].operations.iter(), scope)
    }

    fn is_open(&self, steps: &[usize]) -> bool {
        let asked = || steps.iter().any(|step| self.view.expanded.contains(step));
        !self.view.shallow && (self.view.detail != Detail::Summary || self.view.open.contains(steps) || asked())
    }

    fn fold(&self, steps: &[usize], why: Folded) -> Fold {
        // With every step open, a digest for each repeat would take quadratic time and say nothing new.
        let all_open = self.view.detail != Detail::Summary && !self.view.shallow;
        Fold {
            steps: steps.to_vec(),
            digest: if all_open { Default::default() } else { self.graph.digest(steps) },
            why,
        }
    }
}

/// `a › b › c` becomes `a › c` where `b` only passes the call on.
fn skip_pass_through(node: &mut Node) {
    if let [middle] = node.children.as_mut_slice()
        && middle.kind == Kind::Call
        && middle.hook.is_none()
        && let [last] = middle.children.as_mut_slice()
        && last.kind == Kind::Call
    {
        last.guess |= middle.guess;
        node.children = std::mem::take(&mut middle.children);
    }
}
