#include "models/input/json_table.h"

#include "models/input/json_objects.h"

#include <algorithm>
#include <unordered_map>

namespace twinbench {
namespace {

class JsonFlattener {
public:
    void add(const Json& object, int line)
    {
        QStringList cells(m_names.size());
        fill(cells, object, {}, 0);
        const auto wrapped = std::find_if(object.begin(), object.end(), [](const Json& value) {
            return value.is_array() && !value.empty() && value.front().is_object();
        });
        if (wrapped == object.end())
            return m_table.rows.push_back({line, std::move(cells)});
        for (const Json& item : *wrapped) {
            m_table.rows.push_back({line, cells});
            fill(m_table.rows.back().cells, item, {}, 0);
        }
    }

    void addDamaged(int line) { m_table.damagedLines << line; }

    std::optional<RawTable> finish()
    {
        if (m_table.rows.empty() && m_table.damagedLines.isEmpty())
            return std::nullopt;
        m_table.setColumns(m_names);
        for (RawRow& row : m_table.rows)
            row.cells.resize(m_names.size());
        return std::move(m_table);
    }

private:
    static QString textOf(const Json& value)
    {
        if (value.is_string())
            return QString::fromStdString(value.get_ref<const std::string&>()).trimmed();
        if (value.is_boolean())
            return value == true ? "1" : "0";
        if (value.is_primitive())
            return value.is_null() ? QString() : QString::fromStdString(value.dump());
        QStringList items;
        for (const Json& item : value)
            items << (item.is_primitive() ? textOf(item) : QString());
        return items.join(' ').trimmed();
    }

    void fill(QStringList& cells, const Json& object, const std::string& prefix, int depth)
    {
        constexpr qsizetype mostColumns = 200;
        for (auto entry = object.begin(); object.is_object() && entry != object.end(); ++entry) {
            const std::string name = prefix + entry.key();
            if (entry->is_object()) {
                if (depth < 2)
                    fill(cells, *entry, name + '_', depth + 1);
                continue;
            }
            if (m_names.size() < mostColumns && m_places.try_emplace(name, m_names.size()).second)
                m_names << QString::fromStdString(name);
            if (const auto place = m_places.find(name); place != m_places.end()) {
                cells.resize(m_names.size());
                cells[place->second] = textOf(*entry);
            }
        }
    }

    RawTable m_table{RawTable::Syntax::Json};
    QStringList m_names;
    std::unordered_map<std::string, qsizetype> m_places;
};

} // namespace

std::optional<RawTable> jsonTable(const QString& text)
{
    JsonFlattener table;
    forEachJsonObject(text, [&](const Json& object, int line, int) {
        object.is_object() ? table.add(object, line) : table.addDamaged(line);
    });
    return table.finish();
}

} // namespace twinbench
