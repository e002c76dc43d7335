//! The inflector against Active Support's own answers.

use flow_core::rails::inflection::Inflector;

#[test]
fn agrees_with_active_support() {
    let mut words = Inflector::default();
    words.acronym("API");
    words.acronym("OAuth");
    words.irregular("cow", "kine");
    words.irregular("fish", "fishes");
    words.uncountable("staff");
    assert!(words.plural("(criteri)on$", r"\1a") && words.singular("(criteri)a$", r"\1on"));
    let forms =
        [Inflector::pluralize, Inflector::singularize, Inflector::camelize, Inflector::underscore, Inflector::classify];
    let rows = include_str!("inflections.txt").lines().filter(|row| !row.starts_with('#'));
    let wrong = rows.filter_map(|row| {
        let (word, expected) = row.split_once(' ').unwrap();
        let actual = forms.map(|form| form(&words, word)).join(" ");
        (actual != expected).then(|| format!("{row}, not {actual}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn refuses_a_pattern_that_it_cannot_compile() {
    let mut words = Inflector::default();
    assert!(!words.plural("(", "x"));
    assert_eq!(words.pluralize("order"), "orders");
}
