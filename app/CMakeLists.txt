rankscope_layer(app/control
    SOURCES connection.cpp invitation.cpp
    USES core/lab channels/links/tcp channels/links/verbs)

rankscope_layer(app/faults
    SOURCES fault_injector.cpp faulty_link.cpp
    USES core/lab channels/link)

rankscope_layer(app/agent
    SOURCES agent.cpp placement_posix.cpp rank_links.cpp
    USES app/control app/faults core/filter channels/am channels/gm channels/ib channels/socket
        channels/links/shm channels/links/soft_verbs)

rankscope_layer(app/rank PROGRAM rankscope-rank
    SOURCES main.cpp rank_loop.cpp
    USES app/agent)

rankscope_layer(app/run
    SOURCES schedule.cpp threaded_run.cpp
    USES core/report
    PRIVATE Threads::Threads)

rankscope_layer(app/sim
    SOURCES sim_network.cpp sim_rank.cpp simulated_run.cpp simulation.cpp
    USES app/faults app/run channels/am channels/gm channels/ib channels/socket channels/links/soft_verbs)

rankscope_layer(app/explore
    SOURCES arrival_search.cpp explore.cpp
    USES app/sim)

rankscope_layer(app/launch
    SOURCES crew.cpp event_merger.cpp live_run.cpp process_posix.cpp standstill.cpp supervisor.cpp
    USES app/control app/faults app/run)
add_dependencies(rs_app_launch rs_app_rank)

rankscope_layer(app/capture
    SOURCES pcap.cpp
    USES core/trace
    PRIVATE PkgConfig::Pcap)

rankscope_layer(app/front
    SOURCES documents.cpp run_flags.cpp
    USES app/capture app/launch app/sim resources
    PUBLIC CLI11::CLI11)

rankscope_layer(app/cli PROGRAM rankscope-cli
    SOURCES doctor_command.cpp inspect_commands.cpp main.cpp run_command.cpp terminal_posix.cpp
    USES app/explore app/front)

if(RANKSCOPE_DESKTOP)
    rankscope_layer(app/desktop PROGRAM rankscope
        SOURCES errand.cpp main.cpp
        USES app/front ui)
endif()
