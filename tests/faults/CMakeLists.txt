# The program with faults that tests/e2e/test_faults.py switches on. --wrap reaches only the calls
# in our own objects, so no allocation of a shared library fails.
add_executable(agui-proxy-faulty ${PROJECT_SOURCE_DIR}/proxy/main.c faults.c)
target_link_libraries(agui-proxy-faulty PRIVATE proxy_cmd ${CMAKE_DL_LIBS})
foreach(function malloc calloc realloc reallocarray strdup strndup open_memstream
    asprintf vasprintf __asprintf_chk __vasprintf_chk openat linkat fdatasync)
  target_link_options(agui-proxy-faulty PRIVATE LINKER:--wrap=${function})
endforeach()
