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
add_layer(proxy/system USES config)
add_layer(proxy/http USES proxy_system PkgConfig::NETWORK)
add_layer(proxy/record USES proxy_http core_redact)
add_layer(proxy/routes USES proxy_record)
add_layer(proxy/observe USES proxy_routes)
add_layer(proxy/relay USES proxy_observe)
add_layer(proxy/sinks USES proxy_observe otlp_messages PkgConfig::ZLIB PkgConfig::SQLITE)
add_layer(proxy/admin USES proxy_sinks)
add_layer(proxy/cmd USES proxy_admin proxy_relay)
target_include_directories(proxy_cmd PRIVATE ${PROJECT_SOURCE_DIR}/spec) # for rule_examples.h

file(GLOB page CONFIGURE_DEPENDS
  admin/page/*.html admin/page/*.css admin/page/*.js admin/page/*.svg)
set(embed ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
add_custom_command(OUTPUT live_assets.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=live_assets.c "-DFILES=${page}" -P ${embed}
  DEPENDS ${page} ${embed} COMMENT "Embedding the live page" VERBATIM)
target_sources(proxy_admin PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/live_assets.c)

add_executable(agui-proxy main.c)
target_link_libraries(agui-proxy PRIVATE proxy_cmd)
set_target_properties(agui-proxy PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
