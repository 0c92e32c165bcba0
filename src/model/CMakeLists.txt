add_layer(model partitur_base)
