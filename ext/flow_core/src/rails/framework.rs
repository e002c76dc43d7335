//! The classes of Rails that an app builds on, and what kind of class each makes.

use super::Eval;
use crate::program::{Invocation, NamespaceId, Program, Value};

pub(super) const FORM_BUILDER: &str = "ActionView::Helpers::FormBuilder";

/// Each superclass, and classes directly under it.
const CLASSES: &[(&str, &str)] = &[
    ("Object", "ActiveRecord::Base ActionController::Metal ActionMailer::Base ActiveJob::Base ActionView::Base"),
    ("Object", "ActiveSupport::CurrentAttributes ActionCable::Channel::Base"),
    ("Object", FORM_BUILDER),
    ("ActionController::Metal", "ActionController::Base ActionController::API"),
    ("ActiveRecord::Base", "ActiveStorage::Blob ActiveStorage::Attachment ActionText::RichText"),
    ("StandardError", "ActiveRecord::ActiveRecordError ActionController::ActionControllerError"),
    ("StandardError", "ActiveModel::ValidationError"),
    (
        "ActiveRecord::ActiveRecordError",
        "ActiveRecord::RecordNotFound ActiveRecord::RecordInvalid ActiveRecord::Rollback",
    ),
    ("ActiveRecord::ActiveRecordError", "ActiveRecord::RecordNotSaved ActiveRecord::RecordNotDestroyed"),
    ("ActiveRecord::ActiveRecordError", "ActiveRecord::StaleObjectError ActiveRecord::StatementInvalid"),
    ("ActiveRecord::ActiveRecordError", "ActiveRecord::DeleteRestrictionError ActiveRecord::SoleRecordExceeded"),
    ("ActiveRecord::StatementInvalid", "ActiveRecord::WrappedDatabaseException ActiveRecord::NotNullViolation"),
    ("ActiveRecord::WrappedDatabaseException", "ActiveRecord::RecordNotUnique ActiveRecord::InvalidForeignKey"),
    ("ActionController::ActionControllerError", "ActionController::BadRequest ActionController::RoutingError"),
    (
        "ActionController::ActionControllerError",
        "ActionController::UnknownFormat ActionController::InvalidAuthenticityToken",
    ),
    ("ActionController::ActionControllerError", "ActionController::MethodNotAllowed ActionController::TooManyRequests"),
    ("ActionController::MethodNotAllowed", "ActionController::NotImplemented"),
    ("ActionController::UnknownFormat", "ActionController::MissingExactTemplate"),
    ("KeyError", "ActionController::ParameterMissing"),
    ("ActionController::ParameterMissing", "ActionController::ExpectedParameterMissing"),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    Model,
    Controller,
    Mailer,
    ActiveJob,
    /// A Sidekiq job.
    Worker,
    /// `ActiveSupport::CurrentAttributes`.
    Current,
    Channel,
    /// What a template and a helper run on.
    View,
    FormBuilder,
    /// Includes ActiveModel's attribute assignment or validations.
    ActiveModel,
    #[default]
    Plain,
}

/// The ancestors that give a class its role. The nearest one decides.
const ROLES: &[(&str, Role)] = &[
    ("ActiveRecord::Base", Role::Model),
    ("ActionController::Metal", Role::Controller),
    ("ActionMailer::Base", Role::Mailer),
    ("ActiveJob::Base", Role::ActiveJob),
    ("Sidekiq::Worker", Role::Worker),
    ("Sidekiq::Job", Role::Worker),
    ("Sidekiq::IterableJob", Role::Worker),
    ("ActiveSupport::CurrentAttributes", Role::Current),
    ("ActionCable::Channel::Base", Role::Channel),
    (FORM_BUILDER, Role::FormBuilder),
];

/// Where the class that Rails' generators write is not among the files.
const APPLICATION_CLASSES: &[(&str, Role)] =
    &[("ApplicationRecord", Role::Model), ("ApplicationMailer", Role::Mailer), ("ApplicationJob", Role::ActiveJob)];

pub(super) fn declare(program: &mut Program) {
    for (superclass, classes) in CLASSES {
        for class in classes.split(' ') {
            program.foreign(class, Some(superclass));
        }
    }
}

pub(super) fn role_of(program: &Program, class: NamespaceId) -> Role {
    let names: Vec<_> = program.linearize(class.instances()).iter().map(|side| program[side.namespace].name).collect();
    let among = |roles: &[(&str, Role)]| names.iter().find_map(|name| Some(roles.iter().find(|it| name == &it.0)?.1));
    let unknown_root =
        program.superclasses(class).last().filter(|&root| !program[root].is_app() && program[root].is_class);
    let by_name = || {
        unknown_root
            .filter(|&root| program[root].name.ends_with("Controller") || program[class].name.ends_with("Controller"))
    };
    let active_model = || {
        names
            .iter()
            .any(|name| name.starts_with("ActiveModel::") && !name.contains("Serializ") && !name.ends_with("Validator"))
    };
    (among(ROLES).or_else(|| among(APPLICATION_CLASSES)))
        .or_else(|| by_name().map(|_| Role::Controller))
        .or_else(|| active_model().then_some(Role::ActiveModel))
        .unwrap_or_default()
}

/// What gems add to every model or controller also reaches one whose parent in the app is not among the files.
pub(super) fn handle(eval: &mut Eval, class: NamespaceId, call: &Invocation) -> Option<Value> {
    let base = match eval.program[class].name.as_str() {
        _ if call.name != "inherited" || eval.program[class].place.is_some() => return None,
        "ApplicationRecord" => "ActiveRecord::Base",
        "ApplicationController" => "ActionController::Base",
        _ => return None,
    };
    let base = eval.program.foreign(base, None);
    eval.set_superclass(class, base);
    None
}
