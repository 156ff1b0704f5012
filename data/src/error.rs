//! The one kind of error. It keeps its cause.

use std::path::{Path, PathBuf};

type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file or folder that cannot be read, written or trusted.
    #[error("{}", path.display())]
    File { path: PathBuf, source: Cause },
    /// A request that is wrong as it stands.
    #[error("{0}")]
    Request(String),
    /// The generator ran out of boards.
    #[error("{0}")]
    Exhausted(String),
    /// A signal ended some work, and nothing is lost.
    #[error("stopped and saved. The same command continues the run")]
    Interrupted,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// What `source` says of the file at `path`.
    pub fn new(path: &Path, source: impl Into<Cause>) -> Error {
        Error::File { path: path.into(), source: source.into() }
    }

    /// With all its causes.
    pub(crate) fn in_full(&self) -> String {
        let causes = std::iter::successors(Some(self as &dyn std::error::Error), |cause| cause.source());
        causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
    }
}

impl From<String> for Error {
    fn from(cause: String) -> Error {
        Error::Request(cause)
    }
}

impl From<&str> for Error {
    fn from(cause: &str) -> Error {
        Error::Request(cause.into())
    }
}

/// Names the file that an error is about, and keeps the error.
pub trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<Cause>> InFile<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|source| Error::new(path, source))
    }
}
