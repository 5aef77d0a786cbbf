#pragma once

#include "models/figures/picture.h"
#include "ui/common/exporting_page.h"
#include "ui/common/layouts.h"

#include <QWidget>

class QPushButton;
class QStackedWidget;

namespace twinbench {

class PictureView;

/// A page's large figure, under a line with the page's own controls, Copy and Save….
class PicturePane : public QWidget {
    Q_OBJECT

public:
    explicit PicturePane(const QString& accessibleName, QList<BoxItem> controls = {BoxItem::space()});

    /// A picture without data shows its hint instead.
    void setPicture(Picture picture);
    PictureView& view() const { return *m_view; }
    /// Copy and Save, if there is a picture.
    PageExports exports();

private:
    void copy();
    void save();

    PictureView* m_view;
    QLabel* m_hint;
    QStackedWidget* m_stack;
    QPushButton* m_copy;
    QPushButton* m_save;
};

} // namespace twinbench
