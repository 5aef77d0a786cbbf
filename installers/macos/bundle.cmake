# The bundle is put together at install time, so that the build folder holds a plain program on every system.
option(TWINBENCH_DEPLOY_QT "Copy Qt into the bundle. Needs Qt's own build: Homebrew's gives broken bundles" OFF)

# Apple's C++ library has what Twinbench needs from macOS 13.3 on. Qt, or whoever configures, can ask for a later one.
set(oldest_macos 13.3)
foreach(version IN LISTS QT_SUPPORTED_MIN_MACOS_VERSION CMAKE_OSX_DEPLOYMENT_TARGET)
    if(version VERSION_GREATER oldest_macos)
        set(oldest_macos ${version})
    endif()
endforeach()

set(contents Twinbench.app/Contents)
configure_file(macos/Info.plist.in Info.plist @ONLY)
install(TARGETS twinbench DESTINATION ${contents}/MacOS)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/Info.plist DESTINATION ${contents})
install(FILES ../resources/icons/twinbench.icns ../LICENSE DESTINATION ${contents}/Resources)

set(deploy "")
if(TWINBENCH_DEPLOY_QT)
    set(deploy "\"${QT6_INSTALL_PREFIX}/bin/macdeployqt\" \"${QT6_INSTALL_PREFIX}/${QT6_INSTALL_PLUGINS}\"")
endif()
install(CODE "execute_process(COMMAND \"${CMAKE_CURRENT_LIST_DIR}/finish_bundle.sh\"
    \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/Twinbench.app\" ${deploy} COMMAND_ERROR_IS_FATAL ANY)")

# The target `bundle` installs into the build folder, and only after a change: a new signature can make macOS ask for its
# permissions again.
set(bundled_program ${PROJECT_BINARY_DIR}/${contents}/MacOS/twinbench)
add_custom_command(OUTPUT ${bundled_program}
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${PROJECT_BINARY_DIR}/Twinbench.app
    COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${PROJECT_BINARY_DIR}
    COMMAND ${CMAKE_COMMAND} -E touch ${bundled_program}
    DEPENDS twinbench ${CMAKE_CURRENT_BINARY_DIR}/Info.plist ../resources/icons/twinbench.icns
    COMMENT "Making Twinbench.app" VERBATIM)
add_custom_target(bundle DEPENDS ${bundled_program})

set(CPACK_GENERATOR DragNDrop)
set(CPACK_DMG_VOLUME_NAME Twinbench)
set(CPACK_DMG_SLA_USE_RESOURCE_FILE_LICENSE OFF)
