//! Drops the lines of a flow that say least, where even its first level does not fit.

use rustc_hash::FxHashMap;

use super::ends::phrase;
use super::node::{Fold, Folded, Kind, Node};
use crate::document::EffectKind;
use crate::render::graph::Graph;

/// As the position of an effect among the flow's deeds, so that the greater is dropped first.
const RESPONSE: usize = 12;
const UNLISTED: usize = 1_000;
const NO_EFFECT: usize = 2_000;

pub struct Trimmer<'a> {
    graph: &'a Graph<'a>,
    ranks: FxHashMap<String, usize>,
    pub dropped: usize,
}

impl<'a> Trimmer<'a> {
    pub fn new(graph: &'a Graph<'a>) -> Self {
        let deeds = graph.document.summary.iter().flat_map(|summary| &summary.deeds);
        Self { graph, ranks: deeds.map(phrase).zip(0..).collect(), dropped: 0 }
    }

    /// Drops up to `count` leaves. False if there is none to drop.
    pub fn drop_least(&mut self, nodes: &mut Vec<Node>, count: usize) -> bool {
        let mut leaves = vec![];
        self.list_leaves(nodes, 0, &mut FxHashMap::default(), &mut leaves);
        if leaves.len() <= 1 {
            return false;
        }
        let mut order: Vec<usize> = (0..leaves.len()).collect();
        order.sort_by_key(|&leaf| std::cmp::Reverse((leaves[leaf], leaf)));
        order.truncate(count.clamp(1, leaves.len() - 1));
        self.dropped += order.len();
        self.remove(nodes, &order, &mut 0);
        true
    }

    /// An effect that an earlier line has shown weighs less each time.
    fn list_leaves(
        &self,
        nodes: &[Node],
        depth: usize,
        repeats: &mut FxHashMap<usize, usize>,
        leaves: &mut Vec<usize>,
    ) {
        for node in nodes {
            if !node.children.is_empty() {
                self.list_leaves(&node.children, depth + 1, repeats, leaves);
                continue;
            }
            let rank = self.rank(node);
            let earlier = repeats.entry(rank).and_modify(|count| *count += 1).or_default();
            leaves.push(rank + depth + *earlier * RESPONSE);
        }
    }

    fn rank(&self, node: &Node) -> usize {
        let of = |effect: &str| {
            self.ranks
                .get(effect.trim_start_matches('~').split('(').next().unwrap_or_default().trim())
                .copied()
                .unwrap_or(UNLISTED)
        };
        match node.kind {
            Kind::Effect(EffectKind::Response) => RESPONSE,
            Kind::Effect(_) => of(&node.text),
            _ => node
                .fold
                .iter()
                .flat_map(|fold| &fold.digest.effects)
                .map(|effect| of(effect))
                .min()
                .unwrap_or(NO_EFFECT),
        }
    }

    fn remove(&self, nodes: &mut Vec<Node>, leaves: &[usize], next: &mut usize) {
        let mut dropped: Option<String> = None;
        nodes.retain_mut(|node| {
            let stays = if node.children.is_empty() {
                *next += 1;
                !leaves.contains(&(*next - 1))
            } else {
                self.remove(&mut node.children, leaves, next);
                !node.children.is_empty() || self.fold(node)
            };
            // An `else` must not seem to belong to an earlier branch.
            if let Some(earlier) = dropped.take().filter(|_| node.kind == Kind::OtherBranch && stays) {
                let opposite = [("if ", "unless "), ("unless ", "if ")]
                    .iter()
                    .find_map(|(word, other)| Some(format!("{other}{}", earlier.strip_prefix(word)?)));
                node.text = opposite
                    .filter(|_| node.text == "else")
                    .unwrap_or_else(|| node.text.replacen("else", "in another case", 1));
                node.kind = Kind::Branch;
            }
            dropped = (!stays).then(|| node.text.clone());
            stays
        });
    }

    /// Closes a call that has lost all its lines. False for any other node.
    fn fold(&self, node: &mut Node) -> bool {
        node.fold =
            node.step.map(|step| Fold { steps: vec![step], digest: self.graph.digest(&[step]), why: Folded::Aside });
        node.fold.is_some()
    }
}
