//! The code that no entry point reaches.

use super::{Item, Page, placed, write};
use crate::document::lookups::{Leftover, LeftoverKind, Unused};
use crate::render::Format;

/// Without `all`, what may still be used is only counted.
pub fn unused(report: &Unused, format: Format, all: bool) -> String {
    write(report, format, || {
        let line = |it: &Leftover| {
            if it.kind == LeftoverKind::Template { it.name.to_string() } else { placed(&it.name, it.position) }
        };
        let section =
            |label: &str, some: &[Leftover]| Item::new(format!("{label} ({})", some.len()), some.iter().map(line));
        let mut sections: Vec<_> =
            report.unused.chunk_by(|a, b| a.kind == b.kind).map(|some| section(heading(some[0].kind), some)).collect();
        let mut notes = vec![];
        for (label, some) in [
            ("Not reached, but code that runs has the name", &report.named),
            ("Not reached, but Ruby, Rails or a gem may call it", &report.called_from_outside),
        ] {
            match some.len() {
                0 => {}
                _ if all => sections.push(section(label, some)),
                count => notes.push(format!("{label}: {count} more, which --all lists.")),
            }
        }
        notes.push("Not searched: tests, the console and other apps.".into());
        Page {
            title: format!(
                "{} unused; entry points reach {} of the {} methods under app/",
                report.unused.len(),
                report.reached,
                report.methods
            ),
            sections,
            notes,
        }
    })
}

fn heading(kind: LeftoverKind) -> &'static str {
    match kind {
        LeftoverKind::Action => "Public methods of controllers that no route or call leads to",
        LeftoverKind::Job => "Jobs that nothing enqueues",
        LeftoverKind::Template => "Templates that nothing renders",
        LeftoverKind::Method => "Methods that nothing calls",
    }
}
