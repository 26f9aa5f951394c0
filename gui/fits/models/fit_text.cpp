#include "gui/fits/models/fit_text.hpp"

#include <QRegularExpression>

#include <map>
#include <set>

#include "language/syntax/builtins.hpp"
#include "language/syntax/objective_lines.hpp"
#include "report/fit_curve.hpp"

namespace rootsweep::gui {
namespace {

using language::Span;
using language::Token;
using language::Tokens;
using StatementKind = language::Statement::Kind;

/// A text's statements, with the changes that are to be made to it. The text must outlive it.
class TextEdit {
public:
    explicit TextEdit(const std::string& text)
        : text_(text), tokens_(language::tokenize(text)), statements_(language::split_statements(tokens_)) {}

    const std::vector<Tokens>& statements() const { return statements_; }
    Tokens dataLine(int table) const {
        for (const Tokens statement : statements_) {
            if (language::kind_of(statement) == StatementKind::data && table-- == 0) return statement;
        }
        throw InputError("the text no longer has that 'data' line");
    }

    /// Changes must not overlap.
    void replace(Span span, std::string words) { changes_[span.begin] = {span.end, std::move(words)}; }
    /// From the token at `first` to the end, with the space before it.
    void replaceEnd(Tokens statement, std::size_t first, std::string words) {
        replace({statement[first - 1].span.end, statement.back().span.end}, std::move(words));
    }

    std::string result() const {
        std::string text = text_;
        for (const auto& [begin, change] : changes_) text.replace(begin, change.first - begin, change.second);
        return text;
    }

private:
    const std::string& text_;
    std::vector<Token> tokens_;
    std::vector<Tokens> statements_;
    std::map<std::uint32_t, std::pair<std::uint32_t, std::string>, std::greater<>> changes_;
};

std::string quotedTitle(const std::string& text) {
    return text.find('"') == std::string::npos ? '"' + text + '"' : "“" + text + "”";
}

/// The positions of the columns for x, y, the imaginary part and sigma, or -1.
std::array<int, 4> rolePositions(const System& system, const FitLine& line) {
    const auto first = [&system](NodeId node) {
        const std::vector<int> columns = columns_in(system, node);
        return columns.empty() ? -1 : columns.front();
    };
    const bool isComplex = isComplexPair(*system.objective, &line - system.objective->lines.data());
    const bool isSigmaAColumn = line.sigma != no_node && system.graph[line.sigma].op == Op::unknown;
    return {first(line.right), first(line.left), isComplex ? first((&line + 1)->left) : -1,
            isSigmaAColumn ? first(line.sigma) : -1};
}

/// Where `sigma` begins among a `fit` line's options, or the number of tokens.
std::size_t sigmaIn(Tokens statement) {
    const language::Statement read = language::outline(statement);
    const Tokens size = read.clauses.front().values[2].tokens;
    return size.empty() ? statement.size() : size.data() - statement.data() - 1;
}

}  // namespace

bool isComplexPair(const Objective& objective, std::size_t line) {
    const std::vector<FitLine>& lines = objective.lines;
    return line + 1 < lines.size() && lines[line].text == lines[line + 1].text &&
           lines[line].left_text.starts_with("re(") && lines[line + 1].left_text.starts_with("im(");
}

std::string leftSideOf(const Objective& objective, std::size_t line) {
    if (!objective.lines[line].has_residual()) return "log-likelihood";
    const std::string& left = objective.lines[line].left_text;
    return isComplexPair(objective, line) ? left.substr(3, left.size() - 4) : left;
}

const FitLine* firstLineWithData(const Objective& objective) {
    const auto line = std::ranges::find_if(
        objective.lines, [](const FitLine& one) { return one.table != no_table && one.has_residual(); });
    return line == objective.lines.end() ? nullptr : &*line;
}

ColumnRoles rolesIn(const System& system) {
    const FitLine* line = system.objective ? firstLineWithData(*system.objective) : nullptr;
    if (line == nullptr) return {};
    const DataSource& source = system.objective->sources[line->table];
    const auto title = [&source](int column) { return column < 0 ? "" : source.titles[column]; };
    const auto [x, y, imaginary, sigma] = rolePositions(system, *line);
    return {title(x), title(y), title(imaginary), title(sigma), source.by};
}

std::vector<std::string> namesForColumns(const std::vector<std::string>& titles,
                                         std::vector<std::string> taken) {
    static const QRegularExpression word("[A-Za-z][A-Za-z0-9_]*");
    std::ranges::move(
        split_list(
            "in,pi,e,and,or,from,by,omit,sigma,robust,poisson,data,fit,loglik,shared,var,let,show,param"),
        back_inserter(taken));
    std::vector<std::string> names;
    for (const std::string& title : titles) {
        const QString found = word.match(QString::fromStdString(title)).captured();
        const std::string stem = found.isEmpty() ? "c" : found.toStdString();
        std::string name = stem;
        const auto isTaken = [&] {
            return std::ranges::count(names, name) + std::ranges::count(taken, name) +
                           std::ranges::count(taken, lower_case(name)) >
                       0 ||
                   language::find_builtin(name) != nullptr;
        };
        for (int number = 1; isTaken(); ++number) name = stem + "_" + std::to_string(number);
        names.push_back(name);
    }
    return names;
}

DataSource sourceFor(const ColumnRoles& roles, const std::string& path) {
    DataSource source{
        .titles = {roles.x, roles.y, roles.imaginary, roles.sigma}, .path = path, .by = roles.group};
    std::erase(source.titles, "");
    source.names = namesForColumns(source.titles);
    source.numbers.resize(source.names.size());
    return source;
}

std::string dataLineOf(const DataSource& source) {
    std::string line;
    for (std::size_t at = 0; at < source.names.size(); ++at) {
        line += (at == 0 ? "data " : ", ") + source.names[at];
        if (source.numbers[at] > 0) line += " = " + std::to_string(source.numbers[at]);
        if (source.numbers[at] == 0 && source.titles[at] != source.names[at])
            line += " = " + quotedTitle(source.titles[at]);
    }
    line += " from " + quotedTitle(source.path);
    if (!source.by.empty())
        line += " by " + (source.by_number > 0 ? std::to_string(source.by_number) : quotedTitle(source.by));
    return source.omitted.empty() ? line : line + " omit " + source.omitted.text();
}

RowSet omittedIn(const std::string& text, int table) {
    const TextEdit edit(text);
    return language::outline(edit.dataLine(table)).omitted;
}

std::string withOmitted(const std::string& text, int table, const RowSet& omitted) {
    TextEdit edit(text);
    const Tokens line = edit.dataLine(table);
    edit.replaceEnd(line, language::find_omit(line), omitted.empty() ? "" : " omit " + omitted.text());
    return edit.result();
}

std::string withPath(const std::string& text, const std::string& path) {
    TextEdit edit(text);
    const Tokens line = edit.dataLine(0);
    for (std::size_t at = 1; at < line.size(); ++at) {
        if (line[at].kind == Token::Kind::quoted && line[at - 1].is_word("from"))
            edit.replace(line[at].span, quotedTitle(path));
    }
    return withOmitted(edit.result(), 0, {});
}

std::string withColumns(const std::string& text, const System& system, const ColumnRoles& roles,
                        const std::string& path) {
    TextEdit edit(text);
    const FitLine& line = *firstLineWithData(*system.objective);
    const ColumnRoles before = rolesIn(system);
    DataSource source = system.objective->sources.front();
    std::vector<std::string> taken;
    for (const Tokens statement : edit.statements()) {
        for (const Token& token : statement) taken.emplace_back(token.text);
    }
    std::array<int, 4> positions = rolePositions(system, line);
    const bool gainsSigma = positions[3] < 0 && !roles.sigma.empty();
    const bool losesSigma = positions[3] >= 0 && roles.sigma.empty();
    if (gainsSigma) {
        positions[3] = static_cast<int>(source.names.size());
        source.numbers.push_back(0);
        for (auto* list : {&source.names, &source.titles}) list->emplace_back();
    }
    std::map<std::string, std::string, std::less<>> renamed;
    for (std::size_t role = 0; const std::string& title : {roles.x, roles.y, roles.imaginary, roles.sigma}) {
        const int column = positions[role++];
        if (column < 0 || title.empty() || title == source.titles[column]) continue;
        taken.push_back(namesForColumns({title}, taken).front());
        renamed[std::exchange(source.names[column], taken.back())] = taken.back();
        source.titles[column] = title;
        source.numbers[column] = 0;
    }
    for (const Tokens statement : edit.statements()) {
        const StatementKind kind = language::kind_of(statement);
        if (kind == StatementKind::data) continue;
        const bool changesSigma =
            kind == StatementKind::fit && (gainsSigma || losesSigma) &&
            std::ranges::any_of(statement, [&](const Token& token) {
                return token.text == system.objective->sources.front().names[std::max(positions[1], 0)];
            });
        const std::size_t end = changesSigma ? sigmaIn(statement) : statement.size();
        for (const Token& token : statement.first(end)) {
            if (token.is_name() && renamed.contains(token.text))
                edit.replace(token.span, renamed.find(token.text)->second);
        }
        if (changesSigma)
            edit.replaceEnd(statement, end, losesSigma ? "" : " sigma " + source.names[positions[3]]);
    }
    if (losesSigma) {
        source.numbers.erase(source.numbers.begin() + positions[3]);
        for (auto* list : {&source.names, &source.titles}) list->erase(list->begin() + positions[3]);
    }
    // Other values have other outliers.
    if (path != source.path || roles.y != before.y) source.omitted = {};
    if (roles.group != source.by) source.by_number = 0;
    source.by = roles.group;
    source.path = path;
    edit.replace(language::span_of(edit.dataLine(0)), dataLineOf(source));
    return edit.result();
}

std::string withModel(const std::string& text, const std::string& model, const std::string& observed) {
    const TextEdit edit(text);
    const auto wordsOf = [&text](Tokens statement) {
        const Span span = language::span_of(statement);
        return text.substr(span.begin, span.end - span.begin) + '\n';
    };
    const Tokens data = edit.dataLine(0);
    std::vector<std::string_view> columns;
    const language::Statement read = language::outline(data);
    for (const language::Target& target : read.clauses.front().targets) columns.push_back(target.name.text);
    const auto choosesRows = [&columns](Tokens statement) {
        return language::kind_of(statement) == StatementKind::relation &&
               std::ranges::all_of(statement, [&columns](const Token& token) {
                   return !token.is_name() || std::ranges::count(columns, token.text) > 0 ||
                          language::find_builtin(token.text) != nullptr;
               });
    };
    std::set<std::string_view> needed;
    const auto need = [&needed](Tokens tokens) {
        for (const Token& token : tokens) needed.insert(token.text);
    };
    const auto isNeeded = [&needed](Tokens statement) {
        const StatementKind kind = language::kind_of(statement);
        return (kind == StatementKind::let || kind == StatementKind::param) &&
               needed.contains(language::token_at(statement, 1).text);
    };
    need(language::tokenize(observed));
    for (std::size_t known = 0; std::exchange(known, needed.size()) != needed.size();) {
        for (const Tokens statement : edit.statements()) need(isNeeded(statement) ? statement : Tokens());
    }
    std::string kept = text.substr(0, edit.statements().front().front().span.begin) + wordsOf(data);
    for (const Tokens statement : edit.statements())
        kept += choosesRows(statement) || isNeeded(statement) ? wordsOf(statement) : "";
    return kept + model;
}

}  // namespace rootsweep::gui
