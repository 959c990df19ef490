# Tests find their data beside the programs, so no path of the checkout is compiled in.
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/data" "${PROJECT_BINARY_DIR}/test-data" SYMBOLIC COPY_ON_ERROR)

add_library(rs_test_support STATIC
    support/cluster.cpp support/invariants.cpp support/memory_link.cpp support/programs.cpp
    support/random_input.cpp)
target_link_libraries(rs_test_support PUBLIC rs_app_sim Qt6::Test)

# rankscope_test(<folder>/<name> [<library>...]) builds <folder>/<name>_test.cpp as the test <name>.
function(rankscope_test path)
    cmake_path(GET path FILENAME name)
    add_executable(${name}_test ${path}_test.cpp)
    set_target_properties(${name}_test PROPERTIES AUTOMOC ON)
    target_link_libraries(${name}_test PRIVATE rs_test_support ${ARGN})
    add_test(NAME ${name} COMMAND ${test_wrapper} $<TARGET_FILE:${name}_test>)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=offscreen)
endfunction()

rankscope_test(core/allocation)
rankscope_test(core/datatype)
rankscope_test(core/engine)
rankscope_test(core/fast_preset)
rankscope_test(core/filter)
rankscope_test(core/ib_channel)
rankscope_test(core/lab)
rankscope_test(core/matching)
rankscope_test(core/packet_channels)
rankscope_test(core/socket_channel)
rankscope_test(core/trace)

rankscope_test(exports/exports rs_app_export)
rankscope_test(exports/wireshark rs_app_capture PkgConfig::Pcap)

add_library(rs_test_readers STATIC fuzz/bare_chunks.cpp fuzz/readers.cpp)
target_link_libraries(rs_test_readers PUBLIC rs_app_export)
target_compile_options(rs_test_readers PRIVATE -fwrapv) # like the layers whose inline functions it shares
rankscope_test(fuzz/readers rs_test_readers)

# Every build compiles and lints it, and only one with libFuzzer can link it.
function(rankscope_fuzzer name library)
    add_library(rs_test_${name} OBJECT fuzz/${name}.cpp)
    target_link_libraries(rs_test_${name} PUBLIC ${library})
    if(RANKSCOPE_SANITIZE MATCHES "fuzzer")
        add_executable(${name})
        target_link_libraries(${name} PRIVATE rs_test_${name})
        target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    endif()
endfunction()
rankscope_fuzzer(fuzzer rs_test_readers)
rankscope_fuzzer(text_fuzzer rs_core_lab)

# The sources of other systems that compile here, for the compiler's warnings and the linter.
add_library(rs_test_other_systems OBJECT ../app/export/otf2_absent.cpp ../app/launch/binary_absent.cpp
    ../channels/links/shm/handover_by_name.cpp ../channels/links/shm/named_memory_posix.cpp)
target_link_libraries(rs_test_other_systems PRIVATE rs_core_base)

rankscope_test(links/ring rs_channels_links_shm)
rankscope_test(links/ring_intake rs_app_agent rs_app_host)
rankscope_test(links/verbs rs_channels_links_verbs)

rankscope_test(live/command_line PkgConfig::Pcap)
rankscope_test(live/conformance)
rankscope_test(live/faults)
rankscope_test(live/input)
rankscope_test(live/processes rs_app_launch)
rankscope_test(live/sweep)
rankscope_test(live/vectors)

add_library(rs_test_mpi STATIC mpi/mpi_tools.cpp)
target_link_libraries(rs_test_mpi PUBLIC rs_test_support)
foreach(name families interface lab_to_c mpirun)
    rankscope_test(mpi/${name} rs_test_mpi)
endforeach()

function(rankscope_test_on_hosts path)
    set(test_wrapper "${CMAKE_CURRENT_SOURCE_DIR}/tools/with-hosts.sh")
    rankscope_test(${path} ${ARGN})
    cmake_path(GET path FILENAME name)
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

rankscope_test(hosts/placement rs_app_launch)
rankscope_test_on_hosts(hosts/failures rs_test_mpi rs_app_control)
rankscope_test_on_hosts(hosts/hosts rs_test_mpi rs_app_launch)

if(RANKSCOPE_SANITIZE MATCHES "address")
    execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libasan.so
        OUTPUT_VARIABLE asan OUTPUT_STRIP_TRAILING_WHITESPACE)
    set_property(TEST failures families hosts interface lab_to_c mpirun APPEND PROPERTY ENVIRONMENT "RANKSCOPE_TEST_PRELOAD=${asan}")
endif()

rankscope_test(sim/explore rs_app_explore)
rankscope_test(sim/findings)
rankscope_test(sim/random_runs)
rankscope_test(sim/scene rs_resources)
rankscope_test(sim/simulator rs_resources)

foreach(name matching simulator)
    add_executable(${name}_bench bench/${name}.cpp)
    target_link_libraries(${name}_bench PRIVATE rs_test_support)
endforeach()

if(RANKSCOPE_DESKTOP)
    add_executable(window_bench bench/window.cpp)
    target_link_libraries(window_bench PRIVATE rs_test_support rs_ui rs_app_front)

    file(CREATE_LINK "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/test-sources" SYMBOLIC)
    rankscope_test(manual/manual)
    rankscope_test(manual/schema)

    rankscope_test(window/building rs_ui rs_app_front PkgConfig::Pcap)
    rankscope_test(window/exporting rs_ui rs_app_front PkgConfig::Pcap)
    rankscope_test(window/habits rs_ui rs_app_front Qt6::Svg)
    rankscope_test_on_hosts(window/hosting rs_ui rs_app_front)
    rankscope_test(window/lessons rs_ui rs_app_front)
    rankscope_test(window/program rs_ui rs_app_front rs_test_mpi)
    rankscope_test(window/stepping rs_ui rs_app_front)
    rankscope_test(window/sweeping rs_ui rs_app_front)
    rankscope_test(window/window rs_ui rs_app_front PkgConfig::Pcap)
endif()
