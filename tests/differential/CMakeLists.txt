add_executable(show_each show_each.c)
target_link_libraries(show_each PRIVATE proxy_cmd)
