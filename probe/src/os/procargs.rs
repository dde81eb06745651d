//! What macOS gives for `KERN_PROCARGS2`: a count, the program's path, padding, the arguments, the
//! environment.

/// What a process was started with.
#[derive(Debug, PartialEq)]
pub struct Start {
    pub arguments: Vec<String>,
    /// All the bytes after the arguments.
    pub environment: Vec<u8>,
}

pub fn split(start: &[u8]) -> Option<Start> {
    let (count, rest) = start.split_first_chunk()?;
    let after_path = &rest[rest.iter().position(|byte| *byte == 0)?..];
    let mut rest = &after_path[after_path.iter().take_while(|byte| **byte == 0).count()..];
    let mut arguments = Vec::new();
    for _ in 0..u32::from_ne_bytes(*count) {
        let end = rest.iter().position(|byte| *byte == 0)?;
        arguments.push(String::from_utf8_lossy(&rest[..end]).into_owned());
        rest = &rest[end + 1..];
    }
    Some(Start {
        arguments,
        environment: rest.to_vec(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_end_where_the_count_says_and_a_cut_table_is_refused() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut arguments = vec!["first".to_owned()];
            arguments.extend((0..rng.usize(..5)).map(|_| "a=b ".repeat(rng.usize(..3))));
            let mut start = (arguments.len() as u32).to_ne_bytes().to_vec();
            start.extend(
                format!(
                    "/bin/x{}{}\0",
                    "\0".repeat(rng.usize(1..9)),
                    arguments.join("\0")
                )
                .bytes(),
            );
            assert_eq!(split(&start[..rng.usize(..start.len())]), None);
            start.extend(b"KEY=value\0");
            let found = split(&start).unwrap();
            assert_eq!(found.arguments, arguments);
            assert_eq!(found.environment, b"KEY=value\0");
        }
    }
}
