add_layer(config USES agui_core core_json)
