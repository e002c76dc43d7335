//! What Rails adds to Ruby. Each module turns the macros of one idea into methods and facts that point back
//! to the macro's line. Knows nothing of flows.

pub mod access;
mod associations;
mod attributes;
mod boot;
mod callbacks;
mod cause;
mod columns;
mod concerns;
mod core_extensions;
mod enqueues;
mod entries;
mod exceptions;
mod filters;
mod framework;
mod gems;
mod grape;
mod graphql;
pub mod inflection;
mod inverses;
mod joins;
mod mail;
pub mod method_names;
mod model_callbacks;
pub mod outside;
mod queues;
pub mod routes;
mod schema;
mod sequences;
mod serializers;
mod settings;
mod sql;
pub mod statuses;
mod stubs;
mod tables;
mod unmodelled;
mod validations;
mod views;

pub use associations::{Accessor, Association, AssociationId, AssociationKind, class_near};
pub use attributes::{Attachment, STORED_MODELS};
pub use boot::boot;
pub use callbacks::{Callback, Cascade, Condition, Hook, Passes, Test};
pub use cause::Cause;
pub use enqueues::Handover;
pub use entries::{ACTION_FALLBACK, Entry, EntryId, JOB_METHOD, MAIN_METHODS, Plan, TASK_CLASS, task_name};
pub use exceptions::{ACTION_NOT_FOUND, Rescuer, is_rescued_by, may_come_unseen};
pub use filters::{Filters, unknown_controller_above};
pub use framework::Role;
pub use graphql::{Argument, FieldId, SchemaField, is_member as is_graphql_member};
use rustc_hash::{FxHashMap, FxHashSet};
pub use sequences::{Sequence, Stage};
pub use serializers::{Field, Library};
pub use settings::configured_folders;
pub use sql::{Sql, Verb};
pub use stubs::{ClientRule, STUB_API, built_in_stubs, has_stub_for, is_own_stub};
pub use unmodelled::is_modelled_without_stub;
pub use views::{Template, Templates};

use crate::Name;
use crate::document::RouteEntry;
use crate::program::{Body, ClosureId, Evaluator, Invocation, Macros, MethodId, NamespaceId, Place, Program, Value};
use crate::source::ExtractedFilter;

type Eval = Evaluator<Rails>;

/// Everything that the app's macros and configuration declare.
#[derive(Debug, Default)]
pub struct Rails {
    pub inflector: inflection::Inflector,
    pub settings: settings::Settings,
    /// In the order that Rails tries them.
    pub routes: Vec<RouteEntry>,
    pub mapper: routes::Mapper,
    pub views: views::Views,
    pub entries: entries::Entries,
    pub graphql: graphql::Graphql,
    classes: FxHashMap<NamespaceId, ClassFacts>,
    roles: Vec<Role>,
    generated: FxHashMap<MethodId, Generated>,
    associations: Vec<Association>,
    extensions: FxHashMap<NamespaceId, AssociationId>,
    schema: tables::Schema,
    /// Those of the schema, of the models, and between two models.
    known_tables: FxHashSet<Name>,
    /// The columns that hold JSON or an array, each with its table.
    structured_columns: FxHashSet<(Name, Name)>,
    pub stubs: stubs::Stubs,
    subscribers: Vec<gems::Subscriber>,
    attached_subscribers: Vec<(NamespaceId, Name, Place)>,
    /// By file, as the extraction gives them.
    unit_types: FxHashMap<Name, Name>,
    /// The receiver and the options of each `with_options`.
    option_mergers: Vec<(Value, Value)>,
    /// The concerns whose dependencies are being included.
    applying: Vec<NamespaceId>,
}

/// What one class's own body declares.
#[derive(Debug, Default)]
struct ClassFacts {
    declarations: Vec<callbacks::Declaration>,
    /// From `define_model_callbacks`.
    events: Vec<Name>,
    rescuers: Vec<Rescuer>,
    associations: Vec<AssociationId>,
    concern: Option<concerns::Concern>,
    default_scopes: Vec<ClosureId>,
    table: Option<Name>,
    columns: columns::ColumnFacts,
    is_abstract: bool,
    stub_hooks: Vec<stubs::StubHook>,
    attachments: Vec<Attachment>,
    delegates_missing_to: Option<Name>,
    extracted_filters: Vec<ExtractedFilter>,
    views: views::ViewFacts,
    /// Of a serializer.
    serializer: serializers::SerializerFacts,
    graphql: graphql::TypeFacts,
    /// The body of a Grape API.
    grape: Vec<grape::Item>,
}

/// What a method that a macro generated does.
#[derive(Clone, Copy, Debug)]
pub enum Generated {
    Association(AssociationId, Accessor),
    Scope,
    /// Gives a plain value and does nothing else.
    Attribute,
    /// Gives an instance of this class.
    Instance(NamespaceId),
    /// `shipped!`, with the attribute that it sets and its value.
    EnumSetter(Name, Name),
    /// An attachment or a rich text, which lives in Rails' own tables.
    Stored {
        name: Name,
        rich_text: bool,
    },
    /// The reader of an attribute whose type is this class of the app.
    Typed(NamespaceId),
    StoredWriter(NamespaceId, Name),
}

fn generate(eval: &mut Eval, class: NamespaceId, name: &str, meaning: Generated, place: Place) {
    let method = eval.generate(class, name.into(), Body::Macro, place);
    eval.macros.generated.insert(method, meaning);
}

type ClassMacros = fn(&mut Eval, NamespaceId, &Invocation) -> Option<Value>;

const CLASS_MACROS: &[ClassMacros] = &[
    concerns::handle,
    framework::handle,
    grape::handle,
    views::handle,
    serializers::handle,
    |eval, _, call| filters::handle(eval, call),
    exceptions::handle,
    associations::handle,
    validations::handle,
    model_callbacks::handle,
    attributes::handle,
    tables::handle,
    gems::handle,
    mail::handle,
];

impl Macros for Rails {
    fn call(eval: &mut Eval, call: &Invocation) -> Option<Value> {
        stubs::handle(eval, call)
            .or_else(|| entries::handle(eval, call))
            .or_else(|| graphql::handle(eval, call))
            .or_else(|| routes::handle(eval, call))
            .or_else(|| core_extensions::handle(eval, call))
            .or_else(|| settings::handle(eval, call))
            .or_else(|| {
                let class = call.receiver.namespace()?;
                CLASS_MACROS.iter().find_map(|handle| handle(eval, class, call))
            })
    }

    fn unanswered(eval: &mut Eval, call: &Invocation) {
        columns::note_unknown_macro(eval, call);
    }
}

impl Rails {
    fn class(&self, class: NamespaceId) -> Option<&ClassFacts> {
        self.classes.get(&class)
    }

    fn class_mut(&mut self, class: NamespaceId) -> &mut ClassFacts {
        self.classes.entry(class).or_default()
    }

    /// The facts of the class and of its superclasses, from the top down.
    fn lineage(&self, program: &Program, class: NamespaceId) -> std::vec::IntoIter<&ClassFacts> {
        let mut lineage: Vec<_> = program.superclasses(class).filter_map(|class| self.class(class)).collect();
        lineage.reverse();
        lineage.into_iter()
    }

    pub fn role(&self, class: NamespaceId) -> Role {
        self.roles.get(class.index()).copied().unwrap_or_default()
    }

    /// A model that has rows, unlike `ApplicationRecord`.
    pub fn is_concrete_model(&self, program: &Program, class: NamespaceId) -> bool {
        self.role(class) == Role::Model
            && program[class].is_app()
            && !self.class(class).is_some_and(|it| it.is_abstract)
    }

    pub fn generated(&self, method: MethodId) -> Option<Generated> {
        self.generated.get(&method).copied()
    }

    pub fn default_scopes(&self, program: &Program, class: NamespaceId) -> impl Iterator<Item = ClosureId> {
        program
            .superclasses(class)
            .filter_map(|class| self.class(class))
            .flat_map(|facts| facts.default_scopes.iter().copied())
    }

    pub fn delegates_missing_to(&self, program: &Program, class: NamespaceId) -> Option<Name> {
        program.superclasses(class).find_map(|class| self.class(class)?.delegates_missing_to)
    }

    /// `controller`, `service`, `model` and so on.
    pub fn unit_type(&self, program: &Program, class: NamespaceId) -> Name {
        let path = program[class].place.map(|place| program[place.file].path).unwrap_or_default();
        let by_folder = || {
            let folder = path.split('/').skip_while(|&part| part != "app").nth(1).filter(|it| !it.ends_with(".rb"));
            match folder {
                _ if path.contains("/concerns/") => "concern".into(),
                Some("models" | "controllers") => "poro".into(),
                Some(folder) => self.inflector.singularize(folder).into(),
                None => "lib".into(),
            }
        };
        match self.role(class) {
            Role::Model => "model".into(),
            Role::Controller => "controller".into(),
            Role::Mailer => "mailer".into(),
            Role::ActiveJob | Role::Worker => "job".into(),
            Role::View => "helper".into(),
            _ if program[class].is_stub => "gem".into(),
            _ => self.unit_types.get(&path).copied().unwrap_or_else(by_folder),
        }
    }
}
