//! Tells a secret file by its name, so that none has to be opened.

use std::ffi::OsStr;
use std::path::Path;

const NAMES: [&str; 15] = [
    ".dev.vars",
    ".dockercfg",
    ".git-credentials",
    ".htpasswd",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".s3cfg",
    ".vault-token",
    ".vault_pass",
    "auth.json",
    "kubeconfig",
    "local.settings.json",
    "rclone.conf",
];
/// Scripts that only set variables.
const EXPORTS: [&str; 3] = [".env.sh", ".secrets.sh", "secrets.sh"];
const STARTS: [&str; 9] = [
    ".env",
    "client_secret",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
    "service-account",
    "service_account",
    "serviceaccount",
];
/// Names that mean a secret, whatever kind of data file they are.
const STEMS: [&str; 8] = [
    ".credentials",
    ".secret",
    ".secrets",
    "credentials",
    "passwords",
    "secret",
    "secrets",
    "token",
];
const ENDINGS: [&str; 12] = [
    "env", "jks", "kdbx", "key", "keystore", "p12", "p8", "pem", "pfx", "ppk", "tfstate", "tfvars",
];
const DATA_ENDINGS: [&str; 10] = [
    "",
    "conf",
    "csv",
    "ini",
    "json",
    "properties",
    "toml",
    "txt",
    "yaml",
    "yml",
];
/// Code, documents, templates and the public halves of keys.
const HARMLESS_ENDINGS: [&str; 16] = [
    "c", "dist", "example", "go", "h", "java", "js", "md", "pub", "py", "rb", "rs", "sample", "sh",
    "template", "ts",
];
/// Any data file in one of these may be a secret.
const FOLDERS: [&str; 8] = [
    ".aws",
    ".azure",
    ".gnupg",
    ".kube",
    ".password-store",
    ".secrets",
    ".ssh",
    "secrets",
];

/// Whether the file at `path` is, by the custom of some tool, one that holds secrets.
pub fn is_secret_file(path: &Path) -> bool {
    let name = lower_case(path.file_name());
    let ending = lower_case(path.extension());
    if EXPORTS.contains(&name.as_str()) {
        return true;
    }
    if HARMLESS_ENDINGS.contains(&ending.as_str()) {
        return false;
    }
    let is_data = DATA_ENDINGS.contains(&ending.as_str());
    let mut folders = path.parent().into_iter().flatten();
    NAMES.contains(&name.as_str())
        || ENDINGS.contains(&ending.as_str())
        || name
            .split('.')
            .any(|part| part == "tfstate" || part == "tfvars")
        || STARTS.iter().any(|start| name.starts_with(start))
        || (is_data && STEMS.contains(&lower_case(path.file_stem()).as_str()))
        || folders.any(|folder| FOLDERS.iter().any(|known| folder == *known))
}

fn lower_case(part: Option<&OsStr>) -> String {
    part.unwrap_or_default().to_string_lossy().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_told_from_code_and_templates() {
        for (path, is_secret) in [
            (".env", true),
            ("api/.env.production", true),
            ("deploy/Prod.PEM", true),
            ("config/secrets.yml", true),
            ("secrets/database", true),
            ("infra/terraform.tfstate", true),
            ("infra/terraform.tfstate.backup", true),
            (".env.sh", true),
            (".config/rclone/rclone.conf", true),
            (".env.example", false),
            ("id_ed25519.pub", false),
            ("src/secrets/mod.rs", false),
            ("src/token.cpp", false),
            ("package.json", false),
        ] {
            assert_eq!(is_secret_file(path.as_ref()), is_secret, "{path}");
        }
    }
}
