include(qcustomplot.cmake)

twinbench_layer(twinbench_ui)
target_link_libraries(twinbench_ui PUBLIC twinbench_models Qt6::Widgets PRIVATE ${qcustomplot_target} Qt6::Charts Qt6::Svg)
target_precompile_headers(twinbench_ui PRIVATE <QtWidgets/QtWidgets>)
