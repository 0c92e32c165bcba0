add_layer(report partitur_format)
