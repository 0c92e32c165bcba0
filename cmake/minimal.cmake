# For `cmake -C`: leaves out every optional dependency, even one that is installed.
foreach(variable PARTITUR_MPI_COMPILERS GOMP_LIBRARY OMPT_INCLUDE_DIR PAPI_LIBRARY)
    set(${variable} "" CACHE STRING "")
endforeach()
set(PARTITUR_CUDA OFF CACHE BOOL "")
set(CMAKE_DISABLE_FIND_PACKAGE_OpenCL ON CACHE BOOL "")
set(CMAKE_DISABLE_FIND_PACKAGE_Python3 ON CACHE BOOL "")
