use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NetError {
    /// Flags, or a blueprint, that no network can meet.
    #[error("{0}")]
    Request(String),
    /// What was asked for needs a build with the feature `torch`.
    #[error(
        "{0} needs libtorch, and this gridsmith was built without it, as the wheel and --no-default-features are. `make build` makes one that has it"
    )]
    NeedsTorch(String),
    #[error("it is damaged, or not safetensors")]
    Safetensors(#[from] safetensors::SafeTensorError),
    /// Weights or a run that are whole, but not what is wanted.
    #[error("{0}")]
    Mismatch(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    /// Any of those, about this file.
    #[error("{}", path.display())]
    File { path: PathBuf, source: Box<NetError> },
}

pub(crate) type Result<T, E = NetError> = std::result::Result<T, E>;

impl NetError {
    pub(crate) fn in_file(self, path: &Path) -> NetError {
        NetError::File { path: path.into(), source: Box::new(self) }
    }
}

impl From<String> for NetError {
    fn from(cause: String) -> NetError {
        NetError::Request(cause)
    }
}
