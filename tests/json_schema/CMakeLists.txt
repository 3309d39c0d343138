add_executable(json_schema_driver driver.c allocator.c)
target_include_directories(json_schema_driver PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(json_schema_driver PRIVATE core_json_schema)
foreach(function malloc calloc realloc free json_loadb pcre2_compile_context_create_8
    pcre2_match_context_create_8 pcre2_match_data_create_8)
  target_link_options(json_schema_driver PRIVATE LINKER:--wrap=${function})
endforeach()
