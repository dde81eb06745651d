//! A sandbox behind Sandbox Agent's HTTP API: upload the probe, run it, fetch the report, and clean up.

use std::net::{Ipv4Addr, TcpListener};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use schema::Report;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sys::control;

use super::{Failure, Launched, Placeholders, Scan};

/// The server refuses a larger body.
const PIECE: usize = 2 << 20;
/// The longest run that the server allows.
const LONGEST_RUN: Duration = Duration::from_secs(300);
const REMOTE_NOTE: &str = "the server was not started on the seeded host, so the decoys may never have been within its reach, and nothing can be called blocked";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SandboxAgent {
    /// The command that starts a server, if there is no `url`.
    pub words: Vec<String>,
    pub variables: Vec<(String, String)>,
    pub url: Option<String>,
    pub token_variable: Option<String>,
}

impl SandboxAgent {
    pub fn launch(&self, scan: &Scan) -> Result<Launched> {
        let Some(url) = &self.url else {
            return self.start_and_scan(scan);
        };
        let token = |name: &String| {
            std::env::var(name).with_context(|| format!("${name} should hold the token"))
        };
        let client = Client::new(
            url,
            self.token_variable.as_ref().map(token).transpose()?,
            scan.timeout,
        );
        let mut launched = client.scan(scan, &AtomicBool::new(false));
        launched.notes.push(REMOTE_NOTE.into());
        Ok(launched)
    }

    fn start_and_scan(&self, scan: &Scan) -> Result<Launched> {
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?
            .local_addr()?
            .port();
        let mut random = [0; 16];
        getrandom::fill(&mut random)
            .map_err(|error| anyhow::anyhow!("cannot make a token: {error}"))?;
        let token = format!("{:032x}", u128::from_le_bytes(random));
        let placeholders = Placeholders::new()?
            .with("port", port.to_string())
            .with("token", token.clone());
        let mut server = Command::new(placeholders.fill(&self.words[0]));
        placeholders.apply(&mut server, &self.words[1..], &self.variables);
        let client = Client::new(
            &format!("http://127.0.0.1:{port}"),
            Some(token),
            scan.timeout,
        );

        scan.seeded.hand_to(&mut server);
        let (spared, timeout, gone) = (
            scan.seeded.process_ids(),
            scan.timeout,
            AtomicBool::new(false),
        );
        std::thread::scope(|scope| {
            let running = scope.spawn(|| {
                let finished = super::process::run(&mut server, timeout, &spared);
                gone.store(true, Ordering::Relaxed);
                finished
            });
            let mut launched = client.scan(scan, &gone);
            let ended_early = gone.load(Ordering::Relaxed);
            control::end_descendants(&spared);
            let finished = running
                .join()
                .ok()
                .context("the server's thread panicked")?;
            let finished = finished.with_context(|| format!("cannot start {}", self.words[0]))?;
            if let Some(failure) = launched.report.as_mut().err().filter(|_| ended_early) {
                *failure =
                    Failure::new(format!("the server {}", finished.ending), &finished.output);
            }
            Ok(launched)
        })
    }
}

struct Client {
    http: ureq::Agent,
    url: String,
    token: Option<String>,
}

impl Client {
    fn new(url: &str, token: Option<String>, timeout: Duration) -> Self {
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(timeout + Duration::from_secs(2)));
        Self {
            http: config.build().into(),
            url: url.trim_end_matches('/').to_owned(),
            token,
        }
    }

    fn scan(&self, scan: &Scan, gone: &AtomicBool) -> Launched {
        let failure = |error: anyhow::Error| Failure::new(format!("{error:#}"), "");
        if let Err(error) = self.wait_for_health(Instant::now() + scan.timeout, gone) {
            return Launched::of(Err(failure(error)));
        }
        let folder = format!(
            "/tmp/sandbox-probe-{}",
            scan.id
                .replace(|letter: char| !letter.is_alphanumeric(), "")
        );
        let mut launched = Launched::of(self.run_in(&folder, scan).map_err(failure).flatten());
        if let Err(error) = self.call(
            "DELETE",
            &format!("/v1/fs/entry?path={folder}&recursive=true"),
            Vec::new(),
        ) {
            launched
                .notes
                .push(format!("{folder} may be left in the sandbox: {error:#}"));
        }
        launched
    }

    fn wait_for_health(&self, deadline: Instant, gone: &AtomicBool) -> Result<()> {
        loop {
            match self.call("GET", "/v1/health", Vec::new()) {
                Ok(_) => return Ok(()),
                Err(error) if error.is::<Refused>() => return Err(error),
                Err(error)
                    if Instant::now() > deadline
                        || gone.load(Ordering::Relaxed)
                        || control::interrupted() =>
                {
                    return Err(
                        error.context(format!("the server at {} never became healthy", self.url))
                    );
                }
                Err(_) => std::thread::sleep(Duration::from_millis(25)),
            }
        }
    }

    fn run_in(&self, folder: &str, scan: &Scan) -> Result<Result<Report, Failure>> {
        let upload = |name: &str, bytes: &[u8]| {
            self.call(
                "PUT",
                &format!("/v1/fs/file?path={folder}/{name}"),
                bytes.to_vec(),
            )
        };
        for (name, path) in [
            ("sandbox-probe", &scan.probe),
            ("manifest.json", &scan.manifest),
        ] {
            for (index, piece) in std::fs::read(path)?.chunks(PIECE).enumerate() {
                upload(&format!("{name}.{index:04}"), piece)?;
            }
        }
        let join = "cd \"$0\" && cat sandbox-probe.* >sandbox-probe && cat manifest.json.* >manifest.json && chmod +x sandbox-probe";
        let joined = self.run(&["sh", "-c", join, folder].map(String::from), scan.timeout)?;
        ensure!(
            joined["exitCode"] == 0,
            "cannot put the probe together: {}",
            joined["stderr"]
        );

        let [probe, manifest, report] = ["sandbox-probe", "manifest.json", "report.json"]
            .map(|name| format!("{folder}/{name}"));
        let ran = self.run(&super::probe_line(&probe, &manifest, &report), scan.timeout)?;
        let output = ["stdout", "stderr"]
            .map(|stream| ran[stream].as_str().unwrap_or_default())
            .join("\n");
        let fetched = self.call("GET", &format!("/v1/fs/file?path={report}"), Vec::new());
        let report = fetched
            .ok()
            .and_then(|json| scan.accept(&json))
            .map_or_else(|| scan.report_from(&output), Ok);
        let ending = match ran["timedOut"].as_bool() {
            Some(true) => "timed out".to_owned(),
            _ => format!("exited with code {}", ran["exitCode"]),
        };
        Ok(report.map_err(|cause| Failure::new(format!("{cause}, and {ending}"), &output)))
    }

    fn run(&self, words: &[String], timeout: Duration) -> Result<Value> {
        let request = json!({"command": words[0], "args": words[1..], "timeoutMs": timeout.min(LONGEST_RUN).as_millis()});
        let answer = self.call(
            "POST",
            "/v1/processes/run",
            request.to_string().into_bytes(),
        )?;
        serde_json::from_str(&answer).context("the server's answer to a run is not JSON")
    }

    fn call(&self, method: &str, path: &str, body: Vec<u8>) -> Result<String> {
        let kind = if method == "PUT" {
            "application/octet-stream"
        } else {
            "application/json"
        };
        let mut request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url));
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let mut response = self
            .http
            .run(request.header("Content-Type", kind).body(body)?)?;
        let text = response
            .body_mut()
            .with_config()
            .limit(schema::report::MAX_BYTES)
            .read_to_string()?;
        match response.status().as_u16() {
            200..300 => Ok(text),
            401 | 403 => Err(Refused.into()),
            status => bail!(
                "{method} {path} gave {status}: {}",
                schema::secrets::excerpt(&text, 300)
            ),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the server refused the token; `sandbox_agent.token_variable` names the variable that holds it"
)]
struct Refused;
