rankscope_layer(channels/link
    USES core/base)

rankscope_layer(channels/links/tcp
    SOURCES socket_posix.cpp tcp_stream.cpp
    USES channels/link)

rankscope_layer(channels/socket
    SOURCES connector.cpp packet_reader.cpp packet_writer.cpp socket_channel.cpp
    USES core/engine channels/link)
