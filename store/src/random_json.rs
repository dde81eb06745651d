//! Input for tests: JSON that is rich in what a scanner for brackets and quotes could trip on.

use fastrand::Rng;
use serde_json::{Value, json};

const LETTERS: [char; 10] = ['"', '\\', '[', ']', '{', '}', ',', ' ', '\n', 'é'];

pub fn random_json(rng: &mut Rng, depth: usize) -> Value {
    let kinds = if depth == 0 { 2 } else { 4 };
    match rng.usize(..kinds) {
        0 => json!(rng.i32(..)),
        1 => json!(random_text(rng)),
        2 => (0..rng.usize(..4))
            .map(|_| random_json(rng, depth - 1))
            .collect(),
        _ => (0..rng.usize(..4))
            .map(|_| (random_text(rng), random_json(rng, depth - 1)))
            .collect(),
    }
}

fn random_text(rng: &mut Rng) -> String {
    (0..rng.usize(..24))
        .map(|_| rng.choice(LETTERS).unwrap())
        .collect()
}
