//! Blanks out the runs of characters that take Prism quadratic time, since a parse cannot be cancelled.

use std::borrow::Cow;

/// Bytes are looked at in blocks, which costs next to nothing. Any run of twice a block's length fills one.
const SLOW_RUNS: [(usize, &[u8]); 2] = [(1024, b"!~-+not \t"), (8192, b"0123456789_")];

/// The bytes to parse, each in its old place, and the offset of the first that was blanked.
pub(super) fn blank_slow_runs(bytes: &[u8]) -> (Cow<'_, [u8]>, Option<u32>) {
    let (mut parsed, mut first) = (Cow::Borrowed(bytes), None);
    for (length, members) in SLOW_RUNS {
        let is_slow = |block: &[u8]| block.iter().all(|byte| members.contains(byte)) && !block.trim_ascii().is_empty();
        for (index, _) in bytes.chunks_exact(length).enumerate().filter(|(_, block)| is_slow(block)) {
            parsed.to_mut()[index * length..][..length].fill(b' ');
            first.get_or_insert((index * length) as u32);
        }
    }
    (parsed, first)
}
