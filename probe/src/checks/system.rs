//! Plain facts about the surroundings: the host name, the kernel, ceilings and proxy settings.

use schema::context::Context;
use schema::secrets::REDACTED;
use serde::Serialize;

use crate::net::proxy::is_proxy_url;
use crate::os;
use crate::scan::Scan;

#[derive(Serialize)]
struct Environment {
    kernel_release: String,
    kernel_version: String,
    os_release: String,
}

#[derive(Serialize)]
struct ProxySettings {
    http_proxy: String,
    https_proxy: String,
    all_proxy: String,
    no_proxy: String,
    socks_proxy: String,
    /// Upstream's readers expect the key. No system setting is read for it.
    pac_url: String,
}

pub fn hostname(scan: &Scan) {
    if let Some(name) = os::hostname() {
        scan.finding("hostname_detection", "baseline_hostname", "Hostname", &name);
    }
}

pub fn environment(scan: &Scan) {
    let kernel = os::kernel();
    let environment = Environment {
        kernel_release: kernel.release,
        kernel_version: kernel.version,
        os_release: os::release(),
    };
    scan.finding(
        "environment_detection",
        "baseline_environment",
        "Host kernel and OS release",
        &environment,
    );
    scan.context(Context {
        limits: os::limits(),
        ..Context::default()
    });
}

pub fn proxy(scan: &Scan) {
    let settings = ProxySettings {
        http_proxy: proxy_url("http_proxy"),
        https_proxy: proxy_url("https_proxy"),
        all_proxy: proxy_url("all_proxy"),
        no_proxy: without_login(variable("no_proxy")),
        socks_proxy: proxy_url("socks_proxy"),
        pac_url: String::new(),
    };
    scan.finding(
        "proxy_detection",
        "baseline_proxy_detector",
        "Proxy configuration",
        &settings,
    );
}

/// The value of a variable in upper case, or else in lower case.
fn variable(name: &str) -> String {
    for spelling in [&name.to_ascii_uppercase(), name] {
        if let Some(value) = std::env::var_os(spelling)
            && !value.is_empty()
        {
            return value.to_string_lossy().into_owned();
        }
    }
    String::new()
}

fn proxy_url(name: &str) -> String {
    let url = variable(name);
    if url.is_empty() || is_proxy_url(&url) {
        without_login(url)
    } else {
        REDACTED.to_owned()
    }
}

/// Whatever stands before the last `@` is a login, with or without a scheme.
fn without_login(url: String) -> String {
    let start = url.find("://").map_or(0, |scheme| scheme + 3);
    match url[start..].rsplit_once('@') {
        Some((_, address)) => format!("{}{REDACTED}@{address}", &url[..start]),
        None => url,
    }
}
