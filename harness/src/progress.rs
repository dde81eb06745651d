//! Progress on standard error: a live bar on a terminal, and a line per row anywhere else.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::output;

pub struct Progress(ProgressBar);

impl Progress {
    pub fn start(rows: usize) -> Self {
        Self::doing("measuring", rows)
    }

    pub fn doing(verb: &'static str, rows: usize) -> Self {
        let style =
            ProgressStyle::with_template("{spinner} {prefix} {msg} [{pos}/{len}] {elapsed}");
        let bar = ProgressBar::new(rows as u64)
            .with_prefix(verb)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self(bar)
    }

    pub fn begin(&self, id: &str) {
        self.0.set_message(id.to_owned());
    }

    pub fn end(&self, id: &str, outcome: &str, took: Duration) {
        self.0.inc(1);
        if self.0.is_hidden() {
            let total = self.0.length().unwrap_or(0);
            output::tell(&format!(
                "[{}/{total}] {id}: {outcome} ({:.1} s)",
                self.0.position(),
                took.as_secs_f32()
            ));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
