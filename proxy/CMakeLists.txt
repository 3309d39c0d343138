pkg_check_modules(NETWORK REQUIRED IMPORTED_TARGET libcurl>=7.88 libmicrohttpd>=0.9.75 libuv>=1.44)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.37)
pkg_check_modules(PROTOBUF_C REQUIRED IMPORTED_TARGET libprotobuf-c>=1.4)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
find_program(PROTOC_C protoc-c REQUIRED)

set(otlp ${CMAKE_CURRENT_BINARY_DIR}/otlp)
file(MAKE_DIRECTORY ${otlp})
add_custom_command(OUTPUT ${otlp}/otlp.pb-c.c ${otlp}/otlp.pb-c.h
  COMMAND ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/sinks/spans --c_out=${otlp} otlp.proto
  DEPENDS sinks/spans/otlp.proto COMMENT "Generating the messages of OTLP" VERBATIM)
add_library(otlp_messages STATIC ${otlp}/otlp.pb-c.c)
target_include_directories(otlp_messages SYSTEM PUBLIC ${otlp})
target_link_libraries(otlp_messages PUBLIC PkgConfig::PROTOBUF_C)

# From the bottom up. Each can include only itself, what it uses, and what that uses.
add_layer(proxy/system USES config core_command)
add_layer(proxy/http USES proxy_system PkgConfig::NETWORK)
add_layer(proxy/record USES proxy_http core_redact)
add_layer(proxy/routes USES proxy_record)
add_layer(proxy/observe USES proxy_routes)
add_layer(proxy/relay USES proxy_observe)
add_layer(proxy/sinks USES proxy_observe otlp_messages PkgConfig::ZLIB PkgConfig::SQLITE)
add_layer(proxy/admin USES proxy_sinks)
add_layer(proxy/cmd USES proxy_admin proxy_relay)
target_include_directories(proxy_cmd PRIVATE ${PROJECT_SOURCE_DIR}/spec) # for rule_examples.h

function(embed target table)
  set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
  add_custom_command(OUTPUT ${table}.c
    COMMAND ${CMAKE_COMMAND} -DTABLE=${table} "-DFILES=${ARGN}" -P ${script}
    DEPENDS ${ARGN} ${script} COMMENT "Embedding ${table}" VERBATIM)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${table}.c)
endfunction()

file(GLOB page CONFIGURE_DEPENDS
  admin/page/*.html admin/page/*.css admin/page/*.js admin/page/*.svg)
embed(proxy_admin live_assets ${page})
embed(proxy_cmd scenario_assets ${PROJECT_SOURCE_DIR}/spec/scenarios.json)

add_executable(agui-proxy main.c)
target_link_libraries(agui-proxy PRIVATE proxy_cmd)
set_target_properties(agui-proxy PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
