//! A template as one Ruby method whose code stands on the template's own lines. The markup is left out.

mod erb;
mod haml;
mod handlers;
mod indented;
mod ruby;
mod slim;

use std::sync::LazyLock;

pub use handlers::{Handler, Handlers, Language};
use regex::Regex;
use ruby::Ruby;

use super::{File, Kind};
use crate::Name;
use crate::document::Diagnostic;

/// The method's first parameter, which holds all of the template's locals.
const LOCALS: &str = "local_assigns";

/// The Ruby of a template, or why there is none.
pub fn translate(bytes: &[u8], handler: &Handler) -> Result<String, &'static str> {
    let text = String::from_utf8_lossy(bytes);
    let source = text.trim_start_matches('\u{feff}');
    let mut ruby = Ruby::new(source, format!("def template({LOCALS}{}); {}", strict_locals(source), handler.before));
    match handler.language {
        Language::Text | Language::Unknown => {}
        _ if source.contains('\0') => {
            return Err("it is binary or UTF-16, which Rails cannot compile; save it as UTF-8");
        }
        Language::Erb => erb::translate(source, &mut ruby),
        Language::Haml => indented::translate(source, &mut ruby, haml::line, "-#"),
        Language::Slim => indented::translate(source, &mut ruby, slim::line, "/"),
        Language::Builder | Language::Jbuilder | Language::Rabl | Language::Ruby => ruby.put("", source, ""),
    }
    Ok(ruby.finish(&format!("{}\nend\n", handler.after)))
}

/// `<%# locals: (title:, size: 1) %>` as further parameters.
fn strict_locals(source: &str) -> String {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)(?:<%-?\s*#|^\s*[-/]?[ \t]*#)\s+locals:\s+\(((?s:.*?))\)\s*(?:-?%>|$)")
            .expect("a valid pattern")
    });
    let found = source.contains("locals:").then(|| COMMENT.captures(source)).flatten();
    let words: Vec<&str> =
        found.iter().filter_map(|it| it.get(1)).flat_map(|it| it.as_str().split_whitespace()).collect();
    if words.is_empty() { String::new() } else { format!(", {}", words.join(" ").trim_end_matches(',')) }
}

impl File {
    /// `ruby` is what `translate` gave. The root is always one `def`, which is empty where nothing could be read.
    pub fn of_template(path: Name, ruby: Result<String, &str>, handler: &Handler) -> Self {
        let unread = |diagnostics| Self {
            diagnostics,
            language: Some(Language::Unknown),
            ..Self::parse(path, format!("def template({LOCALS}); end").as_bytes().into())
        };
        let ruby = match ruby {
            Ok(ruby) => ruby,
            Err(cause) => {
                return unread(vec![Diagnostic::new("skipped_file", format!("Not read: {cause}.")).in_file(path)]);
            }
        };
        let mut file = Self { language: Some(handler.language), ..Self::parse(path, ruby.as_bytes().into()) };
        // A block that is never closed is noticed only past the template's end.
        let last_line = ruby.trim_end_matches("end\n").trim_end().lines().count() as u32;
        for diagnostic in &mut file.diagnostics {
            diagnostic.line = diagnostic.line.map(|line| line.min(last_line));
        }
        match file.root.statements().first().map(|first| &first.kind) {
            _ if handler.may_be_other_language && !file.diagnostics.is_empty() => unread(vec![]),
            Some(Kind::Def(_)) => file,
            _ => unread(file.diagnostics),
        }
    }
}
