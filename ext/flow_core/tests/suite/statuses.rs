//! Status symbols, and the statuses of exceptions.

use flow_core::rails::statuses::{code_of, of_exception, reason_phrase};

#[test]
fn knows_the_symbols_of_both_racks() {
    let symbols = ["unprocessable_entity", "unprocessable_content", "payload_too_large", "content_too_large"];
    assert_eq!(symbols.map(code_of), [422, 422, 413, 413].map(Some));
    assert_eq!(["non_authoritative_information", "im_used", "Not Found"].map(code_of), [Some(203), Some(226), None]);
    assert_eq!([201, 299].map(reason_phrase), [Some("Created"), None]);
}

#[test]
fn gives_rails_own_exceptions_their_status() {
    let classes =
        ["ActiveRecord::RecordNotFound", "::ActionController::ParameterMissing", "ActiveRecord::RecordNotUnique"];
    assert_eq!(classes.map(of_exception), [Some(404), Some(400), None]);
}
