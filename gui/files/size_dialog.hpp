#pragma once

#include <QSize>

#include <optional>

class QString;
class QWidget;

namespace rootsweep::gui {

/// Asks for a size in pixels, beginning at `size` and keeping its proportions unless the user says otherwise.
std::optional<QSize> askForSize(QWidget* parent, const QString& title, const QString& explanation,
                                QSize size);

}  // namespace rootsweep::gui
