# The parts of other projects that the core calls, each as a target, and THIRD-PARTY-LICENSES.
if(NOT AGUI_WASM_SOURCES)
  set(AGUI_WASM_SOURCES ${AGUI_ROOT}/.toolchain/wasm-sources)
  if(NOT EXISTS ${AGUI_WASM_SOURCES})
    execute_process(COMMAND ${AGUI_ROOT}/scripts/fetch-wasm-sources ${AGUI_WASM_SOURCES}
      COMMAND_ERROR_IS_FATAL ANY)
  endif()
endif()

set(licenses ${PROJECT_BINARY_DIR}/THIRD-PARTY-LICENSES)
file(WRITE ${licenses} "agui-validate.wasm holds code of these projects.\n")

function(add_license title path)
  file(READ ${path} text)
  file(APPEND ${licenses} "\n======== ${title} ========\n\n${text}")
endfunction()

# add_dependency(NAME INCLUDE FOLDER SOURCES PATTERN...) sets NAME to the project's folder, in which
# the others are. The target also includes a folder called NAME in the build tree.
function(add_dependency name)
  cmake_parse_arguments(PARSE_ARGV 1 the "" INCLUDE SOURCES)
  file(GLOB folder ${AGUI_WASM_SOURCES}/*${name}*)
  list(LENGTH folder count)
  if(NOT count EQUAL 1)
    message(FATAL_ERROR "${AGUI_WASM_SOURCES} must have one folder with ${name} in its name, "
      "which holds that project's source. It has ${count}.")
  endif()
  set(${name} ${folder} PARENT_SCOPE)

  list(TRANSFORM the_SOURCES PREPEND ${folder}/)
  file(GLOB sources ${the_SOURCES})
  add_library(${name} OBJECT ${sources})
  target_include_directories(${name} SYSTEM PUBLIC
    ${PROJECT_BINARY_DIR}/${name} ${folder}/${the_INCLUDE})
  target_compile_options(${name} PRIVATE -Os -w)

  # The folder of PCRE2 has LICENCE or LICENCE.md.
  file(GLOB license ${folder}/LICEN[CS]E ${folder}/LICEN[CS]E.md)
  cmake_path(GET folder FILENAME title)
  add_license(${title} ${license})
endfunction()

add_dependency(jansson INCLUDE src SOURCES src/*.c)
set(json_inline inline)
set(json_have_long_long 1)
set(json_have_localeconv 0)
set(json_have_atomic_builtins 0)
set(json_have_sync_builtins 0)
configure_file(${jansson}/src/jansson_config.h.in jansson/jansson_config.h @ONLY)
file(CONFIGURE OUTPUT jansson/jansson_private_config.h CONTENT "#define INITIAL_HASHTABLE_ORDER 3\n")
target_compile_definitions(jansson PRIVATE HAVE_STDINT_H HAVE_ENDIAN_H HAVE_SYS_TYPES_H)

add_dependency(zlib INCLUDE . SOURCES adler32.c crc32.c inffast.c inflate.c inftrees.c zutil.c)
target_compile_definitions(zlib PRIVATE HAVE_UNISTD_H DYNAMIC_CRC_TABLE)

add_dependency(brotli INCLUDE c/include SOURCES c/common/*.c c/dec/*.c)

add_dependency(zstd INCLUDE lib SOURCES lib/common/*.c lib/decompress/*.c)
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM ZSTD_TRACE=0 ZSTD_NO_INLINE
  HUF_FORCE_DECOMPRESS_X1 ZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT)

# As its NON-AUTOTOOLS-BUILD says, less the files that are included by others or never called.
add_dependency(pcre2 INCLUDE src SOURCES src/pcre2_*.c)
get_target_property(sources pcre2 SOURCES)
list(FILTER sources EXCLUDE REGEX
  "_(chartables|convert|dfa_match|dftables|fuzzsupport|jit_[a-z]+|printint|ucptables)\\.c$")
configure_file(${pcre2}/src/config.h.generic pcre2/config.h COPYONLY)
configure_file(${pcre2}/src/pcre2.h.generic pcre2/pcre2.h COPYONLY)
configure_file(${pcre2}/src/pcre2_chartables.c.dist pcre2/pcre2_chartables.c COPYONLY)
set_target_properties(pcre2 PROPERTIES SOURCES "${sources};pcre2/pcre2_chartables.c")
target_compile_definitions(pcre2 PRIVATE
  HAVE_CONFIG_H HAVE_MEMMOVE PCRE2_CODE_UNIT_WIDTH=8 SUPPORT_PCRE2_8 SUPPORT_UNICODE)

add_license(wasi-libc ${AGUI_WASI_LICENSE})
