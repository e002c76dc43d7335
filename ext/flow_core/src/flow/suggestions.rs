//! The names nearest to one that was not found.

const MOST_SUGGESTIONS: usize = 5;

/// Such as ` Did you mean A, B?`, or nothing when no name is near.
pub fn nearest(wanted: &str, names: impl IntoIterator<Item = String>) -> String {
    let wanted = wanted.to_lowercase();
    let likeness = |name: &String| {
        let name = name.to_lowercase();
        let short = name.rsplit("::").next().unwrap_or_default();
        strsim::normalized_damerau_levenshtein(&wanted, &name)
            .max(strsim::normalized_damerau_levenshtein(&wanted, short))
    };
    let mut scored: Vec<_> =
        names.into_iter().map(|name| (likeness(&name), name)).filter(|(score, _)| *score > 0.5).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    scored.dedup_by(|a, b| a.1 == b.1);
    let names: Vec<_> = scored.into_iter().take(MOST_SUGGESTIONS).map(|(_, name)| name).collect();
    if names.is_empty() { String::new() } else { format!(" Did you mean {}?", names.join(", ")) }
}
