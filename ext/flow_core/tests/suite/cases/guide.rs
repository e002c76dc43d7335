//! Reads a guide's Markdown into apps and the questions that are asked of them.

use std::ops::Range;

use regex::Regex;

/// What `rails new` writes. An example's own file of the same path replaces one.
const GENERATED: &[(&str, &str)] = &[
    ("app/controllers/application_controller.rb", "class ApplicationController < ActionController::Base; end"),
    (
        "app/models/application_record.rb",
        "class ApplicationRecord < ActiveRecord::Base; self.abstract_class = true; end",
    ),
    ("app/jobs/application_job.rb", "class ApplicationJob < ActiveJob::Base; end"),
    ("app/mailers/application_mailer.rb", "class ApplicationMailer < ActionMailer::Base; end"),
];

/// Holds the code that comes before a block's first path.
const UNNAMED_FILE: &str = "app/models/example.rb";

pub struct Example<'a> {
    pub title: &'a str,
    pub files: Vec<File<'a>>,
    pub questions: Vec<&'a str>,
    /// Where the flow block's text is in the guide.
    pub expected: Range<usize>,
}

#[derive(Clone)]
pub struct File<'a> {
    pub path: &'a str,
    /// Starts with enough blank lines for its line numbers to be those of its block.
    pub text: String,
    /// The lines that it takes up in the example's own block. Empty for a file that all examples share.
    pub lines: Range<u32>,
}

pub fn examples(guide: &str) -> Vec<Example<'_>> {
    let parts = Regex::new(r"(?ms)^## (?<title>[^\n]+)|^```(?<language>\w+)\n(?<block>.*?)^```$").unwrap();
    let generated = GENERATED.iter().map(|&(path, text)| File { path, text: text.to_owned(), lines: 0..0 });
    let (mut shared, mut own): (Vec<_>, _) = (generated.collect(), vec![]);
    let (mut title, mut examples) = (None, vec![]);
    for part in parts.captures_iter(guide) {
        let Some(block) = part.name("block") else {
            (title, own) = (part.name("title").map(|title| title.as_str()), vec![]);
            continue;
        };
        match (title, &part["language"]) {
            (None, _) => shared.extend(files_in(block.as_str()).into_iter().map(|file| File { lines: 0..0, ..file })),
            (Some(title), "flow") => {
                let questions: Vec<_> = block.as_str().lines().filter_map(|line| line.strip_prefix("> ")).collect();
                assert!(!questions.is_empty(), "{title} names no entry point");
                // Of two files with one path, the sources keep the later.
                let files = shared.iter().chain(&own).cloned().collect();
                examples.push(Example { title, files, questions, expected: block.range() });
            }
            _ => own.extend(files_in(block.as_str())),
        }
    }
    examples
}

fn files_in(block: &str) -> Vec<File<'_>> {
    let is_path = |text: &&str| text.contains('.') && !text.contains(' ') && text.contains(['/', '_']);
    let mut files: Vec<File> = vec![];
    for (number, line) in (1..).zip(block.lines()) {
        let path = line.strip_prefix("# ").or(line.strip_prefix("-- ")).filter(is_path);
        if path.is_some() || files.is_empty() {
            let text = "\n".repeat(number as usize - 1);
            files.push(File { path: path.unwrap_or(UNNAMED_FILE), text, lines: number..number });
        }
        let file = files.last_mut().unwrap();
        file.text.extend([line, "\n"]);
        file.lines.end = number + 1;
    }
    files
}
