# The bundle is put together at install time, so that the build folder holds a plain program on every system.
option(TWINBENCH_DEPLOY_QT "Copy Qt into the bundle. Needs Qt's own build: Homebrew's gives broken bundles" OFF)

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

set(CPACK_GENERATOR DragNDrop)
set(CPACK_DMG_VOLUME_NAME Twinbench)
set(CPACK_DMG_SLA_USE_RESOURCE_FILE_LICENSE OFF)
