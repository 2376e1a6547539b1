use weft_graph::{Diagnostic, Diagnostics};

/// Why something could not be compiled, set, run or read.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A document, IR text, export or data file is wrong, or cannot be read or written.
    #[error("{0}")]
    Invalid(Diagnostics),
    /// An input does not exist, has no value, or was given one that does not fit.
    #[error("{diagnostic}")]
    Input {
        /// The input's path.
        name: String,
        diagnostic: Box<Diagnostic>,
    },
    /// An output does not exist, has no value yet, or was read as another type.
    #[error("{diagnostic}")]
    Output {
        /// The output's path.
        name: String,
        diagnostic: Box<Diagnostic>,
    },
    /// The graph did something that has no result, such as reading outside an array.
    #[error("{0}")]
    Fault(Box<Diagnostic>),
    /// The device is missing, lacks something, or failed.
    #[error("{0}")]
    Device(String),
    /// The frame was stopped from another thread.
    #[error("the frame was cancelled")]
    Cancelled,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The messages, with the nodes and source lines that they are about.
    pub fn diagnostics(&self) -> Diagnostics {
        match self {
            Self::Invalid(all) => all.clone(),
            Self::Input { diagnostic, .. } | Self::Output { diagnostic, .. } | Self::Fault(diagnostic) => {
                Diagnostic::clone(diagnostic).into()
            }
            Self::Device(_) | Self::Cancelled => Diagnostic::new(self.to_string()).into(),
        }
    }

    /// What `weft` exits with: 1 for a wrong document or wrong data, 3 for a failure while running.
    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Invalid(_) | Self::Input { .. } | Self::Output { .. } => 1,
            Self::Fault(_) | Self::Device(_) | Self::Cancelled => 3,
        }
    }
}

impl From<Diagnostics> for Error {
    fn from(all: Diagnostics) -> Self {
        Self::Invalid(all)
    }
}

impl From<Diagnostic> for Error {
    fn from(one: Diagnostic) -> Self {
        Self::Invalid(one.into())
    }
}
