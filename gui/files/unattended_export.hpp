#pragma once

class QString;

namespace rootsweep::gui {

/// Draws the basin plot of `file` into `output`, a .png, .pdf or .svg file, and shows no window. `size` is
/// like "1920x1080", or empty. Errors go to standard error, and the result is the program's exit status.
int exportUnattended(const QString& file, const QString& output, const QString& size);

}  // namespace rootsweep::gui
