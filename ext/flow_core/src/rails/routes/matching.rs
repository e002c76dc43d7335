//! Finds the routes for `VERB /path`, given as a route's pattern or as a URL pasted from a log or a browser.

use std::cmp::Reverse;

use fancy_regex::Regex;

use super::path::{self, FORMAT, Part};
use crate::document::RouteEntry;
use crate::name::is_among;

const VERBS: &str = "GET HEAD POST PUT PATCH DELETE OPTIONS TRACE CONNECT QUERY ANY";

/// None when a route's path does not take the request's; otherwise whether it surely does.
type Fits<'a> = &'a dyn Fn(&RouteEntry) -> Option<bool>;

struct Request {
    verb: String,
    host: Option<String>,
    path: String,
}

/// The routes that may take the request, up to the first that surely does, and with the likeliest first.
/// None when `text` is not a request.
pub fn matching<'a>(routes: &'a [RouteEntry], text: &str) -> Option<Vec<&'a RouteEntry>> {
    let request = Request::parse(text, routes)?;
    let shape = shape(&request.path);
    let is_pattern = shape != request.path;
    let as_pattern = |route: &RouteEntry| (self::shape(&route.path) == shape).then_some(route.requirements.is_empty());
    let attempts: [Fits; 4] = [
        &|route| as_pattern(route).filter(|_| is_pattern && route.path == request.path.as_str()),
        &|route| as_pattern(route).filter(|_| is_pattern),
        &|route| takes_path(route, &request.path, false),
        &|route| takes_path(route, &request.path, true),
    ];
    Some(
        attempts
            .into_iter()
            .map(|fits| request.candidates(routes, fits))
            .find(|found| !found.is_empty())
            .unwrap_or_default(),
    )
}

fn literal_segments(path: &str) -> usize {
    let required = path.split('(').next().unwrap_or_default();
    required.split('/').filter(|segment| !segment.is_empty() && !segment.contains([':', '*'])).count()
}

/// It is drawn under a condition such as `if Rails.env.development?`.
fn needs_another_environment(route: &RouteEntry) -> bool {
    let asks_for_other =
        |test: &str| test.strip_prefix("Rails.env.").is_some_and(|name| name != "production?" && !name.contains(' '));
    route.constraints.iter().any(|constraint| match constraint.split_once(' ') {
        Some(("if", "!Rails.env.production?") | ("unless", "Rails.env.production?")) => true,
        Some(("if", tests)) => tests.split(" || ").all(asks_for_other),
        _ => false,
    })
}

impl Request {
    fn parse(text: &str, routes: &[RouteEntry]) -> Option<Self> {
        let words: Vec<_> = text
            .split_whitespace()
            .map(|word| word.trim_matches(['"', '\'', '`', '“', '”', '<', '>', '[', ']']))
            .collect();
        let is_verb = |word: &str| {
            is_among(VERBS, &word.to_uppercase()) || routes.iter().any(|route| route.verb.eq_ignore_ascii_case(word))
        };
        let (verb, url) = match words[..] {
            // A path by itself could also be `/file.rb:12`.
            [url]
                if (url.starts_with('/') && !url.contains(".rb:") && !url.ends_with(".rb")) || url.contains("://") =>
            {
                ("GET", url)
            }
            _ => words.windows(2).find_map(|pair| {
                // Lograge writes `method=GET path=/orders`.
                let (verb, url) = (pair[0].trim_start_matches("method="), pair[1].trim_start_matches("path="));
                is_verb(verb).then_some((verb, url.trim_matches('"')))
            })?,
        };
        let url = url.split(['?', '#']).next()?;
        let (has_scheme, rest) =
            url.split_once("://").filter(|_| !url.starts_with('/')).map_or((false, url), |(_, rest)| (true, rest));
        let (first, after) = rest.split_once('/').unwrap_or((rest, ""));
        let name = first.rsplit('@').next()?.split(':').next()?;
        let has_host = has_scheme || name == "localhost" || (name.contains('.') && rest.contains('/'));
        let path = path::squeeze(if has_host { after } else { rest });
        let path = path::escape(path.strip_suffix(FORMAT).unwrap_or(&path), b"%{}");
        Some(Self {
            verb: verb.to_uppercase(),
            host: has_host.then(|| name.to_lowercase()),
            path: uppercase_escapes(&path),
        })
    }

    fn candidates<'a>(&self, routes: &'a [RouteEntry], fits: Fits) -> Vec<&'a RouteEntry> {
        let mut found = Vec::new();
        for route in routes.iter().filter(|route| self.has_verb(&route.verb)) {
            let Some(surely) = fits(route) else { continue };
            let outcomes: Vec<_> = route.constraints.iter().map(|constraint| self.satisfies(constraint)).collect();
            if !outcomes.contains(&Some(false)) {
                found.push(route);
                // A mounted app may pass the request on.
                if surely && !outcomes.contains(&None) && !(route.prefix && route.mount.is_some()) && self.verb != "ANY"
                {
                    break;
                }
            }
        }
        // The URL cannot decide among these, so the likeliest comes first. A mount that passes it on stays ahead.
        let offered = found.iter().take_while(|route| route.prefix && route.mount.is_some()).count();
        found[offered..]
            .sort_by_key(|route| (needs_another_environment(route), Reverse(literal_segments(&route.path))));
        found
    }

    fn has_verb(&self, verb: &str) -> bool {
        verb == self.verb || verb == "ANY" || self.verb == "ANY" || (self.verb == "HEAD" && verb == "GET")
    }

    /// None when it cannot be told from the URL.
    fn satisfies(&self, constraint: &str) -> Option<bool> {
        let host = self.host.as_ref()?;
        if let Some(pattern) = constraint.strip_prefix("host: /").and_then(|rest| rest.strip_suffix('/')) {
            return Regex::new(pattern).ok()?.is_match(host).ok();
        }
        let (key, value) = constraint.strip_suffix('"')?.split_once(": \"")?;
        match key {
            "host" => Some(host == value),
            "domain" => Some(format!(".{host}").ends_with(&format!(".{value}"))),
            "subdomain" if !value.is_empty() => Some(host.starts_with(&format!("{value}."))),
            _ => None,
        }
    }
}

fn uppercase_escapes(path: &str) -> String {
    let is_escaped = |index: usize| path.as_bytes()[index.saturating_sub(2)..index].contains(&b'%');
    path.char_indices()
        .map(|(index, letter)| if is_escaped(index) { letter.to_ascii_uppercase() } else { letter })
        .collect()
}

/// A pattern without the names of its parameters, which may also be written `{id}`.
fn shape(pattern: &str) -> String {
    let pattern = format!("/{}", pattern.trim_start_matches('/')).replace('{', ":").replace('}', "");
    let parts = path::parts(&pattern).map(|part| match part {
        Part::Text(text) => text,
        Part::Segment(_) => ":",
        Part::Glob(_) | Part::Unknown => "*",
        Part::Open => "[",
        Part::Close => "]",
    });
    parts.collect()
}

fn takes_path(route: &RouteEntry, path: &str, any_case: bool) -> Option<bool> {
    has_fixed_parts(&route.path, path).then_some(())?;
    let is_match = |requirements| Regex::new(&pattern(route, requirements, any_case)).ok()?.is_match(path).ok();
    match is_match(true) {
        Some(fits) => fits.then_some(!route.path.contains(path::UNKNOWN)),
        // A requirement in syntax that only Ruby knows.
        None => is_match(false)?.then_some(false),
    }
}

/// Rules out most routes without compiling their pattern.
fn has_fixed_parts(pattern: &str, path: &str) -> bool {
    let (mut depth, path) = (0, path.to_ascii_lowercase());
    path::parts(pattern).all(|part| {
        depth += i32::from(part == Part::Open) - i32::from(part == Part::Close);
        !matches!(part, Part::Text(text) if depth == 0 && !path.contains(&text.to_ascii_lowercase()))
    })
}

fn pattern(route: &RouteEntry, with_requirements: bool, any_case: bool) -> String {
    let format = if !route.no_format && path::takes_format(&route.path) { FORMAT } else { "" };
    let parameter = |name: &str, default| match route.requirements.iter().find(|(known, _)| *known == name) {
        Some((_, requirement)) if with_requirements => format!("(?:{requirement})"),
        Some(_) => ".+".into(),
        // A requirement that could not be read is listed as a constraint. It may well allow a dot.
        None if route.constraints.iter().any(|it| it.starts_with(&format!("{name}: "))) => "[^/]+".into(),
        None => String::from(default),
    };
    let parts = path::parts(&route.path).chain(path::parts(format)).map(|part| match part {
        Part::Text(text) if any_case => format!("(?i:{})", regex::escape(text)),
        Part::Text(text) => regex::escape(text),
        Part::Segment("controller") => parameter("controller", ".+"),
        Part::Segment(name) => parameter(name, "[^./?]+"),
        Part::Glob(name) => parameter(name, ".+"),
        Part::Unknown => "(?:/.*)?".into(),
        Part::Open => "(?:".into(),
        Part::Close => ")?".into(),
    });
    format!("^{}{}", parts.collect::<String>(), if route.prefix { r"(?:\b|$|/)" } else { "$" })
}
