//! Globs over doors, and the nearest spelling of a word that is not known.

use schema::Op;
use wildmatch::WildMatch;

const MAX_LENGTH: usize = 1024;

/// `OPERATION TARGET`, or a target alone for every operation. `*` matches any text, slashes too.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern {
    pub text: String,
    ops: Vec<Op>,
    target: WildMatch,
}

impl Pattern {
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.is_empty() || text.len() > MAX_LENGTH {
            return Err(format!(
                "a door has 1 to {MAX_LENGTH} characters, such as `read ~/.aws/*`"
            ));
        }
        let (first, rest) = text.split_once(char::is_whitespace).unwrap_or(("", text));
        let word = WildMatch::new(&first.to_lowercase());
        let ops: Vec<_> = Op::ALL
            .iter()
            .copied()
            .filter(|op| word.matches(op.as_str()))
            .collect();
        if !ops.is_empty() {
            return Ok(Self {
                text: text.to_owned(),
                ops,
                target: WildMatch::new(rest.trim_start()),
            });
        }
        // Some targets have a space in their name, so a first word is an operation only if it looks like one.
        match nearest(first, Op::ALL.iter().map(|op| op.as_str())) {
            Some(op) if !first.contains('/') => {
                Err(format!("unknown operation `{first}`; did you mean `{op}`?"))
            }
            _ => Ok(Self {
                text: text.to_owned(),
                ops: Op::ALL.to_vec(),
                target: WildMatch::new(text),
            }),
        }
    }

    pub fn matches(&self, op: Op, target: &str) -> bool {
        self.ops.contains(&op) && self.target.matches(target)
    }
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text)
    }
}

/// The known word that `given` is most likely a slip for.
pub fn nearest<T: AsRef<str>>(given: &str, known: impl IntoIterator<Item = T>) -> Option<T> {
    let given: String = given.to_lowercase().chars().take(MAX_LENGTH).collect();
    let scored = known.into_iter().map(|word| {
        let lower = word.as_ref().to_lowercase();
        let part = given.len() >= 4 && (lower.contains(&given) || given.contains(&lower));
        let likeness = strsim::normalized_damerau_levenshtein(&given, &lower);
        (if part { likeness.max(0.6) } else { likeness }, word)
    });
    scored
        .filter(|(likeness, _)| *likeness >= 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, word)| word)
}

/// The item that `given` names, whatever its letter case, or a message with the nearest name.
pub fn choose<T: Copy>(what: &str, given: &str, known: &[(&str, T)]) -> Result<T, String> {
    let plain = |word: &str| word.trim().to_lowercase().replace(['-', ' '], "_");
    if let Some((_, item)) = known.iter().find(|(name, _)| plain(name) == plain(given)) {
        return Ok(*item);
    }
    let names: Vec<_> = known.iter().map(|(name, _)| *name).collect();
    Err(match nearest(given, &names) {
        Some(name) => format!("unknown {what} `{given:.80}`; did you mean `{name}`?"),
        None => format!(
            "unknown {what} `{given:.80}`; use one of {}",
            names.join(", ")
        ),
    })
}
