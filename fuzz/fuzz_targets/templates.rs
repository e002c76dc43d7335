//! Any text is read as a template of each language, or costs one diagnostic.

#![no_main]

use flow_fuzz::{ask, load, with_large_stack};

const ENDINGS: [&str; 6] = ["html.erb", "html.haml", "html.slim", "json.jbuilder", "xml.builder", "json.rabl"];

libfuzzer_sys::fuzz_target!(|text: &str| with_large_stack(|| check(text)));

fn check(text: &str) {
    let paths = ENDINGS.map(|ending| format!("app/views/notes/show.{ending}"));
    let mut files: Vec<_> = paths.iter().map(|path| (path.as_str(), text)).collect();
    files.push((
        "app/controllers/notes_controller.rb",
        "class NotesController < ActionController::Base; def show; end; end",
    ));
    let app = load(&files);
    for path in &paths {
        assert!(
            app.diagnostics().iter().filter(|it| it.file_path.is_some_and(|file| file == path.as_str())).count() <= 1
        );
    }
    ask(&app, "NotesController#show");
}
