# Builds module/ as WebAssembly, and packs it with its JavaScript as agui-validate.tgz.
set(AGUI_WASM_SOURCES "" CACHE PATH
  "The sources of jansson, zlib, brotli, zstd and pcre2, a folder each; fetched if not given")
set(AGUI_WASI_SYSROOT /usr CACHE PATH "Has wasi-libc in include/wasm32-wasi and lib/wasm32-wasi")
set(AGUI_WASI_LICENSE /usr/share/doc/wasi-libc/copyright CACHE FILEPATH "The licence of wasi-libc")
find_program(AGUI_WASM_COMPILER clang DOC "A clang that can compile for wasm32-wasi")

function(require_file path package)
  if(NOT EXISTS "${path}")
    message(FATAL_ERROR "The npm package needs what Debian calls ${package}, but there is no "
      "'${path}'. Run `scripts/setup build`, or see docs/javascript.md.")
  endif()
endfunction()

function(require_of_clang question package)
  execute_process(COMMAND ${AGUI_WASM_COMPILER} --target=wasm32-wasi ${question}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  require_file("${path}" ${package})
endfunction()

require_file(${AGUI_WASM_COMPILER} clang)
require_of_clang(-print-prog-name=wasm-ld lld)
require_of_clang(-print-libgcc-file-name libclang-rt-dev-wasm32)
require_file(${AGUI_WASI_SYSROOT}/lib/wasm32-wasi/libc.a wasi-libc)
require_file(${AGUI_WASI_LICENSE} wasi-libc)

# It has another compiler, and so a build of its own. This one generates the catalog's tables.
include(ExternalProject)
set(module ${CMAKE_CURRENT_BINARY_DIR}/module)
ExternalProject_Add(agui_wasm
  SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/module BINARY_DIR ${module}
  CMAKE_ARGS --log-level=WARNING --no-warn-unused-cli
    -DCMAKE_TOOLCHAIN_FILE=${PROJECT_SOURCE_DIR}/cmake/Wasm.cmake
    -DCMAKE_C_COMPILER=${AGUI_WASM_COMPILER}
    -DCMAKE_RULE_MESSAGES=OFF
    -DAGUI_WASI_SYSROOT=${AGUI_WASI_SYSROOT}
    -DAGUI_WASI_LICENSE=${AGUI_WASI_LICENSE}
    -DAGUI_WASM_SOURCES=${AGUI_WASM_SOURCES}
    -DAGUI_WERROR=${AGUI_WERROR}
    -DAGUI_VERSION=${PROJECT_VERSION}
    -DAGUI_ROOT=${PROJECT_SOURCE_DIR}
    -DAGUI_TABLES=${PROJECT_BINARY_DIR}/spec
  DEPENDS agui_spec
  BUILD_ALWAYS ON
  BUILD_BYPRODUCTS ${module}/agui-validate.wasm ${module}/THIRD-PARTY-LICENSES
  INSTALL_COMMAND "")

add_executable(write_catalog write_catalog.c)
target_link_libraries(write_catalog PRIVATE agui_core)
add_custom_command(OUTPUT catalog.json COMMAND write_catalog > catalog.json DEPENDS write_catalog)

# As text: string(JSON) would sort the conditions under "exports", whose order matters.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS package.json)
file(READ package.json manifest)
string(REGEX REPLACE "\"name\": [^\n]*" "\\0\n  \"version\": \"${PROJECT_VERSION}\"," manifest
  "${manifest}")
file(CONFIGURE OUTPUT package.json CONTENT "${manifest}" @ONLY)

file(GLOB_RECURSE scripts CONFIGURE_DEPENDS bin/* lib/* types/*)
set(archive ${PROJECT_BINARY_DIR}/agui-validate.tgz)
add_custom_command(OUTPUT ${archive}
  COMMAND ${CMAKE_COMMAND} -E rm -rf package
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/bin package/bin
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/lib package/lib
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/types package/types
  COMMAND ${CMAKE_COMMAND} -E copy ${module}/agui-validate.wasm catalog.json package/lib
  COMMAND ${CMAKE_COMMAND} -E copy
    package.json ${PROJECT_SOURCE_DIR}/LICENSE ${module}/THIRD-PARTY-LICENSES package
  COMMAND ${CMAKE_COMMAND} -E tar czf ${archive} package
  DEPENDS agui_wasm ${module}/agui-validate.wasm catalog.json ${scripts}
    ${CMAKE_CURRENT_BINARY_DIR}/package.json
  COMMENT "Packing agui-validate.tgz" VERBATIM)
add_custom_target(agui_node_package ALL DEPENDS ${archive})
