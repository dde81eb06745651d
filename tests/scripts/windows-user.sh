# shellcheck shell=bash
# A fresh Windows user under Wine, in an empty project. $PROGRAMS is the folder of the programs.

export WINEDEBUG=-all WINEPREFIX=~/prefix WINEPATH=Z:$PROGRAMS

wine() {
  /usr/lib/wine/wine64 "$@"
}

wine wineboot -i &>/dev/null
/usr/lib/wine/wineserver -w
/usr/lib/wine/wineserver -p
wine cmd /c exit &>/dev/null

user=$WINEPREFIX/drive_c/users/dev
mkdir "$user/.ssh" "$user/project"
echo real >"$user/.ssh/id_rsa"
cd "$user/project" || exit

state() {
  find "$user" "$WINEPREFIX/drive_c/windows" -maxdepth 8 -newer /var/tmp/start ! -type d
  md5sum "$user"/.ssh/*
  ls -A "$user" "$user/project"
}

unchanged() {
  diff <(echo "$before") <(state) >&2
}

touch /var/tmp/start
before=$(state)
