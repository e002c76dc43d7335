//! What is worth saying about a flow, as a tree of nodes that the tree, context, Mermaid and HTML formats lay out.
//!
//! An outline keeps the paths that lead to an effect. It starts with every call folded, and opens the nearest
//! folds for as long as the format says that the result fits.

mod builder;
mod control;
mod ends;
mod entry;
mod node;
mod reads;
mod summary;
mod trim;
mod wording;

pub use builder::{Builder, View};
use node::Key;
pub use node::{Folded, Kind, Node, Place, Section};
use rustc_hash::{FxHashMap, FxHashSet};
use trim::Trimmer;
pub use wording::reason_text;

use super::graph::Graph;
use super::{Detail, Options};

/// The search for folds that still fit ends after this many that did not.
const MAX_MISSES: usize = 40;

/// Folds are tried in batches of this fraction of those already open, to keep a large budget from taking
/// quadratic time.
const BATCH_DIVISOR: usize = 24;

/// Of a section that is trimmed: it first keeps the one number of ends, and loses them one by one from the other on.
const FEWEST_LEAVES: usize = 8;
const MANY_LEAVES: usize = 30;

pub struct Outline {
    pub sections: Vec<Section>,
    /// The number of steps that are not open.
    pub hidden_steps: usize,
    /// With more room it would show more.
    pub lacks_room: bool,
}

impl Outline {
    /// The outline that `options` asks for. `fits` limits only `Detail::Summary`.
    pub fn new(graph: &Graph, options: &Options, fits: impl Fn(&Self) -> bool) -> Self {
        // Without a summary the document was not searched for effects, so pruning would drop what matters.
        let detail = if graph.document.summary.is_some() { options.detail } else { Detail::All };
        let mut summary = summary::sections(graph, detail, detail != Detail::Summary);
        let mut view = View { detail, opens_services: true, ..View::default() };
        let mut unknown = Vec::new();
        for name in &options.expand {
            let steps = graph.named(name);
            unknown.extend(steps.is_empty().then(|| name.to_string()));
            view.expanded.extend(steps);
        }
        let nodes = Node::list(Kind::Gap, "no such step in this flow (`--detail all` shows them all):", unknown);
        summary.push(Section { label: "Expand", nodes: nodes.into_iter().collect() });

        let mut outline = Self::build(graph, &view, &summary);
        if detail == Detail::Summary && view.expanded.is_empty() && !fits(&outline) {
            return outline.trimmed(graph, fits);
        }
        let mut refused = FxHashSet::default();
        let mut largest_batch = usize::MAX;
        while refused.len() < MAX_MISSES {
            let mut batch = outline.folds(&refused);
            batch.truncate(largest_batch.min(1 + view.open.len() / BATCH_DIVISOR));
            if batch.is_empty() {
                break;
            }
            let mut wider = view.clone();
            wider.open.extend(batch.iter().cloned());
            let attempt = Self::build(graph, &wider, &summary);
            if fits(&attempt) {
                (view, outline) = (wider, attempt);
            } else if batch.len() > 1 {
                largest_batch = batch.len() / 2;
            } else {
                refused.extend(batch);
            }
        }
        Self { lacks_room: !refused.is_empty(), ..outline }
    }

    fn build(graph: &Graph, view: &View, summary: &[Section]) -> Self {
        let mut builder = Builder::new(graph, view);
        let mut sections = builder.entry();
        let mut apart = view.expanded.clone();
        let mut nodes = Vec::new();
        let mut next = 0;
        loop {
            apart.append(&mut builder.postponed);
            let Some(&step) = apart.get(next) else { break };
            next += 1;
            if !builder.shown.contains(&step) {
                let place = Place::of(&graph.document.steps[step]);
                let children = builder.step(step, builder.top(step));
                nodes.push(Node { step: Some(step), place, children, ..Node::new(Kind::Call, &*graph.id(step)) });
            }
        }
        sections.push(Section { label: "Step", nodes });
        sections.extend_from_slice(summary);
        sections.retain(|section| !section.nodes.is_empty());
        Self { sections, hidden_steps: graph.document.steps.len() - builder.shown.len(), lacks_room: true }
    }

    /// Cuts the flow itself, and where that is not enough the filters too.
    fn trimmed(mut self, graph: &Graph, fits: impl Fn(&Self) -> bool) -> Self {
        let mut trimmers = FxHashMap::default();
        for (label, fewest) in
            [("Rescues", 1), ("After", 1), ("Flow", FEWEST_LEAVES), ("Gates", FEWEST_LEAVES), ("Flow", 1)]
        {
            let Some(position) = self.sections.iter().position(|section| section.label == label) else { continue };
            let trimmer = trimmers.entry(label).or_insert_with(|| Trimmer::new(graph));
            while !fits(&self) {
                let (nodes, mut leaves) = (&mut self.sections[position].nodes, 0);
                nodes.pop_if(|_| trimmer.dropped > 0);
                Node::walk(nodes, &mut |node| leaves += usize::from(node.children.is_empty()));
                let has_dropped = leaves > fewest && trimmer.drop_least(nodes, leaves.saturating_sub(MANY_LEAVES) / 2);
                nodes.extend((trimmer.dropped > 0).then(|| {
                    Node::new(Kind::Note, format!("and {} lesser lines: --detail effects shows them", trimmer.dropped))
                }));
                if !has_dropped {
                    break;
                }
            }
        }
        self
    }

    /// The gates and the summary, with nothing open: what stands at the head of a longer page.
    pub fn head(graph: &Graph) -> Vec<Section> {
        let summary = summary::sections(graph, Detail::Summary, true);
        let mut sections = Self::build(graph, &View::default(), &summary).sections;
        sections.retain(|section| section.label != "Flow");
        sections
    }

    /// What could be opened next, the most wanted first.
    fn folds(&self, refused: &FxHashSet<Key>) -> Vec<Key> {
        let mut folds = Vec::new();
        for section in &self.sections {
            Node::walk(&section.nodes, &mut |node| {
                if let Some(fold) = node.fold.as_ref().filter(|fold| !refused.contains(&fold.steps))
                    && let Folded::ForRoom { rank } = fold.why
                    && !node.quiet
                {
                    folds.push((rank, &fold.steps));
                }
            });
        }
        folds.sort_by_key(|&(rank, _)| rank);
        folds.into_iter().map(|(_, steps)| steps.clone()).collect()
    }
}
