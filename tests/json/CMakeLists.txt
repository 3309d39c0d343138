add_executable(json_driver driver.c)
target_include_directories(json_driver PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(json_driver PRIVATE agui_core)
