# Generates the recipes for cube_remap2 from the metric table, and builds them into the CUBE4 writer. So the runtime
# carries their text, and none of the report layer's code.
file(GLOB sources CONFIGURE_DEPENDS src/report/generator/*.c)
add_executable(generate_remapping ${sources} src/report/hierarchy/metric_table.c src/report/hierarchy/region_classes.c
                                  src/report/name_list.c src/format/cube/layout.c)
target_link_libraries(generate_remapping PRIVATE partitur_model)
set_target_properties(generate_remapping PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/generators)

set(directory ${PROJECT_BINARY_DIR}/share/partitur)
set(recipes ${directory}/profile.spec ${directory}/scout.spec)
file(MAKE_DIRECTORY ${directory})
add_custom_command(OUTPUT ${recipes} COMMAND generate_remapping ${recipes} DEPENDS generate_remapping VERBATIM)
add_custom_target(remapping_recipes DEPENDS ${recipes})
install(FILES ${recipes} DESTINATION share/partitur)

add_dependencies(partitur_format remapping_recipes)
set_source_files_properties(src/format/cube/remapping.c TARGET_DIRECTORY partitur_format PROPERTIES
                            OBJECT_DEPENDS "${recipes}" COMPILE_DEFINITIONS "RECIPE_DIRECTORY=\"${directory}\"")
