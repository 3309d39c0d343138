pkg_check_modules(TLS REQUIRED IMPORTED_TARGET openssl)

add_executable(bench_load
  load/agent.c load/client.c load/main.c load/script.c load/system.c load/tls.c)
target_include_directories(bench_load PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_load PRIVATE agui_core PkgConfig::TLS)

add_executable(bench_fill_history fill_history.c)
target_link_libraries(bench_fill_history PRIVATE proxy_cmd)
