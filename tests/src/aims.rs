//! A benchmark's figures, held to their aims.

use std::process::ExitCode;

#[derive(Default)]
pub struct Aims {
    missed: bool,
}

impl Aims {
    pub fn at_most(&mut self, most: f64, what: &str, figure: f64) {
        if figure <= most {
            println!("{what:70} {figure:6.2}  (at most {most})");
        } else {
            println!("{what:70} {figure:6.2}  (at most {most})  MISSED");
            self.missed = true;
        }
    }

    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(u8::from(self.missed))
    }
}

pub fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
