add_layer(format partitur_model PkgConfig::OTF2 ZLIB::ZLIB EXPAT::EXPAT)
