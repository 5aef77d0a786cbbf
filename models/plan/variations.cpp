#include "models/plan/variations.h"

#include "models/common/json.h"
#include "models/common/text.h"
#include "models/plan/secrets.h"

#include <QRegularExpression>

namespace twinbench {
namespace {

Result<QStringList> listedValues(const Json& listed, SettingPlace place, const QString& field)
{
    if (!listed.is_array() || listed.empty())
        return Error{text("%1 lists no values.", field), "Write a list, such as [512, 2048]."};
    if (listed.size() > limits::maxCombinations)
        return Error{text("%1 has %2 values; the limit is %3.", field, listed.size(), limits::maxCombinations),
                     "List fewer."};
    QStringList values;
    for (const Json& value : listed) {
        const bool isSwitch = place == SettingPlace::Args && value.is_boolean();
        if (value.is_null())
            values << unchangedValue;
        else if (isSwitch)
            values << (value == true ? "" : removedValue);
        else if (value.is_string() &&
                 (place != SettingPlace::Request || parseJson(textAt(value, {}).toUtf8()).is_null()))
            values << textAt(value, {}).trimmed();
        else if (!value.is_structured() || place == SettingPlace::Request)
            values << QString::fromUtf8(dumpJson(value));
        else
            return Error{text("%1 has a value that is a list or an object.", field), "Write numbers or text."};
    }
    values.removeDuplicates();
    return values;
}

Result<> addSettings(const Json& object, SettingPlace place, const QStringList& outerKeys, Variations& variations)
{
    const QString outer = oneLine((QStringList{"vary", nameOf(place)} + outerKeys).join('.'), 80);
    if (!object.is_object())
        return Error{text("%1 is not an object.", outer), R"(Write it like {"args": {"-ub": [512, 2048]}}.)"};
    for (const auto& entry : object.items()) {
        const QString key = QString::fromStdString(entry.key()).simplified();
        const QString field = outer + '.' + oneLine(key, 40);
        const QStringList names = place == SettingPlace::Args ? key.split(' ') : outerKeys + QStringList{key};
        if (place == SettingPlace::Request && entry.value().is_object()) {
            if (auto added = addSettings(entry.value(), place, names, variations); !added)
                return added;
            continue;
        }
        if (place == SettingPlace::Args && !std::ranges::all_of(names, isFlag))
            return Error{text("%1 is not a flag.", field), "Write it with its dashes, such as -ub."};
        if (key.isEmpty() || key.contains('='))
            return Error{text("%1 is not the name of a setting.", field), "Put the values in its list."};
        const auto values = listedValues(entry.value(), place, field);
        if (!values)
            return values.error();
        variations << VariedSetting{place, names, *values};
    }
    return {};
}

QStringList withoutFlag(QStringList arguments, const QString& flag)
{
    arguments.removeIf([&](const QString& word) { return word.startsWith(flag + '='); });
    for (qsizetype index = arguments.indexOf(flag); index >= 0; index = arguments.indexOf(flag))
        arguments.remove(index, index + 1 < arguments.size() && !isFlag(arguments[index + 1]) ? 2 : 1);
    return arguments;
}

/// Returns the words that name the change.
QString applyValue(Setup& setup, const VariedSetting& setting, const QString& value)
{
    if (setting.place == SettingPlace::Args && value == removedValue) {
        for (const QString& flag : setting.names)
            setup.args = withoutFlag(setup.args, flag);
        return "without " + setting.names.join(' ');
    }
    if (setting.place == SettingPlace::Args) {
        QStringList added;
        for (const QString& flag : setting.names) {
            setup.args = withoutFlag(setup.args, flag);
            added << (value.isEmpty() ? QStringList{flag} : QStringList{flag, value});
        }
        setup.args << added;
        return added.join(' ');
    }
    if (setting.place == SettingPlace::Env) {
        setup.env[setting.names.first()] = value;
    } else {
        Json request = parseJson(setup.request);
        Json* field = &request;
        for (const QString& key : setting.names) {
            if (!field->is_object())
                *field = Json::object();
            field = &(*field)[key.toStdString()];
        }
        const Json parsed = parseJson(value.toUtf8());
        *field = parsed.is_null() ? jsonText(value) : parsed;
        setup.request = dumpJson(request);
    }
    return setting.names.last() + '=' + value;
}

/// Taking out a flag that is not there changes nothing.
QStringList valuesOnTopOf(const Setup& base, const VariedSetting& setting)
{
    const auto isThere = [&](const QString& flag) { return withoutFlag(base.args, flag) != base.args; };
    QStringList values = setting.values;
    if (setting.place == SettingPlace::Args && std::ranges::none_of(setting.names, isThere))
        std::replace(values.begin(), values.end(), QString(removedValue), QString(unchangedValue));
    values.removeDuplicates();
    return values;
}

/// Without a name of its own, a setup is known by its settings. A name is stored, so it holds no key.
QString nameOfWhatStays(Setup base, const Variations& variations)
{
    for (const VariedSetting& setting : variations) {
        for (const QString& name : setting.names) {
            base.args = withoutFlag(base.args, name);
            base.env.remove(name);
        }
        if (setting.place == SettingPlace::Request)
            base.request.clear();
    }
    base.evict = false;
    return withoutSecrets(Plan{.rows = {{.setup = base}}}).rows.first().setup.label();
}

Result<> checkVariations(const Variations& variations)
{
    qint64 combinations = 1;
    QStringList seen;
    for (const VariedSetting& setting : variations) {
        const QString name = oneLine(setting.names.last(), 40);
        // Its values would become names and tags, which are stored.
        if (const QStringList words{'-' + setting.names.last(), "value"}; withoutSecrets(words) != words)
            return Error{text("%1 holds a key, and cannot be varied.", name), "Give the key to the server itself."};
        const QStringList flags = setting.place == SettingPlace::Args ? setting.names : QStringList();
        if (seen.contains(setting.tagName()) ||
            std::ranges::any_of(flags, [&](const QString& flag) { return seen.contains(flag); }))
            return Error{text("%1 is varied twice.", name), "List all its values in one place."};
        seen << setting.tagName() << flags;
        combinations *= setting.values.size();
        if (combinations > limits::maxCombinations)
            return Error{text("The settings make more than %1 combinations.", limits::maxCombinations),
                         "Vary fewer settings, or list fewer values."};
    }
    return {};
}

void addFields(const Json& object, const QString& prefix, TextMap& settings)
{
    for (const auto& entry : object.items()) {
        const QString name = prefix + QString::fromStdString(entry.key());
        if (entry.value().is_object())
            addFields(entry.value(), name + '.', settings);
        else
            settings[name] = QString::fromUtf8(dumpJson(entry.value()));
    }
}

TextMap settingsOf(const Setup& setup)
{
    TextMap settings = setup.env;
    QString flag;
    for (const QString& word : setup.args) {
        if (isFlag(word))
            settings[flag = word.section('=', 0, 0)] = word.section('=', 1);
        else
            settings[flag] = (settings[flag] + ' ' + word).trimmed();
    }
    addFields(parseJson(setup.request), {}, settings);
    if (!setup.program.isEmpty())
        settings["program"] = setup.program;
    return settings;
}

} // namespace

bool isFlag(const QString& word)
{
    static const QRegularExpression flag("^--?[A-Za-z]");
    return word.contains(flag);
}

QString VariedSetting::tagName() const
{
    static const QRegularExpression dashes("^-+");
    return !tag.isEmpty() ? tag : QString(place == SettingPlace::Args ? names.first() : names.last()).remove(dashes);
}

Result<Variations> variationsFromJson(const Json& vary)
{
    const QString remedy = R"(Write it like {"args": {"-ub": [512, 2048]}}, with any of args, env and request.)";
    if (!vary.is_object())
        return Error{"vary is not an object.", remedy};
    Variations variations;
    for (const auto& entry : vary.items()) {
        const QString key = QString::fromStdString(entry.key());
        if (key.startsWith('$') || key.startsWith('_') || entry.value().is_null())
            continue;
        const auto place = fromName<SettingPlace>(key);
        if (!place)
            return Error{text("vary.%1: there is no such field.", oneLine(key, 40)), remedy};
        if (const auto added = addSettings(entry.value(), *place, {}, variations); !added)
            return added.error();
    }
    return variations;
}

Result<QList<Setup>> candidatesOf(const Setup& baseline, const Variations& variations)
{
    if (const auto checked = checkVariations(variations); !checked)
        return checked.error();
    QList<Setup> setups{baseline};
    setups.first().name.clear();
    for (const VariedSetting& setting : variations) {
        for (const Setup& before : std::exchange(setups, {})) {
            for (const QString& value : valuesOnTopOf(baseline, setting)) {
                Setup& setup = setups.emplace_back(before);
                setup.tags[setting.tagName()] = value.isEmpty() ? "on" : value;
                if (value != unchangedValue)
                    setup.name = (setup.name + ' ' + applyValue(setup, setting, value)).trimmed();
            }
        }
    }
    return setups;
}

Result<QList<Setup>> combinationsOf(const Setup& base, const Variations& variations)
{
    if (variations.isEmpty())
        return QList{base};
    auto setups = candidatesOf(base, variations);
    if (!setups)
        return setups;
    const QString front = nameOfWhatStays(base, variations);
    for (Setup& setup : *setups) {
        setup.name = (front + ' ' + setup.name).trimmed();
        if (setup.name.isEmpty())
            setup.name = unchangedValue;
    }
    return setups;
}

Plan withSetups(Plan plan, qsizetype row, const QList<Setup>& setups)
{
    RowSpec spec = plan.rows.takeAt(row);
    for (const Setup& setup : setups) {
        spec.setup = setup;
        plan.rows.insert(row++, spec);
        spec.key.clear();
    }
    return plan;
}

TextMap changedSettings(const Setup& base, const Setup& setup)
{
    const TextMap before = settingsOf(base);
    const TextMap after = settingsOf(setup);
    TextMap changed = after;
    for (auto setting = before.begin(); setting != before.end(); ++setting) {
        if (!after.contains(setting.key()))
            changed[setting.key()] = unchangedValue;
        else if (after[setting.key()] == *setting)
            changed.remove(setting.key());
    }
    return changed;
}

QByteArray withOllamaOptionsInPlace(const QByteArray& requestFields)
{
    Json fields = parseJson(requestFields);
    for (const char* option : {"num_batch", "num_ctx", "num_gpu", "num_thread", "use_mmap", "draft_num_predict"}) {
        if (fields.contains(option)) {
            const Json moved{{"options", {{option, fields[option]}}}};
            fields.erase(option);
            fields.merge_patch(moved);
        }
    }
    return fields.is_null() ? QByteArray() : dumpJson(fields);
}

} // namespace twinbench
