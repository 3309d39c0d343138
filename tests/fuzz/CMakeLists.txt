# scripts/fuzz builds these with clang. Other builds only describe them, for clang-tidy.
set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
pkg_check_modules(COMPRESSORS REQUIRED IMPORTED_TARGET zlib libbrotlienc libzstd)

# Branches in the oracles are nothing for the fuzzer to chase, or to count as coverage.
if(AGUI_SANITIZE MATCHES fuzzer)
  add_compile_options(-fno-sanitize=fuzzer-no-link)
endif()

add_library(fuzz_support STATIC support/fuzz.c support/memory_host.c support/reports.c)
target_include_directories(fuzz_support PUBLIC . ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_support PUBLIC agui_core agui_spec PkgConfig::JANSSON)

add_custom_target(fuzzers DEPENDS json_driver)
file(GLOB targets CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS targets)
  get_filename_component(name ${source} NAME_WE)
  file(GLOB parts CONFIGURE_DEPENDS ${name}/*.c)
  add_executable(fuzz_${name} ${source} ${parts})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()

target_link_libraries(fuzz_core PRIVATE core_redact)
target_link_libraries(fuzz_framing PRIVATE PkgConfig::COMPRESSORS)
target_link_libraries(fuzz_forms PRIVATE proxy_cmd)
target_link_libraries(fuzz_schema PRIVATE core_json_schema)
target_link_libraries(fuzz_text PRIVATE proxy_cmd)
