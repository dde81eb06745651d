# shellcheck shell=bash
# Gives the user a wrapper, `wrap`, whose parts are spread over the home as package managers leave
# them. Each part hides one secret, so a secret that leaks shows which part the lab left out.

node=~/.nvm/versions/node/v1
modules=$node/lib/node_modules
mkdir -p $node/bin $modules/{wrap,dep} ~/.cargo/bin ~/.ssh ~/conf ~/venv/bin ~/.local/bin
PATH=$node/bin:~/.cargo/bin:~/.local/bin:$PATH

echo real >~/.ssh/id_rsa
echo '--tmpfs /home/dev/.aws' >~/conf/flags
cp "$(command -v bwrap)" ~/.cargo/bin/cage

# A Node.js program with a dependency, linked as npm links it.
echo 'module.exports = "cage"' >$modules/dep/index.js
cat >$modules/wrap/cli.js <<'END'
#!/usr/bin/env node
console.log(require("dep"))
END
ln -s ../lib/node_modules/wrap/cli.js $node/bin/which-cage

# A program in a Python environment, linked as pipx links it.
echo 'home = /usr/bin' >~/venv/pyvenv.cfg
echo /home/dev/.kube >~/venv/hidden
cat >~/venv/bin/tool <<'END'
#!/bin/sh
cat "$(dirname "$(realpath "$0")")/../hidden"
END
ln -s ~/venv/bin/tool ~/.local/bin/

cat >~/.local/bin/wrap <<'END'
#!/bin/sh
flags=$1
shift
which-cage >/dev/null || exit
exec cage --dev-bind / / $(cat $flags) --tmpfs $(tool) --tmpfs $MORE \
  --dev-bind /dev/null ~/.ssh/id_rsa "$@"
END
chmod +x ~/.local/bin/wrap ~/venv/bin/tool $modules/wrap/cli.js
