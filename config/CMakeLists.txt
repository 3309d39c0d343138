add_library(agui_settings STATIC
  help.c json_value.c load.c overrides.c path_pattern.c read_file.c routes.c settings.c table.c
  value.c)
target_include_directories(agui_settings PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(agui_settings PUBLIC agui_core PkgConfig::JANSSON)
