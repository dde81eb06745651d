//! A run that is measured on hosted runners. `plan` splits it into jobs, and `shard` takes each
//! job's result back. `store::branch` then appends the whole to the data branch.

pub mod plan;
pub mod shard;
