//! Why a question cannot be answered at all. A fault that spoils only part of an answer is a `Diagnostic`.

/// Each message gives the cause and the next step, and is shown to the user as it is.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No app at or above the place given, or several below it.
    #[error("{}", printable(.0))]
    AppNotFound(String),
    /// Extraction output that is missing or cannot be read.
    #[error("{}", printable(.0))]
    Extraction(String),
    /// A fault in `.codebase_index_flow.yml`.
    #[error("{}", printable(.0))]
    Config(String),
    /// An entry point or a target that names nothing.
    #[error("{}", printable(.0))]
    NotFound(String),
    /// An entry point or a target that names several things.
    #[error("{}", printable(.0))]
    Ambiguous(String),
    /// Any other argument that cannot be used.
    #[error("{}", printable(.0))]
    Invalid(String),
    /// The caller asked the work to stop.
    #[error("interrupted")]
    Interrupted,
}

pub type Result<T> = std::result::Result<T, Error>;

/// The choice with this name, in any case.
pub(crate) fn choose<T: Copy>(what: &str, given: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(given));
    found.map(|&(_, choice)| choice).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
        Error::Invalid(format!("Unknown {what} {given:?}. Use one of: {}.", names.join(", ")))
    })
}

/// A message repeats what the user typed or pasted, which may hold a terminal's commands.
fn printable(message: &str) -> String {
    let spell = |it: char| if it.is_control() && it != '\n' { it.escape_unicode().to_string() } else { it.into() };
    message.chars().map(spell).collect()
}
