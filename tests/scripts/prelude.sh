# shellcheck shell=bash

# Waits until a command succeeds, for a minute at most.
await() {
  for _ in {1..3000}; do
    if "$@"; then return; fi
    sleep 0.02
  done
  echo "never: $*" >&2
  return 1
}

is_listening() {
  (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null
}

# Fails unless the command after $1 exits with that code.
exits() {
  local code=0
  "${@:2}" || code=$?
  if ((code != $1)); then
    echo "exit code $code, not $1: ${*:2}" >&2
    return 1
  fi
}
