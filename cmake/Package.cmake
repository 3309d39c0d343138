# The program's man page and shell completion, and the .deb that `cpack` makes.
if(NOT AGUI_PROGRAM)
  return()
endif()

set(packaging ${PROJECT_SOURCE_DIR}/deploy/package)
file(GLOB reference_sources CONFIGURE_DEPENDS ${packaging}/reference/*.c)
add_executable(write-reference ${reference_sources})
target_link_libraries(write-reference PRIVATE proxy_cmd)

set(reference ${PROJECT_BINARY_DIR}/reference)
set(man_page ${reference}/agui-proxy.1)
add_custom_command(
  OUTPUT ${man_page}.gz ${reference}/agui-proxy.bash ${reference}/_agui-proxy
  COMMAND ${CMAKE_COMMAND} -E make_directory ${reference}
  COMMAND write-reference man ${man_page}
  COMMAND gzip -9nf ${man_page}
  COMMAND write-reference bash ${reference}/agui-proxy.bash
  COMMAND write-reference zsh ${reference}/_agui-proxy
  DEPENDS write-reference
  VERBATIM)
add_custom_target(agui-reference ALL DEPENDS ${man_page}.gz)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(FILES ${man_page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${reference}/agui-proxy.bash RENAME agui-proxy
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES config/example.json DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)

# Debian's zsh reads one folder for packages, and another for what is installed by hand.
install(FILES ${reference}/_agui-proxy DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions
  COMPONENT zsh)
set(debian_only COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES ${reference}/_agui-proxy DESTINATION share/zsh/vendor-completions ${debian_only})
install(FILES deploy/systemd/agui-proxy.service DESTINATION lib/systemd/system ${debian_only})
install(FILES ${packaging}/debian/config.json DESTINATION /etc/agui-proxy ${debian_only})
install(FILES LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DOCDIR} ${debian_only})

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS
  ${PROJECT_BINARY_DIR} ${PROJECT_NAME} program /
  ${PROJECT_BINARY_DIR} ${PROJECT_NAME} debian /)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The agui-proxy contributors" CACHE STRING "The package's Maintainer")
set(CPACK_PACKAGE_DESCRIPTION "\
It forwards an agent's event stream untouched, validates a copy, and reports
violations in its log and in Prometheus metrics.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
  ${packaging}/debian/conffiles ${packaging}/debian/postinst ${packaging}/debian/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
include(CPack)
