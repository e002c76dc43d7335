//! Lays an outline's nodes out as lines of styled text, joining a chain of only children into one line.

use super::outline::{Folded, Kind, Node, Place};
use super::text::{clip, clip_middle, is_marked, marked, one_line, width};
use crate::document::EffectKind;

/// The least room for a node's text, however far it is indented.
const MIN_ROOM: usize = 40;

/// A chain is not joined when that would leave a fold's effects less room than this.
const DIGEST_ROOM: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Faint,
    Guard,
    Guess,
    Gap,
    Write,
    Send,
    Answer,
}

impl Style {
    pub fn of(node: &Node) -> Self {
        match node.kind {
            _ if node.guess => Self::Guess,
            Kind::Call => Self::Plain,
            Kind::Effect(EffectKind::Write | EffectKind::Lock | EffectKind::Cache) | Kind::Transaction => Self::Write,
            Kind::Effect(EffectKind::Response) | Kind::Exit => Self::Answer,
            Kind::Effect(_) => Self::Send,
            Kind::Branch | Kind::OtherBranch | Kind::Loop | Kind::Block => Self::Guard,
            Kind::Gap => Self::Gap,
            Kind::Note => Self::Faint,
        }
    }
}

#[derive(Debug, Default)]
pub struct Line {
    /// The branches of the tree to the left of the text.
    pub indent: String,
    pub spans: Vec<(Style, String)>,
    pub place: Option<Place>,
}

impl Line {
    pub fn width(&self) -> usize {
        width(&self.indent) + self.spans.iter().map(|(_, text)| width(text)).sum::<usize>()
    }

    pub fn text(&self) -> String {
        self.spans.iter().map(|(_, text)| text.as_str()).collect()
    }

    pub fn has_guess(&self) -> bool {
        self.spans.iter().any(|(style, _)| *style == Style::Guess)
    }

    /// Cuts it to `limit` characters. Of an indent that would leave too little room, the outer part goes.
    pub fn cut(&mut self, limit: usize) {
        let excess = self.width().saturating_sub(limit);
        if excess == 0 {
            return;
        }
        if width(&self.indent) > limit / 2 {
            self.indent = clip_middle(&self.indent, limit / 2);
        }
        // The longest part gives way, so that a count at the end stays.
        while self.width() > limit {
            let excess = self.width() - limit;
            let Some((_, text)) =
                self.spans.iter_mut().max_by_key(|(_, text)| width(text)).filter(|(_, text)| !text.is_empty())
            else {
                return;
            };
            *text = clip(text, width(text).saturating_sub(excess).max(width(text) / 2));
        }
    }

    fn push(&mut self, style: Style, text: impl Into<String>) {
        self.spans.push((style, text.into()));
    }
}

/// `nodes` in lines of about `limit` characters.
pub fn lay_out(nodes: &[Node], limit: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    nodes.iter().for_each(|node| add(node, "", "", limit, &mut lines));
    lines
}

/// `first` is the indent of the node's own line, and `rest` that of the lines under it.
fn add(mut node: &Node, first: &str, rest: &str, limit: usize, lines: &mut Vec<Line>) {
    let limit_here = limit.max(width(first) + MIN_ROOM);
    let mut line = Line { indent: first.to_owned(), ..Line::default() };
    loop {
        let room = limit_here.saturating_sub(line.width());
        line.push(Style::of(node), clip(&head(node), room));
        line.place = node.place.or(line.place);
        match node.children.as_slice() {
            [child] if node.items.is_empty() && line.width() + 3 + needs(child) <= limit_here => {
                line.push(Style::Faint, separator(node));
                node = child;
            }
            _ => break,
        }
    }
    add_tail(node, &mut line, limit_here);
    for (position, item) in node.items.iter().enumerate() {
        let item = one_line(item);
        if line.width() > width(&line.indent) && line.width() + 3 + width(&item) > limit_here {
            lines.push(std::mem::replace(
                &mut line,
                Line {
                    indent: format!("{rest}{} ", if node.children.is_empty() { ' ' } else { '│' }),
                    ..Line::default()
                },
            ));
        } else if position > 0 || !node.text.is_empty() {
            line.push(Style::Faint, if position > 0 { " · " } else { " " });
        }
        line.push(if is_marked(&item) { Style::Guess } else { Style::of(node) }, item);
    }
    lines.push(line);
    for (position, child) in node.children.iter().enumerate() {
        let (branch, trunk) = if position + 1 == node.children.len() { ("└ ", "  ") } else { ("├ ", "│ ") };
        add(child, &format!("{rest}{branch}"), &format!("{rest}{trunk}"), limit, lines);
    }
}

/// `after_save: ~notify`.
pub fn head(node: &Node) -> String {
    let text = marked(&node.text, node.guess);
    one_line(&node.hook.map_or_else(|| text.clone(), |hook| format!("{hook}: {text}")))
}

/// The head and the items, for a format that does not wrap them.
pub fn sentence(node: &Node) -> String {
    one_line(&format!("{} {}", head(node), node.items.join(" · ")))
}

fn separator(parent: &Node) -> &'static str {
    match parent.kind {
        Kind::Call | Kind::Effect(_) => " › ",
        _ => ": ",
    }
}

/// The room that a node needs to stand at the end of another's line.
fn needs(node: &Node) -> usize {
    width(&sentence(node)) + if node.fold.is_some() { DIGEST_ROOM } else { 0 }
}

/// The aside and what is folded, as far as there is room. The count of what is folded is never cut.
fn add_tail(node: &Node, line: &mut Line, limit: usize) {
    let reserved = if node.fold.is_some() { DIGEST_ROOM } else { 0 };
    let room = limit.saturating_sub(line.width() + reserved + 2);
    let aside = one_line(&node.aside);
    // Why a call was not followed is always said.
    if !aside.is_empty() && (width(&aside) <= room || node.kind == Kind::Gap) {
        line.push(Style::Faint, format!("  {aside}"));
    }
    let Some(fold) = &node.fold else { return };
    let note = match fold.why {
        Folded::Repeat => " [as above]".to_owned(),
        _ if fold.digest.steps == 0 => " [below]".to_owned(),
        _ => format!(" [+{}]", fold.digest.steps),
    };
    let effects = &fold.digest.effects;
    let arrow = if node.kind == Kind::Effect(EffectKind::Enqueue) { " ⇒ later " } else { " ⇒ " };
    let mut shown = 0;
    for effect in effects {
        let effect = one_line(effect);
        let counted = if shown + 1 < effects.len() { 9 } else { 0 };
        if shown > 0 && line.width() + 2 + width(&effect) + counted + width(&note) > limit {
            break;
        }
        line.push(Style::Faint, if shown == 0 { arrow } else { ", " });
        line.push(if is_marked(&effect) { Style::Guess } else { Style::Plain }, clip(&effect, DIGEST_ROOM + 8));
        shown += 1;
    }
    if shown < effects.len() {
        line.push(Style::Faint, format!(", {} more", effects.len() - shown));
    }
    line.push(Style::Faint, note);
}
