#include "gui/models/document.hpp"

#include <QHash>
#include <QTextCursor>
#include <QTextDocument>

#include <algorithm>

#include "gui/models/compute.hpp"
#include "model/changes.hpp"
#include "model/editing.hpp"

namespace rootsweep::gui {
namespace {

/// New equations wait this long for the next key, so that a half-typed name does not replace the picture.
constexpr int typingPauseMs = 160;

/// False if `stop` came first.
bool pauseForTyping(const Stop& stop) {
    constexpr int stepMs = 4;
    for (int waited = 0; waited < typingPauseMs && !stop.requested(); waited += stepMs)
        std::this_thread::sleep_for(std::chrono::milliseconds(stepMs));
    return !stop.requested();
}

/// Unlike `toPlainText`, this keeps non-breaking spaces.
QString typedText(const QTextDocument& document) {
    return document.toRawText().replace(QChar::ParagraphSeparator, '\n').replace(QChar::LineSeparator, '\n');
}

}  // namespace

struct Document::Reading {
    quint64 number = 0;
    std::optional<Problem> problem;
    std::optional<Diagnostic> diagnostic;
};

Document::Document(Compute& compute)
    : compute_(compute), text_(new QTextDocument(this)), reader_(compute, {}) {
    project_.views.resize(1);
    // A highlighter makes the document signal changes too, so the text itself is compared.
    connect(text_, &QTextDocument::contentsChanged, this, [this] {
        QString now = typedText(*text_);
        if (now == typed_) return;
        typed_ = std::move(now);
        if (loading_) return;
        project_.setup.text = typed_.toStdString();
        read();
        emit modified();
    });
}

void Document::load(const Project& project) {
    project_ = project;
    if (project_.views.empty()) project_.views.resize(1);
    loading_ = true;
    text_->setPlainText(QString::fromStdString(project.setup.text));
    loading_ = false;

    reader_.cancel();
    problem_.reset();
    diagnostic_.reset();
    compute_.setDevice(options().device);
    emit loaded();
    emit optionsChanged();
    emit viewChanged();
    emit runsChanged();
    read();
}

void Document::restore(const Setup& setup, const View& view) {
    replaceText(setup.text);
    project_.setup = setup;
    compute_.setDevice(options().device);
    read();
    setView(view);
    emit optionsChanged();
    emit modified();
}

void Document::replaceText(const std::string& text) {
    const QString now = QString::fromStdString(text).replace("\r\n", "\n").replace('\r', '\n');
    if (now == typed_) return;
    const auto head =
        std::mismatch(now.begin(), now.end(), typed_.cbegin(), typed_.cend()).first - now.begin();
    const auto tail =
        std::mismatch(now.rbegin(), now.rend() - head, typed_.crbegin(), typed_.crend() - head).first -
        now.rbegin();

    QTextCursor cursor(text_);
    cursor.setPosition(static_cast<int>(head));
    cursor.setPosition(static_cast<int>(typed_.size() - tail), QTextCursor::KeepAnchor);
    if (inGesture_ && gestureUndoSteps_ == text_->availableUndoSteps()) {
        cursor.joinPreviousEditBlock();
    } else {
        cursor.beginEditBlock();
    }
    cursor.insertText(now.mid(head, now.size() - head - tail));
    cursor.endEditBlock();
    gestureUndoSteps_ = text_->availableUndoSteps();
}

void Document::beginGesture() {
    inGesture_ = true;
    gestureUndoSteps_ = -1;
}

void Document::endGesture() {
    inGesture_ = false;
}

bool Document::edit(const std::string& name, const DeclarationEdit& change) {
    try {
        replaceText(edit_declaration(typed_.toStdString(), name, change));
    } catch (const InputError& error) {
        emit editRefused(QString::fromUtf8(error.what()));
        return false;
    }
    if (change.value) dropOverride(name);
    return true;
}

void Document::setParameter(const std::string& name, double value) {
    edit(name, {.value = format_number(value)});
}

void Document::dropOverride(const std::string& name) {
    const auto sets = [&](const std::string& assignment) { return assignment.starts_with(name + "="); };
    if (std::erase_if(project_.setup.set, sets) > 0) read();
}

void Document::setOptions(const Options& options) {
    if (options == project_.setup.options) return;
    project_.setup.options = options;
    compute_.setDevice(options.device);
    emit optionsChanged();
    emit modified();
}

void Document::setComplexUnknowns(bool complex) {
    if (std::exchange(project_.setup.complex, complex) == complex) return;
    read();
    emit modified();
}

void Document::setView(const View& view) {
    if (view == project_.views.front()) return;
    project_.views.front() = view;
    emit viewChanged();
}

void Document::editRuns(const std::function<void(std::vector<KeptRun>&)>& edit) {
    edit(project_.runs);
    emit runsChanged();
    emit modified();
}

bool Document::setStudies(const Studies& studies) {
    if (std::exchange(project_.studies, studies) == studies) return false;
    emit modified();
    return true;
}

void Document::read() {
    // A reading under way is let finish, or a fast drag on a large system would never show anything.
    reader_.stop();
    reader_.startAfterCurrent([this, setup = project_.setup, number = ++lastReading_,
                               shown = problem_](JobContext& job) {
        Reading reading{number};
        try {
            reading.problem.emplace(setup.read("<editor>"));
        } catch (const TextError& error) {
            reading.diagnostic = error.diagnostic();
        } catch (const std::exception& error) {
            reading.diagnostic = Diagnostic{.message = error.what()};
        }
        if (reading.problem && shown && !same_shape(*shown, *reading.problem) && !pauseForTyping(job.stop()))
            return;
        job.post([this, reading] { accept(reading); });
    });
}

void Document::accept(const Reading& reading) {
    acceptedReading_ = reading.number;
    diagnostic_ = reading.diagnostic;
    if (reading.problem) {
        const bool changed = !problem_ || !same_meaning(*problem_, *reading.problem);
        if (!problem_ || !same_shape(*problem_, *reading.problem)) ++shape_;
        problem_ = reading.problem;
        if (changed) {
            ++revision_;
            emit problemChanged();
        }
    }
    emit textRead();
}

}  // namespace rootsweep::gui
