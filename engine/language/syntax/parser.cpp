// muParser's bytecode holds no positions, names or exact numbers. So it is given only an expression's
// shape: every operand is the variable v, and every bracket a call of f. Bytecode keeps operands in the order
// of the text and calls in the order of their closing brackets, which is how each finds its piece again.

#include "language/syntax/parser.hpp"

#include <muParserBase.h>

#include <deque>
#include <optional>
#include <unordered_map>

#include "language/syntax/outline.hpp"

namespace rootsweep::language {
namespace {

using Kind = Syntax::Kind;
using Role = Piece::Role;

// muParser stops at 19,999 bytes, so a finished part that is long is parsed alone and becomes one operand.
constexpr std::size_t longest_run = 1000;  ///< Of terms or factors, or a whole bracket.
constexpr std::size_t longest_part = 16;   ///< Of an argument or a branch, once the shape is long.
constexpr std::size_t longest_shape = 19'000;

/// Knows no numbers, so no locale can affect it.
class ShapeParser final : public mu::ParserBase {
public:
    ShapeParser() {
        InitCharSets();
        InitFun();
        InitOprt();
        DefineVar("v", &operand_);
        EnableOptimizer(false);
    }

private:
    static double call(const double* /*arguments*/, int /*count*/) { return 0; }
    static double negate(double value) { return -value; }

    void InitCharSets() override {
        DefineNameChars("fv");
        DefineOprtChars("+-*/^");
        DefineInfixOprtChars("-");
    }
    void InitFun() override { DefineFun("f", call, false); }
    void InitConst() override {}
    void InitOprt() override { DefineInfixOprt("-", negate); }

    double operand_ = 0;
};

std::optional<Kind> infix_kind(mu::ECmdCode code) {
    // clang-format off
    switch (code) {
        case mu::cmADD: return Kind::add;
        case mu::cmSUB: return Kind::subtract;
        case mu::cmMUL: return Kind::multiply;
        case mu::cmDIV: return Kind::divide;
        case mu::cmPOW: return Kind::power;
        case mu::cmLT: return Kind::less;
        case mu::cmLE: return Kind::less_equal;
        case mu::cmGT: return Kind::greater;
        case mu::cmGE: return Kind::greater_equal;
        case mu::cmEQ: return Kind::equal;
        case mu::cmNEQ: return Kind::not_equal;
        case mu::cmLAND: return Kind::both;
        case mu::cmLOR: return Kind::either;
        default: return std::nullopt;
    }
    // clang-format on
}

struct Instruction {
    mu::ECmdCode command;
    int arguments;  ///< Of a call: negative for f, and 1 for the minus sign.
};

/// A place in the shape, and how many operands and calls come before it.
struct Mark {
    std::size_t shape = 0;
    std::size_t operands = 0;
    std::size_t calls = 0;
};

struct Bracket {
    const Piece* opening = nullptr;
    Mark start;
    Mark sum;      ///< Where the present run of terms starts.
    Mark product;  ///< Where the present run of factors starts.
};

}  // namespace

class Parser::Implementation {
public:
    const Syntax* parse(const std::vector<Piece>& pieces) {
        whole_ = pieces.front().span.to(pieces.back().span);
        truncate({});
        brackets_.assign(1, {});
        for (const Piece& piece : pieces) add(piece);
        fold({});
        return operands_.front();
    }

private:
    Mark here() const { return {shape_.size(), operands_.size(), calls_.size()}; }

    void truncate(Mark mark) {
        shape_.resize(mark.shape);
        operands_.resize(mark.operands);
        calls_.resize(mark.calls);
    }

    void add_operand(const Syntax* node) {
        shape_ += 'v';
        operands_.push_back(node);
    }

    void fold_if_longer(Mark start, std::size_t bytes) {
        if (shape_.size() - start.shape > bytes) fold(start);
    }

    void add(const Piece& piece) {
        switch (piece.role) {
            case Role::operand:
                return add_operand(make({.kind = piece.kind, .span = piece.span, .text = piece.text}));
            case Role::sign:
                shape_ += '-';
                return;
            case Role::open: {
                const Mark start = here();
                shape_ += "f(";
                brackets_.push_back({&piece, start, here(), here()});
                return;
            }
            case Role::close: {
                const Bracket bracket = brackets_.back();
                brackets_.pop_back();
                const Piece& opening = *bracket.opening;
                shape_ += ')';
                calls_.push_back({.kind = opening.kind,
                                  .is_qualified = opening.is_qualified,
                                  .span = opening.span.to(piece.span),
                                  .text = opening.text,
                                  .builtin = opening.builtin});
                return fold_if_longer(bracket.start, longest_run);
            }
            case Role::separator:
            case Role::infix:
                return add_infix(piece.role == Role::separator ? "," : piece.text);
        }
    }

    /// Sums and products group to the left, so folding their beginning changes no meaning.
    void add_infix(std::string_view symbol) {
        Bracket& bracket = brackets_.back();
        const bool keeps_product = symbol == "*" || symbol == "/" || symbol == "^";
        const bool keeps_sum = keeps_product || symbol == "+" || symbol == "-";
        if (symbol != "^") {
            fold_if_longer(keeps_product ? bracket.product : bracket.sum,
                           keeps_sum || shape_.size() < longest_run ? longest_run : longest_part);
        }
        shape_ += symbol;
        if (!keeps_product) bracket.product = here();
        if (!keeps_sum) bracket.sum = here();
    }

    /// Replaces the shape from `start` on by one operand.
    void fold(Mark start) {
        if (shape_.size() - start.shape > longest_shape) {
            fail(whole_,
                 "this expression chains too many powers, comparisons or arguments. Group them with "
                 "brackets, or name parts with 'let'");
        }
        const Syntax* tree = build_tree(bytecode_of(shape_.substr(start.shape)), start);
        truncate(start);
        add_operand(tree);
    }

    [[noreturn]] void malformed() const {
        fail(whole_,
             "this expression is not well formed. Check its operators, and put brackets around each 'c ? a : "
             "b'");
    }

    /// Large texts repeat a few shapes, so each is parsed once.
    const std::vector<Instruction>& bytecode_of(const std::string& shape) {
        if (const auto known = bytecodes_.find(shape); known != bytecodes_.end()) return known->second;
        try {
            parser_.SetExpr(shape);
            parser_.Eval();
        } catch (const mu::ParserError&) {
            malformed();
        }
        std::vector<Instruction>& code = bytecodes_[shape];
        for (const mu::SToken* token = parser_.GetByteCode().GetBase(); token->Cmd != mu::cmEND; ++token) {
            if (token->Cmd == mu::cmIF || token->Cmd == mu::cmELSE) continue;
            code.push_back({token->Cmd, token->Cmd == mu::cmFUNC ? token->Fun.argc : 0});
        }
        return code;
    }

    const Syntax* build_tree(const std::vector<Instruction>& code, Mark next) {
        stack_.clear();
        for (const auto [command, arguments] : code) {
            if (command == mu::cmVAR) {
                stack_.push_back(operands_.at(next.operands++));
            } else if (command == mu::cmFUNC && arguments < 0) {
                Syntax call = calls_.at(next.calls++);
                call.arguments = pop(-arguments);
                stack_.push_back(make_call(std::move(call)));
            } else if (command == mu::cmFUNC) {
                stack_.push_back(combine(Kind::negate, pop(1)));
            } else if (command == mu::cmENDIF) {
                stack_.push_back(combine(Kind::select, pop(3)));
            } else if (const auto kind = infix_kind(command)) {
                stack_.push_back(make_infix(*kind, pop(2)));
            } else {
                malformed();
            }
        }
        if (stack_.size() != 1) malformed();
        return stack_.front();
    }

    std::vector<const Syntax*> pop(int count) {
        if (std::ssize(stack_) < count) malformed();
        std::vector<const Syntax*> top(stack_.end() - count, stack_.end());
        stack_.resize(stack_.size() - count);
        return top;
    }

    Syntax* make(Syntax node) { return &nodes_.emplace_back(std::move(node)); }

    Syntax* combine(Kind kind, std::vector<const Syntax*> arguments) {
        const Span span = arguments.front()->span.to(arguments.back()->span);
        return make({.kind = kind, .span = span, .arguments = std::move(arguments)});
    }

    /// muParser reads 0 < x < 1 as (0 < x) < 1. It becomes 0 < x && x < 1.
    const Syntax* make_infix(Kind kind, const std::vector<const Syntax*>& sides) {
        const Syntax* left = sides[0];
        if (kind < Kind::less || !(left->compares() || left->is_chain)) return combine(kind, sides);
        const Syntax* previous = left->is_chain ? left->arguments[1] : left;
        if (kind >= Kind::equal || previous->kind >= Kind::equal) {
            fail(left->span.to(sides[1]->span),
                 "'==' and '!=' cannot be chained with another comparison. Put each equation on a line of "
                 "its own, or add brackets");
        }
        Syntax* chain = combine(Kind::both, {left, combine(kind, {previous->arguments[1], sides[1]})});
        chain->is_chain = true;
        return chain;
    }

    const Syntax* make_call(Syntax call) {
        if (!call.builtin) return make(std::move(call));
        const Builtin& builtin = *call.builtin;
        const auto count = std::ssize(call.arguments);
        if (builtin.is_loop() && count > 1) return make_loops(call);
        if (builtin.is_loop()) return make(std::move(call));
        if (builtin.form == Builtin::Form::integral && (count != 4 || call.arguments[0]->kind != Kind::name))
            fail(call.span, "{}", integral_advice);
        if (count == 2 && builtin.name == "log")
            fail(call.span,
                 "languages differ on which argument of 'log' is the base. For the base b write "
                 "log(x)/log(b)");
        if (count == 2 && builtin.name == "atan")
            fail(call.span,
                 "'atan' takes one argument. Write atan2(y, x) for Julia's atan(y, x) and for Mathematica's "
                 "ArcTan[x, y]");
        if (count < builtin.fewest_arguments || count > builtin.most_arguments) {
            const bool is_exact = builtin.fewest_arguments == builtin.most_arguments;
            fail(
                call.span, "'{}' takes {}{} argument{}, not {}. {}", builtin.name, builtin.fewest_arguments,
                is_exact                      ? ""
                : builtin.most_arguments == 3 ? " or 3"
                                              : " or more",
                builtin.most_arguments == 1 ? "" : "s", count,
                fmt::format("It is {}. {}", builtin.help,
                            count < builtin.fewest_arguments ? "Add what is missing" : decimal_comma_advice));
        }
        return make(std::move(call));
    }

    /// sum(j in a..b, k in c..d, term) is a sum of sums.
    const Syntax* make_loops(const Syntax& call) {
        const std::vector<const Syntax*>& parts = call.arguments;
        const Syntax* term = parts.back();
        bool is_well_formed = parts.size() >= 4 && parts.size() % 3 == 1;
        for (auto at = std::ssize(parts) - 4; is_well_formed && at >= 0; at -= 3) {
            is_well_formed = parts[at]->kind == Kind::name;
            term = make({.kind = Kind::builtin,
                         .span = call.span,
                         .builtin = call.builtin,
                         .arguments = {parts[at], parts[at + 1], parts[at + 2], term}});
        }
        if (!is_well_formed)
            fail(call.span, "'{0}' takes an index, its range and a term, as in {0}(k in 1..n, u[k])",
                 call.text);
        return term;
    }

    ShapeParser parser_;
    std::unordered_map<std::string, std::vector<Instruction>> bytecodes_;
    std::deque<Syntax> nodes_;
    Span whole_;
    std::string shape_;
    std::vector<const Syntax*> operands_;
    std::vector<Syntax> calls_;
    std::vector<Bracket> brackets_;
    std::vector<const Syntax*> stack_;
};

Parser::Parser() : implementation_(std::make_unique<Implementation>()) {}
Parser::~Parser() = default;

const Syntax* Parser::parse(const std::vector<Piece>& pieces) {
    return implementation_->parse(pieces);
}

}  // namespace rootsweep::language
