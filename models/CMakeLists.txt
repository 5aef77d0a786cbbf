twinbench_layer(twinbench_models)
include(import/tools.cmake)
target_link_libraries(twinbench_models PUBLIC Qt6::Core nlohmann_json::nlohmann_json PRIVATE Boost::headers)
target_compile_definitions(twinbench_models PUBLIC TWINBENCH_VERSION="${PROJECT_VERSION}")
target_precompile_headers(twinbench_models PRIVATE <QtCore/QDateTime> <QtCore/QObject> <QtCore/QRegularExpression>
                          <QtCore/QVariant> <algorithm> <cmath> <map> <optional> <variant> <vector>)
