#!/usr/bin/env bash
# Cross-builds the libraries into build/mingw-libraries, from the packages of this Debian.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
toolchain=$PWD/packaging/windows/mingw.cmake
prefix=$PWD/build/mingw-libraries
[[ ! -e $prefix/complete ]] || exit 0
mkdir -p "$prefix/sources/lists/partial"
cd "$prefix/sources"

# shellcheck disable=SC2016 # the fields are apt's
apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' 'Label: Debian' | sort -u >sources.list
apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$PWD/lists"
    -o "Dir::Cache=$PWD" -o "APT::Sandbox::User=$(id -un)")
"${apt[@]}" update
"${apt[@]}" source libfmt-dev libpugixml-dev libdeflate-dev libpcap0.8-dev >/dev/null

configure() {
    cmake -G Ninja -S "$1" -B "$1/windows" --log-level=ERROR -Wno-dev --no-warn-unused-cli --toolchain "$toolchain" \
        --install-prefix "$prefix" -DCMAKE_BUILD_TYPE=Release "${@:2}" >/dev/null
}

for source in fmtlib-*/ pugixml-*/; do
    configure "$source" -DFMT_TEST=OFF -DFMT_DOC=OFF
    cmake --build "$source/windows" --target install >/dev/null
done

# These are only headers. /usr/include as a whole would hide MinGW's own.
mkdir -p "$prefix/share/cmake/tomlplusplus"
cp -r /usr/include/{CLI,nlohmann,tl,toml++} "$prefix/include"
cp -r /usr/share/cmake/{CLI11,nlohmann_json,tl-expected} "$prefix/share/cmake"
echo 'add_library(tomlplusplus::tomlplusplus INTERFACE IMPORTED)' >"$prefix/share/cmake/tomlplusplus/tomlplusplusConfig.cmake"

make -s -C libdeflate-*/ CC=x86_64-w64-mingw32-gcc-posix AR=x86_64-w64-mingw32-ar libdeflatestatic.lib
cp libdeflate-*/libdeflatestatic.lib "$prefix/lib/libdeflate.a"
cp libdeflate-*/libdeflate.h "$prefix/include"
printf 'Name: libdeflate\nDescription: \nVersion: 1\nCflags: -I"%s/include"\nLibs: -L"%s/lib" -ldeflate\n' "$prefix" "$prefix" \
    >"$prefix/lib/pkgconfig/libdeflate.pc"

# This libpcap reads and writes files, and captures nothing. Under Wine it stands where Npcap's would.
pcap=$(echo libpcap-*/)
configure "$pcap" -DPCAP_TYPE=null -DLIBRARY_NAME=wpcap -DENABLE_REMOTE=OFF -DCMAKE_SHARED_LINKER_FLAGS=-static
cmake --build "$pcap/windows" --target wpcap >/dev/null
cp -r "$pcap/pcap" "$prefix/include"
find "$pcap/windows" -name '*.dll' -exec cp {} "$prefix/wpcap.dll" ';'
touch "$prefix/complete"
