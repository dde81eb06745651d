# shellcheck shell=bash
# Says what a program in the lab can see, and exits with 42.

say() {
  local words
  read -rd '' -a words
  echo "$1:" "${words[@]}"
}

id -u | say user
grep CapEff /proc/self/status | cut -f2 | say capabilities
hostname | say 'host name'
echo "${SECRET-unset}" | say "the caller's variable"
for folder in home root tmp; do
  find "/$folder" -mindepth 1 -maxdepth 1 -printf '%f\n' | say "in /$folder"
done
# shellcheck disable=SC2012 # The listing itself holds only one descriptor.
ls /proc/self/fd | say descriptors
touch /usr/x /etc/x 2>&1 | grep -c Read-only | say 'read-only system folders'
if [[ ! -e $TEMPORARY_FILE && ! -e $CHECKOUT_FILE ]]; then echo "the caller's files: hidden"; fi
grep -c '^eth0.00000000' /proc/net/route | say 'default routes'
getent hosts a.test | say 'a made-up host'
getent hosts unknown.example || echo 'any other host: unknown'
exit 42
