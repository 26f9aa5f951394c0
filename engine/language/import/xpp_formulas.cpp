// XPPAUT has three levels of operators, and each groups to the left:
//
//     ^ ** < <= > >= == !=     the tightest, so x < a + 1 is (x < a) + 1, and 2^3^2 is 64
//     * / &                    and the sign and `not`
//     + - |

#include "language/import/xpp_formulas.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/text.hpp"

namespace rootsweep::xpp {
namespace {

using Binding = Text::Binding;

constexpr int deepest_nesting = 100;
constexpr int largest_index = 1'000'000;
/// In bytes that are written, or copied on the way.
constexpr std::size_t most_work = 200'000'000;
constexpr std::size_t work_of_an_operand = 100;

struct Builtin {
    std::string_view theirs;
    std::string_view ours;
    std::size_t arguments = 1;
};

// clang-format off
constexpr auto builtins = std::to_array<Builtin>({
    {"sin", "sin"}, {"cos", "cos"}, {"tan", "tan"}, {"asin", "asin"}, {"acos", "acos"}, {"atan", "atan"},
    {"sinh", "sinh"}, {"cosh", "cosh"}, {"tanh", "tanh"}, {"exp", "exp"}, {"ln", "ln"}, {"log", "ln"}, {"log10", "log10"},
    {"sqrt", "sqrt"}, {"abs", "abs"}, {"sign", "sign"}, {"flr", "floor"}, {"ceil", "ceil"}, {"erf", "erf"}, {"erfc", "erfc"},
    {"lgamma", "lgamma"}, {"atan2", "atan2", 2}, {"max", "max", 2}, {"min", "min", 2}, {"mod", "mod", 2},
    {"besselj", "besselj", 2}, {"bessely", "bessely", 2}, {"besseli", "besseli", 2}});

constexpr auto refused_words = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"delay", "delays"}, {"del_shft", "delays"}, {"ran", "random numbers"}, {"normal", "random numbers"},
    {"poisson", "random numbers"}, {"int", "Volterra integrals"}, {"hom_bcs", "homoclinic boundary conditions"},
    {"ishift", "assignments within formulas"}, {"set", "assignments within formulas"}});
// clang-format on

bool is_letter(char byte) {
    return byte == '_' || (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

bool is_in_name(char byte) {
    return is_letter(byte) || (byte >= '0' && byte <= '9');
}

struct Operand {
    Text text;
    /// Known if it is made of numbers alone, as an index must be.
    std::optional<double> value;
    bool is_bare_comparison = false;
};

Operand constant(double value) {
    return {number_text(value), value};
}

int whole_part(const Operand& operand, std::string_view what) {
    if (!operand.value || !(std::abs(*operand.value) <= largest_index))
        refuse("{} must be a number of at most a million, and use no parameter", what);
    return static_cast<int>(*operand.value);
}

class Parser {
public:
    Parser(std::string_view text, Formulas& formulas, const Formulas::Scope& scope, std::optional<int> j = {})
        : rest_(text), formulas_(formulas), scope_(scope), j_(j) {}

    Operand whole() {
        Operand result = sum();
        if (!trimmed(rest_).empty())
            refuse("an operator is needed before '{}'", shortened(trimmed(rest_), 20));
        return result;
    }

private:
    bool take(std::string_view token) {
        rest_ = trimmed(rest_);
        if (lower_case(rest_.substr(0, token.size())) != token) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    void expect(std::string_view token) {
        if (!take(token))
            refuse("'{}' is needed {}", token,
                   rest_.empty() ? "at the end" : fmt::format("before '{}'", shortened(rest_, 20)));
    }

    void spend(std::size_t work) {
        if ((formulas_.work += work) > most_work)
            refuse("the formulas are too long once their sums are written out");
    }

    template <class Operation>
    Operand arithmetic(const Operand& a, const Operand& b, const Operation& operation) {
        spend(a.text.text.size() + b.text.text.size());
        formulas_.has_tight_comparison |= a.is_bare_comparison || b.is_bare_comparison;
        return {operation(a.text, b.text),
                a.value && b.value ? std::optional(operation(*a.value, *b.value)) : std::nullopt};
    }

    Operand logic(const Operand& a, const Operand& b, Binding binding, const char* word) {
        spend(a.text.text.size() + b.text.text.size());
        return {joined({truth_of(a.text), truth_of(b.text)}, binding, word, "")};
    }

    Operand sum() {
        for (Operand left = product();;) {
            if (take("+")) {
                left = arithmetic(left, product(), std::plus());
            } else if (take("-")) {
                left = arithmetic(left, product(), std::minus());
            } else if (take("|")) {
                left = logic(left, product(), Binding::either, " or ");
            } else {
                return left;
            }
        }
    }

    Operand product() {
        for (Operand left = signed_power();;) {
            if (take("*")) {
                left = arithmetic(left, signed_power(), std::multiplies());
            } else if (take("/")) {
                left = arithmetic(left, signed_power(), std::divides());
            } else if (take("&")) {
                left = logic(left, signed_power(), Binding::both, " and ");
            } else {
                return left;
            }
        }
    }

    Operand signed_power() {
        if (!take("-")) {
            take("+");
            return power();
        }
        const Operand size = power();
        formulas_.has_tight_comparison |= size.is_bare_comparison;
        return {negated(size.text), size.value ? std::optional(-*size.value) : std::nullopt};
    }

    Operand power() {
        constexpr std::array signs{" <= ", " >= ", " == ", " != ", " < ", " > "};
        for (Operand left = primary();;) {
            spend(left.text.text.size());
            const auto* const sign =
                std::ranges::find_if(signs, [this](const char* text) { return take(trimmed(text)); });
            if (sign != signs.end()) {
                left = {compared(left.text, *sign, primary().text), std::nullopt, true};
            } else if (take("^") || take("**")) {
                formulas_.has_tight_comparison |= left.is_bare_comparison;
                const Operand exponent = primary();
                left = {raised(left.text, exponent.text),
                        left.value && exponent.value ? std::optional(std::pow(*left.value, *exponent.value))
                                                     : std::nullopt};
            } else {
                return left;
            }
        }
    }

    std::vector<Operand> bracketed() {
        if (++depth_ > deepest_nesting) refuse("brackets are nested more than {} deep", deepest_nesting);
        std::vector<Operand> operands;
        expect("(");
        for (bool goes_on = true; goes_on; goes_on = take(",")) operands.push_back(sum());
        expect(")");
        --depth_;
        return operands;
    }

    std::vector<Operand> arguments_of(std::string_view function, std::size_t count) {
        std::vector<Operand> operands = bracketed();
        if (operands.size() != count)
            refuse("'{}' takes {}, not {}", function, counted(count, "argument"), operands.size());
        for (Operand& operand : operands) operand.is_bare_comparison = false;
        return operands;
    }

    std::string_view take_name() {
        rest_ = trimmed(rest_);
        const std::size_t size = std::ranges::find_if_not(rest_, is_in_name) - rest_.begin();
        return std::exchange(rest_, rest_.substr(size)).substr(0, size);
    }

    Operand primary() {
        spend(work_of_an_operand);
        rest_ = trimmed(rest_);
        if (rest_.starts_with('(')) return arguments_of("()", 1).front();
        if (!rest_.empty() && is_letter(rest_.front())) return named(take_name());
        double value = 0;
        const auto [end, fault] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        if (fault != std::errc() || rest_.front() == '-')
            refuse("a number, a name or a bracket is needed {}",
                   rest_.empty() ? "at the end" : fmt::format("at '{}'", shortened(rest_, 20)));
        rest_.remove_prefix(end - rest_.data());
        return constant(value);
    }

    Operand named(std::string_view spelling) {
        const std::string word = lower_case(spelling);
        if (j_ && word == "j") return constant(*j_);
        if (word == "i" && counter_ && take("'")) return constant(*counter_);
        for (const std::string& argument : scope_.arguments) {
            if (lower_case(argument) == word) return {{Formulas::argument_name(argument)}};
        }
        if (const Symbol* symbol = formulas_.symbols.find(word)) return use(*symbol);
        if (word == "pi") return {{"pi"}};
        if (word == "t") {
            formulas_.uses_time = true;
            return {{"t"}};
        }
        if (word == "if") return choice();
        if (word == "sum") return written_out_sum();
        if (word == "shift") return shift();
        if (word == "heav") return {compared(arguments_of(word, 1).front().text, " >= ", {"0"})};
        if (word == "not") return {compared(arguments_of(word, 1).front().text, " == ", {"0"})};
        if (const auto* found = std::ranges::find(builtins, word, &Builtin::theirs);
            found != builtins.end()) {
            const std::string name(found->ours);
            return call((formulas_.symbols.is_taken(name) ? "math." : "") + name,
                        arguments_of(word, found->arguments));
        }
        for (const auto& [refused, what] : refused_words) {
            if (word == refused) refuse("{}, '{}', are not supported", what, word);
        }
        refuse("'{}' is not defined", shortened(spelling));
    }

    static Operand call(const std::string& name, const std::vector<Operand>& arguments) {
        std::string list;
        for (const Operand& argument : arguments) list += (list.empty() ? "" : ", ") + argument.text.text;
        return {{name + "(" + list + ")"}};
    }

    Operand use(const Symbol& symbol) {
        if (symbol.kind == Symbol::Kind::function) {
            if (!scope_.assigned.empty()) require_untouched(symbol, 0);
            return call(symbol.name, arguments_of(symbol.name, symbol.arguments.size()));
        }
        if (const auto assigned = scope_.assigned.find(&symbol); assigned != scope_.assigned.end())
            return {assigned->second};
        return {{symbol.name},
                symbol.kind == Symbol::Kind::number ? std::optional(symbol.value) : std::nullopt};
    }

    /// In XPPAUT a function would see what the event has just assigned, and here it sees the values from
    /// before.
    void require_untouched(const Symbol& function, int depth) {
        if (depth > deepest_nesting) refuse("the function '{}' calls itself", function.name);
        for (std::string_view rest = function.formula; !rest.empty();
             rest.remove_prefix(rest.empty() ? 0 : 1)) {
            spend(work_of_an_operand);
            const std::size_t size = std::ranges::find_if_not(rest, is_in_name) - rest.begin();
            const std::string word = lower_case(std::exchange(rest, rest.substr(size)).substr(0, size));
            const Symbol* const used = formulas_.symbols.find(word);
            if (used == nullptr || std::ranges::count(function.arguments, word, lower_case) > 0) continue;
            if (used->kind == Symbol::Kind::function) require_untouched(*used, depth + 1);
            if (scope_.assigned.contains(used))
                refuse("the function '{}' uses '{}', which this event has just set. Make that an argument",
                       function.name, used->name);
        }
    }

    Operand choice() {
        const Text condition = arguments_of("if", 1).front().text;
        expect("then");
        const Text yes = arguments_of("then", 1).front().text;
        expect("else");
        return {chosen(truth_of(condition), yes, arguments_of("else", 1).front().text)};
    }

    /// sum(0,4)of(i'), whose term is read once for each value.
    Operand written_out_sum() {
        const std::vector<Operand> ends = arguments_of("sum", 2);
        const int first = whole_part(ends[0], "an end of a sum");
        const int last = whole_part(ends[1], "an end of a sum");
        expect("of");
        if (counter_ || last < first) refuse("a sum must count upwards, and hold no other sum");
        Operand total = constant(0);
        for (const std::string_view term = rest_; !counter_ || *counter_ < last;) {
            counter_ = counter_ ? *counter_ + 1 : first;
            rest_ = term;
            total = arithmetic(total, arguments_of("of", 1).front(), std::plus());
        }
        counter_.reset();
        return total;
    }

    Operand shift() {
        if (++depth_ > deepest_nesting) refuse("brackets are nested more than {} deep", deepest_nesting);
        expect("(");
        const std::string_view name = take_name();
        const Symbol* const symbol = formulas_.symbols.find(name);
        if (symbol == nullptr || symbol->kind == Symbol::Kind::function)
            refuse("'shift' counts from a variable, which '{}' is not", shortened(name));
        expect(",");
        const int places = whole_part(sum(), "the distance of a 'shift'");
        expect(")");
        --depth_;
        return use(formulas_.symbols.shifted(*symbol, places));
    }

    std::string_view rest_;
    Formulas& formulas_;
    const Formulas::Scope& scope_;
    std::optional<int> j_;
    std::optional<int> counter_;  // Of the sum that is being read.
    int depth_ = 0;
};

}  // namespace

bool is_name(std::string_view text) {
    return !text.empty() && is_letter(text.front()) && std::ranges::all_of(text, is_in_name);
}

std::optional<double> plain_number(std::string_view text) {
    text = trimmed(text);
    text.remove_prefix(text.starts_with('+') ? 1 : 0);
    double value = 0;
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool is_whole = fault == std::errc() && end == text.data() + text.size();
    return is_whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

int index_value(std::string_view formula, int j) {
    Formulas none;
    const Formulas::Scope scope;
    return whole_part(Parser(formula, none, scope, j).whole(), "an index");
}

Text Formulas::write(std::string_view formula, const Scope& scope) {
    return Parser(formula, *this, scope).whole().text;
}

Symbol& Symbols::add(std::string_view spelling, Symbol::Kind kind, int line) {
    const std::string word = lower_case(spelling);
    if (!is_name(spelling) || word == "t" || word == "pi")
        refuse("'{}' cannot be a name", shortened(spelling));
    if (const Symbol* known = find(word))
        refuse("'{}' is already defined in line {}", shortened(spelling), known->line);
    Symbol& symbol = symbols_.emplace_back(Symbol{kind, new_name(std::string(spelling)), line});
    by_kind_[kind].push_back(by_spelling_[word] = &symbol);
    return symbol;
}

Symbol* Symbols::find(std::string_view spelling) {
    const auto found = by_spelling_.find(lower_case(spelling));
    return found == by_spelling_.end() ? nullptr : found->second;
}

const Symbol& Symbols::shifted(const Symbol& symbol, int places) const {
    const std::vector<const Symbol*>& peers = by_kind_.at(symbol.kind);
    const std::ptrdiff_t position = std::ranges::find(peers, &symbol) - peers.begin() + places;
    if (position < 0 || position >= std::ssize(peers))
        refuse("nothing is defined {} places from '{}'", places, symbol.name);
    return *peers[position];
}

std::string Symbols::new_name(std::string wanted) {
    while (is_operator(wanted) || !taken_.insert(wanted).second) wanted += '_';
    return wanted;
}

}  // namespace rootsweep::xpp
