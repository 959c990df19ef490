# The folders are grouped by the process that they live in.

# A rank.

rankscope_layer(app/rank/control
    SOURCES connection.cpp control_listener.cpp event_ring.cpp invitation.cpp
    USES core/workload channels/links/shm channels/links/tcp channels/links/verbs)

rankscope_layer(app/rank/faults
    SOURCES fault_injector.cpp faulty_link.cpp
    USES core/run)

# The MPI libraries lie in a folder of their own, and stay loaded, since a program may call MPI from its exit handlers.
# An RPATH, unlike a RUNPATH, lets that of the program count too, which may lead to a newer C++ library.
set(rankscope_library_folder "${PROJECT_BINARY_DIR}/lib/rankscope")
set(rankscope_library_link_options "LINKER:-z,nodelete,--disable-new-dtags")
add_subdirectory(rank/loader)
add_subdirectory(rank/heap)

set(threads)
if(RANKSCOPE_LINUX)
    set(threads background_progress.cpp entry_lock.cpp threads_linux.cpp PRIVATE Threads::Threads)
endif()
rankscope_layer(app/rank DATA_PATH
    USES app/rank/control app/rank/faults channels/links/soft_verbs
    SOURCES event_clock.cpp launcher_client.cpp live_rank.cpp placement_${system}.cpp rank_links.cpp ${threads})

if(RANKSCOPE_LINUX)
    rankscope_layer(app/rank/mpi DATA_PATH
        SOURCES attributes.cpp chooser.cpp collectives.cpp communicator.cpp communicator_factory.cpp compound_requests.cpp
            crash_report_linux.cpp errors.cpp external32.cpp frame_rule_linux.cpp group.cpp point_to_point.cpp
            predefined_types.cpp program_names.cpp program_rank.cpp program_rank_waits.cpp program_threads.cpp program_window.cpp python_stacks.cpp
            stack_tree.cpp system_linux.cpp types.cpp window_memory_linux.cpp
            checks/access_watch_linux.cpp checks/address_sanitizer.cpp checks/argument_checks.cpp checks/buffer_checker.cpp
            checks/buffer_reports.cpp checks/heap_watch.cpp checks/leaf_types.cpp checks/object_finder.cpp checks/overlaps.cpp
            checks/snapshot.cpp checks/window_watch.cpp
            files/file_transfer.cpp files/file_view.cpp files/program_file.cpp files/shared_pointer.cpp
            files/system_file_linux.cpp
        USES app/rank app/rank/heap app/rank/loader
        PRIVATE ${CMAKE_DL_LIBS})

    add_subdirectory(rank/library)
    add_subdirectory(rank/interfaces)
endif()

# The file formats.

rankscope_layer(app/formats/capture READS_EVENTS
    SOURCES dissector.cpp pcap.cpp pcap_library_${system}.cpp wire_tap.cpp
    USES core/trace resources
    PRIVATE rs_pcap Threads::Threads)

if(Otf2_FOUND)
    set(otf2 otf2.cpp otf2_archive.cpp PRIVATE PkgConfig::Otf2)
else()
    set(otf2 otf2_absent.cpp)
endif()
rankscope_layer(app/formats/export READS_EVENTS
    USES app/formats/capture core/report resources
    SOURCES c_collectives.cpp c_program.cpp c_types.cpp csv.cpp export.cpp html.cpp perfetto.cpp redaction.cpp
        svg_chart.cpp ${otf2})

# The launcher.

rankscope_layer(app/launcher/run
    SOURCES build.cpp consent.cpp replay.cpp schedule.cpp sweeper.cpp threaded_run.cpp
    USES core/sweep
    PRIVATE Threads::Threads)

rankscope_layer(app/launcher/host
    SOURCES daemon_invitation.cpp debug_server_${system}.cpp host_daemon.cpp local_ranks.cpp orphan_reaper.cpp process_${system}.cpp
        rank_command.cpp relay.cpp ring_intake.cpp
    USES app/rank/control)

if(RANKSCOPE_LINUX)
    set(binary binary_linux.cpp dwarf/calls.cpp dwarf/locations.cpp dwarf/shapes.cpp dwarf/source_lines.cpp
        dwarf/variable_list.cpp dwarf/variables.cpp PRIVATE PkgConfig::Dw)
else()
    set(binary binary_absent.cpp)
endif()
rankscope_layer(app/launcher
    USES app/formats/capture app/launcher/host app/launcher/run app/rank/faults app/rank/loader
    SOURCES call_sites.cpp event_merger.cpp host_plan.cpp launched_ranks.cpp linking.cpp live_run.cpp program_log.cpp
        remote_host.cpp remote_ranks.cpp slurm.cpp source_build.cpp stall_detector.cpp starters.cpp supervisor.cpp
        termination_detector.cpp turn_keeper.cpp ${binary})

# The simulator.

rankscope_layer(app/simulator
    SOURCES algorithm_trials.cpp sim_network.cpp sim_rank.cpp simulated_run.cpp simulation.cpp
    USES app/launcher/run app/rank/faults channels/links/soft_verbs)

# The search for a schedule that fails.

rankscope_layer(app/explore
    SOURCES cut_down.cpp explorer.cpp lab_explorer.cpp program_explorer.cpp program_trial.cpp
    USES app/launcher app/simulator)

# The executables.

rankscope_layer(app/executables/rank PROGRAM rankscope-rank DATA_PATH
    SOURCES main.cpp
    USES app/launcher/host app/rank)

rankscope_layer(app/executables/common
    SOURCES documents.cpp output_checks.cpp program_line.cpp run_flags.cpp
    USES app/explore app/formats/export resources
    PUBLIC CLI11::CLI11)

rankscope_layer(app/executables/cli PROGRAM rankscope-cli
    SOURCES doctor_command.cpp explore_command.cpp grade_command.cpp inspect_commands.cpp main.cpp mpirun_command.cpp output_printer.cpp run_command.cpp
        signal_handlers.cpp sweep_command.cpp terminal.cpp terminal_${system}.cpp
    USES app/executables/common)

if(RANKSCOPE_DESKTOP)
    rankscope_layer(app/executables/desktop PROGRAM rankscope
        SOURCES main.cpp startup_sequence.cpp
        USES app/executables/common ui/window)
endif()

# Whatever launches needs the programs that it starts.
add_dependencies(rs_app_launcher rs_app_executables_rank)
if(RANKSCOPE_LINUX)
    add_dependencies(rs_app_launcher rs_app_rank_interfaces rs_heap)
endif()
