#pragma once

#include <QComboBox>

#include <functional>
#include <string>

namespace rootsweep {
struct System;
}

namespace rootsweep::gui {

class Document;

/// The built-in methods, and the text's own iterations.
class MethodChooser : public QComboBox {
public:
    /// `chosen` gets the name, as `--method` takes it, of what the user picks.
    MethodChooser(const QString& name, const std::function<void(const std::string&)>& chosen);
    /// One that shows and sets the document's method.
    MethodChooser(const QString& name, Document& document);

    /// `system` may be null.
    void present(const System* system, const std::string& method);
};

/// Makes this the document's method.
void chooseMethod(Document& document, const std::string& method);

}  // namespace rootsweep::gui
