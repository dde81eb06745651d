//! The templates, and the one place where text from a report becomes markup.

use std::fmt::Write;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Serde, merge_maps};
use minijinja::{AutoEscape, Environment, Value, context};
use schema::Category;
use schema::text::printable;

use crate::output::Output;
use crate::{Error, Options, link, pages};

macro_rules! embed {
    ($folder:literal: $($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../", $folder, "/", $name)))),+]
    };
}

const TEMPLATES: &[(&str, &str)] = embed!("templates":
    "attestations.html",
    "badge.svg",
    "base.html",
    "compare.html",
    "data.html",
    "evidence.html",
    "feed.xml",
    "history.html",
    "index.html",
    "matrix.html",
    "method.html",
    "parts.html",
    "row.html",
    "run.html",
    "runs.html",
    "trajectory.html",
);

/// Joined in this order into `site.css`.
const STYLES: &[(&str, &str)] =
    embed!("assets": "base.css", "states.css", "matrix.css", "pages.css");
const ASSETS: &[(&str, &str)] = embed!("assets": "compare.js", "icon.svg", "matrix.js");

/// Renders templates into the site's folder.
pub struct Pages<'a> {
    environment: Environment<'static>,
    pub output: &'a Output,
}

impl<'a> Pages<'a> {
    pub fn new(output: &'a Output, options: &Options) -> Result<Self, Error> {
        let mut environment = Environment::new();
        environment.set_syntax(
            SyntaxConfig::builder()
                .trim_blocks(true)
                .lstrip_blocks(true)
                .build()?,
        );
        environment.set_auto_escape_callback(|_| AutoEscape::Html);
        environment.set_formatter(|out, _, value| {
            match value.as_str() {
                Some(markup) if value.is_safe() => out.write_str(markup),
                Some(text) => escape(text, out),
                None if value.is_none() => Ok(()),
                None => escape(&value.to_string(), out),
            }
            .map_err(minijinja::Error::from)
        });
        environment.add_filter("lines", lines);
        environment.add_filter("clip", clip);
        environment.add_filter("slug", link::slug);
        environment.add_filter("rfc3339", link::time_of);
        environment.add_filter("day", day);
        environment.add_filter("moment", moment);
        environment.add_filter("of", |count: usize, noun: &str| {
            format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
        });
        let column = |key: &Category| context! { key => key.as_str(), label => key.label(), meaning => key.meaning() };
        environment.add_global(
            "categories",
            Category::ALL.iter().map(column).collect::<Value>(),
        );
        environment.add_global("navigation", Serde(pages::navigation(options)));
        let base_url = options
            .base_url
            .as_ref()
            .map(|url| format!("{}/", url.trim_end_matches('/')));
        environment.add_global("base_url", base_url.unwrap_or_default());
        for (name, source) in TEMPLATES {
            environment.add_template(name, source)?;
        }
        Ok(Self {
            environment,
            output,
        })
    }

    /// Renders `template` as the file `path`. A template links through `root`, the way back to the top.
    pub fn write(&self, path: &str, template: &str, context: Value) -> Result<(), Error> {
        let place = context! { path, root => "../".repeat(path.matches('/').count()) };
        self.output.write(
            path,
            self.environment
                .get_template(template)?
                .render(merge_maps([place, context]))?,
        )
    }

    pub fn write_assets(&self) -> Result<(), Error> {
        self.output.write(
            "assets/site.css",
            STYLES.iter().map(|(_, style)| *style).collect::<String>(),
        )?;
        ASSETS
            .iter()
            .try_for_each(|(name, content)| self.output.write(&format!("assets/{name}"), content))
    }
}

/// Writes text so that it stays one line of text in HTML, SVG and XML, in an element or an attribute.
fn escape(text: &str, out: &mut impl Write) -> std::fmt::Result {
    let text = printable(text);
    let mut rest = text.as_ref();
    while let Some(at) = rest.find(['&', '<', '>', '"', '\'']) {
        write!(out, "{}&#{};", &rest[..at], rest.as_bytes()[at])?;
        rest = &rest[at + 1..];
    }
    out.write_str(rest)
}

/// Escapes text and keeps its line breaks, for a `pre`.
fn lines(text: &str) -> Result<Value, minijinja::Error> {
    let mut markup = String::with_capacity(text.len());
    for line in text.lines() {
        escape(&line.replace('\t', "    "), &mut markup)?;
        markup.push('\n');
    }
    markup.pop();
    Ok(Value::from_safe_string(markup))
}

/// At most `limit` characters of `text`, with an ellipsis if there were more.
pub fn clip(text: &str, limit: usize) -> String {
    text.char_indices()
        .nth(limit)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// `2026-01-05` for a run.
fn day(run: &str) -> String {
    run.split('T').next().unwrap_or(run).to_owned()
}

/// `2026-01-05 08:00 UTC` for a run.
fn moment(run: &str) -> String {
    format!(
        "{} UTC",
        link::time_of(run)
            .replace('T', " ")
            .chars()
            .take(16)
            .collect::<String>()
    )
}
