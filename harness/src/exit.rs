//! The exit codes, which mean the same for every command.

use verdict::gate::Standing;

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// Measured, and any policy holds.
    Holds = 0,
    /// A policy is broken, or a row's confinement is not as declared.
    Broken = 1,
    /// Bad input, or could not measure.
    Unmeasured = 2,
}

impl From<Standing> for Exit {
    fn from(standing: Standing) -> Self {
        match standing {
            Standing::Holds => Self::Holds,
            Standing::Broken => Self::Broken,
            Standing::Unmeasured => Self::Unmeasured,
        }
    }
}
