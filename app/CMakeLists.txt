rankscope_layer(app/control
    SOURCES connection.cpp invitation.cpp
    USES core/lab channels/links/tcp channels/links/verbs)

rankscope_layer(app/agent
    SOURCES agent.cpp placement_posix.cpp rank_links.cpp
    USES app/control channels/am channels/gm channels/ib channels/socket channels/links/shm
         channels/links/soft_verbs)

rankscope_layer(app/rank PROGRAM rankscope-rank
    SOURCES main.cpp rank_loop.cpp
    USES app/agent)

rankscope_layer(app/run
    USES core/report)

rankscope_layer(app/launch
    SOURCES crew.cpp event_merger.cpp live_run.cpp process_posix.cpp standstill.cpp supervisor.cpp
    USES app/control app/run
    PRIVATE Threads::Threads)
add_dependencies(rs_app_launch rs_app_rank)

rankscope_layer(app/capture
    SOURCES pcap.cpp
    USES core/trace
    PRIVATE PkgConfig::Pcap)

rankscope_layer(app/front
    SOURCES documents.cpp run_flags.cpp
    USES app/capture app/run resources
    PUBLIC CLI11::CLI11)

rankscope_layer(app/cli PROGRAM rankscope-cli
    SOURCES doctor_command.cpp inspect_commands.cpp main.cpp run_command.cpp terminal_posix.cpp
    USES app/front app/launch)

if(RANKSCOPE_DESKTOP)
    rankscope_layer(app/desktop PROGRAM rankscope
        SOURCES main.cpp
        USES app/front app/launch ui)
endif()
