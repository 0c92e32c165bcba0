add_layer(report partitur_transport)
