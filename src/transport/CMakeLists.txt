# The files in mpi/ are compiled by their users, once for each MPI library.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(partitur_transport STATIC ${sources})
target_link_libraries(partitur_transport PUBLIC partitur_format)
