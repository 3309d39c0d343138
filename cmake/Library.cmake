# libagui-validate is every layer above linked into one object, in which only the API stays global.
# A plain archive would offer every internal name to the program that links it.
get_directory_property(layers BUILDSYSTEM_TARGETS)
list(FILTER layers INCLUDE REGEX ^core_)
list(TRANSFORM layers REPLACE .+ $<TARGET_OBJECTS:\\0> OUTPUT_VARIABLE layer_objects)
set(object ${CMAKE_CURRENT_BINARY_DIR}/agui-validate.o)
# Apple has no objcopy, and needs none: its linker makes hidden names local as it joins objects.
if(NOT APPLE)
  set(hide_internal_names
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=agui_* ${object})
endif()
# CMake gives a custom command none of the flags that choose the target machine.
if(CMAKE_C_COMPILER_TARGET)
  list(APPEND target_flags --target=${CMAKE_C_COMPILER_TARGET})
endif()
foreach(architecture IN LISTS CMAKE_OSX_ARCHITECTURES)
  list(APPEND target_flags -arch ${architecture})
endforeach()
add_custom_command(OUTPUT ${object}
  COMMAND ${CMAKE_C_COMPILER} ${target_flags} -r -nostdlib -fPIC -o ${object}
    $<$<STREQUAL:${CMAKE_C_COMPILER_ID},GNU>:-flinker-output=nolto-rel>
    $<$<BOOL:$<TARGET_PROPERTY:core_base,INTERPROCEDURAL_OPTIMIZATION>>:-flto>
    ${layer_objects} $<TARGET_FILE:agui_spec>
  ${hide_internal_names}
  DEPENDS ${layers} agui_spec
  COMMENT "Linking the core into one object"
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(agui_validate_static STATIC ${object})
add_library(agui_validate SHARED ${object})
# Both need the object, and make would otherwise write it twice at once.
add_dependencies(agui_validate agui_validate_static)

# Flags rather than targets, so that the installed package files need no other package.
set(dependencies ${JANSSON_LDFLAGS} ${DECOMPRESSORS_LDFLAGS} ${PCRE2_LDFLAGS} -lm
  ${CMAKE_THREAD_LIBS_INIT})
foreach(library agui_validate agui_validate_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME agui-validate LINKER_LANGUAGE C)
  target_include_directories(${library}
    INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE ${dependencies})
endforeach()
set_target_properties(agui_validate PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME validate)
set_target_properties(agui_validate_static PROPERTIES EXPORT_NAME validate_static)
