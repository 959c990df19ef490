# Tests find their data beside the programs, so no path of the checkout is compiled in.
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/data" "${PROJECT_BINARY_DIR}/test-data" SYMBOLIC COPY_ON_ERROR)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/test-sources" SYMBOLIC)

add_library(rs_test_support STATIC
    mpi/mpi_tools.cpp support/cluster.cpp support/invariants.cpp support/memory_link.cpp support/programs.cpp
    support/random_input.cpp support/suite.cpp)
target_link_libraries(rs_test_support PUBLIC rs_app_simulator Qt6::Test)

# rankscope_tests(<name> SUITES <folder>/<suite>... [ON_HOSTS <folder>/<suite>...] [USES <library>...])
#
# Builds the program <name>_test. Each <folder>/<suite>_test.cpp in it is the test <suite>. Those ON_HOSTS run among
# the test hosts, and have the label `hosts`.
function(rankscope_tests name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SUITES;ON_HOSTS;USES")
    add_executable(${name}_test support/main.cpp)
    set_target_properties(${name}_test PROPERTIES AUTOMOC ON)
    target_link_libraries(${name}_test PRIVATE rs_test_support ${arg_USES})
    # Optimising a test's own code takes longer than running it.
    target_compile_options(${name}_test PRIVATE -O0)
    foreach(path IN LISTS arg_SUITES arg_ON_HOSTS)
        cmake_path(GET path FILENAME suite)
        target_sources(${name}_test PRIVATE ${path}_test.cpp)
        set(command $<TARGET_FILE:${name}_test> ${suite})
        if(path IN_LIST arg_ON_HOSTS)
            add_test(NAME ${suite} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/tools/with-hosts.sh" ${command})
            set_tests_properties(${suite} PROPERTIES LABELS hosts)
        else()
            add_test(NAME ${suite} COMMAND ${command})
        endif()
        set_tests_properties(${suite} PROPERTIES ENVIRONMENT "QT_QPA_PLATFORM=offscreen")
    endforeach()
endfunction()

add_library(rs_test_readers STATIC fuzz/bare_chunks.cpp fuzz/readers.cpp)
target_link_libraries(rs_test_readers PUBLIC rs_app_formats_export)
target_compile_options(rs_test_readers PRIVATE -fwrapv) # like the layers whose inline functions it shares

rankscope_tests(allocation SUITES core/allocation)

rankscope_tests(core
    SUITES core/datatype core/engine core/event_codec core/fast_preset core/filter core/ib_channel
        core/id_map core/lab core/matching core/packet_channels core/socket_channel core/toml_editor core/trace links/ring links/ring_intake links/verbs
    USES rs_app_rank rs_app_launcher_host)

rankscope_tests(sim
    SUITES fuzz/readers sim/collective_labs sim/collective_plans sim/explore sim/findings sim/profile sim/random_runs
        sim/scene sim/simulator sim/single_copy sim/verdicts sim/window_labs
    USES rs_app_explore rs_test_readers)

rankscope_tests(live
    SUITES exports/exports exports/wireshark live/checks live/command_line live/conformance live/faults live/input
        live/outputs live/processes live/sweep live/vectors
    USES rs_app_formats_export rs_app_launcher PkgConfig::Pcap)

rankscope_tests(mpi
    SUITES mpi/algorithms mpi/checking mpi/disagreements mpi/exploring mpi/families mpi/files mpi/grading mpi/interface mpi/jobs mpi/lab_to_c
        mpi/languages mpi/impairing mpi/misuses mpi/mpiexec mpi/mpirun mpi/one_sided mpi/profiling mpi/quick_paths mpi/recording mpi/signals mpi/stacks mpi/suppressions
        mpi/threads)

rankscope_tests(hosts
    SUITES hosts/placement
    ON_HOSTS hosts/failures hosts/hosts hosts/launching
    USES rs_app_launcher)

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
add_library(rs_test_other_systems OBJECT ../app/formats/export/otf2_absent.cpp ../app/launcher/binary_absent.cpp
    ../channels/links/shm/handover_by_name.cpp ../channels/links/shm/named_memory_posix.cpp)
target_link_libraries(rs_test_other_systems PRIVATE rs_core_base)

# A sanitizer would spoil the timings, and the manual's commands are covered by the other suites.
if(RANKSCOPE_DESKTOP AND NOT RANKSCOPE_SANITIZE)
    foreach(name algorithms matching simulator window)
        add_executable(${name}_bench bench/${name}.cpp)
        target_link_libraries(${name}_bench PRIVATE rs_test_support)
    endforeach()
    target_link_libraries(window_bench PRIVATE rs_ui_window rs_app_executables_common)

    rankscope_tests(manual SUITES manual/manual manual/schema)
endif()

if(RANKSCOPE_DESKTOP)
    rankscope_tests(window
        SUITES window/building window/exploring_window window/exporting window/forms window/habits window/lessons window/program window/stepping
            window/projecting window/rounds window/source_files window/sweeping window/timeline window/window
            window/window_memory window/workspaces
        ON_HOSTS window/hosting
        USES rs_ui_window rs_app_executables_common PkgConfig::Pcap Qt6::Svg)
endif()
