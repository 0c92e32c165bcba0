# The tests compile these programs themselves. This target only tells the linter how.
if(MPI_LIBRARIES_FOUND)
    file(GLOB sources CONFIGURE_DEPENDS *.c)
    list(GET MPI_LIBRARIES_FOUND -1 mpi)
    add_library(mpi_test_programs OBJECT EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(mpi_test_programs PRIVATE MPI::${mpi})
endif()
