# The manual as HTML, and the man pages. Each is made if its converter is there.
find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
find_program(CMARK_GFM cmark-gfm)
find_program(HELP2MAN help2man)
set(scripts ${PROJECT_SOURCE_DIR}/packaging/manual)

if(Python3_FOUND AND CMARK_GFM)
    file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} README.md CHANGELOG.md docs/*.md docs/*.png)
    set(folder ${PROJECT_BINARY_DIR}/share/doc/partitur/html)
    add_custom_command(OUTPUT ${folder}/index.html
                       COMMAND Python3::Interpreter ${scripts}/html_pages.py ${CMARK_GFM} ${PROJECT_VERSION}
                               ${PROJECT_SOURCE_DIR} ${folder} ${pages}
                       DEPENDS ${scripts}/html_pages.py ${scripts}/manual.css ${pages} VERBATIM)
    add_custom_target(html_manual ALL DEPENDS ${folder}/index.html)
    install(DIRECTORY ${folder} DESTINATION share/doc/partitur)
    message(STATUS "HTML manual: yes")
else()
    message(STATUS "HTML manual: no, since it needs cmark-gfm and Python 3.9")
endif()

if(Python3_FOUND AND HELP2MAN AND NOT CMAKE_CROSSCOMPILING)
    get_directory_property(names DIRECTORY src/cli DEFINITION established_names)
    set(folder ${PROJECT_BINARY_DIR}/share/man/man1)
    add_custom_command(OUTPUT ${folder}/partitur.1
                       COMMAND Python3::Interpreter ${scripts}/man_pages.py ${HELP2MAN} ${PROJECT_VERSION}
                               $<TARGET_FILE:partitur> ${folder} ${names}
                       DEPENDS ${scripts}/man_pages.py partitur VERBATIM)
    add_custom_target(man_pages ALL DEPENDS ${folder}/partitur.1)
    install(DIRECTORY ${folder} DESTINATION share/man)
    message(STATUS "Man pages: yes")
else()
    message(STATUS "Man pages: no, since they need help2man, Python 3.9 and a build that runs here")
endif()
