add_executable(protobuf_driver driver.c)
target_include_directories(protobuf_driver PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(protobuf_driver PRIVATE agui_core)
