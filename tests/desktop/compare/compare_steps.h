#pragma once

#include "app/desktop/compare/compare_page.h"
#include "app/platform/paths.h"
#include "app/storage/files.h"
#include "tests/desktop/window_fixture.h"
#include "tests/support/twin_sessions.h"
#include "ui/compare/compare_details.h"
#include "ui/compare/compare_view.h"

#include <QAbstractButton>
#include <QDir>
#include <QLabel>
#include <QTabBar>

namespace twinbench::test {

/// What the suites of the Compare page do with the window.
class CompareSteps {
protected:
    std::optional<WindowFixture> m_app;

    template <class Widget>
    Widget* find()
    {
        return m_app->window().findChild<Widget*>();
    }

    bool offers(const QString& text)
    {
        const auto buttons = m_app->window().findChildren<QAbstractButton*>();
        return std::any_of(buttons.begin(), buttons.end(), [&](const QAbstractButton* button) {
            return button->text() == text && button->isVisible() && button->isEnabled();
        });
    }

    void press(const QString& text)
    {
        waitUntil([&] { return offers(text); }, qPrintable(text));
        click(m_app->window(), text);
    }

    QString label(const char* name)
    {
        const auto* found = find<CompareView>()->findChild<QLabel*>(name);
        return found && found->isVisible() ? found->text() : QString();
    }

    void turnTo(int tab) { find<CompareDetails>()->findChild<QTabBar*>()->setCurrentIndex(tab); }

    static QString saved(const QString& name, const QByteArray& bytes, int day = 0)
    {
        const QString path = libraryFolder() + '/' + name + ".twinbench";
        QDir().mkpath(libraryFolder());
        const auto dated = editedBytes(bytes, [&](RecordBody& body) {
            if (auto* run = std::get_if<RunRecord>(&body))
                run->startedAt = run->startedAt.addDays(day);
        });
        return writeFile(path, dated) ? path : QString();
    }

    void open(const QStringList& compared = {})
    {
        m_app->restart();
        m_app->workbench().showPage(find<CompareView>());
        if (!compared.isEmpty())
            find<ComparePage>()->compare(compared);
    }

    /// All that a dialog says.
    static QString wordsOf(const QWidget& dialog)
    {
        QStringList words;
        for (const QLabel* part : dialog.findChildren<QLabel*>())
            words << part->text();
        return words.join('\n');
    }
};

} // namespace twinbench::test
