//! The version of Rails that the app's Gemfile.lock holds.

use super::Sources;
use super::tree::skipped;

const LOCKFILE: &str = "Gemfile.lock";

impl Sources {
    pub(super) fn read_lockfile(&mut self) {
        match self.tree.read_named(LOCKFILE.into(), &mut self.stamps) {
            Some(Ok(bytes)) => self.rails_version = String::from_utf8_lossy(&bytes).lines().find_map(rails_version),
            Some(Err(cause)) => self.diagnostics.push(skipped(LOCKFILE.into(), cause)),
            None => {}
        }
    }
}

/// A locked gem is indented by four spaces, and what it depends on by six. Not every app has the `rails` gem itself.
fn rails_version(line: &str) -> Option<(u32, u32)> {
    let mut numbers = line.strip_prefix("    railties (")?.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}
