//! A flow as a Mermaid sequence diagram: who calls whom, inside which branches and transactions.

use std::fmt::Write;

use indexmap::IndexSet;

use super::graph::Graph;
use super::lines::{head, sentence};
use super::markup::label;
use super::outline::{Folded, Kind, Node, Outline};
use super::text::{GUESS_NOTE, count, is_marked, some_of, title};
use super::{Detail, Options};
use crate::document::{Document, EffectKind};

/// Mermaid refuses a longer diagram unless its `maxTextSize` is raised. It counts UTF-16 units, never more than bytes.
pub(super) const MAX_TEXT_SIZE: usize = 50_000;

/// Room kept for closing the blocks that are open when a diagram is cut, and for declaring who takes part.
const RESERVE: usize = 4_000;

/// A diagram that is folded to fit has about this many lines.
const READABLE_LINES: usize = 90;

pub fn render(document: &Document, options: &Options) -> String {
    let graph = Graph::new(document, options.detail);
    let lines = READABLE_LINES * (1 + options.expand.len());
    let outline = Outline::new(&graph, options, |outline| Diagram::of(&graph, outline).body.lines().count() <= lines);
    let diagram = Diagram::of(&graph, &outline);

    let mut out = format!("sequenceDiagram\n{}{}", diagram.declarations, diagram.body);
    let mut notes =
        Vec::from_iter((diagram.cut > 0).then(|| format!("{} cut to fit Mermaid's limit", count(diagram.cut, "part"))));
    if outline.hidden_steps > 0 && options.detail != Detail::All {
        notes.push(format!("{} not shown", count(outline.hidden_steps, "step")));
    }
    notes.extend(diagram.guesses.then(|| GUESS_NOTE.to_owned()));
    if !notes.is_empty() {
        let _ = writeln!(out, "  Note over P0,P1: {}", label(&notes.join(". ")));
    }
    out
}

struct Diagram<'a> {
    graph: &'a Graph<'a>,
    participants: IndexSet<String>,
    declarations: String,
    body: String,
    /// The number of nodes left out for size, each with all that is under it.
    cut: usize,
    guesses: bool,
}

const CLIENT: usize = 0;

impl<'a> Diagram<'a> {
    fn of(graph: &'a Graph<'a>, outline: &Outline) -> Self {
        let (declarations, body) = (String::new(), String::new());
        let mut diagram = Self { graph, participants: IndexSet::new(), declarations, body, cut: 0, guesses: false };
        let document = graph.document;
        diagram.participant(if document.route.is_some() { "(client)" } else { "(caller)" });
        let entry = diagram.participant(if document.steps.is_empty() { "(app)" } else { class_of(graph, 0) });
        diagram.line(1, &format!("P{CLIENT}->>P{entry}"), &title(document));
        for section in &outline.sections {
            match section.label {
                "Gates" | "Flow" | "After" | "Step" => diagram.nodes(&section.nodes, entry, 1),
                "Rescues" => {
                    let handlers = Node { children: section.nodes.clone(), ..Node::new(Kind::Branch, "rescue_from") };
                    diagram.nodes(&[handlers], entry, 1);
                }
                "Ends" | "Does" => Node::walk(&section.nodes, &mut |node| {
                    diagram.line(1, &format!("Note over P{CLIENT},P{entry}"), &sentence(node))
                }),
                _ => {}
            }
        }
        diagram
    }

    fn participant(&mut self, name: &str) -> usize {
        let (number, new) = self.participants.insert_full(name.to_owned());
        if new {
            let _ = writeln!(self.declarations, "  participant P{number} as {}", label(name));
        }
        number
    }

    fn line(&mut self, depth: usize, start: &str, text: &str) {
        let is_message = start.starts_with('P') || start.starts_with("Note");
        let _ = writeln!(self.body, "{}{start}{} {}", indent(depth), if is_message { ":" } else { "" }, label(text));
    }

    fn nodes(&mut self, nodes: &[Node], actor: usize, depth: usize) {
        let mut in_block = false;
        for (position, node) in nodes.iter().enumerate() {
            if self.declarations.len() + self.body.len() + RESERVE + depth * 32 > MAX_TEXT_SIZE {
                self.cut += nodes.len() - position;
                break;
            }
            self.guesses |= node.guess;
            let continues = in_block && node.kind == Kind::OtherBranch;
            if in_block && !continues {
                let _ = writeln!(self.body, "{}end", indent(depth));
            }
            let keyword = match node.kind {
                _ if continues => Some("else"),
                Kind::Branch if nodes.get(position + 1).is_some_and(|next| next.kind == Kind::OtherBranch) => {
                    Some("alt")
                }
                Kind::Branch => Some("opt"),
                Kind::OtherBranch => Some("alt"),
                Kind::Loop => Some("loop"),
                Kind::Transaction => Some("critical"),
                _ => None,
            };
            in_block = keyword.is_some();
            match keyword {
                Some(keyword) => {
                    self.line(depth, keyword, &head(node));
                    if node.children.is_empty() {
                        self.line(depth + 1, &format!("Note over P{actor}"), "no effect found");
                    }
                    self.nodes(&node.children, actor, depth + 1);
                }
                None => self.message(node, actor, depth),
            }
        }
        if in_block {
            let _ = writeln!(self.body, "{}end", indent(depth));
        }
    }

    fn message(&mut self, node: &Node, actor: usize, depth: usize) {
        let callee = node.step.map(|step| class_of(self.graph, step));
        let (arrow, receiver) = match node.kind {
            Kind::Note if node.items.is_empty() => return self.line(depth, &format!("Note over P{actor}"), &node.text),
            Kind::Note => return,
            Kind::Effect(EffectKind::Write | EffectKind::Lock) => ("->>", Some("(database)")),
            Kind::Effect(EffectKind::Enqueue) => {
                ("-)", callee.filter(|_| !node.children.is_empty()).or(Some("(queue)")))
            }
            Kind::Effect(EffectKind::Response) => ("-->>", None),
            Kind::Effect(EffectKind::Cache) => ("->>", Some("(cache)")),
            Kind::Effect(_) => ("->>", Some("(outside)")),
            Kind::Exit | Kind::Gap => ("-x", None),
            _ => ("->>", callee),
        };
        let is_response = node.kind == Kind::Effect(EffectKind::Response);
        let receiver = receiver.map_or(if is_response { CLIENT } else { actor }, |name| self.participant(name));
        self.line(depth, &format!("P{actor}{arrow}P{receiver}"), &sentence(node));

        if let Some(fold) =
            node.fold.as_ref().filter(|fold| fold.why == Folded::Repeat || !fold.digest.effects.is_empty())
        {
            let effects = &fold.digest.effects;
            self.guesses |= effects.iter().take(2).any(|effect| is_marked(effect));
            let text = some_of(effects.iter().cloned(), 2).join(", ");
            let text = match node.kind {
                _ if text.is_empty() => "as above".to_owned(),
                Kind::Effect(EffectKind::Enqueue) => format!("later: {text}"),
                _ => text,
            };
            self.line(depth, &format!("Note over P{receiver}"), &text);
        }
        let inner = callee.filter(|_| !node.children.is_empty()).map_or(actor, |name| self.participant(name));
        self.nodes(&node.children, inner, depth);
    }
}

/// The class that a step runs on.
fn class_of(graph: &Graph, step: usize) -> &'static str {
    graph.id(step).as_str().split(['#', '.']).next().unwrap_or_default()
}

fn indent(depth: usize) -> String {
    "  ".repeat(depth.min(8))
}
