# The files in mpi/ are compiled by their users, once for each MPI library.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(partitur_transport STATIC ${sources})
target_link_libraries(partitur_transport PUBLIC partitur_format)

# partitur itself links no MPI. Under a launcher it loads the plug-in that fits.
foreach(mpi IN LISTS MPI_LIBRARIES_FOUND)
    add_library(transport_${mpi} MODULE mpi/plug_in.c mpi/mpi_transport.c)
    target_link_libraries(transport_${mpi} PRIVATE partitur_base MPI::${mpi})
    set_target_properties(transport_${mpi} PROPERTIES PREFIX libpartitur_)
    install(TARGETS transport_${mpi} DESTINATION lib)
endforeach()
