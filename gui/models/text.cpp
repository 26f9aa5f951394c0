#include "gui/models/text.hpp"

#include <QObject>
#include <QRegularExpression>

#include "task/setup.hpp"

namespace rootsweep::gui {
namespace {

/// Advice that is followed in another way in the app: a pattern, and what takes its place.
constexpr std::pair<const char*, const char*> rewordings[] = {
    {"ask for more with --starts", "set more Starts under Solver"},
    {"For --method flow give", "To follow it in time, give"},
    {"--method flow", "The method \"Flow in time\""},
    {"meaning of its own in --method", "meaning of its own as a method"},
    {"say with --until", "say with \"Follow until\" under Solver"},
    {R"(allow it with --allow '[^']*')", "press Allow"},
    {R"(only after --allow '[^']*')", "only after File > Reload Data"},
    {R"(Add --reload to use the file.*)", "File > Reload Data uses the file"},
    {R"(Choose with --decimal point or\s+(--decimal )?comma)", "Write it with another number of decimals"},
    {", or use --decimal comma", ""},
    {R"(: use --(set|fix)\b)", ""},
};

/// Flags that no control stands for. A sentence or a bracket that names one is left out.
constexpr auto otherFlags =
    R"(--(?:json|csv|curve|axes|at|param|table|save|digits|search|method|allow|reload|keep-data|decimal|set|fix)\b)";

}  // namespace

QString withoutFlags(QString message) {
    if (!message.contains("--")) return message;
    for (const auto& [pattern, words] : rewordings) message.replace(QRegularExpression(pattern), words);
    Setup setup;
    for (const Field& field : rows_of(setup)) {
        if (field.title.empty()) continue;
        message.replace(QRegularExpression(R"((?<!\S)--)" + toQt(field.name) + R"((?![\w-]))"),
                        QObject::tr("\"%1\" under Solver").arg(toQt(field.title)));
    }
    message.remove(QRegularExpression(QString(R"( \([^()]*%1[^()]*\))").arg(otherFlags)));
    message.remove(
        QRegularExpression(QString(R"([,:;] (?:as in |which |use )?%1(?:[^.]|\.\S)*)").arg(otherFlags)));
    return message.remove(
        QRegularExpression(QString(R"((?<=\.) (?:[^.]|\.\S)*%1(?:[^.]|\.\S)*\.?)").arg(otherFlags)));
}

}  // namespace rootsweep::gui
