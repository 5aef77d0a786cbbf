#pragma once

#include <QStringList>

#include <optional>
#include <variant>
#include <vector>

namespace twinbench {

/// Unknown, text, a count or a figure. Unknown is never 0.
class Value {
public:
    using Variant = std::variant<std::monostate, QString, qint64, double>;

    Value() = default;
    Value(QString text) : m_value(std::move(text)) {}
    Value(const char* text) : m_value(QString(text)) {}
    Value(int count) : m_value(qint64{count}) {}
    Value(qint64 count) : m_value(count) {}
    Value(double figure) : m_value(figure) {}
    /// People read `digits`, and spreadsheets get the figure.
    Value(double figure, QString digits) : m_value(figure), m_digits(std::move(digits)) {}
    template <class T>
    Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value())
    {
    }

    const Variant& variant() const { return m_value; }
    std::optional<double> number() const;
    /// As people read it: three significant digits, a dash for unknown.
    QString display() const;
    bool operator==(const Value& other) const { return m_value == other.m_value; }

private:
    Variant m_value;
    QString m_digits;
};

/// Rows under named columns. Every table is built as one of these, and each format has one renderer.
struct Table {
    QString title;
    QStringList columns;
    std::vector<std::vector<Value>> rows;
    /// Columns of text that holds figures with units, which are right-aligned like numbers.
    QStringList figureColumns;

    /// Unknown if there is no such column.
    Value at(size_t row, const QString& column) const;
    bool isNumeric(int column) const;
    bool operator==(const Table&) const = default;
};

/// Without the columns that hold nothing.
Table withoutEmptyColumns(Table table);

} // namespace twinbench
