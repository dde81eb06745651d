//! The end-to-end tests that need a pinned tool, an agent or the browser.

#[path = "../invented/mod.rs"]
mod invented;
#[cfg(target_os = "linux")]
mod runner;

mod attest_live;
mod packs;
mod real_agents;
mod site_browser;
mod workflows;
