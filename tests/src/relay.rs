//! A sandbox with a network of its own behind slirp4netns, as rootless containers have.

/// A bash script that runs `"$@"` in such a network, after `commands`. `flags` are slirp4netns's.
pub fn behind_relay(flags: &str, commands: &str) -> String {
    format!(
        r#"
        up=$(mktemp -u)
        unshare --map-root-user --net bash -ec '
            touch "$0"
            until ip route | grep -q default; do sleep 0.02; done
            {commands}
            exec "$@"' "$up" "$@" &
        inside=$!
        until test -e "$up"; do sleep 0.02; done
        slirp4netns --configure {flags} $inside tap0 &>/dev/null &
        wait $inside
        "#
    )
}
