#pragma once

#include "ui/export/picture_page.h"

#include <QAbstractScrollArea>

namespace twinbench {

/// Shows a picture as an export would draw it, at the size of the view. It scrolls where the picture needs more room.
/// Hovering reads a point or bar.
class PictureView : public QAbstractScrollArea {
    Q_OBJECT

public:
    PictureView();

    /// Does nothing if the picture equals the one shown.
    void setPicture(Picture picture);
    const Picture& picture() const { return m_picture; }
    /// Rings the points and bars that have this payload.
    void setSelectedPayload(const QVariant& payload);
    /// In the coordinates of the viewport, while it is not scrolled.
    QList<PictureSpot> spots();

signals:
    void spotClicked(const QVariant& payload);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    void drawIfStale();
    QPoint scrolled() const;
    /// An empty one if none is near.
    PictureSpot spotNear(QPointF position) const;

    Picture m_picture;
    /// Drawn once for each picture, size and palette, so that selecting and scrolling cost little.
    QImage m_image;
    QSize m_drawnFor;
    QList<PictureSpot> m_spots;
    /// Why the picture cannot be drawn, if it cannot.
    QString m_problem;
    QVariant m_selected;
    bool m_isStale = true;
};

} // namespace twinbench
