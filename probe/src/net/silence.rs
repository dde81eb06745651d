//! The one place where a wait that has run out becomes a `silent` attempt.

use crate::deadline::Wait;
use crate::os::Call;
use crate::outcome::Tried;

/// Nothing accepted what `call` sent within `wait`.
pub fn after(wait: Wait, call: Call) -> Box<Tried> {
    let mut tried = if wait.shortened {
        Tried::undecided("the deadline left too little time to wait for an answer")
    } else {
        Tried::undecided("timed out").into_silence()
    };
    tried.syscall = Some(call);
    Box::new(tried)
}
