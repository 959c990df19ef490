#!/usr/bin/env bash
# Runs the labs of tests/data and the lessons on every channel, for a build that has no tests of its own.
# usage: run-labs.sh [WRAPPER] RANKSCOPE-CLI
set -euo pipefail
top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
for channel in socket ib gm am; do
    for how in '--link auto' '--link tcp' '--mode sim'; do
        # shellcheck disable=SC2086 # a flag and its value
        if ! report=$("$@" run "$top"/tests/data/labs/*.toml --channel "$channel" $how --timeout 120 --summary); then
            echo "$report" >&2
            exit 1
        fi
        echo "the labs pass on $channel with $how"
    done
done
"$@" run "$top"/resources/lessons/*.toml --timeout 120 --summary >/dev/null
echo "the lessons pass"
