//! Values and errors on their way between Ruby and the core.

use std::any::Any;

use magnus::prelude::*;
use magnus::{Error, ExceptionClass, RClass, RModule, RString, Ruby, TypedData};
use serde::Serialize;

/// Defines the class that wraps `T`.
pub fn class<T: TypedData>(ruby: &Ruby, native: RModule, name: &str) -> Result<RClass, Error> {
    native.define_class(name, ruby.class_object())?;
    // Magnus finds the class by name once, which it can do only before `Native` is made private.
    Ok(T::class(ruby))
}

pub fn bytes(string: RString) -> Vec<u8> {
    // SAFETY: the bytes are copied before Ruby can run again.
    unsafe { string.as_slice() }.to_vec()
}

/// The bytes as UTF-8, whatever encoding Ruby takes them to have.
pub fn text(string: RString) -> String {
    String::from_utf8_lossy(&bytes(string)).into_owned()
}

pub fn json(value: &impl Serialize) -> flow_core::Result<String> {
    serde_json::to_string(value).map_err(json_fault)
}

pub fn json_fault(cause: serde_json::Error) -> flow_core::Error {
    flow_core::Error::Invalid(cause.to_string())
}

pub fn error(ruby: &Ruby, error: &flow_core::Error) -> Error {
    use flow_core::Error::{Ambiguous, AppNotFound, Config, Extraction, Interrupted, Invalid, NotFound};

    let class = match error {
        AppNotFound(_) => "AppNotFoundError",
        Extraction(_) => "ExtractionError",
        Config(_) => "ConfigError",
        NotFound(_) => "NotFoundError",
        Ambiguous(_) => "AmbiguousError",
        Invalid(_) => "InvalidArgumentError",
        Interrupted => "Error",
    };
    raise(ruby, class, error.to_string())
}

pub fn panic(ruby: &Ruby, panic: &dyn Any) -> Error {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let cause = formatted.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
    raise(ruby, "InternalError", format!("codebase_index_flow has a bug: {cause}. Please report it with the input."))
}

/// The classes are declared in lib/codebase_index_flow/errors.rb.
fn raise(ruby: &Ruby, class: &str, message: String) -> Error {
    let class = ruby.define_module("CodebaseIndexFlow").and_then(|gem| gem.const_get::<_, ExceptionClass>(class));
    class.map_or_else(|missing| missing, |class| Error::new(class, message))
}
