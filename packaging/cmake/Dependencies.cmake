# Every library comes from the system. packaging/debian-packages.txt has Debian's names for them.

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(fmt REQUIRED)
find_package(tl-expected REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Pcap REQUIRED IMPORTED_TARGET libpcap)

if(RANKSCOPE_DESKTOP)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Concurrent)
endif()
if(RANKSCOPE_TESTS)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
endif()
