//! Headings, lists and tables of Markdown. All that is written through here is escaped.

use std::fmt::{Display, Write};

use crate::document::trace::Listing;
use crate::render::markup::escape;
use crate::render::text::{clip_middle, join};

const CELL_WIDTH: usize = 200;

#[derive(Default)]
pub(super) struct Page {
    pub text: String,
    /// Set where long tables and cells are cut.
    pub most_rows: Option<usize>,
}

impl Page {
    pub fn with_rows(rows: usize) -> Self {
        Self { most_rows: Some(rows), ..Self::default() }
    }

    fn gap(&mut self) {
        self.text.extend((!self.text.is_empty() && !self.text.ends_with("\n\n")).then_some('\n'));
    }

    pub fn heading(&mut self, level: usize, text: &str) {
        self.gap();
        let _ = writeln!(self.text, "{} {}\n", "#".repeat(level), escape(text));
    }

    /// `text` starts with a word, so that it cannot open another kind of block.
    pub fn paragraph(&mut self, text: &str) {
        self.gap();
        let _ = writeln!(self.text, "{}\n", escape(text));
    }

    pub fn item(&mut self, text: &str) {
        let _ = writeln!(self.text, "- {}", escape(text));
    }

    pub fn field(&mut self, title: &str, value: impl Display) {
        self.item(&format!("{title}: {value}"));
    }

    pub fn table<const N: usize>(&mut self, titles: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
        let mut rows = rows.into_iter().peekable();
        if rows.peek().is_none() {
            return;
        }
        self.gap();
        let _ = writeln!(self.text, "| {} |\n|{}", titles.join(" | "), "---|".repeat(N));
        let room = if self.most_rows.is_some() { CELL_WIDTH } else { usize::MAX };
        for row in rows.by_ref().take(self.most_rows.unwrap_or(usize::MAX)) {
            let _ = writeln!(self.text, "| {} |", join(row.iter().map(|cell| escape(&clip_middle(cell, room))), " | "));
        }
        self.gap();
        let rest = rows.count();
        if rest > 0 {
            self.paragraph(&format!("And {rest} more rows, which --detail all shows."));
        }
    }

    pub fn listing<T, const N: usize>(
        &mut self,
        titles: [&str; N],
        listing: &Listing<T>,
        row: impl Fn(&T) -> [String; N],
    ) {
        self.table(titles, listing.rows.iter().map(row));
        self.left_out(listing);
    }

    pub fn left_out<T>(&mut self, listing: &Listing<T>) {
        if listing.total == 0 {
            self.paragraph("None found.");
        } else if listing.left_out() > 0 {
            self.paragraph(&format!("And {} more; a limit of {} shows all.", listing.left_out(), listing.total));
        }
    }
}

pub(super) fn or_none<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    Some(join(items, ", ")).filter(|text| !text.is_empty()).unwrap_or_else(|| "none".to_owned())
}
