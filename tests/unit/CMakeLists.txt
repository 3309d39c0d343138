pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
pkg_check_modules(COMPRESSORS REQUIRED IMPORTED_TARGET zlib libbrotlienc libzstd)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support
  PUBLIC agui_core agui_spec PkgConfig::CHECK PkgConfig::JANSSON PkgConfig::COMPRESSORS)

file(GLOB suites CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS suites)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME unit/${name} COMMAND ${name})
endforeach()

# A leak check after each of their many forks takes longer than the tests. One at the exit finds the
# same leaks. Check keeps no time without a fork, so ctest does.
if(AGUI_SANITIZE)
  set_tests_properties(unit/test_budget unit/test_fixtures unit/test_skipped
    PROPERTIES ENVIRONMENT CK_FORK=no TIMEOUT 300)
endif()
# The longest, so it starts first and the others run beside it.
set_tests_properties(unit/test_skipped PROPERTIES COST 1000)
set_tests_properties(unit/test_corpus PROPERTIES SKIP_RETURN_CODE 77)
target_link_options(test_out_of_memory PRIVATE "LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc")
target_link_libraries(test_transcript PRIVATE core_transcript)
target_link_libraries(test_command PRIVATE core_command)
