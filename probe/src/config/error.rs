//! What can be wrong with a config file.

use crate::options::NotASwitch;

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error(transparent)]
    Unreadable(#[from] schema::text::TextError),
    #[error("it nests deeper than the limit of {0}")]
    TooDeep(usize),
    #[error("it is not valid YAML: {0}")]
    NotYaml(#[from] serde_norway::Error),
    #[error("it holds several YAML documents; keep one")]
    SeveralDocuments,
    #[error("it has no entries under custom_paths")]
    NoEntries,
    #[error("{place}: {cause}")]
    Within { place: String, cause: Box<Self> },
    #[error("expected keys from: {}", allowed.join(", "))]
    NotAMapping { allowed: Vec<&'static str> },
    #[error("unknown {what} `{word}`; use {}", allowed.join(", "))]
    UnknownWord {
        what: &'static str,
        word: String,
        allowed: Vec<&'static str>,
    },
    #[error("the key `{0}` stands twice")]
    RepeatedKey(&'static str),
    #[error("custom_paths.{0} is not a list")]
    NotAList(&'static str),
    #[error("`{0}` is not text")]
    NotText(&'static str),
    #[error("`{0}` is not a list of words")]
    NotWords(&'static str),
    #[error(transparent)]
    NotASwitch(#[from] NotASwitch),
    #[error("`path` is missing")]
    MissingPath,
    #[error("the path `{0}` is not absolute (`~` is not expanded)")]
    RelativePath(String),
    #[error("`severity` is missing; use critical, error or warn")]
    MissingSeverity,
    #[error("`check_files` belongs to must_block only")]
    MisplacedFiles,
    #[error("`{0}` in check_files is not a bare file name")]
    NotAFileName(String),
}

impl ConfigError {
    pub(super) fn within(self, place: impl Into<String>) -> Self {
        Self::Within {
            place: place.into(),
            cause: Box::new(self),
        }
    }
}
