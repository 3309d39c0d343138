cmake_minimum_required(VERSION 3.20)
project(agui-proxy VERSION 0.2.0 LANGUAGES C
  DESCRIPTION "Reverse proxy that validates AG-UI event streams")

option(AGUI_PROGRAM "Build agui-proxy; the library alone needs no network libraries" ON)
option(AGUI_NODE "Build the npm package agui-validate.tgz" OFF)
option(AGUI_TESTS "Build the tests" OFF)
option(AGUI_WERROR "Treat compiler warnings as errors" OFF)
set(AGUI_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
  -Wvla -Wundef -Werror=implicit-function-declaration)
if(AGUI_WERROR)
  add_compile_options(-Werror)
endif()
if(AGUI_SANITIZE)
  add_compile_options(-fsanitize=${AGUI_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${AGUI_SANITIZE})
endif()

# The program faces the network. Fortification needs the optimiser, and hides faults from sanitizers.
include(CheckPIESupported)
check_pie_supported()
add_compile_options(-fstack-protector-strong)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_compile_options(-fstack-clash-protection)
  add_link_options(LINKER:-z,relro,-z,now,-z,noexecstack)
  # musl gives a thread 128 KiB unless the program asks for more, and the core recurses.
  add_link_options($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:LINKER:-z,stack-size=0x800000>)
endif()
if(NOT AGUI_SANITIZE)
  add_compile_options("$<$<NOT:$<CONFIG:Debug>>:-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=2>")
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.14)

include(cmake/Layers.cmake)
add_subdirectory(spec)
add_subdirectory(core)
if(AGUI_PROGRAM)
  add_subdirectory(config)
  add_subdirectory(proxy)
endif()
include(cmake/Install.cmake)
include(cmake/Package.cmake)

if(AGUI_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
