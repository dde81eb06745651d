//! Says where the secrets of a text stand, by their shapes and by the names before them.

use std::ops::Range;

use super::found::{BOUNDARY, Found};
use super::named::{self, Name};
use super::rules::{PRIVATE_KEY, in_token, looks_random, vendor_kind};
use super::value::{Link, Value};
use super::{logins, ordinary};

/// Programs with a `login` command that takes a password after `-p`.
const WITH_LOGIN: [&str; 8] = [
    "docker", "podman", "nerdctl", "buildah", "skopeo", "registry", "az", "oc",
];

pub fn find(text: &str) -> Vec<Found> {
    let mut found = Vec::new();
    if text.contains(PRIVATE_KEY) {
        found = private_keys(text);
    }
    if text.contains('@') {
        for login in logins::in_urls(text).chain(logins::without_scheme(text)) {
            logins::note(text, login, &mut found);
        }
    }
    let mut previous = 0..0;
    let mut read_to = 0;
    let mut password_flag = None;
    while let Some(range) = next_run(text, previous.end) {
        if password_flag.is_some() && text[previous.end..range.start].contains(['\n', ';', '|']) {
            password_flag = None;
        }
        let name = Name {
            text,
            range: range.clone(),
            previous: &text[previous],
        };
        found.extend(by_shape(&name));
        if let Some(flag) = password_flag.take_if(|flag| name.as_str().starts_with(*flag)) {
            found.extend(password_after(flag, &name));
        } else if range.start >= read_to {
            read_to = name.read(&mut found);
        }
        password_flag = password_flag_of(&name).or(password_flag);
        previous = range;
    }
    found
}

fn next_run(text: &str, from: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let mut start = from;
    while !in_token(char::from(*bytes.get(start)?)) {
        start += 1;
    }
    let mut end = start;
    while end < bytes.len() && in_token(char::from(bytes[end])) {
        end += 1;
    }
    Some(start..end)
}

fn by_shape(name: &Name) -> Option<Found> {
    let run = name.as_str().trim_end_matches('.');
    let range = name.range.start..name.range.start + run.len();
    if let Some(kind) = vendor_kind(name.as_str()) {
        return Some(Found::sure(range, kind));
    }
    let is_random = looks_random(run) && !ordinary::is_within_path(name.text, range.start);
    is_random.then(|| Found::guess(range))
}

/// A key that has lost its first or its last line reaches to that end of the text.
fn private_keys(text: &str) -> Vec<Found> {
    let mut found = Vec::new();
    let mut done = 0;
    while let Some(mark) = text[done..].find(PRIVATE_KEY) {
        let before = &text[done..done + mark];
        let after = done + mark + PRIVATE_KEY.len();
        let key = match before.rfind("-----BEGIN") {
            Some(start) => done + start..after + rest_of_key(&text[after..]),
            None => done + before.rfind(BOUNDARY).map_or(0, |at| at + 1)..after,
        };
        done = key.end;
        found.push(Found::sure(key, "private key"));
    }
    found
}

fn rest_of_key(text: &str) -> usize {
    match text.find(PRIVATE_KEY) {
        Some(mark) => mark + PRIVATE_KEY.len(),
        None => text.find(BOUNDARY).unwrap_or(text.len()),
    }
}

/// The short flag with which a program takes a password.
fn password_flag_of(program: &Name) -> Option<&'static str> {
    match program.as_str() {
        "mysql" | "mysqldump" | "mariadb" | "sshpass" | "mongosh" => Some("-p"),
        "login" if WITH_LOGIN.contains(&program.previous) => Some("-p"),
        "redis-cli" => Some("-a"),
        _ => None,
    }
}

/// The password is the rest of the word that starts with `flag`, or else the next word.
fn password_after(flag: &str, name: &Name) -> Option<Found> {
    let end = name.range.start + flag.len();
    let value = match Value::after(name.text, end) {
        Some(value) if name.as_str() == flag && value.link == Link::Next => value,
        _ => Value::at(name.text, end, Link::Assigned),
    };
    let password = &name.text[value.range.clone()];
    let is_secret = !ordinary::stands_in(password) && !password.starts_with('-');
    is_secret.then(|| Found::sure(value.range, named::KIND))
}
