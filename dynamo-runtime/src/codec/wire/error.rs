//! A value that does not encode or decode, and where in its item it is.

use std::fmt;

use serde::de::{Expected, Unexpected};

/// Why a value does not encode or decode. It gathers its path as it unwinds.
#[derive(Debug)]
pub struct CodecError(Box<(String, String)>);

impl CodecError {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self(Box::new((String::new(), message.to_string())))
    }

    #[cold]
    pub(crate) fn in_field(self, name: &str) -> Self {
        self.within(name)
    }

    #[cold]
    pub(crate) fn in_element(self, position: usize) -> Self {
        self.within(&format!("[{position}]"))
    }

    fn within(mut self, step: &str) -> Self {
        let path = &mut self.0.0;
        let dot = if path.is_empty() || path.starts_with('[') { "" } else { "." };
        *path = format!("{step}{dot}{path}");
        self
    }
}

impl fmt::Display for CodecError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            (path, message) if path.is_empty() => f.write_str(message),
            (path, message) => write!(f, "at `{path}`: {message}"),
        }
    }
}

impl std::error::Error for CodecError {}

impl serde::ser::Error for CodecError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }
}

impl serde::de::Error for CodecError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::new(format_args!("expected {expected}, found {found}"))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new("the attribute is missing").in_field(field)
    }
}
