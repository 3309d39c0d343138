# The core as agui-validate.wasm. The folder above configures this with cmake/Wasm.cmake.
cmake_minimum_required(VERSION 3.20)
project(agui-wasm LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(NDEBUG)
# Debian's clang would also find the headers of the machine's own libraries.
add_compile_options(-nostdlibinc "SHELL:-isystem ${CMAKE_SYSROOT}/include/wasm32-wasi")

include(Dependencies.cmake)

# The linker drops whatever no export reaches.
file(GLOB_RECURSE core CONFIGURE_DEPENDS ${AGUI_ROOT}/core/*.c)
file(GLOB_RECURSE unused CONFIGURE_DEPENDS
  ${AGUI_ROOT}/core/bindings/*.c ${AGUI_ROOT}/core/redact/*.c)
list(REMOVE_ITEM core ${unused})
file(GLOB tables CONFIGURE_DEPENDS ${AGUI_ROOT}/spec/schemas/*.c ${AGUI_TABLES}/*.c)
file(GLOB glue CONFIGURE_DEPENDS *.c)

add_executable(module ${glue} ${core} ${tables})
set_target_properties(module PROPERTIES OUTPUT_NAME agui-validate SUFFIX .wasm)
target_link_libraries(module PRIVATE jansson zlib brotli zstd pcre2)
target_include_directories(module PRIVATE include ${AGUI_ROOT} ${AGUI_ROOT}/core/include
  ${AGUI_ROOT}/spec ${AGUI_ROOT}/spec/schemas ${AGUI_TABLES})
target_compile_definitions(module PRIVATE _GNU_SOURCE AGUI_VERSION="${AGUI_VERSION}")
target_compile_options(module PRIVATE -Os -msimd128 -Wall -Wextra
  -Werror=implicit-function-declaration $<$<BOOL:${AGUI_WERROR}>:-Werror>)
# Every event of text passes through these files, which are optimised together. The others are
# compiled for size.
set(busy "(base|decode|dispatch|exchange|json)/[^/]+" rules/ids rules/items rules/messages
  conversation/conversation conversation/digest symptoms/symptoms symptoms/text)
list(JOIN busy | busy)
list(FILTER core INCLUDE REGEX "/core/(${busy})\\.c$")
set_source_files_properties(${core} PROPERTIES COMPILE_OPTIONS "-O3;-flto")

# What lib/ calls, besides the functions that the C files here export.
set(exports
  malloc free json_object_seed
  agui_string_free
  agui_config_new agui_config_free agui_config_set_profile agui_config_set_severity
  agui_config_declare_feature agui_config_set_keepalive_window agui_config_set_symptoms
  agui_config_set_stall_window
  agui_validator_free agui_validator_request_head agui_validator_request_body
  agui_validator_request_end agui_validator_response_header agui_validator_response_head
  agui_validator_feed agui_validator_tick agui_validator_own_time agui_validator_finish
  agui_report_free agui_report_render agui_report_passes
  agui_names_add agui_command_free agui_command_start agui_command_call agui_command_validator
  agui_command_finish)
list(TRANSFORM exports PREPEND LINKER:--export=)

# The stack is as large as a program's on Linux, and costs only the pages that are used. It comes
# first, so that an overflow leaves the memory and traps. With at most 2 GiB, a pointer is never
# negative in JavaScript, and no two sizes overflow a size_t together.
math(EXPR stack_bytes "8 << 20")
math(EXPR max_bytes "2 << 30")
target_link_options(module PRIVATE -mexec-model=reactor ${exports}
  LINKER:--stack-first,-z,stack-size=${stack_bytes},--max-memory=${max_bytes},--strip-all
  LINKER:--fatal-warnings,--lto-O3)
