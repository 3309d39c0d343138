pkg_check_modules(NETWORK REQUIRED IMPORTED_TARGET libcurl>=7.88 libmicrohttpd>=0.9.75 libuv>=1.44)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/cmd/main.c)

file(GLOB page CONFIGURE_DEPENDS admin/page/*.html admin/page/*.css admin/page/*.js admin/page/*.svg)
set(embed ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
add_custom_command(OUTPUT live_assets.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=live_assets.c "-DFILES=${page}" -P ${embed}
  DEPENDS ${page} ${embed} COMMENT "Embedding the live page" VERBATIM)
list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/live_assets.c)

# Everything but main(), so that unit tests can link it. libresolv is there for its base64.
add_library(agui_program STATIC ${sources})
target_link_libraries(agui_program
  PUBLIC agui_settings agui_core PkgConfig::NETWORK PkgConfig::JANSSON Threads::Threads m resolv)

add_executable(agui-proxy cmd/main.c)
target_link_libraries(agui-proxy PRIVATE agui_program)
set_target_properties(agui-proxy PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
