rankscope_layer(channels/link
    SOURCES packet_link.cpp
    USES core/base)

rankscope_layer(channels/common DATA_PATH
    SOURCES connector.cpp packet_connection.cpp switchboard.cpp
    USES core/engine channels/link)

rankscope_layer(channels/socket DATA_PATH
    SOURCES packet_reader.cpp packet_writer.cpp socket_channel.cpp
    USES channels/common)

rankscope_layer(channels/ib
    SOURCES eager_pipe.cpp ib_channel.cpp rdma_transfer.cpp registrations.cpp
    USES channels/common)

rankscope_layer(channels/gm DATA_PATH
    SOURCES gm_channel.cpp
    USES channels/common)

rankscope_layer(channels/am DATA_PATH
    SOURCES am_channel.cpp
    USES channels/common)

rankscope_layer(channels/links/poll
    SOURCES poller_posix.cpp
    USES core/base)

rankscope_layer(channels/links/tcp
    SOURCES addresses_posix.cpp socket_posix.cpp tcp_stream.cpp
    USES channels/link channels/links/poll)

rankscope_layer(channels/links/shm DATA_PATH
    SOURCES ring.cpp shm_link_linux.cpp
    USES channels/link channels/links/poll)

rankscope_layer(channels/links/soft_verbs
    SOURCES soft_device.cpp soft_queue_pair.cpp
    USES channels/link)

if(RdmaCore_FOUND)
    set(hardware device_list.cpp hardware_device.cpp hardware_queue_pair.cpp PRIVATE PkgConfig::RdmaCore)
else()
    set(hardware hardware_absent.cpp)
endif()
rankscope_layer(channels/links/verbs
    USES channels/link channels/links/poll
    SOURCES device_choice.cpp memory_lock_posix.cpp ${hardware})
