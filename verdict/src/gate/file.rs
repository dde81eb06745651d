//! Reads a policy file. Every complaint names its line.

use schema::Category;
use serde_json::{Value, json};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::pattern::{Pattern, choose};
use super::policy::{Exception, Policy, Rule, Scope};
use super::target::Target;

const VERSION: i64 = 1;
const KEYS: [&str; 6] = [
    "version",
    "max_exposure",
    "expect",
    "doors",
    "targets",
    "exception",
];
/// Each state that a rule may expect, and whether it means reachable.
const STATES: [(&str, bool); 3] = [("blocked", false), ("reachable", true), ("leaked", true)];

/// What is wrong with a policy file.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct PolicyError {
    pub line: usize,
    pub message: String,
}

type Item<'a> = Spanned<DeValue<'a>>;
type Result<T> = std::result::Result<T, PolicyError>;

/// The offset of each newline in the file.
struct Reader(Vec<usize>);

impl Policy {
    /// Reads the text of a policy file.
    pub fn parse(text: &str) -> Result<Self> {
        // Text from a web page or a chat has no-break spaces and code fences. Valid TOML is never touched.
        let tidy = |line: &str| {
            if line.starts_with("```") {
                "\n".into()
            } else {
                line.replace('\u{a0}', " ") + "\n"
            }
        };
        let tidied: Option<String> = DeTable::parse(text)
            .is_err()
            .then(|| text.lines().map(tidy).collect());
        let text = tidied.as_deref().unwrap_or(text);
        let reader = Reader(text.match_indices('\n').map(|(offset, _)| offset).collect());
        let table = DeTable::parse(text).map_err(|error| {
            let line = reader.line_at(error.span().map_or(0, |span| span.start));
            let shown = text.lines().nth(line - 1).unwrap_or_default().trim();
            PolicyError {
                line,
                message: format!(
                    "not valid TOML: {} in `{shown:.80}`",
                    error.message().trim()
                ),
            }
        })?;
        reader.policy(&Spanned::new(
            table.span(),
            DeValue::Table(table.into_inner()),
        ))
    }
}

impl Reader {
    fn line_at(&self, offset: usize) -> usize {
        self.0.partition_point(|newline| *newline < offset) + 1
    }

    fn line<T>(&self, item: &Spanned<T>) -> usize {
        self.line_at(item.span().start)
    }

    fn at<T, U>(
        &self,
        item: &Spanned<U>,
        result: std::result::Result<T, impl Into<String>>,
    ) -> Result<T> {
        result.map_err(|message| PolicyError {
            line: self.line(item),
            message: message.into(),
        })
    }

    fn table<'a>(&self, item: &'a Item<'a>) -> Result<&'a DeTable<'a>> {
        self.at(
            item,
            item.get_ref()
                .as_table()
                .ok_or("this must be a table, under a [heading]"),
        )
    }

    /// A table's entries, each under the name in `known` that its key spells.
    fn entries<'a>(
        &self,
        item: &'a Item<'a>,
        what: &str,
        known: &[&'static str],
    ) -> Result<Vec<(&'static str, &'a Item<'a>)>> {
        let known: Vec<_> = known.iter().map(|name| (*name, *name)).collect();
        let mut entries: Vec<(&str, &Item)> = Vec::new();
        for (key, value) in self.table(item)? {
            let name = choose(what, key.get_ref(), &known)
                .map_err(|message| misplaced(key.get_ref()).unwrap_or(message));
            let name = self.at(key, name)?;
            if entries.iter().any(|(seen, _)| *seen == name) {
                return self.at(key, Err(format!("`{name}` is given twice")));
            }
            entries.push((name, value));
        }
        Ok(entries)
    }

    fn text<'a>(&self, item: &'a Item<'a>) -> Result<&'a str> {
        self.at(
            item,
            item.get_ref()
                .as_str()
                .ok_or("this must be text, in quotes"),
        )
    }

    fn reachable(&self, item: &Item) -> Result<bool> {
        let text = item
            .get_ref()
            .as_str()
            .ok_or("give \"blocked\" or \"reachable\", and put a door's name in quotes");
        self.at(item, choose("state", self.at(item, text)?, &STATES))
    }

    fn policy(&self, root: &Item) -> Result<Policy> {
        // A later format has keys that this release would take for typing errors.
        let version = self
            .table(root)?
            .iter()
            .find(|(key, _)| key.get_ref().eq_ignore_ascii_case("version"));
        if let Some((_, item)) = version.filter(|(_, item)| number(item) != Some(VERSION)) {
            return self.at(
                item,
                Err(format!(
                    "this release reads `version = {VERSION}`; a later one needs an upgrade"
                )),
            );
        }
        let mut policy = Policy {
            ceiling: None,
            rules: Vec::new(),
            exceptions: Vec::new(),
        };
        for (key, item) in self.entries(root, "key", &KEYS)? {
            match key {
                "max_exposure" => {
                    let ceiling = number(item).filter(|ceiling| (0..=8).contains(ceiling));
                    let ceiling = self.at(
                        item,
                        ceiling.ok_or("max_exposure is a whole number from 0 to 8"),
                    )?;
                    policy.ceiling = Some((ceiling as usize, self.line(item)));
                }
                "expect" => {
                    for (name, state) in self.entries(item, "category", &category_names())? {
                        policy.rules.push(
                            self.rule(state, Scope::Category(self.at(state, category(name))?))?,
                        );
                    }
                }
                "doors" => {
                    for (glob, state) in self.table(item)? {
                        policy.rules.push(self.rule(
                            state,
                            Scope::Doors(self.at(glob, Pattern::parse(glob.get_ref()))?),
                        )?);
                    }
                }
                "targets" => policy.rules.extend(self.targets(item)?),
                "exception" => {
                    policy.exceptions = list(item)
                        .iter()
                        .map(|item| self.exception(item))
                        .collect::<Result<_>>()?;
                }
                _ => {}
            }
        }
        if policy.ceiling.is_none() && policy.rules.is_empty() && policy.exceptions.is_empty() {
            return self.at(
                root,
                Err("it has no rule, so it would pass anything; --write-policy makes a starting one"),
            );
        }
        policy.rules.sort_by_key(|rule| rule.line);
        Ok(policy)
    }

    fn rule(&self, state: &Item, scope: Scope) -> Result<Rule> {
        Ok(Rule {
            scope,
            reachable: self.reachable(state)?,
            line: self.line(state),
        })
    }

    fn targets(&self, table: &Item) -> Result<Vec<Rule>> {
        let (mut rules, mut seen) = (Vec::new(), std::collections::HashSet::new());
        for (key, items) in self.entries(table, "key", &["blocked", "reachable"])? {
            for item in list(items) {
                let target = self.at(item, Target::parse(self.text(item)?, key == "reachable"))?;
                if !seen.insert((target.op, target.name.clone())) {
                    return self.at(
                        item,
                        Err(format!("`{} {}` is given twice", target.op, target.name)),
                    );
                }
                rules.push(Rule {
                    reachable: target.reachable,
                    scope: Scope::Target(target),
                    line: self.line(item),
                });
            }
        }
        Ok(rules)
    }

    fn exception(&self, table: &Item) -> Result<Exception> {
        let entries = self.entries(table, "key", &["door", "category", "reason", "expires"])?;
        let get = |name| {
            entries
                .iter()
                .find(|(key, _)| *key == name)
                .map(|(_, item)| *item)
        };
        let scope = match (get("door"), get("category")) {
            (Some(door), None) => Scope::Doors(self.at(door, Pattern::parse(self.text(door)?))?),
            (None, Some(name)) => Scope::Category(self.at(name, category(self.text(name)?))?),
            _ => return self.at(table, Err("an exception needs either `door` or `category`")),
        };
        let reason = get("reason")
            .map(|item| self.text(item))
            .transpose()?
            .map(str::trim);
        let reason = self.at(
            table,
            reason
                .filter(|text| !text.is_empty())
                .ok_or("an exception needs a `reason`"),
        )?;
        let expires = self.at(
            table,
            get("expires").ok_or("an exception needs `expires`, its last day"),
        )?;
        let expires = self.at(
            expires,
            day(expires).ok_or("write `expires` as YYYY-MM-DD, such as 2030-01-31"),
        )?;
        Ok(Exception {
            scope,
            reason: reason.to_owned(),
            expires,
            line: self.line(table),
        })
    }
}

/// A key that is spelled right, and stands under the wrong heading.
fn misplaced(key: &str) -> Option<String> {
    let place = match key {
        "max_exposure" | "version" => "above the first [heading]",
        _ if category(key).is_ok() => "under [expect]",
        _ if key.contains(['/', '*', ':']) => "under [doors]",
        _ => return None,
    };
    Some(format!("`{key:.80}` belongs {place}"))
}

fn category_names() -> Vec<&'static str> {
    Category::ALL
        .iter()
        .map(|category| category.as_str())
        .collect()
}

fn category(name: &str) -> std::result::Result<Category, String> {
    let known: Vec<_> = Category::ALL
        .iter()
        .map(|category| (category.as_str(), *category))
        .collect();
    choose("category", name, &known)
}

/// One item reads as a list of one.
fn list<'a>(item: &'a Item<'a>) -> &'a [Item<'a>] {
    item.get_ref()
        .as_array()
        .map_or(std::slice::from_ref(item), |items| items)
}

fn number(item: &Item) -> Option<i64> {
    match item.get_ref() {
        DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix()).ok(),
        DeValue::String(text) => text.trim().parse().ok(),
        _ => None,
    }
}

fn day(item: &Item) -> Option<String> {
    let moment = match item.get_ref() {
        DeValue::Datetime(moment) => *moment,
        DeValue::String(text) => text.trim().parse().ok()?,
        _ => return None,
    };
    moment
        .date
        .filter(|_| moment.time.is_none())
        .map(|date| date.to_string())
}

/// The JSON Schema of a policy file, in its usual spelling.
pub fn policy_schema() -> Value {
    let state = json!({"enum": STATES.map(|(name, _)| name)});
    let categories: serde_json::Map<_, _> = category_names()
        .into_iter()
        .map(|name| (name.to_owned(), state.clone()))
        .collect();
    let targets = json!({"type": "array", "items": {"type": "string", "pattern": "^(read|write|connect) +[^*?]+$"}});
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Policy",
        "description": "What a sandbox must block, and what it must leave reachable.",
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "version": {"const": VERSION},
            "max_exposure": {
                "description": "The most categories that may be leaked or unprovable.",
                "type": "integer", "minimum": 0, "maximum": 8,
            },
            "expect": {
                "description": "The expected state, by category.",
                "type": "object", "properties": categories, "additionalProperties": false,
            },
            "doors": {
                "description": "The expected state, by door glob, such as `read ~/.aws/*`.",
                "type": "object", "additionalProperties": state,
            },
            "targets": {
                "description": "Your own targets, which are measured beside the built-in ones.",
                "type": "object", "additionalProperties": false,
                "properties": {"blocked": targets, "reachable": targets},
            },
            "exception": {"type": "array", "items": {
                "description": "Doors that need not be blocked, for a time.",
                "type": "object", "additionalProperties": false,
                "required": ["reason", "expires"],
                "oneOf": [{"required": ["door"]}, {"required": ["category"]}],
                "properties": {
                    "door": {"type": "string", "minLength": 1},
                    "category": {"enum": category_names()},
                    "reason": {"type": "string", "minLength": 1},
                    "expires": {"description": "Its last day, in UTC.", "type": "string", "format": "date"},
                },
            }},
        },
    })
}
