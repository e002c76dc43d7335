//! The gems that the app's lockfile holds.

use std::collections::BTreeMap;

use super::Sources;
use super::tree::skipped;
use crate::Name;

const LOCKFILES: [&str; 2] = ["Gemfile.lock", "gems.locked"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lockfile {
    /// Each gem with the first two numbers of its version.
    pub gems: BTreeMap<Name, (u32, u32)>,
    /// Those that the Gemfile itself names.
    pub direct: Vec<Name>,
}

impl Sources {
    pub(super) fn read_lockfile(&mut self) {
        let found =
            LOCKFILES.iter().find_map(|&name| Some((name, self.tree.read_named(name.into(), &mut self.stamps)?)));
        match found {
            Some((_, Ok(bytes))) => {
                let text = String::from_utf8_lossy(&bytes);
                let listed = text
                    .lines()
                    .skip_while(|line| *line != "DEPENDENCIES")
                    .skip(1)
                    .map_while(|line| line.strip_prefix("  "));
                let direct = listed.filter_map(|line| line.split([' ', '!']).next()).map(Name::new).collect();
                self.lockfile = Some(Lockfile { gems: text.lines().filter_map(locked_gem).collect(), direct });
            }
            Some((name, Err(cause))) => self.diagnostics.push(skipped(name.into(), cause)),
            None => {}
        }
        // Not every app has the `rails` gem itself.
        self.rails_version = self.lockfile.as_ref().and_then(|it| it.gems.get(&"railties".into()).copied());
    }
}

/// A locked gem is indented by four spaces, and what it depends on by six.
fn locked_gem(line: &str) -> Option<(Name, (u32, u32))> {
    let (name, version) = line.strip_prefix("    ").filter(|rest| !rest.starts_with(' '))?.split_once(" (")?;
    let mut numbers = version.split(['.', ')', '-']).map(str::parse);
    Some((name.into(), (numbers.next()?.ok()?, numbers.next().and_then(Result::ok).unwrap_or(0))))
}
