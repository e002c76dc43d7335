//! Follows the paths through the bodies of a graph. What is *always* sent is a union along a sequence and an
//! intersection over branches and candidates. A loop, a `&.`, a recursion and a guess add nothing to it.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::paths::{Exit, Group, Paths, Sent};
use crate::Name;
use crate::document::EffectKind;
use crate::flow::body::{Branch, BranchForm, Guard, Op, OpKind};
use crate::flow::graph::{Graph, NodeId};
use crate::program::Program;
use crate::rails::{Cause, is_rescued_by, may_come_unseen};
use crate::syntax::Jump;

/// Stands among the effects for running the routine's own block.
pub(super) const YIELDED: usize = 0;

/// What lies more calls deep than this may happen, and is never promised.
const DEEPEST_CALL: usize = 500;

#[derive(Clone, Default)]
enum Progress<'a> {
    #[default]
    Unseen,
    Open,
    Done(Rc<Summary<'a>>),
}

pub(super) struct Summary<'a> {
    pub paths: Paths<'a>,
    /// For a save, what it may send before its own statement, and so if it is refused.
    pub before_write: Sent,
}

pub(super) struct Walk<'a> {
    pub program: &'a Program,
    pub graph: &'a Graph,
    /// The first stands for `YIELDED`.
    pub effects: IndexSet<Option<(EffectKind, Name)>, FxBuildHasher>,
    progress: Vec<Progress<'a>>,
    /// What each open `rescue` clause of the body at hand has taken.
    caught: Vec<Vec<Exit>>,
    before_write: Option<Sent>,
    depth: usize,
}

impl<'a> Walk<'a> {
    pub fn new(program: &'a Program, graph: &'a Graph) -> Self {
        let (effects, progress) = ([None].into_iter().collect(), vec![Progress::Unseen; graph.nodes.len()]);
        Self { program, graph, effects, progress, caught: vec![], before_write: None, depth: 0 }
    }

    pub fn summary(&mut self, node: NodeId) -> Rc<Summary<'a>> {
        match &self.progress[node] {
            Progress::Done(summary) => return Rc::clone(summary),
            Progress::Unseen if self.depth < DEEPEST_CALL => self.progress[node] = Progress::Open,
            Progress::Open | Progress::Unseen => {
                let sent = self.all_below(node);
                return Summary { paths: Paths::one(Exit::Onward, sent.clone()), before_write: sent }.into();
            }
        }
        self.depth += 1;
        let outer = (std::mem::take(&mut self.caught), self.before_write.take());
        let paths = self.list(node, &self.graph[node].body.ops).absorbing(&[Exit::Return, Exit::Next, Exit::Break]);
        let before_write = self.before_write.take().unwrap_or_else(|| paths.may());
        (self.caught, self.before_write) = outer;
        self.depth -= 1;
        let summary = Rc::new(Summary { paths, before_write });
        self.progress[node] = Progress::Done(Rc::clone(&summary));
        summary
    }

    /// What a method that is being followed may write and enqueue, for the call that enters it again.
    fn all_below(&mut self, start: NodeId) -> Sent {
        let (graph, mut sent) = (self.graph, Sent::default());
        let mut nodes = IndexSet::<_, FxBuildHasher>::from_iter([start]);
        let mut next = 0;
        while let Some(&node) = nodes.get_index(next) {
            next += 1;
            if let Progress::Done(summary) = &self.progress[node] {
                sent.then(&summary.paths.may());
                continue;
            }
            let writes = graph[node].body.writes.iter().map(|sql| (EffectKind::Write, sql.name()));
            for effect in writes.chain(graph[node].body.enqueues.iter().map(|&job| (EffectKind::Enqueue, job))) {
                sent.may.grow_and_insert(self.effects.insert_full(Some(effect)).0);
            }
            nodes.extend(graph[node].links().filter(|(link, _)| !link.enqueued).map(|(_, to)| to));
        }
        sent
    }

    pub fn list(&mut self, node: NodeId, ops: &'a [Op]) -> Paths<'a> {
        self.after(Paths::idle(), node, ops)
    }

    fn after(&mut self, mut paths: Paths<'a>, node: NodeId, ops: &'a [Op]) -> Paths<'a> {
        for op in ops {
            paths = match &op.kind {
                OpKind::Branch(branch) => self.branch(paths, node, branch),
                OpKind::Call(call) => {
                    if call.cause == Some(Cause::Write) {
                        self.before_write.get_or_insert_with(|| paths.may());
                    }
                    self.call_after(paths, node, op, call)
                }
                _ => paths.then(&self.other(node, op)),
            };
        }
        paths
    }

    fn other(&mut self, node: NodeId, op: &'a Op) -> Paths<'a> {
        let leave = |exit| Paths::one(exit, Sent::default());
        match &op.kind {
            OpKind::Raise(raise) => {
                let exits = match op.raises_again.and_then(|clause| self.caught.get(usize::from(clause))) {
                    Some(caught) => caught.clone(),
                    None if raise.classes.is_empty() => vec![Exit::Raise(None)],
                    None => raise.classes.iter().map(|&class| Exit::Raise(Some(class))).collect(),
                };
                exits.into_iter().map(leave).fold(Paths::default(), Paths::or)
            }
            OpKind::Exit(Jump::Return) => leave(Exit::Return),
            OpKind::Exit(Jump::Next) => leave(Exit::Next),
            OpKind::Exit(Jump::Break) => leave(Exit::Break),
            // The code is run again, and leaves as it does the first time.
            OpKind::Exit(Jump::Retry | Jump::Redo) => Paths::default(),
            OpKind::Yield | OpKind::HandOver => {
                let mut sent = Sent::default();
                sent.may.grow_and_insert(YIELDED);
                if matches!(op.kind, OpKind::Yield) {
                    sent.always.grow_and_insert(YIELDED);
                }
                Paths::one(Exit::Onward, sent)
            }
            OpKind::Transaction(ops) => in_transaction(self.list(node, ops)),
            OpKind::Repeat(repeat) => repeated(self.list(node, &repeat.ops).absorbing(&[Exit::Next, Exit::Break])),
            OpKind::Guard(guard) => self.guard(node, guard),
            OpKind::Branch(_) | OpKind::Call(_) => self.list(node, std::slice::from_ref(op)),
        }
    }

    /// In `if order.save`, one arm follows the save that succeeded and the other the one that was refused.
    fn branch(&mut self, mut before: Paths<'a>, node: NodeId, branch: &'a Branch) -> Paths<'a> {
        let going_on = before.take(|group| group.goes_on());
        let success = branch.test.as_ref().and_then(|test| test.success).filter(|success| success.is_of_last_save);
        for (position, ops) in branch.paths().enumerate() {
            let mut entering = going_on.clone();
            if let Some(success) = success.filter(|_| branch.form != BranchForm::Case) {
                let holds = (position == 0) == (branch.form == BranchForm::If);
                entering.take(|group| group.exit == Exit::Saved(holds != success.holds_on_success));
            }
            before = before.or(self.after(entering.absorbing(&[]), node, ops));
        }
        before
    }

    fn guard(&mut self, node: NodeId, guard: &'a Guard) -> Paths<'a> {
        let program = self.program;
        let mut body = self.list(node, &guard.ops);
        let (anywhere, mut handled) = (body.may(), Paths::default());
        for clause in &guard.clauses {
            let takes = |class: Name| clause.classes.iter().any(|&listed| is_rescued_by(program, class, listed));
            let mut taken = body.take(|group| matches!(group.exit, Exit::Raise(Some(class)) if takes(class)));
            let is_open = clause.classes.iter().any(|&class| may_come_unseen(program, class));
            let has_unknown_source =
                anywhere.may.contains(YIELDED) || body.0.iter().any(|group| group.exit == Exit::Raise(None));
            if is_open || has_unknown_source || taken.0.is_empty() {
                taken.add(Group {
                    exit: Exit::Raise(clause.classes.first().copied()),
                    response: None,
                    sent: anywhere.clone(),
                });
            }
            self.caught.push(taken.0.iter().map(|group| group.exit).collect());
            handled =
                handled.or(self.after(taken.map(|group| Group { exit: Exit::Onward, ..group }), node, &clause.ops));
            self.caught.pop();
        }
        let (paths, ensure) = (self.after(body, node, &guard.otherwise).or(handled), self.list(node, &guard.ensure));
        if ensure.is_idle() {
            return paths;
        }
        let ensured = |group: Group<'a>| {
            let exit = group.exit;
            let paths = Paths([Group { exit: Exit::Onward, ..group }].into()).then(&ensure);
            paths.map(|group| if group.goes_on() { Group { exit, ..group } } else { group })
        };
        paths.0.into_iter().map(ensured).fold(Paths::default(), Paths::or)
    }
}

/// What waits for the commit is never sent by a path that leaves the transaction in any other way than at its end.
pub(super) fn in_transaction(paths: Paths) -> Paths {
    paths.map(|mut group| {
        if !group.goes_on() {
            group.sent.on_commit.clear();
        }
        group
    })
}

/// For code that runs any number of times. An earlier round may have sent anything that the code can.
pub(super) fn repeated(paths: Paths) -> Paths {
    if paths.is_idle() { paths } else { Paths::one(Exit::Onward, paths.may()).then(&paths.optional()) }
}
