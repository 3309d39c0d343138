# Check suites for the parts of the program that need no network.
file(GLOB suites CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS suites)
  get_filename_component(name ${source} NAME_WE)
  add_executable(proxy_${name} ${source})
  target_link_libraries(proxy_${name} PRIVATE proxy_cmd test_support)
  add_test(NAME proxy/${name} COMMAND proxy_${name})
endforeach()
target_link_options(proxy_test_observer PRIVATE LINKER:--wrap=malloc)
