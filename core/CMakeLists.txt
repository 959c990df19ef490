rankscope_layer(core/base
    SOURCES bytes.cpp files.cpp machine.cpp machine_${system}.cpp output_file.cpp output_system_${system}.cpp private_folder.cpp
        text.cpp version.cpp
    PUBLIC fmt::fmt tl::expected
    PRIVATE PkgConfig::Deflate)
set_source_files_properties(base/version.cpp PROPERTIES
    COMPILE_DEFINITIONS RANKSCOPE_VERSION="${PROJECT_VERSION}")
if(WIN32)
    target_sources(rs_core_base PRIVATE base/paths_windows.cpp)
    target_link_options(rs_core_base INTERFACE -static-libstdc++ LINKER:--wrap=mbrtowc,--undefined=__wrap_mbrtowc)
endif()

rankscope_layer(core/expression
    SOURCES numbers.cpp scanner.cpp
    USES core/base)

rankscope_layer(core/datatype
    SOURCES basic_type.cpp constructors.cpp datatype.cpp field_moves.cpp segment.cpp stream_copy.cpp type_checks.cpp
        type_parser.cpp type_program.cpp values.cpp
    USES core/expression)

rankscope_layer(core/wire DATA_PATH
    SOURCES bodies.cpp header_fields.cpp packet.cpp
    USES core/base)

rankscope_layer(core/events
    SOURCES choice.cpp collective_terms.cpp epochs.cpp event.cpp event_codec.cpp places.cpp vocabulary.cpp window_terms.cpp
    USES core/expression core/wire)

rankscope_layer(core/filter
    SOURCES event_fields.cpp filter.cpp filter_parser.cpp filter_tokens.cpp
    USES core/events)

rankscope_layer(core/engine DATA_PATH
    SOURCES barrier.cpp deferred_receives.cpp engine.cpp flow.cpp inflow.cpp match_queues.cpp outbox.cpp outflow.cpp receiver.cpp
            receiver_at_once.cpp request.cpp requests.cpp sender.cpp single_copy.cpp tuning.cpp
    USES core/datatype core/events)

rankscope_layer(core/collective
    SOURCES arithmetic.cpp catalogue.cpp holdings.cpp plan_builder.cpp algorithms/allgather.cpp algorithms/allreduce.cpp
        algorithms/alltoall.cpp algorithms/barrier.cpp algorithms/bcast.cpp algorithms/between_groups.cpp
        algorithms/gather.cpp algorithms/neighbors.cpp algorithms/reduce.cpp algorithms/reduce_scatter.cpp
        algorithms/scan.cpp algorithms/scatter.cpp
    USES core/events)
# -O2 vectorises no loop whose length is unknown.
set_source_files_properties(collective/arithmetic.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

rankscope_layer(core/views
    USES core/base)

rankscope_layer(core/run DATA_PATH
    SOURCES block_buffer.cpp collective_call.cpp collective_event.cpp hosts.cpp network.cpp overrides.cpp program.cpp
        rank_runtime.cpp topology.cpp tuning_keys.cpp rma/accumulate.cpp rma/layout.cpp rma/rma_window.cpp
        rma/window_messages.cpp rma/window_origin.cpp rma/window_sync.cpp rma/window_target.cpp rma/windows.cpp
    USES channels/registry core/collective)

rankscope_layer(core/lab
    SOURCES check_reader.cpp collective_reader.cpp expectation.cpp expectation_reader.cpp fault_reader.cpp interpreter.cpp lab.cpp
            lab_buffers.cpp lab_collective.cpp lab_editor.cpp lab_reader.cpp lab_windows.cpp network_reader.cpp operands.cpp
            operations.cpp patterns.cpp payload.cpp rank_script.cpp run_check.cpp script_checks.cpp step_reader.cpp toml_advice.cpp
            toml_document.cpp toml_editor.cpp toml_scan.cpp window_contents.cpp window_reader.cpp
    USES core/filter core/run core/views
    PRIVATE tomlplusplus::tomlplusplus)

rankscope_layer(core/workload
    SOURCES run_description.cpp
    USES core/lab)

rankscope_layer(core/trace READS_EVENTS
    SOURCES channel_state.cpp chunk_decoder.cpp chunk_file.cpp chunk_index.cpp event_reader.cpp recording.cpp
            recording_writer.cpp run_state.cpp stepping.cpp type_table.cpp window_state.cpp wire_state.cpp
    USES channels/list core/datatype core/filter)

rankscope_layer(core/analysis READS_EVENTS
    SOURCES buffering.cpp choice_reader.cpp collective_arguments.cpp collective_mismatch.cpp collective_text.cpp collective_trace.cpp
        comparison.cpp deadlock.cpp explain.cpp explain_channel.cpp explain_load.cpp
        findings.cpp footprints.cpp happens_before.cpp lost_ranks.cpp message_summary.cpp message_trace.cpp near_misses.cpp races.cpp
        rma_epochs.cpp rma_races.cpp scene.cpp
        stalls.cpp suppressions.cpp traffic_tally.cpp transfer_time.cpp transfer_time_text.cpp type_findings.cpp wildcard_rivals.cpp window_text.cpp
    USES core/collective core/trace)

rankscope_layer(core/profile READS_EVENTS
    SOURCES advice.cpp blame.cpp call_details.cpp call_index.cpp critical_path.cpp dependencies.cpp profile.cpp
        profiler.cpp site_comparison.cpp
    USES core/analysis)

rankscope_layer(core/report READS_EVENTS
    SOURCES check_tally.cpp comparison_text.cpp event_keys.cpp grade.cpp json.cpp junit.cpp lab_info.cpp operation_traces.cpp profile_text.cpp reasons.cpp
        report.cpp report_text.cpp run_log.cpp text_table.cpp window_model.cpp
    USES core/profile core/workload
    PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml)

rankscope_layer(core/sweep
    SOURCES outputs.cpp plan.cpp plot.cpp svg.cpp sweep.cpp
    USES core/report
    PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml)
