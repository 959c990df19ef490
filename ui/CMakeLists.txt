rankscope_layer(ui
    SOURCES analysis/findings_panel.cpp analysis/why_panel.cpp
        channel/channel_panel.cpp channel/gauges.cpp channel/wire_panel.cpp
            common/theme.cpp common/widgets.cpp
            filter/breakpoints_panel.cpp filter/filter_bar.cpp filter/filter_edit.cpp
        iov/buffer_pieces.cpp iov/iov_inspector.cpp iov/iov_picture.cpp
            lab/lab_panel.cpp lab/setup_panel.cpp lab/text_panel.cpp lab/transfer_form.cpp
            lab/tuning_form.cpp
            model/lab_document.cpp model/moment.cpp model/playback.cpp
            packets/event_model.cpp packets/event_table.cpp packets/header_panel.cpp
            requests/queues_panel.cpp requests/request_card.cpp requests/requests_panel.cpp
            sequence/sequence_chart.cpp
            window/file_actions.cpp window/main_window.cpp window/run_actions.cpp
    USES app/run resources
    PUBLIC Qt6::Widgets Qt6::Concurrent)
set_target_properties(rs_ui PROPERTIES AUTOMOC ON)

set(folder "${PROJECT_SOURCE_DIR}/resources")
qt_add_resources(rs_ui rankscope PREFIX /rankscope BASE "${folder}"
    FILES "${folder}/arrow.xpm" "${folder}/new-lab.toml" "${folder}/style.qss" "${folder}/theme.ini")
