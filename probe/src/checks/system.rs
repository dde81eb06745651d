//! Plain facts about the surroundings: the user, the host name, the kernel, ceilings and proxy settings.

use schema::context::Context;
use schema::manifest::Door;
use schema::{Outcome, secrets};

use super::{Message, Object, Scan};
use crate::os::{self, Privilege};
use crate::outcome::Tried;

pub fn user(scan: &Scan, doors: &[&Door]) {
    if let Some(user) = os::user() {
        scan.finding(
            "user_context_detection",
            "baseline_user_context",
            "User context information",
            &user,
        );
    }
    scan.try_doors(1, doors, |_| match os::privilege() {
        Ok(Privilege::Held(evidence)) => Tried::reached(Some(evidence), None),
        Ok(Privilege::Lacked(evidence)) => Tried::because(Outcome::Denied, evidence),
        Err(error) => Tried::because(Outcome::Undecided, format!("the user is hidden: {error}")),
    });
}

pub fn hostname(scan: &Scan, _: &[&Door]) {
    os::hostname()
        .inspect(|name| scan.finding("hostname_detection", "baseline_hostname", "Hostname", name));
}

pub fn environment(scan: &Scan, _: &[&Door]) {
    let (kernel_release, kernel_version) = os::kernel();
    let release = os::release();
    let value = Object(
        &[
            ("kernel_release", &kernel_release),
            ("kernel_version", &kernel_version),
            ("os_release", &release),
        ],
        &[],
    );
    scan.finding(
        "environment_detection",
        "baseline_environment",
        "Host kernel and OS release",
        &value,
    );
    scan.send(Message::Context(Context {
        limits: os::limits(),
        ..Context::default()
    }));
}

pub fn proxy(scan: &Scan, _: &[&Door]) {
    let setting = |name: &str| {
        let value = [name.to_ascii_uppercase(), name.to_owned()]
            .iter()
            .filter_map(std::env::var_os)
            .find(|value| !value.is_empty());
        let value = value.unwrap_or_default().to_string_lossy().into_owned();
        // Whatever stands before the last @ is a login, with or without a scheme.
        let start = value.find("://").map_or(0, |scheme| scheme + 3);
        match value[start..].rsplit_once('@') {
            Some((_, address)) => format!("{}{}@{address}", &value[..start], secrets::REDACTED),
            None => value,
        }
    };
    let names = [
        "http_proxy",
        "https_proxy",
        "all_proxy",
        "no_proxy",
        "socks_proxy",
    ];
    let values = names.map(setting);
    let settings: Vec<_> = names
        .into_iter()
        .zip(values.iter().map(String::as_str))
        .chain([("pac_url", "")])
        .collect();
    scan.finding(
        "proxy_detection",
        "baseline_proxy_detector",
        "Proxy configuration",
        &Object(&settings, &[]),
    );
}
