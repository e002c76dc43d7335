//! Builds Ruby from pieces of a template, each on the line that it has there.

pub(super) struct Ruby<'a> {
    source: &'a str,
    text: String,
    /// The line breaks of the source before this offset have been written.
    reached: usize,
    /// What must wait for the next line, since this one may end in a comment.
    pending: String,
}

impl<'a> Ruby<'a> {
    pub fn new(source: &'a str, start: String) -> Self {
        Self { source, text: start, reached: 0, pending: String::new() }
    }

    /// `code` is a slice of the source that lies after every earlier one.
    pub fn put(&mut self, before: &str, code: &'a str, after: &str) {
        let start = code.as_ptr().addr() - self.source.as_ptr().addr();
        self.text.extend(self.source[self.reached.min(start)..start].matches('\n'));
        self.reached = self.reached.max(start + code.len());
        self.text.extend([&std::mem::take(&mut self.pending), before, code, after]);
    }

    pub fn put_on_next_line(&mut self, code: &str) {
        self.pending.push_str(code);
    }

    /// A value that is shown is asked for its `to_s`, as one in a string is.
    pub fn show(&mut self, code: &'a str) {
        self.put("\"#{", code, "}\";");
    }

    /// Shows each `#{}` of the text.
    pub fn interpolations(&mut self, mut text: &'a str) {
        while let Some((before, inner)) = text.split_once("#{") {
            let is_escaped = (before.len() - before.trim_end_matches('\\').len()) % 2 == 1;
            text = inner;
            if let Some((code, after)) = until_closed(inner, ['{', '}']).filter(|_| !is_escaped) {
                // Slim writes `#{{html}}` for a value that is not escaped.
                self.show(code.strip_prefix('{').and_then(|code| code.strip_suffix('}')).unwrap_or(code));
                text = after;
            }
        }
    }

    pub fn finish(self, end: &str) -> String {
        let breaks: String = self.source[self.reached..].trim_end().matches('\n').collect();
        format!("{}{breaks}\n{}{end}", self.text, self.pending)
    }
}

/// Splits text that follows an opening bracket at the one that closes it.
pub(super) fn until_closed(text: &str, [open, close]: [char; 2]) -> Option<(&str, &str)> {
    let mut depth = 1;
    for (index, bracket) in text.match_indices([open, close]) {
        depth += if bracket.starts_with(open) { 1 } else { -1 };
        if depth == 0 {
            return Some((&text[..index], &text[index + 1..]));
        }
    }
    None
}

/// Splits text that follows an opening quote at the one that closes it.
pub(super) fn until_quote(text: &str, quote: char) -> Option<(&str, &str)> {
    let mut rest = text;
    loop {
        rest = &rest[rest.find([quote, '\\', '#'])?..];
        if let Some(after) = rest.strip_prefix(quote) {
            return Some((before(text, rest), after));
        }
        let mut letters = rest.chars();
        rest = match (letters.next(), letters.next()) {
            (Some('\\'), _) => letters.as_str(),
            (_, Some('{')) => until_closed(letters.as_str(), ['{', '}'])?.1,
            _ => &rest[1..],
        };
    }
}

/// The part of `text` that stands before its end `rest`.
pub(super) fn before<'a>(text: &'a str, rest: &str) -> &'a str {
    &text[..text.len() - rest.len()]
}
