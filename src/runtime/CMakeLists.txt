enable_language(ASM)
add_compile_options(${RUNTIME_OPTIONS})
set(library_directory ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(module_directory ${CMAKE_CURRENT_SOURCE_DIR}/adapters/compiler/module)

file(GLOB sources CONFIGURE_DEPENDS core/*.c core/*/*.c adapters/compiler/*.c adapters/user/*.c adapters/pomp/*.c
     adapters/counters/*.c adapters/substrates/*.c adapters/libc/*.c adapters/preload/*.c
     adapters/unwinding/*.c adapters/unwinding/sampling/*.c adapters/device/*.c)
add_library(runtime_objects OBJECT ${sources} ${MACHINE_DIRECTORY}/runtime.S)
target_link_libraries(runtime_objects PUBLIC partitur_transport partitur_symbols partitur_machine)
set_source_files_properties(adapters/compiler/hooks.c PROPERTIES COMPILE_OPTIONS
                            "-O2;${HOOK_OPTIONS};-fno-stack-protector;-fno-sanitize=all")

# The hooks call into these too. Without builtins, no loop becomes a call of memcpy.
set_source_files_properties(adapters/counters/quick.c adapters/counters/perf.c adapters/counters/rusage.c PROPERTIES
                            COMPILE_OPTIONS "-O2;${HOOK_OPTIONS};-fno-builtin;-fno-sanitize=all")

# PAPI is not linked, but loaded when a run asks for it.
find_path(PAPI_INCLUDE_DIR papi.h)
find_library(PAPI_LIBRARY papi)
if(PAPI_INCLUDE_DIR AND PAPI_LIBRARY)
    file(REAL_PATH ${PAPI_LIBRARY} papi_file)
    string(REGEX REPLACE "(\\.so\\.[0-9]+\\.[0-9]+).*" "\\1" papi_file ${papi_file})
    set_source_files_properties(adapters/counters/papi.c PROPERTIES COMPILE_DEFINITIONS PAPI_LIBRARY="${papi_file}"
                                INCLUDE_DIRECTORIES ${PAPI_INCLUDE_DIR})
    message(STATUS "PAPI support: yes, with ${PAPI_LIBRARY}")
else()
    message(STATUS "PAPI support: no, since its header or its library is missing")
endif()

# The library's own copy of the hook symbols serves instrumented code that was linked without `scorep`.
add_library(runtime SHARED $<TARGET_OBJECTS:runtime_objects> ${module_directory}/module.c
            adapters/unwinding/dynamic/unloading.c)
target_compile_definitions(runtime PRIVATE HOOK_VISIBILITY=".weak")
target_link_libraries(runtime PRIVATE partitur_transport partitur_symbols partitur_machine)
target_link_options(runtime PRIVATE LINKER:-z,now,-z,nodelete,-z,defs,--as-needed,--exclude-libs,ALL)
set_target_properties(runtime PROPERTIES OUTPUT_NAME partitur)
install(TARGETS runtime DESTINATION lib)

# What `scorep` links into every executable and library.
add_library(module_objects OBJECT ${module_directory}/module.c ${module_directory}/unwinding.c)
target_compile_definitions(module_objects PRIVATE HOOK_VISIBILITY=".hidden")
target_compile_options(module_objects PRIVATE -g0 -fno-sanitize=all)
add_custom_command(OUTPUT ${library_directory}/partitur_module.o
                   COMMAND ${CMAKE_LINKER} -r $<TARGET_OBJECTS:module_objects> -o ${library_directory}/partitur_module.o
                   DEPENDS $<TARGET_OBJECTS:module_objects> module_objects COMMAND_EXPAND_LISTS)
if(EXISTS ${MACHINE_DIRECTORY}/intel_syntax.s)
    configure_file(${MACHINE_DIRECTORY}/intel_syntax.s ${library_directory}/partitur_intel_syntax.s COPYONLY)
    install(FILES ${library_directory}/partitur_intel_syntax.s DESTINATION lib)
endif()

# For static executables: one object, whose inner names cannot clash with the program's.
set(layers partitur_transport partitur_symbols partitur_format partitur_model partitur_machine partitur_base)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
add_custom_command(OUTPUT ${library_directory}/partitur_static.o
                   COMMAND ${CMAKE_LINKER} -r $<TARGET_OBJECTS:runtime_objects> ${archives} ${IBERTY_LIBRARY}
                           -o ${library_directory}/partitur_static.o
                   COMMAND ${CMAKE_OBJCOPY} --strip-debug --wildcard --keep-global-symbol=partitur_*
                           --keep-global-symbol=SCOREP_* --keep-global-symbol=scorep_f_*
                           --keep-global-symbol=POMP2_* --keep-global-symbol=pomp2_*
                           --keep-global-symbol=sigaction --keep-global-symbol=signal --keep-global-symbol=_exit
                           --keep-global-symbol=siginterrupt --keep-global-symbol=sigset
                           ${library_directory}/partitur_static.o
                   DEPENDS $<TARGET_OBJECTS:runtime_objects> runtime_objects ${layers} COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(linked_objects ALL DEPENDS ${library_directory}/partitur_module.o ${library_directory}/partitur_static.o)
install(FILES ${library_directory}/partitur_module.o ${library_directory}/partitur_static.o DESTINATION lib)

# Makes libpartitur_<name>.so, which stands in for functions of a library that it must keep loaded.
function(add_adapter name)
    add_library(partitur_${name} SHARED ${ARGN})
    # A tail call would show the library the program's return address, and make its inner calls look like the program's.
    target_compile_options(partitur_${name} PRIVATE -fno-optimize-sibling-calls)
    target_link_libraries(partitur_${name} PRIVATE runtime partitur_model partitur_machine)
    target_link_options(partitur_${name} PRIVATE
                        LINKER:-z,now,-z,nodelete,-z,defs,-Bsymbolic-functions,--no-as-needed,--exclude-libs,ALL)
    install(TARGETS partitur_${name} DESTINATION lib)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS adapters/pthread/*.c)
add_adapter(pthread ${sources})
add_adapter(kokkos adapters/kokkos/tools.c)
target_link_libraries(partitur_kokkos PRIVATE partitur_format partitur_symbols)
target_link_options(partitur_kokkos PRIVATE LINKER:--as-needed)
file(MAKE_DIRECTORY ${library_directory})
file(CREATE_LINK libpartitur_kokkos.so ${library_directory}/libscorep_adapter_kokkos_event.so SYMBOLIC)
install(FILES ${library_directory}/libscorep_adapter_kokkos_event.so DESTINATION lib)
add_subdirectory(adapters/openmp)
add_subdirectory(adapters/openacc)
add_subdirectory(adapters/opencl)
add_subdirectory(adapters/cuda)
if(MPI_LIBRARIES_FOUND)
    add_subdirectory(adapters/mpi)
endif()
add_subdirectory(adapters/preload)
