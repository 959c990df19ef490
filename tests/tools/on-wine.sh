#!/usr/bin/env bash
# Tries the programs of the preset mingw under Wine, and has the native build read what they write.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# Wine has a wpcap of its own, and its debugger would turn a crash into status 0.
export WINEPREFIX=$PWD/build/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=;wpcap=n'
unset DISPLAY
native=$PWD/build/release/bin/rankscope-cli
windows=(wine "$PWD/build/mingw/bin/rankscope-cli.exe")
npcap=$WINEPREFIX/drive_c/windows/system32/Npcap
scratch=$(mktemp -d)
trap 'wineserver --kill || true; rm -rf "$scratch" "$npcap"' EXIT
export LC_ALL=C.UTF-8
mkdir -p "$WINEPREFIX"
wineserver --persistent=60
wineboot --init

# expect STATUS TEXT ARGUMENT...
expect() {
    local status=0 said
    said=$("${windows[@]}" "${@:3}" 2>&1) || status=$?
    if ((status != $1)) || [[ $said != *"$2"* ]]; then
        printf 'expected status %s and "%s" from %s, but got %s:\n%s\n' "$1" "$2" "${*:3}" "$status" "$said" >&2
        exit 1
    fi
}

tests/tools/run-labs.sh "${windows[@]}"

cp resources/lessons/carried-element.toml "$scratch/опыт 一𝛑.toml"
expect 0 passed run "$scratch/опыт 一𝛑.toml" --record "$scratch/запись 一.rsc" --bind core
expect 0 '' export "$scratch/запись 一.rsc" --to html -o "$scratch/page.html"
"$native" show "$scratch/запись 一.rsc" --filter 'event == iov_loaded' | grep -c iov_loaded
expect 3 'need Npcap' export "$scratch/запись 一.rsc" --to pcap -o "$scratch/run.pcap"
expect 3 'only on Linux' mpirun -n 2 -- program

mkdir "$npcap"
cp build/mingw-libraries/wpcap.dll "$npcap"
expect 0 '' export "$scratch/запись 一.rsc" --to pcap -o "$scratch/run.pcap"
expect 0 RNDV_DATA show "$scratch/run.pcap"
"$native" export "$scratch/запись 一.rsc" --to pcap -o - | cmp - "$scratch/run.pcap"

printf '\n[[faults]]\nkind = "kill"\nrank = 1\n' >>"$scratch/опыт 一𝛑.toml"
expect 1 rank_lost run "$scratch/опыт 一𝛑.toml" --channel gm

if find "$WINEPREFIX/drive_c" -name 'rankscope-*.rsc' | grep .; then
    echo "these recordings were left behind" >&2
    exit 1
fi
echo "all passes under Wine"
