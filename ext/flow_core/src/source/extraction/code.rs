//! Gets a file's own text back from a unit's `source_code`, to which the extractor added comments and blank lines.

use serde::Deserialize;

use super::unit::Record;
use crate::source::tree::MAX_RUBY_BYTES;

/// The text with each line where it is in the file.
pub fn original(record: &Record, code: &str) -> String {
    let lines: Vec<&str> = code.lines().collect();
    let runs = record.metadata.as_ref().and_then(|metadata| Vec::deserialize(&metadata.source_line_map).ok());
    let lines = runs.and_then(|runs| by_line_map(&lines, &runs));
    lines.unwrap_or_else(|| by_markers(code, record.unit_type == "controller")).join("\n") + "\n"
}

/// Each run is where it starts in `lines`, where it starts in the file, and its length.
fn by_line_map<'a>(lines: &[&'a str], runs: &[[usize; 3]]) -> Option<Vec<&'a str>> {
    let mut file = Vec::new();
    for &[start, start_in_file, length] in runs {
        let gap = start_in_file.checked_sub(file.len() + 1).filter(|_| start_in_file as u64 <= MAX_RUBY_BYTES)?;
        file.extend(std::iter::repeat_n("", gap));
        file.extend(lines.get(start.checked_sub(1)?..)?.iter().take(length));
    }
    (!file.is_empty()).then_some(file)
}

fn by_markers(code: &str, is_controller: bool) -> Vec<&str> {
    let mut lines = code.lines().peekable();
    // The annotate gem starts a file in the same way, but goes on with `# Table name:`.
    let has_schema = code.starts_with("# == Schema Information\n#\n# Table: ");
    // A controller has two banners, and the blank line after each even when the banner is left out.
    for _ in 0..if is_controller { 2 } else { 1 } {
        let has_banner = has_schema || lines.peek().is_some_and(|line| line.starts_with("# ╔"));
        while has_banner && lines.next_if(|line| line.starts_with('#')).is_some() {}
        lines.next_if(|line| line.is_empty() && (has_banner || is_controller));
    }
    let mut file: Vec<&str> = Vec::new();
    while let Some(line) = lines.next() {
        if line.trim_start().starts_with("# ┌") && lines.peek().is_some_and(|next| next.contains("│ Included from: "))
        {
            file.pop_if(|last| last.is_empty());
            while lines.next_if(|line| !line.is_empty()).is_some() {}
            lines.next();
        } else {
            file.push(line);
        }
    }
    file
}

/// The lines that are neither blank nor comments: all that a unit and its file must have in common.
pub fn significant_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(|line| line.trim_start_matches('\u{feff}').trim_ascii());
    lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
}
