# The module file and the completion for bash.
configure_file(packaging/modulefile.in share/modulefiles/partitur/${PROJECT_VERSION} @ONLY)

# A compiler wrapper takes its compiler's options, so it keeps the shell's own completion.
get_directory_property(names DIRECTORY src/cli DEFINITION established_names)
get_directory_property(wrappers DIRECTORY src/cli DEFINITION compiler_wrappers)
list(REMOVE_ITEM names ${wrappers})
list(JOIN names " " COMPLETED_NAMES)
set(folder share/bash-completion/completions)
configure_file(packaging/completion.bash.in ${folder}/partitur @ONLY)
# bash-completion loads the file that is named like the command.
foreach(name IN LISTS names)
    file(CREATE_LINK partitur ${PROJECT_BINARY_DIR}/${folder}/${name} SYMBOLIC)
endforeach()

install(DIRECTORY ${PROJECT_BINARY_DIR}/share/modulefiles ${PROJECT_BINARY_DIR}/share/bash-completion DESTINATION share)
