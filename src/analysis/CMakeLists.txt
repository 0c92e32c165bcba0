add_layer(analysis partitur_transport Threads::Threads)
