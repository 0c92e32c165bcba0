add_layer(base m)
