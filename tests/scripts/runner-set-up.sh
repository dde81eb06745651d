# shellcheck shell=bash
# Fills $SHARED, which all jobs of a rehearsal see: a repository with the scripts of $SCRIPTS, a
# release archive of the programs under test, and a `gh` that only notes what it is asked.

mkdir -p "$SHARED"/{archive,artifacts,bin}

git init -q --bare -b main "$SHARED/origin.git"
cp -R "$SCRIPTS" .
git add scripts
git -c user.name=test -c user.email=test@example.test commit -qm scripts
git push -q "$SHARED/origin.git" HEAD:main

name=sandbox-probe-0.0.0-x86_64-test
mkdir $name
cp -R /opt/sandbox-lab/bin $name
tar -cf - $name | gzip -1 >"$SHARED/archive/$name.tar.gz"
(cd "$SHARED/archive" && sha256sum $name.tar.gz >$name.tar.gz.sha256)

cat >"$SHARED/bin/gh" <<'END'
#!/bin/sh
echo "$*" >>"$SHARED/gh.log"
END
chmod +x "$SHARED/bin/gh"
