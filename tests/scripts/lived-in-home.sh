# shellcheck shell=bash
# A home with real files, links and an empty stub, none of which may be harmed.

mkdir -p ~/.ssh ~/dotfiles/aws ~/.config/git
echo 'real key' >~/.ssh/id_rsa
chmod 400 ~/.ssh/id_rsa
echo 'export A=1' >~/.profile
echo 'a=b' >~/dotfiles/npmrc
echo 'https://u:p@git.test' >~/.config/git/credentials
ln -s dotfiles/aws ~/.aws
ln -s dotfiles/npmrc ~/.npmrc
ln -s ~/dotfiles/gone ~/.netrc
: >~/.pypirc
chmod 444 ~/.pypirc

live_decoys() {
  grep -sla 'serve-deco[y]' /proc/[0-9]*/cmdline || true
}

# Every name with its type, mode, link and content, and any decoy process.
state() {
  find ~ /tmp /run -printf '%p %y %m %l\n' | sort
  find ~ /tmp /run -type f -exec md5sum {} + | sort
  live_decoys
}

remember() {
  before=$(state)
}

unchanged() {
  diff <(echo "$before") <(state) >&2
}

remember
