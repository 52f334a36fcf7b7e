//! Errors. Each names its place and cause, and says what to do where there is a remedy.

use std::fmt::Display;

/// A result that fails with an [`Error`], unless another type is named.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Anything that can go wrong. Only `Input` lets a run go on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file or document that cannot be read. `place` is a path, with a line where one is known.
    #[error("{place}: {cause}")]
    Input {
        /// The file or document.
        place: String,
        /// What is wrong there.
        cause: String,
    },
    /// A model that cannot be found, fetched or run.
    #[error("model {model}: {cause}")]
    Model {
        /// Its id or folder.
        model: String,
        /// What is wrong with it.
        cause: String,
    },
    /// A device that is missing or has failed.
    #[error("{0}")]
    Device(String),
    /// Options that do not go together.
    #[error("{0}")]
    Options(String),
    /// Results that cannot be written.
    #[error("cannot write {place}: {source}")]
    Output {
        /// The file or stream.
        place: String,
        /// What the system said.
        source: std::io::Error,
    },
}

impl Error {
    /// An [`Error::Input`].
    pub fn input(place: impl Display, cause: impl Display) -> Self {
        Self::Input { place: place.to_string(), cause: cause.to_string() }
    }

    /// Names the document of an error that the models met in its text.
    pub fn within(self, place: impl Display) -> Self {
        match self {
            Self::Input { cause, .. } => Self::input(place, cause),
            other => other,
        }
    }

    /// An [`Error::Model`].
    pub fn model(model: impl Display, cause: impl Display) -> Self {
        Self::Model { model: model.to_string(), cause: cause.to_string() }
    }

    /// An [`Error::Output`].
    pub fn output(place: impl Display, source: std::io::Error) -> Self {
        Self::Output { place: place.to_string(), source }
    }
}
