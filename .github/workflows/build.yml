name: build
on: [push, pull_request]
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --privileged # the tests make network namespaces
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/run
      - run: .ci/full packages windows
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: build/release/packages/rankscope*

  windows:
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v4
      - uses: jurplel/install-qt-action@v4
        with:
          version: 6.8.*
          arch: win64_mingw
          tools: tools_mingw1310
      - run: |
          echo "VCPKG_ROOT=$VCPKG_INSTALLATION_ROOT" >>"$GITHUB_ENV"
          echo "$IQTA_TOOLS/mingw1310_64/bin" >>"$GITHUB_PATH"
      - run: cmake --preset windows && cmake --build --preset windows
      - run: tests/tools/run-labs.sh build/windows/bin/rankscope-cli.exe
      - run: cpack --config build/windows/CPackConfig.cmake
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: build/windows/packages/*.zip

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - run: |
          brew bundle --file packaging/macos/Brewfile
          echo "HOMEBREW_PREFIX=$(brew --prefix)" >>"$GITHUB_ENV"
      - run: cmake --preset macos && cmake --build --preset macos
      - run: tests/tools/run-labs.sh build/macos/bin/rankscope-cli
      - run: cpack --config build/macos/CPackConfig.cmake
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: build/macos/packages/*.dmg
