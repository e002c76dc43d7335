//! Which of the app's methods and templates Ruby, Rails or a gem may use with no line of the app asking for it.

use super::{Rails, Role, Template};
use crate::name::is_among;
use crate::program::{Hierarchy, MethodId, NamespaceId, Program};

const HOOKS: &str = "== === =~ <=> [] []= + - * / << coerce each eql? hash inspect initialize_copy initialize_dup method_missing \
    respond_to? respond_to_missing? const_missing included extended prepended inherited marshal_dump marshal_load encode_with \
    as_json attributes serializable_hash read_attribute_for_serialization read_attribute_for_validation cache_key cache_version \
    model_name human_attribute_name i18n_scope persisted? new_record? readonly? valid? validate validate_each primary_key \
    table_name table_name_prefix table_name_suffix inheritance_column sti_name find_sti_class polymorphic_name default_scope \
    use_relative_model_naming? default_url_options url_options append_info_to_payload handle_unverified_request \
    protect_against_forgery? verified_request? default_render process_action controller_path local_prefixes _prefixes \
    serialize deserialize dump load cast delivering_email delivered_email previewing_email deliver! attachable_plain_text_representation \
    find_for_authentication find_for_database_authentication active_for_authentication? inactive_message send_devise_notification \
    password_required? email_required? confirmation_required? remember_me rememberable_value devise_mailer pundit_user \
    user_for_paper_trail info_for_paper_trail current_ability normalize_friendly_id should_generate_new_friendly_id? policy_class";
const HOOK_STARTS: [&str; 6] = ["to_", "ransackable_", "after_", "before_", "serialize_", "devise_"];
/// Their hooks are those above. Any other class of a gem may call any method of its subclass.
const KNOWN_BASES: &str = "ActiveRecord::Base ActionController::Base ActionController::API ActionController::Metal ActiveJob::Base \
    ActionMailer::Base ActiveSupport::CurrentAttributes AbstractController::Base Struct Data StandardError Exception RuntimeError BasicObject";

/// Rails or a gem makes the name of such a class from another word.
pub fn is_found_by_name(class: &str) -> bool {
    ["Validator", "Policy", "Serializer", "Decorator", "Presenter", "Helper", "Dashboard", "Preview"]
        .iter()
        .any(|ending| class.ends_with(ending))
}

pub fn may_call(program: &Program, rails: &Rails, hierarchy: &Hierarchy, id: MethodId) -> bool {
    if let Some(template) = rails.views.templates.of(id) {
        return may_render(program, rails, template);
    }
    let (method, owner) = (&program[id], program[id].owner.namespace);
    let is_gems = |class: NamespaceId| !program[class].is_own() && !is_among(KNOWN_BASES, &program[class].name);
    let extends_gem = |class: NamespaceId| {
        program.superclasses(class).any(is_gems)
            && !matches!(rails.role(class), Role::View | Role::Model | Role::Mailer)
            || program[class].outside_mixins.iter().any(|_| rails.role(class) == Role::Plain)
    };
    let replaces_stub = || hierarchy.definers(method.name).iter().any(|side| program[side.namespace].is_stub);
    let is_column = || {
        rails
            .columns(owner)
            .is_some_and(|columns| columns.iter().any(|column| *column == method.name.trim_end_matches(['=', '?'])))
    };
    is_among(HOOKS, &method.name)
        || HOOK_STARTS.iter().any(|start| method.name.starts_with(start))
        || method.name.ends_with('=') && rails.role(owner) != Role::Plain
        || program[method.place.file].path.split('/').any(|folder| folder == "config")
        || is_column()
        || replaces_stub()
        || !program[owner].is_own()
        || program[owner].name.is_empty()
        || [owner]
            .into_iter()
            .chain(hierarchy.users(owner).iter().map(|side| side.namespace))
            .any(|class| program[class].is_class && extends_gem(class))
}

/// A layout, the page of a status, or a template in a folder that is named after none of the app's classes, as a gem's are.
fn may_render(program: &Program, rails: &Rails, template: &Template) -> bool {
    let top = template.name.split('/').next().unwrap_or_default();
    let name = rails.inflector.camelize(top);
    let is_of_app = ["Controller", ""].iter().any(|ending| {
        program
            .namespace_named(&format!("{name}{ending}"))
            .is_some_and(|class| !program[class].foreign && !program[class].is_stub)
    });
    template.component.is_none()
        && (top == "layouts"
            || template.name.ends_with(|last: char| last.is_ascii_digit())
            || !is_of_app && !is_among("shared application common components partials icons", top))
}
