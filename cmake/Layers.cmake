# add_layer(FOLDER [USES TARGET...]): a static library of the C files under FOLDER, a path from the
# project's root. Its target is named after it: proxy/relay gives proxy_relay.
#
# Includes are paths from the root too, but the root is on no layer's include path. Each layer has a
# folder in the build tree that holds a link to FOLDER and nothing else. So a file can include its
# own layer and those under it, and any other include fails to compile.
function(add_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" USES)
  string(REPLACE / _ target ${folder})
  set(view ${PROJECT_BINARY_DIR}/layers/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${view}/${parent})
  # To make it again would remove it for a moment, while clang-tidy may be reading through it.
  if(NOT EXISTS ${view}/${folder})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  endif()

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC ${view})
  target_link_libraries(${target} PUBLIC ${layer_USES})
endfunction()
