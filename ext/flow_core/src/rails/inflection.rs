//! Rails' English inflections, and the rules that an app adds to them.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use regex::{Regex, RegexBuilder};

/// Stems, endings, and what replaces the ending. `|` separates choices. A stem `^ox` starts the word, and a stem
/// `!aeiou` is any one other letter. The first rule that fits is used. These are not regular expressions because
/// compiling sixty of those would be a good part of the time that a small app takes to load.
type SuffixRule = (&'static str, &'static str, &'static str);

const PLURALS: &[SuffixRule] = &[
    ("quiz", "", "zes"),
    ("^oxen", "", ""),
    ("^ox", "", "en"),
    ("^m|^l", "ice|ouse", "ice"),
    ("matr|vert|ind", "ix|ex", "ices"),
    ("x|ch|ss|sh", "", "es"),
    ("!aeiouy|qu", "y", "ies"),
    ("!f", "fe", "ves"),
    ("l|r", "f", "ves"),
    ("", "sis", "ses"),
    ("t|i", "a|um", "a"),
    ("buffal|tomat", "o", "oes"),
    ("bu", "s", "ses"),
    ("alias|status", "", "es"),
    ("octop|vir", "i|us", "i"),
    ("^ax|^test", "is", "es"),
    ("", "s|", "s"),
];

const SINGULARS: &[SuffixRule] = &[
    ("database", "s", ""),
    ("quiz", "zes", ""),
    ("matr", "ices", "ix"),
    ("vert|ind", "ices", "ex"),
    ("^ox", "en", ""),
    ("alias|status", "es|", ""),
    ("octop|vir", "us|i", "us"),
    ("^a", "xis|xes", "xis"),
    ("cris|test", "is|es", "is"),
    ("shoe", "s", ""),
    ("o", "es", ""),
    ("bus", "es|", ""),
    ("^m|^l", "ice", "ouse"),
    ("x|ch|ss|sh", "es", ""),
    ("m", "ovies", "ovie"),
    ("s", "eries", "eries"),
    ("!aeiouy|qu", "ies", "y"),
    ("l|r", "ves", "f"),
    ("tive|hive", "s", ""),
    ("!f", "ves", "fe"),
    ("analy|ba|diagno|parenthe|progno|synop|the", "sis|ses", "sis"),
    ("t|i", "a", "um"),
    ("n", "ews", "ews"),
    ("ss", "", ""),
    ("", "s", ""),
];

const IRREGULARS: &[(&str, &str)] = &[
    ("person", "people"),
    ("man", "men"),
    ("child", "children"),
    ("sex", "sexes"),
    ("move", "moves"),
    ("zombie", "zombies"),
];

const UNCOUNTABLES: &str = "equipment information rice money species series fish sheep jeans police";

/// A rule that comes before the suffix rules.
#[derive(Clone, Debug)]
enum Rule {
    Irregular { endings: [String; 2], replacement: String },
    Pattern { pattern: Regex, replacement: String },
}

/// `ActiveSupport::Inflector`, for English.
#[derive(Clone, Debug)]
pub struct Inflector {
    plurals: Vec<Rule>,
    singulars: Vec<Rule>,
    uncountables: BTreeSet<String>,
    /// By their lower-case spelling, in the order that they are tried.
    acronyms: IndexMap<String, String>,
}

impl Default for Inflector {
    fn default() -> Self {
        let uncountables = UNCOUNTABLES.split(' ').map(String::from).collect();
        let mut inflector = Self { plurals: vec![], singulars: vec![], uncountables, acronyms: IndexMap::new() };
        for (singular, plural) in IRREGULARS {
            inflector.irregular(singular, plural);
        }
        inflector
    }
}

impl Inflector {
    pub fn acronym(&mut self, word: &str) {
        if !word.is_empty() {
            self.acronyms.insert(word.to_lowercase(), word.to_owned());
        }
    }

    /// Puts `USDC` before `USD`, as Rails does since 8.0.
    pub(super) fn sort_acronyms(&mut self) {
        self.acronyms.sort_by(|a, _, b, _| b.len().cmp(&a.len()));
    }

    pub fn irregular(&mut self, singular: &str, plural: &str) {
        self.uncountables.retain(|word| word != singular && word != plural);
        let endings = [singular.to_owned(), plural.to_owned()];
        self.plurals.push(Rule::Irregular { endings: endings.clone(), replacement: plural.to_owned() });
        self.singulars.push(Rule::Irregular { endings, replacement: singular.to_owned() });
    }

    pub fn uncountable(&mut self, word: &str) {
        self.uncountables.insert(word.to_lowercase());
    }

    /// `pattern` is the source of a Ruby regular expression, matched in any letter case; `replacement` may hold `\1`.
    /// Returns false, and adds nothing, for a pattern that cannot be compiled.
    pub fn plural(&mut self, pattern: &str, replacement: &str) -> bool {
        self.pattern_rule(pattern, replacement).map(|rule| self.plurals.push(rule)).is_some()
    }

    /// The counterpart of [`Self::plural`].
    pub fn singular(&mut self, pattern: &str, replacement: &str) -> bool {
        self.pattern_rule(pattern, replacement).map(|rule| self.singulars.push(rule)).is_some()
    }

    fn pattern_rule(&mut self, pattern: &str, replacement: &str) -> Option<Rule> {
        self.uncountables.retain(|word| word != pattern && word != replacement);
        let pattern = RegexBuilder::new(&pattern.replace(r"\Z", "$")).case_insensitive(true).build().ok()?;
        let with_groups = |text: String, group| text.replace(&format!("\\{group}"), &format!("${{{group}}}"));
        Some(Rule::Pattern { pattern, replacement: (0..10).fold(replacement.replace('$', "$$"), with_groups) })
    }

    pub fn pluralize(&self, word: &str) -> String {
        self.inflect(word, &self.plurals, PLURALS)
    }

    pub fn singularize(&self, word: &str) -> String {
        self.inflect(word, &self.singulars, SINGULARS)
    }

    fn inflect(&self, word: &str, rules: &[Rule], suffix_rules: &[SuffixRule]) -> String {
        let is_last_word = |last: &String| without_ending(word, last).is_some_and(|rest| !rest.ends_with(is_word));
        if word.is_empty() || self.uncountables.iter().any(is_last_word) {
            return word.to_owned();
        }
        let inflected = rules.iter().rev().find_map(|rule| rule.apply(word));
        inflected
            .or_else(|| suffix_rules.iter().find_map(|rule| apply_suffix_rule(rule, word)))
            .unwrap_or_else(|| word.to_owned())
    }

    /// `admin/line_items` gives `Admin::LineItems`.
    pub fn camelize(&self, term: &str) -> String {
        let mut result = String::with_capacity(term.len());
        let mut rest = term;
        let mut in_word: fn(char) -> bool = |letter| letter.is_ascii_lowercase() || letter.is_ascii_digit();
        loop {
            let (word, after) = rest.split_at(rest.find(|letter| !in_word(letter)).unwrap_or(rest.len()));
            match self.acronyms.get(word) {
                Some(acronym) => result.push_str(acronym),
                None if word.is_empty() => {}
                None => result.extend([word[..1].to_ascii_uppercase(), word[1..].to_ascii_lowercase()]),
            }
            let Some(separator) = after.find(['_', '/']) else { return result + after };
            result.push_str(&after[..separator]);
            if after[separator..].starts_with('/') {
                result.push_str("::");
            }
            rest = &after[separator + 1..];
            in_word = |letter| letter.is_ascii_alphanumeric();
        }
    }

    /// `Admin::LineItem` gives `admin/line_item`.
    pub fn underscore(&self, name: &str) -> String {
        let letters: Vec<char> = self.lower_acronyms(&name.replace("::", "/")).chars().collect();
        let mut result = String::with_capacity(name.len() + 4);
        for (index, &letter) in letters.iter().enumerate() {
            if index > 0 && letter.is_ascii_uppercase() {
                let previous = letters[index - 1];
                let ends_capitals =
                    previous.is_ascii_uppercase() && letters.get(index + 1).is_some_and(char::is_ascii_lowercase);
                if ends_capitals || previous.is_ascii_lowercase() || previous.is_ascii_digit() {
                    result.push('_');
                }
            }
            result.extend(if letter == '-' { '_' } else { letter }.to_lowercase());
        }
        result
    }

    fn lower_acronyms(&self, name: &str) -> String {
        let mut result = String::with_capacity(name.len());
        let mut rest = name;
        while let Some(letter) = rest.chars().next() {
            let follows_letter = result.ends_with(|last: char| last.is_ascii_alphanumeric());
            let found = self.acronyms.iter().find_map(|(lower, acronym)| {
                let after = rest.strip_prefix(acronym.as_str())?;
                (!after.starts_with(|next: char| next.is_ascii_lowercase())).then_some((lower, after))
            });
            match found.filter(|_| follows_letter || !result.ends_with(is_word)) {
                Some((lower, after)) => {
                    result.extend([if follows_letter { "_" } else { "" }, lower]);
                    rest = after;
                }
                None => {
                    result.push(letter);
                    rest = &rest[letter.len_utf8()..];
                }
            }
        }
        result
    }

    /// `public.line_items` gives `LineItem`.
    pub fn classify(&self, table: &str) -> String {
        self.camelize(&self.singularize(table.rsplit('.').next().unwrap_or(table)))
    }

    /// `Admin::LineItem` gives `LineItem`.
    pub fn demodulize(&self, name: &str) -> String {
        name.rsplit("::").next().unwrap_or(name).to_owned()
    }
}

impl Rule {
    fn apply(&self, word: &str) -> Option<String> {
        match self {
            Self::Pattern { pattern, replacement } => {
                pattern.is_match(word).then(|| pattern.replace(word, replacement).into_owned())
            }
            Self::Irregular { endings, replacement } => {
                let stem = endings.iter().rev().find_map(|ending| without_ending(word, ending))?;
                let mut letters = replacement.chars();
                let first = letters.next()?;
                let was_capital = word[stem.len()..].starts_with(char::is_uppercase);
                let first = if was_capital { first.to_ascii_uppercase() } else { first.to_ascii_lowercase() };
                Some(format!("{stem}{first}{}", letters.as_str()))
            }
        }
    }
}

fn apply_suffix_rule(&(stems, endings, replacement): &SuffixRule, word: &str) -> Option<String> {
    let ends_in = |rest: &str, stem: &str| match stem.split_at_checked(1) {
        Some(("^", whole)) => rest.eq_ignore_ascii_case(whole),
        Some(("!", letters)) => rest.ends_with(|last: char| !letters.contains(last.to_ascii_lowercase())),
        _ => without_ending(rest, stem).is_some(),
    };
    let mut rests = endings.split('|').filter_map(|ending| without_ending(word, ending));
    rests.find(|rest| stems.split('|').any(|stem| ends_in(rest, stem))).map(|rest| format!("{rest}{replacement}"))
}

fn without_ending<'a>(word: &'a str, ending: &str) -> Option<&'a str> {
    let (rest, end) = word.split_at_checked(word.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending).then_some(rest)
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
