//! Runs the guides in tests/cases: tiny apps, each with the flows that it must give. Their README has the format.

mod guide;
mod printer;

use std::path::{Path, PathBuf};
use std::{env, fs};

use flow_core::document::Document;
use flow_core::source::Sources;
use flow_core::workers::Interrupt;
use flow_core::{App, FlowOptions};
use guide::{Example, File};

type Print = fn(&Document, &[File]) -> String;

#[test]
fn every_example_gives_the_flow_written_under_it() {
    let rewrites = env::var_os("REWRITE_CASES").is_some();
    let mut failures = vec![];
    for path in guides() {
        let text = fs::read_to_string(&path).unwrap();
        let examples = guide::examples(&text);
        assert!(!examples.is_empty(), "{} has no flow block", path.display());
        let mut rewritten = text.clone();
        // From the end, so that a replacement does not move the blocks that are still to come.
        for example in examples.iter().rev() {
            let (expected, actual) = (&text[example.expected.clone()], answers(example));
            if expected != actual {
                let (path, title) = (path.display(), example.title);
                failures.push(format!("{path}: {title}\n--- expected\n{expected}--- actual\n{actual}"));
                rewritten.replace_range(example.expected.clone(), &actual);
            }
        }
        if rewrites && rewritten != text {
            fs::write(&path, rewritten).unwrap();
        }
    }
    assert!(rewrites || failures.is_empty(), "{} examples differ\n\n{}", failures.len(), failures.join("\n"));
}

fn guides() -> Vec<PathBuf> {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let chosen = own.join(env::var_os("CASES").unwrap_or_default());
    if chosen.is_file() {
        return vec![chosen];
    }
    let mut paths: Vec<_> = fs::read_dir(&chosen).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "md") && !path.ends_with("README.md"));
    paths.sort();
    assert!(!paths.is_empty(), "{} has no guides", chosen.display());
    paths
}

fn answers(example: &Example) -> String {
    let files: Vec<_> = example.files.iter().map(|file| (file.path, file.text.as_str())).collect();
    let app = App::from_sources(Sources::in_memory(&files), None, &Interrupt::default()).unwrap();
    let answer = |question: &&str| {
        let (print, rest): (Print, _) = match question.rsplit_once(", ") {
            Some((rest, "effects")) => (printer::print_effects, rest),
            Some((rest, "reads")) => (printer::print_reads, rest),
            Some((rest, "outcomes")) => (printer::print_outcomes, rest),
            _ => (printer::print, question),
        };
        let (entry_point, options) = entry_point_and_options(rest);
        let flow = match app.flow(entry_point, &options) {
            Ok(document) => print(&document, &example.files),
            Err(error) => format!("refused: {error}\n"),
        };
        format!("> {question}\n{flow}")
    };
    example.questions.iter().map(answer).collect::<Vec<_>>().join("\n")
}

fn entry_point_and_options(question: &str) -> (&str, FlowOptions) {
    let mut parts = question.split(", ");
    let (entry_point, mut options) = (parts.next().unwrap(), FlowOptions::default());
    for option in parts {
        match option.split_once(": ") {
            Some(("max_depth", depth)) => options.max_depth = depth.parse().unwrap(),
            Some(("expand_private", flag)) => options.expand_private = flag.parse().unwrap(),
            _ => panic!("unknown option in `{question}`"),
        }
    }
    (entry_point, options)
}
