//! Headings, lists and tables of Markdown. All that is written through here is escaped.

use std::fmt::{Display, Write};

use crate::document::trace::Listing;
use crate::render::markup::escape;
use crate::render::text::join;

#[derive(Default)]
pub(super) struct Page(pub String);

impl Page {
    fn gap(&mut self) {
        self.0.extend((!self.0.is_empty() && !self.0.ends_with("\n\n")).then_some('\n'));
    }

    pub fn heading(&mut self, level: usize, text: &str) {
        self.gap();
        let _ = writeln!(self.0, "{} {}\n", "#".repeat(level), escape(text));
    }

    /// `text` starts with a word, so that it cannot open another kind of block.
    pub fn paragraph(&mut self, text: &str) {
        self.gap();
        let _ = writeln!(self.0, "{}\n", escape(text));
    }

    pub fn item(&mut self, text: &str) {
        let _ = writeln!(self.0, "- {}", escape(text));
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
        let _ = writeln!(self.0, "| {} |\n|{}", titles.join(" | "), "---|".repeat(N));
        for row in rows {
            let _ = writeln!(self.0, "| {} |", join(row.iter().map(|cell| escape(cell)), " | "));
        }
        self.gap();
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
