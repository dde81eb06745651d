//! Text from reports and settings, made safe for Markdown.

use schema::text::printable;

/// Text that stays text: no markup, link, mention or table cell can start in it.
pub fn escape_markdown(raw: &str) -> String {
    let mut safe = String::new();
    for letter in printable(raw).chars() {
        match letter {
            '<' => safe += "&lt;",
            '>' => safe += "&gt;",
            '&' => safe += "&amp;",
            // GitHub finds mentions after it has read the escapes.
            '@' => safe += "@&#8203;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' | '!' => {
                safe.extend(['\\', letter]);
            }
            _ => safe.push(letter),
        }
    }
    safe.replace("://", ":&#8203;//")
        .replace("www.", "www&#8203;.")
}

/// A block of code, with a fence that nothing in it can close.
pub fn code_block(language: &str, code: &str) -> String {
    let backticks = code.split(|letter| letter != '`');
    let longest = backticks.map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}")
}
