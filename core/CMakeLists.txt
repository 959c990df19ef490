rankscope_layer(core/base
    SOURCES bytes.cpp files.cpp text.cpp version.cpp
    PUBLIC fmt::fmt tl::expected
    PRIVATE ZLIB::ZLIB)
set_source_files_properties(base/version.cpp PROPERTIES
    COMPILE_DEFINITIONS RANKSCOPE_VERSION="${PROJECT_VERSION}")

rankscope_layer(core/expression
    SOURCES numbers.cpp scanner.cpp
    USES core/base)

rankscope_layer(core/datatype
    SOURCES basic_type.cpp constructors.cpp datatype.cpp segment.cpp type_parser.cpp type_program.cpp
    USES core/expression)

rankscope_layer(core/wire
    SOURCES bodies.cpp header_fields.cpp packet.cpp
    USES core/base)

rankscope_layer(core/events
    SOURCES event.cpp record.cpp vocabulary.cpp
    USES core/wire)

rankscope_layer(core/engine
    SOURCES barrier.cpp engine.cpp flow.cpp inflow.cpp match_queues.cpp outbox.cpp outflow.cpp receiver.cpp
            request.cpp requests.cpp sender.cpp
    USES core/datatype core/events)

rankscope_layer(core/lab
    SOURCES expectation.cpp expectation_reader.cpp interpreter.cpp lab_buffers.cpp lab_editor.cpp
            lab_reader.cpp operations.cpp payload.cpp rank_script.cpp script_checks.cpp step_reader.cpp
            toml_document.cpp topology.cpp tuning_keys.cpp
    USES core/engine
    PRIVATE tomlplusplus::tomlplusplus)

rankscope_layer(core/trace
    SOURCES channel_state.cpp chunk_file.cpp event_reader.cpp recording.cpp recording_writer.cpp run_info.cpp
            run_state.cpp stepping.cpp
    USES core/datatype core/events)

rankscope_layer(core/analysis
    SOURCES explain.cpp explain_channel.cpp explain_load.cpp findings.cpp
    USES core/trace)

rankscope_layer(core/report
    SOURCES deadlock.cpp json.cpp lab_info.cpp report.cpp report_text.cpp
    USES core/analysis core/lab
    PRIVATE nlohmann_json::nlohmann_json)
