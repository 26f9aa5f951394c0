#pragma once

#include <QSize>

class QDialogButtonBox;
class QString;
class QWidget;

// Windows that only show something. None is modal, and each deletes itself when it is closed.

namespace rootsweep::gui {

class Compute;
class Workspace;

/// Shows `content` over a Close button, no larger than the screen. Returns the box of buttons.
QDialogButtonBox* openDialog(QWidget* parent, const QString& title, QWidget* content, QSize size);

/// The kernel that the GPU compiles for the document.
void showGeneratedSource(QWidget* parent, Workspace& workspace);
/// What was found on this machine, and what to install.
void showDevices(QWidget* parent, Compute& compute);
/// Opens the manual at a page such as "app.md".
void showManual(QWidget* parent, const QString& page);
void showAbout(QWidget* parent);

}  // namespace rootsweep::gui
