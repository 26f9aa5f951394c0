#pragma once

class QString;

namespace rootsweep {
class Arguments;
}

namespace rootsweep::gui {

/// Draws the figure of one tab of `file` into `output`, a .png, .pdf or .svg file, with the settings that the
/// project keeps for it. `tab` is its title, or empty for the basins. `size` is like "1920x1080", or empty.
/// `arguments` are the options that say which data to use.
/// Errors go to standard error, and the result is the program's exit status.
int exportUnattended(const QString& file, const QString& output, const QString& tab, const QString& size,
                     const Arguments& arguments);

}  // namespace rootsweep::gui
