add_layer(report partitur_analysis PkgConfig::JANSSON)
