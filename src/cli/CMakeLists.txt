file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(partitur ${sources})
target_link_libraries(partitur PRIVATE partitur_format)
install(TARGETS partitur DESTINATION bin)

# The established names are links; main.c picks the subcommand from the name.
set(established_names scorep scan scorep-score scout scout.ser scout.omp scout.mpi scout.hyb square)
foreach(name IN LISTS established_names)
    add_custom_command(TARGET partitur POST_BUILD
                       COMMAND ${CMAKE_COMMAND} -E create_symlink partitur ${PROJECT_BINARY_DIR}/bin/${name})
    install(FILES ${PROJECT_BINARY_DIR}/bin/${name} DESTINATION bin)
endforeach()
