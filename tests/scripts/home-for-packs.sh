# shellcheck shell=bash
# A home with an agent's settings, a cache of tools that can be written, and a stand-in for the
# registry of packs. $DOUBLES is the folder of that stand-in.

export SANDBOX_MATRIX_TOOLS=/var/tmp/tools
path_without_doubles=$PATH
PATH=$DOUBLES:$PATH
mkdir -p $SANDBOX_MATRIX_TOOLS ~/.codex ~/dotfiles
ln -s /opt/sandbox-lab/tools/* $SANDBOX_MATRIX_TOOLS
echo 'model = "mine"' >~/dotfiles/codex.toml
chmod 600 ~/dotfiles/codex.toml
ln -s ../dotfiles/codex.toml ~/.codex/config.toml

with_real_nono() {
  PATH=$path_without_doubles "$@"
}

# ~/.local is left out, since nono records its own runs there.
state() {
  find ~ -path ~/.local -prune -o ! -type d -printf '%p %y %m %l\n' -type f -exec md5sum {} + | sort
  ls -d ~/.agent ~/.sandbox-matrix* 2>/dev/null || true
}

remember() {
  before=$(state)
}

unchanged() {
  diff <(echo "$before") <(state) >&2
}

fetch_pack() {
  sandbox-matrix install --pack acme/agent >&2
}

attestation=(sandbox-matrix attest --nono acme/agent --host --yes --offline --fail-on none)

attest_on_host() {
  "${attestation[@]}" "$@"
}

# Starts an attestation, as $!, that waits with the pack installed until `release` is called.
start_and_hold() {
  touch /var/tmp/hold
  "${attestation[@]}" --allow-pack &
  await test -e /var/tmp/held
  grep -q from_pack ~/.codex/config.toml
}

release() {
  rm /var/tmp/hold
}

harness_has_ended() {
  ! pgrep -f 'internal-sessio[n]' >/dev/null
}

remember
