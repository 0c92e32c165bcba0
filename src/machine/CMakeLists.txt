# Each processor has a folder with the same files. Nothing outside this layer asks which one it is.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    set(processor x86_64)
    # Hooks run where arguments are in vector registers, and call their slow paths from inline assembly.
    set(HOOK_OPTIONS -mgeneral-regs-only -mno-red-zone PARENT_SCOPE)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    set(processor aarch64)
    # A function's return address must stay in its slot while its callees run, and be stored without a signature.
    set(RUNTIME_OPTIONS -fno-optimize-sibling-calls -mbranch-protection=none PARENT_SCOPE)
else()
    message(FATAL_ERROR "Partitur supports x86-64 and AArch64, not ${CMAKE_SYSTEM_PROCESSOR}")
endif()
set(MACHINE_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${processor} PARENT_SCOPE)

add_library(partitur_machine STATIC ${processor}/instructions.c ${processor}/processor.c)
target_link_libraries(partitur_machine PUBLIC partitur_base)
