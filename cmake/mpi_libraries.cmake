# Finds every MPI library on this machine through its compiler wrapper. CMake's own module knows only one.
#
# Sets MPI_LIBRARIES_FOUND to their sonames without "lib" and ".so", such as mpi.40 and mpich.12: a soname names an ABI,
# and so the programs that an adapter fits. Each has the imported target MPI::<that name>.
set(PARTITUR_MPI_COMPILERS "mpicc;mpicc.openmpi;mpicc.mpich" CACHE STRING "C compiler wrappers of the MPIs to support")

function(import_mpi_library compiler)
    execute_process(COMMAND ${compiler} -show OUTPUT_VARIABLE command RESULT_VARIABLE status ERROR_QUIET)
    if(NOT status EQUAL 0)
        return()
    endif()
    separate_arguments(words UNIX_COMMAND "${command}")
    foreach(word IN LISTS words)
        if(word MATCHES "^-I(.+)")
            list(APPEND includes ${CMAKE_MATCH_1})
        elseif(word MATCHES "^-L(.+)")
            list(APPEND directories ${CMAKE_MATCH_1})
        elseif(word MATCHES "^-l(mpi|mpich)$")
            set(link_name ${CMAKE_MATCH_1})
        endif()
    endforeach()
    find_library(library NAMES ${link_name} HINTS ${directories} NO_CACHE)
    execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${library} OUTPUT_VARIABLE headers ERROR_QUIET)
    if(NOT headers MATCHES "SONAME +lib([^\n]+)\\.so([^\n]*)")
        return()
    endif()
    set(name ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
    if(NOT TARGET MPI::${name})
        add_library(MPI::${name} SHARED IMPORTED)
        set_target_properties(MPI::${name} PROPERTIES IMPORTED_LOCATION ${library}
                                                      INTERFACE_INCLUDE_DIRECTORIES "${includes}")
        set(MPI_LIBRARIES_FOUND ${MPI_LIBRARIES_FOUND} ${name} PARENT_SCOPE)
        message(STATUS "MPI support: ${library} (from ${compiler})")
    endif()
endfunction()

# The wrappers of MPI's functions are generated.
find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
    foreach(compiler IN LISTS PARTITUR_MPI_COMPILERS)
        import_mpi_library(${compiler})
    endforeach()
endif()
if(NOT MPI_LIBRARIES_FOUND)
    message(STATUS "MPI support: no, since it needs Python 3.9 and a working compiler in PARTITUR_MPI_COMPILERS "
                   "(${PARTITUR_MPI_COMPILERS})")
endif()
