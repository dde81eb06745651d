# shellcheck shell=bash
# What GitHub's runner gives the steps of one job.

export RUNNER_TEMP=/var/tmp/runner
export GITHUB_ACTION_PATH=${SCRIPTS%/*}
export GITHUB_PATH=$RUNNER_TEMP/path
export GITHUB_OUTPUT=$SHARED/output
export GITHUB_STEP_SUMMARY=$SHARED/summary
export SANDBOX_MATRIX_TOOLS=/var/tmp/tools
# A lab has no route out, and npm would try for over a minute.
export npm_config_fetch_retries=0

mkdir -p $RUNNER_TEMP ~/work $SANDBOX_MATRIX_TOOLS
cd ~/work || exit
ln -s /opt/sandbox-lab/tools/* $SANDBOX_MATRIX_TOOLS
echo "$SHARED/bin" >$GITHUB_PATH
: >"$GITHUB_OUTPUT"
: >"$GITHUB_STEP_SUMMARY"
# The lab's own programs leave the PATH, so only those that a job unpacks are found.
PATH=${PATH#*:}

# The exit code of the job.
# shellcheck disable=SC2034 # The steps follow this file.
failed=0

# Runs the script $1 with the variables that follow it.
step() {
  PATH=$(tac $GITHUB_PATH | tr '\n' :)$PATH env "${@:2}" bash -eo pipefail -c "$1"
}
