#pragma once

#include <QWidget>

class QAbstractButton;
class QLabel;

namespace twinbench {

/// A tinted strip with a message in plain text. It is hidden while it has none.
class Banner : public QWidget {
    Q_OBJECT

public:
    enum class Tone { Note, Warning };

    explicit Banner(const QString& accessibleName);

    void setMessage(const QString& message, Tone tone = Tone::Warning);
    QString message() const;
    QAbstractButton* addButton(QAction* action);
    void addDismissButton();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QLabel* m_label;
    Tone m_tone = Tone::Note;
};

} // namespace twinbench
