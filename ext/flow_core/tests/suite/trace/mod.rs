//! Traces of tiny apps.

mod bounds;
mod calls;
mod control;
mod data;
mod exceptions;
mod targets;
mod writes;

use flow_core::App;
use flow_core::document::trace::{Mode, TraceReport};
use flow_core::workers::Interrupt;

use crate::folder::Folder;

const RAILS: &[(&str, &str)] = &[
    ("config/application.rb", ""),
    (
        "app/models/application_record.rb",
        "class ApplicationRecord < ActiveRecord::Base\nself.abstract_class = true\nend",
    ),
    (
        "db/schema.rb",
        "create_table(:orders) { |t| t.string :status, :note, :user_id }\ncreate_table(:users) { |t| t.string :status }",
    ),
];

struct Traced {
    app: App,
    folder: Folder,
}

impl Traced {
    fn files(files: &[(&str, &str)]) -> Self {
        let folder = Folder::with(&[RAILS, files].concat());
        Self { app: App::load(&folder.location(Some(""), None), &Interrupt::default()).unwrap(), folder }
    }

    /// The class `A` in lib/a.rb, with the first line of `methods` on line 1.
    fn class(methods: &str) -> Self {
        Self::files(&[("lib/a.rb", &format!("class A; {methods}\nend"))])
    }

    #[track_caller]
    fn trace(&self, target: &str) -> TraceReport {
        self.app.trace(target, Mode::All, &Interrupt::default()).unwrap()
    }
}

fn joined<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}
