# libagui-validate as the Python package carries it. setup.py builds this, and sets AGUI_SOURCES.
cmake_minimum_required(VERSION 3.20)
project(agui-validate-python LANGUAGES C)

option(AGUI_BUNDLE "Link in each dependency that the system has as a static archive" ON)

set(AGUI_PROGRAM OFF CACHE BOOL "")
add_subdirectory(${AGUI_SOURCES} library EXCLUDE_FROM_ALL)

# A wheel holds no links, and dlopen() takes any name, so the file has this one on every system.
set_target_properties(agui_validate PROPERTIES SUFFIX .so
  LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}>)
set_property(TARGET agui_validate PROPERTY VERSION)
set_property(TARGET agui_validate PROPERTY SOVERSION)

if(AGUI_BUNDLE)
  set(libraries "")
  # LICENSE-bundled has the licence of each.
  foreach(name jansson z brotlidec brotlicommon zstd pcre2-8)
    find_library(AGUI_BUNDLED_${name} NAMES lib${name}.a ${name} NAMES_PER_DIR REQUIRED
      HINTS ${JANSSON_LIBRARY_DIRS} ${DECOMPRESSORS_LIBRARY_DIRS} ${PCRE2_LIBRARY_DIRS})
    list(APPEND libraries ${AGUI_BUNDLED_${name}})
  endforeach()
  find_package(Threads REQUIRED)
  set_property(TARGET agui_validate PROPERTY LINK_LIBRARIES ${libraries} m Threads::Threads)

  # Only the API is exported, so another copy of these libraries in the process is never mixed up
  # with this one.
  if(APPLE)
    target_link_options(agui_validate PRIVATE LINKER:-exported_symbol,_agui_*)
  else()
    target_link_options(agui_validate PRIVATE LINKER:--exclude-libs,ALL,-Bsymbolic,--no-undefined)
    # Debian compiles its archives for programs, so they can reach no variable of another shared
    # object. The only one is libc's stdin, in json_loadf(), which the library never calls.
    file(CONFIGURE OUTPUT unused_stdin.c
      CONTENT "__attribute__((visibility(\"hidden\"))) void *stdin;\n")
    target_sources(agui_validate PRIVATE ${PROJECT_BINARY_DIR}/unused_stdin.c)
  endif()
endif()
