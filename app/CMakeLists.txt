twinbench_layer(twinbench_app EXCEPT main.cpp)
target_link_libraries(twinbench_app PUBLIC twinbench_ui Qt6::Network ZLIB::ZLIB PRIVATE Boost::headers)
include(servers/dialects.cmake)
target_precompile_headers(twinbench_app PRIVATE <QtCore/QtCore> <QtNetwork/QTcpSocket> <QtWidgets/QWidget>)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB examples CONFIGURE_DEPENDS ${resources}/examples/*.twinbench)
qt_add_resources(twinbench_app window_resources PREFIX / BASE ${resources} FILES ${resources}/icons/twinbench.png ${examples})
qt_add_resources(twinbench_app probe_resources PREFIX / BASE ${resources} FILES ${resources}/probe/mlx_probe.py)

add_executable(twinbench main.cpp)
target_link_libraries(twinbench PRIVATE twinbench_app)
target_compile_options(twinbench PRIVATE $<TARGET_PROPERTY:twinbench_app,COMPILE_OPTIONS>)
install(TARGETS twinbench)
