//! Passes a mark up a graph of calls.

/// Sets the flag of every step from which a flagged step can be reached.
pub fn spread(flags: &mut [bool], callers: &[Vec<usize>]) {
    let mut pending: Vec<usize> = (0..flags.len()).filter(|&step| flags[step]).collect();
    while let Some(step) = pending.pop() {
        for &caller in &callers[step] {
            if !std::mem::replace(&mut flags[caller], true) {
                pending.push(caller);
            }
        }
    }
}
