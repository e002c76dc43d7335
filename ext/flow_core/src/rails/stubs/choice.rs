//! Which stubs an app gets: those of the gems in its lockfile, and its own.

use std::sync::{Arc, LazyLock};

use include_dir::{Dir, include_dir};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::Name;
use crate::name::Pattern;
use crate::source::{Lockfile, STUB_FOLDER};
use crate::syntax::{File, Kind};

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/stubs");

/// The path of a built-in stub starts with this, which no file of an app does.
const BUILT_IN: &str = "<stub>/";

/// A stub's first comment lines, such as `# gem: devise`, say when it is loaded.
struct Header {
    gems: Vec<Pattern>,
    /// Names of macros and constants, any of which shows that an app with no lockfile uses the gem.
    signs: Vec<Name>,
}

impl Header {
    fn of(code: &[u8]) -> Self {
        let text = String::from_utf8_lossy(code);
        let words = |key: &'static str| {
            text.lines().filter_map(move |line| line.strip_prefix(key)).flat_map(str::split_whitespace)
        };
        Self { gems: words("# gem:").map(Pattern::new).collect(), signs: words("# signs:").map(Name::new).collect() }
    }

    fn names(&self, gem: &str) -> bool {
        self.gems.iter().any(|pattern| pattern.matches(gem))
    }
}

static HEADERS: LazyLock<Vec<(&str, &[u8], Header)>> = LazyLock::new(|| {
    let files = FOLDER.files().filter_map(|file| Some((file.path().to_str()?, file.contents())));
    files.map(|(name, code)| (name, code, Header::of(code))).collect()
});

pub fn is_own_stub(path: &str) -> bool {
    path.strip_prefix(STUB_FOLDER).is_some_and(|rest| rest.starts_with('/'))
}

/// The path and the code of each built-in stub that the app needs. One of its own by the same name takes the place.
pub fn built_in_stubs(files: &[Arc<File>], lockfile: Option<&Lockfile>) -> Vec<(Name, Arc<[u8]>)> {
    let used = if lockfile.is_none() { signs_in(files) } else { FxHashSet::default() };
    let is_needed = |header: &Header| match lockfile {
        Some(lockfile) => lockfile.gems.keys().any(|gem| header.names(gem)),
        None => header.signs.iter().any(|sign| used.contains(sign)),
    };
    let own: Vec<_> =
        files.iter().filter(|file| file.is_stub).filter_map(|it| it.path.as_str().rsplit('/').next()).collect();
    let chosen = HEADERS.iter().filter(|(name, _, header)| is_needed(header) && !own.contains(name));
    chosen.map(|&(name, code, _)| (format!("{BUILT_IN}{name}").into(), code.into())).collect()
}

/// Whether one of these files is a stub that says it stands for the gem.
pub fn has_stub_for<'a>(mut files: impl Iterator<Item = &'a File>, gem: &str) -> bool {
    files.any(|file| file.is_stub && Header::of(&file.bytes).names(gem))
}

/// A sign that the app defines itself is no gem's.
fn signs_in(files: &[Arc<File>]) -> FxHashSet<Name> {
    let signs: FxHashSet<Name> = HEADERS.iter().flat_map(|(.., header)| &header.signs).copied().collect();
    let of_file = |file: &Arc<File>| {
        let mut found = vec![];
        file.root.walk(&mut |node| match &node.kind {
            Kind::Call(call) if signs.contains(&call.name) => found.push((call.name, true)),
            Kind::Const(constant) if constant.parent.is_none() && signs.contains(&constant.name) => {
                found.push((constant.name, true));
            }
            Kind::Def(def) if signs.contains(&def.name) => found.push((def.name, false)),
            _ => {}
        });
        found
    };
    let found: FxHashSet<_> = files.par_iter().filter(|file| !file.is_stub).flat_map_iter(of_file).collect();
    signs.into_iter().filter(|&sign| found.contains(&(sign, true)) && !found.contains(&(sign, false))).collect()
}
