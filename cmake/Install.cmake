# `cmake --install`, in the components `program` and `library`. The prefix may be moved afterwards.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

if(AGUI_PROGRAM)
  install(TARGETS agui-proxy COMPONENT program)
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
install(TARGETS agui_validate agui_validate_static EXPORT agui-validate
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES core/include/agui/validate.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/agui)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/agui-validate)
install(EXPORT agui-validate NAMESPACE agui:: FILE agui-validateConfig.cmake
  DESTINATION ${package_dir})
write_basic_package_version_file(agui-validateConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/agui-validateConfigVersion.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH pc_includedir
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(JOIN " " pc_private_libs
  ${JANSSON_STATIC_LDFLAGS} ${DECOMPRESSORS_STATIC_LDFLAGS} ${PCRE2_STATIC_LDFLAGS} -lm
  ${CMAKE_THREAD_LIBS_INIT})
configure_file(cmake/agui-validate.pc.in agui-validate.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/agui-validate.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
