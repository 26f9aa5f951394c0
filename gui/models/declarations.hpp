#pragma once

#include <QAbstractTableModel>

#include <map>
#include <optional>
#include <string>

#include "model/problem.hpp"
#include "sweep/job.hpp"

namespace rootsweep::gui {

class Document;

/// These two rewrite a name's declaration, and keep its range. Without a `value`, a parameter takes its
/// guess.
void makeParameter(Document& document, const std::string& name, std::optional<double> value = {});
void makeUnknown(Document& document, const std::string& name);

/// A table of what the text declares. Editing a cell edits the text, and the table follows once that is read.
class DeclarationModel : public QAbstractTableModel {
    Q_OBJECT

public:
    int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : rows_; }
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

protected:
    struct Heading {
        QString title;
        QString tip;
    };

    DeclarationModel(Document& document, QList<Heading> headings);

    virtual std::vector<std::string> namesIn(const System& system) const = 0;
    QString nameAt(int row) const { return QString::fromStdString(names_[row]); }
    const System& system() const { return problem_->system(); }

    Document& document_;

private:
    void refresh();

    QList<Heading> headings_;
    std::optional<Problem> problem_;
    std::vector<std::string> names_;
    int rows_ = 0;
};

class UnknownModel : public DeclarationModel {
    Q_OBJECT

public:
    enum Column { name, low, high, guess, log, periodic };

    explicit UnknownModel(Document& document);

    const Unknown& unknown(int row) const { return system().unknowns[row]; }
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

protected:
    std::vector<std::string> namesIn(const System& system) const override;

private:
    QVariant endOf(const QModelIndex& index, int role) const;
    bool setEnd(const QModelIndex& index, const std::string& typed);

    /// For an unknown with no range, the end that was typed first. It waits here for the other.
    std::map<std::pair<QString, int>, std::string> loneEnds_;
};

class ParameterModel : public DeclarationModel {
    Q_OBJECT

public:
    enum Column { name, slider, value, low, high };

    explicit ParameterModel(Document& document);

    const Parameter& parameter(int row) const { return system().parameters[row]; }
    /// Of a value that follows other parameters, and so has no slider. Otherwise empty.
    std::string formula(int row) const;
    /// The declared range; without one, a range about the value that stays put while the value is inside it.
    Axis sliderRange(int row) const;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& entry, int role) override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;

protected:
    std::vector<std::string> namesIn(const System& system) const override;

private:
    Range rangeOf(int row) const;

    mutable std::map<std::string, Axis> impliedRanges_;
};

}  // namespace rootsweep::gui
