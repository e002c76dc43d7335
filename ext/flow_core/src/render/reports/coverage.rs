//! How well an app is understood.

use super::{Item, Page, placed, some_of, write};
use crate::Name;
use crate::document::coverage::{Calls, Coverage, Gem, TypeHint, Use};
use crate::render::Format;
use crate::render::text::count;

/// JSON has them all.
const MOST_LISTED: usize = 12;

pub fn coverage(report: &Coverage, format: Format) -> String {
    write(report, format, || {
        let Calls { certain, guessed, not_followed } = report.calls;
        let all = certain + guessed + not_followed;
        let share =
            |(part, word): (usize, &str)| format!("{:.1}% {word} ({part})", 100.0 * part as f64 / all.max(1) as f64);
        let shares = [(certain, "certain"), (guessed, "guessed"), (not_followed, "not followed")].map(share);
        let mut sections = vec![
            Item::new("Gems that are not modelled", gems(report.gems.as_deref())),
            Item::new("Calls into them", uses(&report.constants)),
            Item::new("Macros that are not modelled", uses(&report.macros)),
            Item::new("Modules that are mixed in and were not read", uses(&report.mixins)),
            Item::new(
                "Hints for `types` in .codebase_index_flow.yml. Check each class, and name the others.",
                report.hints.iter().map(hint),
            ),
        ];
        sections.retain(|section| !section.children.is_empty());
        Page {
            title: format!("{} into the app's code: {}", count(all, "call"), shares.join(", ")),
            sections,
            notes: vec![],
        }
    })
}

fn gems(gems: Option<&[Gem]>) -> Vec<String> {
    let Some(gems) = gems else {
        return vec!["The app has no lockfile, so its gems are told from the names that it uses.".into()];
    };
    let (called, others): (Vec<&Gem>, Vec<_>) = gems.iter().partition(|gem| gem.calls > 0);
    let called = called.iter().map(|gem| format!("{}: {}", gem.name, count(gem.calls, "call")));
    let others = (!others.is_empty())
        .then(|| format!("not seen to be called: {}", some_of(others.iter().map(|gem| gem.name.to_string()))));
    listed(called.collect()).into_iter().chain(others).collect()
}

fn uses(uses: &[Use]) -> Vec<String> {
    listed(uses.iter().map(|it| placed(&format!("{}: {}", it.name, count(it.count, "place")), it.position)).collect())
}

fn listed(lines: Vec<String>) -> Vec<String> {
    crate::render::text::some_of(lines, MOST_LISTED)
}

fn hint(TypeHint { key, class, calls, position }: &TypeHint) -> String {
    let class = class.map_or("ItsClass", Name::as_str);
    placed(&format!("\"{key}\": {class}  # {}", count(*calls, "call")), *position)
}
