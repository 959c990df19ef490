# The command line has lessons too, and no Qt, so they become C++ and not a Qt resource.
set(lessons eager-rendezvous unexpected-queue wildcard-race send-first dense-reloads sparse-srbuf
    carried-element truncation short-reads gm-tokens rdma-read-write am-fragments single-copy grid-halo
    broadcast-trees ring-or-doubling alltoall-sizes collective-overlap slow-rank put-or-send locked-counter rma-race)

set(exercises swap ring-shift short-receive broadcast global-sum slow-halo)
foreach(folder lessons exercises)
    foreach(name IN LISTS ${folder})
        file(READ "${folder}/${name}.toml" text)
        string(APPEND ${folder}_entries "        {\"${name}\", R\"lab(${text})lab\"},\n")
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/${name}.toml")
    endforeach()
endforeach()
configure_file(lessons.cpp.in lessons.cpp @ONLY)

file(READ page.css page_style)
file(READ dissector.lua dissector_body)
file(READ lab_support.c lab_support)
file(READ lab_collectives.c lab_collectives)
string(REGEX REPLACE "^.*suspicious-include[^\n]*\n" "" lab_collectives "${lab_collectives}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css dissector.lua lab_support.c lab_collectives.c)
configure_file(texts.cpp.in texts.cpp @ONLY)

rankscope_layer(resources
    SOURCES "${CMAKE_CURRENT_BINARY_DIR}/lessons.cpp" "${CMAKE_CURRENT_BINARY_DIR}/texts.cpp"
    USES core/base)
