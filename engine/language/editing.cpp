#include "language/editing.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "language/paste/pasted_text.hpp"
#include "language/syntax/outline.hpp"
#include "language/syntax/primes.hpp"
#include "model/print.hpp"

namespace rootsweep {
namespace {

using namespace language;
using Kind = Statement::Kind;
using Ends = DeclarationEdit::Ends;

std::string family_of(const std::string& name) {
    return name.substr(0, name.find('['));
}

std::string range_text(const Ends& ends) {
    return fmt::format("[{}, {}]", ends.low, ends.high);
}

struct Found {
    const Statement* statement = nullptr;
    const Clause* clause = nullptr;
    const Target* target = nullptr;
};

/// One edit of one text. It collects replacements, each in the original's positions, and then makes them.
class Editor {
public:
    Editor(std::string_view text, std::string name, DeclarationEdit edit)
        : text_(text),
          name_(std::move(name)),
          edit_(std::move(edit)),
          source_(text),
          all_tokens_(tokenize(text)),
          clean_(clean_text(text, source_)) {
        for (const Tokens statement : in_first_order(split_statements(clean_.tokens), clean_)) {
            if (starts_loop(statement) || kind_of(statement) != Kind::relation)
                statements_.push_back(outline(statement));
        }
    }

    std::string run() {
        if (name_.ends_with(')')) aim_at_complex_parameter();
        const Found found = find();
        if (!found.target) {
            declare();
        } else if (must_separate(found)) {
            separate(*found.statement);
            const std::string separated = result();
            return Editor(separated, name_, edit_).run();
        } else {
            change(found);
        }
        return result();
    }

    bool is_declared() {
        const Found found = find();
        return found.target != nullptr && found.statement->kind < Kind::let;
    }

private:
    std::string text_at(Span span) const {
        return std::string(text_.substr(span.begin, span.end - span.begin));
    }
    void replace(Span span, std::string text) { replacements_.emplace_back(span, std::move(text)); }
    void insert(std::uint32_t at, std::string text) { replace({at, at}, std::move(text)); }

    std::string result() {
        std::stable_sort(replacements_.begin(), replacements_.end(),
                         [](const auto& a, const auto& b) { return a.first.begin < b.first.begin; });
        std::string edited;
        std::uint32_t done = 0;
        for (const auto& [span, text] : replacements_) {
            edited += text_at({done, span.begin}) + text;
            done = span.end;
        }
        return edited.append(text_.substr(done));
    }

    const System& system() {
        if (!system_) system_ = read_system(text_);
        return *system_;
    }

    /// An edit of "re(c)" or "im(c)" as one of c.
    void aim_at_complex_parameter() {
        const bool is_imaginary = name_.starts_with("im(");
        const std::vector<Parameter>& parameters = system().parameters;
        const auto part = std::find_if(parameters.begin(), parameters.end(),
                                       [&](const Parameter& parameter) { return parameter.name == name_; });
        if (part == parameters.end()) fail({}, "there is no parameter '{}'", name_);
        name_ = name_.substr(3, name_.size() - 4);
        if (is_imaginary) edit_.imaginary_range = std::exchange(edit_.range, std::nullopt);
        if (!edit_.value) return;
        const std::string other = print_number((is_imaginary ? part - 1 : part + 1)->value);
        const std::string& im = is_imaginary ? *edit_.value : other;
        const bool is_plain = tokenize(im).size() == (im.starts_with('-') ? 2 : 1);
        const std::string term = !is_plain             ? " + (" + im + ")"
                                 : im.starts_with('-') ? " - " + im.substr(1)
                                                       : " + " + im;
        edit_.value = (is_imaginary ? other : *edit_.value) + term + "*i";
    }

    /// The declared elements of the name's family in one line, each with its present value or guess.
    std::vector<std::pair<std::string, std::string>> siblings(int line) {
        std::vector<std::pair<std::string, std::string>> found;
        const auto add = [&](const std::string& name, int at, const std::string& value) {
            if (at == line && family_of(name) == family_of(name_)) found.emplace_back(name, value);
        };
        for (const Parameter& parameter : system().parameters) {
            const bool is_real_part = parameter.name.starts_with("re(");
            add(is_real_part ? parameter.name.substr(3, parameter.name.size() - 4) : parameter.name,
                parameter.line, "");
        }
        for (const Unknown& unknown : system().unknowns) {
            if (unknown.part != Part::imaginary)
                add(unknown.name, unknown.line,
                    format_number(unknown.range.low.value + unknown.range.width() / 2));
        }
        return found;
    }

    bool is_exactly(const Target& target) const {
        std::string typed = text_at(target.span);
        std::erase(typed, ' ');
        return typed == name_ || target.indices.empty();
    }

    Found find() {
        Found by_line;
        for (const Statement& statement : statements_) {
            if (!statement.declares()) continue;
            for (const Clause& clause : statement.clauses) {
                for (const Target& target : clause.targets) {
                    if (target.name.text != family_of(name_)) continue;
                    if (is_exactly(target)) return {&statement, &clause, &target};
                    const auto names = siblings(source_.line_of(target.span));
                    if (std::none_of(names.begin(), names.end(),
                                     [&](const auto& sibling) { return sibling.first == name_; }))
                        continue;
                    if (by_line.target)
                        fail(target.span, "one line declares '{}' twice. Give each part a line of its own",
                             target.name.text);
                    by_line = {&statement, &clause, &target};
                }
            }
        }
        return by_line;
    }

    std::string_view keyword() const {
        return edit_.keyword == DeclarationEdit::Keyword::param ? "param" : "var";
    }

    bool must_separate(const Found& found) const {
        const bool is_shared =
            found.clause->targets.size() > 1 || (edit_.keyword && found.statement->clauses.size() > 1);
        if (is_shared && !found.statement->loops.empty())
            fail(found.target->span, "'{}' shares a loop with other names. Change it in the text", name_);
        return is_shared;
    }

    /// Gives each name of `var x, y in [0, 1]` a line of its own.
    void separate(const Statement& statement) {
        const std::string start = "\n" + text_at(keyword_span(statement)) + " ";
        std::optional<std::uint32_t> previous_end;
        std::string pending;
        for (const Clause& clause : statement.clauses) {
            for (const Target& target : clause.targets) {
                if (previous_end) replace({*previous_end, target.span.begin}, pending + start);
                const bool is_last = &target == &clause.targets.back();
                pending = is_last ? "" : text_at({clause.targets.back().span.end, clause.span.end});
                previous_end = is_last ? clause.span.end : target.span.end;
            }
        }
    }

    std::vector<Token>::const_iterator first_token_from(std::uint32_t position) const {
        return std::partition_point(all_tokens_.begin(), all_tokens_.end(),
                                    [&](const Token& token) { return token.span.begin < position; });
    }

    Span keyword_span(const Statement& statement) const {
        auto token = first_token_from(statement.clauses.front().span.begin) - 1;
        while (!token->is_name()) --token;
        return token->span;
    }

    void change(const Found& found) {
        const Clause& clause = *found.clause;
        const bool is_single = is_exactly(*found.target) && found.statement->loops.empty();
        const Kind kind = found.statement->kind;
        if (edit_.keyword && !(kind == Kind::complex && keyword() == "var")) {
            if (!is_single)
                fail(found.target->span, "'{}' is declared together with others. Change it in the text",
                     name_);
            replace(keyword_span(*found.statement), std::string(keyword()));
            if (keyword() == "param" && !edit_.value && clause.values.empty()) edit_.value = "1";
        }
        const std::uint32_t value_end =
            clause.values.empty() ? found.target->span.end : clause.value_span.end;
        if (edit_.value && edit_.value->empty()) {
            replace({found.target->span.end, value_end}, "");
        } else if (edit_.value && is_single) {
            set_value(found, *edit_.value);
        } else if (edit_.value) {
            set_element(found);
        }
        change_ranges(clause, value_end);
    }

    void set_value(const Found& found, const std::string& value) {
        if (found.clause->values.empty()) return insert(found.target->span.end, " = " + value);
        replace(found.clause->value_span, value);
    }

    void set_element(const Found& found) {
        const Clause& clause = *found.clause;
        if (!found.statement->loops.empty())
            fail(found.target->span, "'{}' gets its value in a loop. Change it in the text", name_);
        std::string list;
        std::size_t position = 0;
        for (const auto& [name, middle] : siblings(source_.line_of(found.target->span))) {
            if (name == name_ && clause.is_list)
                return replace(span_of(clause.values.at(position).tokens), *edit_.value);
            list += position++ == 0 ? "[" : ", ";
            if (!clause.is_list)
                list += name == name_           ? *edit_.value
                        : clause.values.empty() ? middle
                                                : text_at(clause.value_span);
        }
        set_value(found, list + "]");
    }

    void change_ranges(const Clause& clause, std::uint32_t value_end) {
        const std::vector<RangeSyntax>& ranges = clause.ranges;
        const std::uint32_t ranges_end = ranges.empty() ? value_end : ranges.back().span.end;
        if (ranges.empty() && edit_.imaginary_range && !edit_.range) edit_.range = Ends{"-10", "10"};
        const auto set = [&](std::size_t part, const std::optional<Ends>& ends, const char* lead) {
            if (!ends) return;
            if (part >= ranges.size()) return insert(ranges_end, lead + range_text(*ends));
            replace(span_of(ranges[part].low.tokens), ends->low);
            replace(span_of(ranges[part].high.tokens), ends->high);
        };
        set(0, edit_.range, " in ");
        set(1, edit_.imaginary_range, " x ");
        const bool log = edit_.log.value_or(clause.log && edit_.periodic != true);
        const bool periodic = edit_.periodic.value_or(clause.periodic && edit_.log != true);
        if (log != clause.log || periodic != clause.periodic)
            replace({ranges_end, clause.span.end}, flags(log, periodic));
    }

    static std::string flags(bool log, bool periodic) {
        return std::string(log ? " log" : "") + (periodic ? " periodic" : "");
    }

    std::string declaration() const {
        std::string line = fmt::format("{} {}", edit_.imaginary_range ? "complex" : keyword(), name_);
        const std::string value = edit_.value.value_or(keyword() == "param" ? "1" : "");
        if (!value.empty()) line += " = " + value;
        if (edit_.range) line += " in " + range_text(*edit_.range);
        if (edit_.range && edit_.imaginary_range) line += " x " + range_text(*edit_.imaginary_range);
        return line + flags(edit_.log.value_or(false), edit_.periodic.value_or(false)) + "\n";
    }

    /// Declared unknowns come first, and x[0] cannot be declared without x[1]. So other undeclared names may
    /// need a line too.
    void declare() {
        std::vector<std::string> names;
        std::map<std::string, std::string> plain_lines;
        try {
            for (const Unknown& unknown : system().unknowns) {
                if (unknown.declared || unknown.part == Part::imaginary) continue;
                names.push_back(unknown.name);
                plain_lines[unknown.name] =
                    fmt::format("{} {}\n", unknown.part == Part::whole ? "var" : "complex", unknown.name);
            }
        } catch (const TextError&) {
            names.clear();  // Declaring this name may be the way out of the error.
        }
        while (!names.empty() && family_of(names.back()) != family_of(name_)) names.pop_back();
        if (std::count(names.begin(), names.end(), name_) == 0 ||
            (keyword() == "param" && family_of(name_) == name_))
            names = {name_};
        std::string lines;
        for (const std::string& name : names) lines += name == name_ ? declaration() : plain_lines[name];

        const auto is_variable = [](const Statement& statement) { return statement.kind < Kind::let; };
        const auto last = std::find_if(statements_.rbegin(), statements_.rend(), is_variable);
        const auto size = static_cast<std::uint32_t>(text_.size());
        const auto first = std::ranges::find_if(all_tokens_, [](const Token& token) {
            return token.kind != Token::Kind::comment && token.kind != Token::Kind::line_end;
        });
        if (last == statements_.rend() && first != all_tokens_.end()) return insert(first->span.begin, lines);
        const auto line_end = std::find_if(
            first_token_from(last == statements_.rend() ? size : last->span.end), all_tokens_.cend(),
            [](const Token& token) { return token.kind == Token::Kind::line_end; });
        if (line_end == all_tokens_.end())
            return insert(size, (text_.empty() || text_.ends_with('\n') ? "" : "\n") + lines);
        insert(line_end->span.end + text_.substr(line_end->span.begin).starts_with("\r\n"), lines);
    }

    std::string_view text_;
    std::string name_;
    DeclarationEdit edit_;
    Source source_;
    std::vector<Token> all_tokens_;
    PastedText clean_;
    std::vector<Statement> statements_;
    std::optional<System> system_;
    std::vector<std::pair<Span, std::string>> replacements_;
};

}  // namespace

std::string edit_declaration(std::string_view text, const std::string& name, const DeclarationEdit& edit) {
    return Editor(text, name, edit).run();
}

bool is_declared(std::string_view text, const std::string& name) {
    return Editor(text, name, {}).is_declared();
}

}  // namespace rootsweep
