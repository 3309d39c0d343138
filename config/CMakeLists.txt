add_layer(config USES core_settings)
