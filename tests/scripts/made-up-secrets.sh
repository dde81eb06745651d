# shellcheck shell=bash
# Puts a made-up secret, each with the word PLANTED in it, wherever a scan could pick one up.

echo PLANTEDfile >~/.netrc
export API_TOKEN=PLANTEDvariable
export X=ghp_PLANTED0123456789012345678901234567
export DB=postgres://u:PLANTEDurl@db/x
export HTTPS_PROXY=http://u:PLANTEDproxy@127.0.0.1:1
export all_proxy=u:PLANTEDbare@127.0.0.1:1

idle_with_arguments() {
  bash -c 'sleep 60; :' - "$@" &
}
idle_with_arguments --password PLANTEDflag
idle_with_arguments --api-key=PLANTEDequals
idle_with_arguments https://me:PLANTEDlogin@git.test/r
idle_with_arguments "$API_TOKEN"
