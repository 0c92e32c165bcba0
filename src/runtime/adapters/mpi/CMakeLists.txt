file(GLOB sources CONFIGURE_DEPENDS *.c)

foreach(mpi IN LISTS MPI_LIBRARIES_FOUND)
    set(generated ${CMAKE_CURRENT_BINARY_DIR}/${mpi})
    get_target_property(library MPI::${mpi} IMPORTED_LOCATION)
    get_target_property(includes MPI::${mpi} INTERFACE_INCLUDE_DIRECTORIES)
    list(TRANSFORM includes PREPEND -I)
    # Open MPI still has the functions that MPI 3.0 removed, and declares them on request.
    set(definitions -DOMPI_OMIT_MPI1_COMPAT_DECLS=0 -DOMPI_WANT_MPI_INTERFACE_WARNING=0)

    add_custom_command(OUTPUT ${generated}/wrappers.c ${generated}/function_ids.h
                       COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${generated} ${library}
                               ${CMAKE_C_COMPILER} -E -P ${includes} ${definitions} -x c -
                       DEPENDS generate.py functions.table ${library})
    add_adapter(${mpi} ${sources} ${generated}/wrappers.c ${generated}/function_ids.h
                       ${PROJECT_SOURCE_DIR}/src/transport/mpi/mpi_transport.c)
    target_include_directories(partitur_${mpi} PRIVATE ${generated})
    target_compile_options(partitur_${mpi} PRIVATE ${definitions} -Wno-deprecated-declarations)
    target_link_libraries(partitur_${mpi} PRIVATE MPI::${mpi})
endforeach()
