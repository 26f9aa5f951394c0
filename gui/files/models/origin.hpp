#pragma once

#include <QString>

#include <string>

namespace rootsweep::gui {

/// The file that a document came from or was saved to, as it was then.
struct Origin {
    QString path;  ///< Empty while the document is untitled.
    std::string checksum;

    /// As it is now.
    static Origin at(const QString& path);
    /// Whether saving would destroy what another program has written there since.
    bool wasChanged() const;
};

}  // namespace rootsweep::gui
