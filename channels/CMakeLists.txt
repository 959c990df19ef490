rankscope_layer(channels/link
    SOURCES packet_link.cpp
    USES core/base)

rankscope_layer(channels/list
    USES core/base)

rankscope_layer(channels/common DATA_PATH
    SOURCES connected_channel.cpp connector.cpp packet_connection.cpp
    USES core/engine channels/link channels/list)

# Each channel's folder has its own CMakeLists.txt.
file(GLOB channels CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" */CMakeLists.txt)
list(TRANSFORM channels REPLACE "/CMakeLists.txt" "")
foreach(channel IN LISTS channels)
    add_subdirectory("${PROJECT_SOURCE_DIR}/${channel}")
endforeach()

rankscope_layer(channels/registry
    SOURCES registry.cpp
    USES ${channels})

rankscope_layer(channels/links/poll
    SOURCES poller.cpp poller_${system}.cpp
    USES core/base
    PRIVATE $<$<PLATFORM_ID:Windows>:ws2_32>)

rankscope_layer(channels/links/tcp
    SOURCES addresses.cpp socket.cpp socket_${system}.cpp tcp_stream.cpp
    USES channels/link channels/links/poll
    PRIVATE $<$<PLATFORM_ID:Windows>:iphlpapi>)

if(RANKSCOPE_LINUX)
    set(handover handover_linux.cpp process_memory_linux.cpp)
else()
    set(handover handover_by_name.cpp named_memory_${system}.cpp process_memory_absent.cpp)
endif()
rankscope_layer(channels/links/shm DATA_PATH
    SOURCES ring.cpp shm_link.cpp ${handover}
    USES channels/links/tcp)

rankscope_layer(channels/links/soft_verbs
    SOURCES soft_device.cpp soft_queue_pair.cpp
    USES channels/link)

if(RdmaCore_FOUND)
    set(hardware device_list.cpp hardware_device.cpp hardware_queue_pair.cpp rdma_core.cpp PRIVATE ${CMAKE_DL_LIBS})
else()
    set(hardware hardware_absent.cpp)
endif()
rankscope_layer(channels/links/verbs
    USES channels/link channels/links/poll
    SOURCES device_choice.cpp memory_lock_${system}.cpp ${hardware})
target_include_directories(rs_channels_links_verbs SYSTEM PRIVATE ${RdmaCore_INCLUDE_DIRS})
