pkg_check_modules(DECOMPRESSORS REQUIRED IMPORTED_TARGET zlib libbrotlidec libzstd)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8>=10.40)

# Every layer uses the public header's types.
add_library(agui_header INTERFACE)
target_include_directories(agui_header INTERFACE include)

add_layer(core/base USES agui_header Threads::Threads m)
add_layer(core/json USES core_base PkgConfig::JANSSON)
add_layer(core/json_schema USES core_json PkgConfig::PCRE2)
add_layer(core/decode USES core_json agui_spec PkgConfig::DECOMPRESSORS)
add_layer(core/schema USES core_decode)
add_layer(core/catalog USES core_json agui_spec)
add_layer(core/baseline USES core_json core_catalog)
add_layer(core/findings USES core_catalog core_baseline)
add_layer(core/thread_memory USES core_base)
add_layer(core/a2ui USES core_findings core_decode core_json_schema)
add_layer(core/rules USES core_a2ui core_thread_memory core_schema)
add_layer(core/conversation USES core_findings core_schema)
add_layer(core/symptoms USES core_rules core_conversation)
add_layer(core/dispatch USES core_symptoms)
add_layer(core/exchange USES core_dispatch)
add_layer(core/report USES core_exchange)
target_compile_definitions(core_catalog PRIVATE AGUI_VERSION="${PROJECT_VERSION}")

# The validator as its users see it: all of the code above, but only the public header.
add_library(agui_core INTERFACE)
target_link_libraries(agui_core INTERFACE agui_header $<LINK_ONLY:core_report>)

# These stand on the public header, and see nothing else of the validator.
add_layer(core/transcript USES agui_core core_json)
add_layer(core/http USES core_base)
add_layer(core/host USES core_base)
add_layer(core/settings USES agui_core core_json core_host)
add_layer(core/readers USES core_settings core_transcript core_http)
add_layer(core/command USES core_readers)

include(${PROJECT_SOURCE_DIR}/cmake/Library.cmake)

# Redaction needs the inside of the core, which it does not pass on to the program.
add_layer(core/redact USES core_transcript)
target_link_libraries(core_redact PRIVATE core_dispatch)

# The WebAssembly module is never sanitized, and is the same for every machine. So the tests of a
# sanitized build or a cross build leave it out.
if(AGUI_NODE OR (AGUI_TESTS AND NOT AGUI_SANITIZE AND NOT CMAKE_CROSSCOMPILING))
  add_subdirectory(bindings/node)
endif()
