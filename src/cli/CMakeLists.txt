file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(partitur ${sources})
target_link_libraries(partitur PRIVATE partitur_machine partitur_symbols partitur_format partitur_analysis partitur_report PkgConfig::DW ${CMAKE_DL_LIBS})
install(TARGETS partitur DESTINATION bin)

# The established names are links; main.c picks the subcommand from the name.
set(established_names scorep scan scorep-score scout scout.ser scout.omp scout.mpi scout.hyb square)
list(APPEND established_names scorep-info scorep-backend-info scorep-config scorep-wrapper skin scalasca)
list(APPEND established_names cube_stat cube_dump cube_calltree cube_diff cube_merge cube_mean cube_cut)
set(compiler_wrappers cc c++ gcc g++ gfortran clang clang++ nvcc mpicc mpicxx mpic++ mpif77 mpif90 mpifort)
list(TRANSFORM compiler_wrappers PREPEND scorep-)
list(APPEND established_names ${compiler_wrappers})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
foreach(name IN LISTS established_names)
    file(CREATE_LINK partitur ${PROJECT_BINARY_DIR}/bin/${name} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/bin/${name} DESTINATION bin)
endforeach()

# What a static executable needs besides the runtime itself.
list(JOIN OTF2_STATIC_LDFLAGS " " otf2_flags)
list(JOIN DW_STATIC_LDFLAGS " " dw_flags)
set_source_files_properties(instrument/additions.c PROPERTIES COMPILE_DEFINITIONS
                            "STATIC_RUNTIME_LIBRARIES=\"${otf2_flags} ${dw_flags} -lm\"")
set_source_files_properties(info.c PROPERTIES COMPILE_DEFINITIONS
                            "BUILD_COMPILER=\"${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}\"")
