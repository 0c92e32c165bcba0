# The gate runs before the C library and sanitizers are ready, and so uses neither.
add_library(partitur_gate SHARED gate/gate.c gate/environment.c gate/launcher.c)
target_compile_options(partitur_gate PRIVATE -ffreestanding -fno-stack-protector -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(partitur_gate PRIVATE -nostdlib -fno-sanitize=all LINKER:-z,initfirst,-z,now)
install(TARGETS partitur_gate DESTINATION lib)

if(MPI_LIBRARIES_FOUND)
    list(TRANSFORM MPI_LIBRARIES_FOUND PREPEND partitur_ OUTPUT_VARIABLE adapters)
    list(TRANSFORM adapters REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE adapter_files)
    add_custom_command(OUTPUT entries.S
                       COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/late_mpi/generate_entries.py entries.S
                               ${adapter_files}
                       DEPENDS late_mpi/generate_entries.py ${adapters})
    add_adapter(late_mpi late_mpi/binding.c gate/environment.c entries.S)
    set_source_files_properties(entries.S PROPERTIES COMPILE_OPTIONS "-include;${MACHINE_DIRECTORY}/late_binding.S")
endif()
