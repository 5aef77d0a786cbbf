twinbench_layer(twinbench_app EXCEPT main.cpp)
target_link_libraries(twinbench_app PUBLIC twinbench_ui Qt6::Network ZLIB::ZLIB PRIVATE Boost::headers)
include(servers/dialects.cmake)
target_precompile_headers(twinbench_app PRIVATE <QtCore/QtCore> <QtNetwork/QTcpSocket> <QtWidgets/QWidget>)

add_executable(twinbench main.cpp)
target_link_libraries(twinbench PRIVATE twinbench_app)
target_compile_options(twinbench PRIVATE $<TARGET_PROPERTY:twinbench_app,COMPILE_OPTIONS>)
install(TARGETS twinbench)
