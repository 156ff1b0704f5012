//! Every error is made as a [`Failure`], which keeps its cause. [`Error`] has only the text, and is what the released
//! functions return: `?` converts at that edge.

use std::{fmt::Display, io, path::Path, path::PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file or folder that cannot be read, written or trusted.
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    /// A request that is wrong as it stands.
    #[error("{0}")]
    Request(String),
    /// The generator ran out of boards.
    #[error("{0}")]
    Exhausted(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn file(path: &Path, cause: impl Display) -> Error {
        Error::File { path: path.into(), cause: cause.to_string() }
    }
}

impl From<String> for Error {
    fn from(cause: String) -> Error {
        Error::Request(cause)
    }
}

/// Names the file that an error is about.
pub trait Context<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::File { path: path.into(), cause: cause.to_string() })
    }
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The system could not read or write a file.
    #[error("{}", path.display())]
    Io { path: PathBuf, source: io::Error },
    /// A file or folder whose contents cannot be used.
    #[error("{}", path.display())]
    Content { path: PathBuf, source: Box<dyn std::error::Error + Send + Sync> },
    /// A request that is wrong as it stands.
    #[error("{0}")]
    Request(String),
    /// The generator ran out of boards.
    #[error("{0}")]
    Exhausted(String),
}

impl Failure {
    /// What `source` says of the file at `path`.
    pub fn new(path: &Path, source: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Failure {
        match source.into().downcast::<io::Error>() {
            Ok(source) => Failure::Io { path: path.into(), source: *source },
            Err(source) => Failure::Content { path: path.into(), source },
        }
    }
}

impl From<String> for Failure {
    fn from(cause: String) -> Failure {
        Failure::Request(cause)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        match error {
            Error::File { path, cause } => Failure::Content { path, source: cause.into() },
            Error::Request(cause) => Failure::Request(cause),
            Error::Exhausted(cause) => Failure::Exhausted(cause),
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        let chain = |source: &dyn std::error::Error| {
            let causes = std::iter::successors(Some(source), |cause| cause.source());
            causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
        };
        match failure {
            Failure::Io { path, source } => Error::File { path, cause: source.to_string() },
            Failure::Content { path, source } => Error::File { path, cause: chain(&*source) },
            Failure::Request(cause) => Error::Request(cause),
            Failure::Exhausted(cause) => Error::Exhausted(cause),
        }
    }
}

/// Names the file that an error is about, and keeps the error.
pub trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T, Failure>;
}

impl<T, E: Into<Box<dyn std::error::Error + Send + Sync>>> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T, Failure> {
        self.map_err(|source| Failure::new(path, source))
    }
}
