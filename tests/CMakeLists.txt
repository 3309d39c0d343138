# Against musl, whose names have no versions, ld would refuse a hidden __wrap_malloc.
set(CMAKE_C_VISIBILITY_PRESET default)

add_subdirectory(bench)
add_subdirectory(differential)
add_subdirectory(fuzz)
add_subdirectory(faults)
add_subdirectory(json)
add_subdirectory(json_schema)
add_subdirectory(library)
add_subdirectory(protobuf)
add_subdirectory(proxy)
add_subdirectory(unit)
target_link_options(test_conversation PRIVATE "LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc")

# Every script finds the program under test in AGUI_TEST_BINARY.
function(add_script_tests pattern)
  file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${pattern})
  foreach(script IN LISTS scripts)
    add_test(NAME ${script} COMMAND ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/${script}
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${script} PROPERTIES TIMEOUT 300 ENVIRONMENT
      "AGUI_TEST_BINARY=${PROJECT_BINARY_DIR}/agui-proxy;AGUI_TEST_BUILD=${PROJECT_BINARY_DIR}")
  endforeach()
endfunction()

add_script_tests(test_*.py python3 -B)
add_script_tests(*.test.mjs node --test)

set_tests_properties(differential/show.test.mjs page/page.test.mjs PROPERTIES PROCESSORS 2)
# It builds the library once more, which takes half as long without the optimiser.
set_property(TEST library/test_python.py APPEND PROPERTY ENVIRONMENT CMAKE_BUILD_TYPE=Debug)

# Run by hand, each of these plays 20,000 seeds, for which CI has no time.
set(seeds 5000)
if(AGUI_SANITIZE)
  set(seeds 2000)
endif()
set_property(TEST differential/show.test.mjs a2ui/renderer.test.mjs APPEND PROPERTY ENVIRONMENT
  AGUI_DIFFERENTIAL_CHATS=${seeds} AGUI_DIFFERENTIAL_SURFACES=${seeds})
