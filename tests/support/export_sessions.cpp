#include "tests/support/export_sessions.h"

#include "models/compare/contract.h"
#include "models/records/record_fields.h"
#include "models/records/record_json.h"
#include "models/records/session_reader.h"

#include <stdexcept>

namespace twinbench::test {
namespace {

Plan planOfEveryField(const QString& words)
{
    const TextMap map{{words, words}};
    Plan plan{.name = words,
              .contexts = {1024, 1000},
              .maxTtftS = 600,
              .promptFile = words,
              .cooldownS = 1.5,
              .finishBy = QTime(7, 0),
              .repeatUntil = RepeatUntil{2, 10},
              .folder = words,
              .pathsOn = {{words, map}}};
    plan.servers[words] = {words, {words}, map, words, words, words};
    plan.rows << RowSpec{.key = words,
                         .server = words,
                         .id = words,
                         .model = words,
                         .quant = words,
                         .setup = {words, {words}, map, R"({"stop":[")" + words.toUtf8() + R"("]})", map, true},
                         .contexts = QList{1024},
                         .moreTrials = {{1024, 2}},
                         .runAnyway = {1024}};
    plan.modes << Mode::ColdStart;
    plan.contract = serializeContract(contractOf(plan, QString(64, 'a')));
    return plan;
}

struct EveryField {
    QString words;
    size_t turn;

    template <class T>
    void operator()(const char* name, T& value)
    {
        if constexpr (std::is_arithmetic_v<T>)
            value = 1;
        else if constexpr (NamedEnum<T>)
            value = static_cast<T>(turn % EnumNames<T>::names.size());
        else if constexpr (std::is_same_v<T, QString>)
            value = words;
        else if constexpr (std::is_same_v<T, QDateTime>)
            value = QDateTime::fromSecsSinceEpoch(1'767'323'045);
        else if constexpr (std::is_same_v<T, TextMap>)
            value[words] = words;
        else if constexpr (std::is_same_v<T, Plan>)
            value = planOfEveryField(words);
        else if constexpr (requires { value.emplace_back(); })
            (*this)(name, value.emplace_back());
        else if constexpr (requires { value.has_value(); })
            (*this)(name, value.emplace());
        else
            fields(*this, value);
    }
};

} // namespace

QStringList trickyNames()
{
    return {"=1+1", "<b>x</b>", "a|b", "a,\"b\"", "模型"};
}

SessionBuilder labelledSession(const QStringList& labels, const QString& machine)
{
    Plan plan = planOf(QStringList(labels.size()), {1024, 4096});
    for (qsizetype index = 0; index < labels.size(); ++index)
        plan.rows[index].model = labels[index];
    return twinSession(plan, machine);
}

ExportSource sourceOf(const QByteArrayList& sessions, const SourceOptions& options)
{
    std::vector<SessionInput> inputs;
    for (const QByteArray& bytes : sessions) {
        SessionInput& input = inputs.emplace_back();
        SessionReader reader;
        if (!reader.feed(bytes, [&](Record record) { input.records.push_back(std::move(record)); }))
            throw std::invalid_argument("not a session");
        input.damage = reader.damage();
    }
    return exportSourceOf(std::move(inputs), options);
}

QByteArray sessionOfEveryField(const QString& words)
{
    constexpr size_t turns = 12;
    QByteArray bytes = sessionHeader();
    qint64 number = 0;
    const auto add = [&](auto body, size_t turn) {
        EveryField filler{words, turn};
        fields(filler, body);
        bytes += serializeRecord({++number, std::move(body)});
    };
    for (size_t turn = 0; turn < turns; ++turn) {
        [&]<size_t... Index>(std::index_sequence<Index...>)
        {
            (add(std::variant_alternative_t<Index, RecordBody>(), turn), ...);
        }
        (std::make_index_sequence<recordTypes.size()>());
    }
    return bytes;
}

} // namespace twinbench::test
