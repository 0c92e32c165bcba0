find_library(IBERTY_LIBRARY NAMES iberty_pic iberty REQUIRED)
add_layer(symbols partitur_base PkgConfig::DW ${IBERTY_LIBRARY})
