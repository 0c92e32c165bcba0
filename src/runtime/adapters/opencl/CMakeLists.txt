find_package(OpenCL QUIET)
if(NOT OpenCL_FOUND OR NOT Python3_FOUND)
    message(STATUS "OpenCL support: no, since it needs its headers, its loader and Python 3.9")
    return()
endif()
add_custom_command(OUTPUT wrappers.c
                   COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_wrappers.py ${OpenCL_INCLUDE_DIR}/CL/cl.h
                           wrappers.c
                   DEPENDS generate_wrappers.py ${OpenCL_INCLUDE_DIR}/CL/cl.h)
add_adapter(opencl calls.c queues.c wrappers.c)
target_link_libraries(partitur_opencl PRIVATE OpenCL::OpenCL)
target_compile_options(partitur_opencl PRIVATE -Wno-deprecated-declarations)
message(STATUS "OpenCL support: yes")
