use std::{fmt::Display, path::Path, path::PathBuf};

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
        self.map_err(|cause| Error::file(path, cause))
    }
}
