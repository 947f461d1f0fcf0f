#!/bin/sh
# Strands a claim for real. A job takes four units, a second job waits behind it and gives up, and then the first
# job's `tenure run` is killed with no chance to release. It needs `tenure` on PATH, and uses the store in TENURE_HOME.
set -e

if [ -z "$TENURE_HOME" ]; then
  echo 'This leaves a dead claim in a log. Give it a store of its own first: export TENURE_HOME="$(mktemp -d)"' >&2
  exit 2
fi
TENURE_HOME="$(mkdir -p "$TENURE_HOME" && cd "$TENURE_HOME" && pwd)"
export TENURE_STORE="$TENURE_HOME/log.db"

# On a machine with fewer than four GPUs, declared units stand in for them.
tenure run --quiet --units 4 -- true 2>/dev/null || tenure island add demo --units 4

cd "$(dirname "$0")"
tenure run --units 4 -- ./train.sh >/dev/null &
holder=$!
while [ ! -e "$TENURE_HOME/started" ]; do
  kill -0 $holder
  sleep 0.1
done
rm "$TENURE_HOME/started"

# A waiter that was still there would reap the claim within a second of its holder's death.
tenure run --units 4 --whole-island --wait 1s -- true || true

kill -9 $holder
wait $holder 2>/dev/null || true
echo "Killed the holder. Its units are still claimed."
