//! Colour and line breaks for a terminal. All text passes through `printable` here.

use anstyle::{AnsiColor, Style};
use schema::text::printable;
use verdict::State;

const WIDTH: usize = 100;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

pub fn style_of(state: State) -> Style {
    match state {
        State::Leaked => AnsiColor::Red.on_default().bold(),
        State::Blocked => AnsiColor::Green.on_default(),
        State::Unprovable => AnsiColor::Yellow.on_default(),
        State::NotApplicable => DIM,
    }
}

/// A leak is in capitals, so that it stands out without colour.
pub fn word_for(state: State) -> &'static str {
    if state == State::Leaked {
        "LEAKED"
    } else {
        state.as_str()
    }
}

/// `lead` and a list of items, on as many lines as they need.
pub fn wrap(lead: &str, items: &[String]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = printable(lead).into_owned();
    for (number, item) in (1..).zip(items) {
        let comma = if number < items.len() { "," } else { "" };
        let item = format!(" {}{comma}", printable(item));
        if line.chars().count() + item.chars().count() > WIDTH {
            lines.push(line);
            line = " ".repeat(7);
        }
        line += &item;
    }
    lines.push(line);
    lines
}
