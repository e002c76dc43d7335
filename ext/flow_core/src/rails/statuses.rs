//! The statuses that Rails answers with: by symbol, and for an exception that nothing rescues.

pub use crate::document::status::{code_of, reason_phrase};

/// Rails' `rescue_responses`. It goes by the exact name: a subclass gets 500 like any other exception.
pub fn of_exception(class_name: &str) -> Option<u16> {
    Some(match class_name.trim_start_matches("::") {
        "ActionController::BadRequest"
        | "ActionController::ParameterMissing"
        | "ActionDispatch::Http::Parameters::ParseError"
        | "Rack::QueryParser::InvalidParameterError"
        | "Rack::QueryParser::ParameterTypeError" => 400,
        "AbstractController::ActionNotFound" | "ActionController::RoutingError" | "ActiveRecord::RecordNotFound" => 404,
        "ActionController::MethodNotAllowed" | "ActionController::UnknownHttpMethod" => 405,
        "ActionController::MissingExactTemplate"
        | "ActionController::UnknownFormat"
        | "ActionDispatch::Http::MimeNegotiation::InvalidType" => 406,
        "ActiveRecord::StaleObjectError" => 409,
        "ActionController::InvalidAuthenticityToken"
        | "ActionController::InvalidCrossOriginRequest"
        | "ActiveRecord::RecordInvalid"
        | "ActiveRecord::RecordNotSaved" => 422,
        "ActionController::TooManyRequests" => 429,
        "ActionController::NotImplemented" => 501,
        _ => return None,
    })
}
