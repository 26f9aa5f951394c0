#include "language/import/sbml.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "language/import/sbml_events.hpp"
#include "language/import/sbml_frame.hpp"

namespace rootsweep::sbml {
namespace {

class ModelWriter {
public:
    ModelWriter(const Model& model, Frame* frame)
        : model_(model), frame_(frame), symbols_(model, notes_), math_(symbols_) {}

    Translation write() {
        for (const Symbol& symbol : symbols_.all()) add(symbol);
        for (unsigned k = 0; k < model_.getNumReactions(); ++k) add_reaction(*model_.getReaction(k));
        add_algebraic_rules();
        add_constraints();
        const std::string events = event_lines(model_, symbols_, math_, keyword("when"));
        if (!has_state_) add_clock();
        const std::string framed = frame_ != nullptr ? frame_->statements(symbols_, math_) : "";
        definitions_.insert(0, math_.definitions());

        const std::string& title = model_.isSetName() ? model_.getName() : model_.getId();
        std::string text =
            comment_line(fmt::format("{}, from SBML Level {} Version {}", title.empty() ? "A model" : title,
                                     model_.getLevel(), model_.getVersion()));
        if (!math_.time_name().empty()) text += "time " + math_.time_name() + "\n";
        text += listed("var", unknowns_);
        const std::size_t head = text.size();
        const auto section = [&](const char* heading, const std::string& lines) {
            if (!lines.empty()) text += "\n" + comment_line(heading) + lines;
        };
        section("Constants", parameters_);
        section("Definitions", definitions_);
        section("Reactions", reactions_);
        section("Rules", rules_);
        section("Initial values", initial_values_);
        section("Events", events);
        if (frame_ == nullptr) {
            section("Reported beside the states", listed(keyword("show"), shown_));
        } else {
            text += framed;
            text.insert(head, frame_->declarations(text.substr(head), notes_));
        }
        return {std::move(text), std::move(notes_)};
    }

private:
    std::string keyword(std::string word) const {
        return unhidden(std::move(word), [this](const std::string& name) { return symbols_.is_taken(name); });
    }

    void add(const Symbol& symbol) {
        if (symbol.kind >= Symbol::Kind::reaction) return;
        if (frame_ != nullptr && frame_->declares(symbol.id)) {
            if (symbol.role != Symbol::Role::constant)
                refuse("the model changes '{}', so it is no parameter to be given", symbol.id);
            return;
        }
        if (symbol.role == Symbol::Role::constant) return add_constant(symbol);
        if (symbol.role == Symbol::Role::assigned) return define(symbol, math_.write(symbol.formula));
        const std::string& state = symbol.state_name();
        unknowns_.push_back(state);
        // An algebraic unknown's value is only where the search for it begins.
        const bool is_open =
            symbol.role == Symbol::Role::algebraic && !symbol.value && symbol.initial_assignment == nullptr;
        initial_values_ += state + "(0) = " + (is_open ? "1" : initial_state(symbol).text) + "\n";
        if (symbol.role == Symbol::Role::algebraic) return;
        has_state_ = true;
        if (!symbol.amount_name.empty()) define(symbol, Text{state} / math_.value_of(*symbol.compartment));
        if (symbol.reactions.empty())
            rules_ += state +
                      "' = " + (symbol.rate_rule != nullptr ? math_.write(symbol.rate_rule).text : "0") +
                      "\n";
    }

    Text initial_state(const Symbol& symbol) {
        if (symbol.amount_name.empty()) return math_.initial_value(symbol);
        if (symbol.value && !symbol.value_is_concentration && symbol.initial_assignment == nullptr)
            return number_text(*symbol.value);
        return math_.initial_value(symbol) * math_.value_of(*symbol.compartment, true);
    }

    void define(const Symbol& symbol, const Text& value) {
        definitions_ += "let " + symbol.name + " = " + value.text + "\n";
        shown_.push_back(symbol.name);
    }

    void add_constant(const Symbol& symbol) {
        const bool is_species = symbol.kind == Symbol::Kind::species;
        // A parameter with no value is refused where a formula uses it.
        if (!is_species && symbol.initial_assignment == nullptr && !std::isfinite(symbol.value.value_or(NAN)))
            return;
        const Text value = math_.initial_value(symbol);
        // A parameter's value may use only the parameters above it, as an amount does its compartment's size.
        const Symbol* place =
            symbol.is_concentration == symbol.value_is_concentration ? nullptr : symbol.compartment;
        if (symbol.initial_assignment != nullptr ||
            (place != nullptr &&
             (place->role != Symbol::Role::constant || place->initial_assignment != nullptr)))
            return define(symbol, value);
        parameters_ += (frame_ != nullptr ? "let " : "param ") + symbol.name + " = " + value.text + "\n";
        if (is_species) shown_.push_back(symbol.name);
    }

    /// A kinetic law gives an amount in a unit of time. For a concentration that is divided by the size of
    /// its compartment: once for the whole reaction where all its species share that, and else for each.
    void add_reaction(const Reaction& reaction) {
        struct Member {
            unsigned place;
            const Symbol* species;
            const Symbol* divisor;
        };
        const unsigned reactants = reaction.getNumReactants();
        std::vector<Member> members;
        for (unsigned k = 0; k < reactants + reaction.getNumProducts(); ++k) {
            const Symbol& species = symbols_.find(
                (k < reactants ? reaction.getReactant(k) : reaction.getProduct(k - reactants))->getSpecies());
            const bool is_divided = species.is_concentration && species.amount_name.empty();
            if (!species.reactions.empty())
                members.push_back({k, &species, is_divided ? species.compartment : nullptr});
        }
        if (members.empty()) return;
        const bool share_divisor =
            std::ranges::count(members, members[0].divisor, &Member::divisor) == std::ssize(members);
        std::string sides[2];
        for (const Member& member : members) {
            Text coefficient = math_.stoichiometry(reaction, member.place);
            if (!share_divisor && member.divisor != nullptr)
                coefficient = coefficient / math_.value_of(*member.divisor);
            std::string& side = sides[member.place < reactants ? 0 : 1];
            if (!side.empty()) side += "+ ";
            const bool is_whole = coefficient.text.find_first_not_of("0123456789") == std::string::npos;
            if (coefficient.text != "1")
                side += is_whole ? coefficient.text + " " : coefficient.within(Text::Binding::product) + "*";
            side += member.species->state_name() + " ";
        }
        std::string rate = math_.rate_in(reaction, share_divisor ? members[0].divisor : nullptr).text;
        if (symbols_.is_taken("at")) rate = "(" + rate + ")";
        reactions_ += sides[0] + (reaction.getReversible() ? "<-> " : "-> ") + sides[1] + "at " + rate +
                      "  " + comment_line(reaction.getId());
    }

    void add_algebraic_rules() {
        for (unsigned k = 0; k < model_.getNumRules(); ++k) {
            const auto& rule = *model_.getRule(k);
            if (rule.isAlgebraic() && rule.isSetMath())
                rules_ += "0 = " + math_.write(rule.getMath()).within(Text::Binding::sum) + "\n";
        }
    }

    /// A constraint changes no value. It says when the model's assumptions hold.
    void add_constraints() {
        for (unsigned k = 0; k < model_.getNumConstraints(); ++k) {
            if (!model_.getConstraint(k)->isSetMath()) continue;
            const std::string name = symbols_.new_name(fmt::format("constraint_{}", k + 1));
            definitions_ +=
                "let " + name + " = " + math_.write(model_.getConstraint(k)->getMath()).text + "\n";
            shown_.push_back(name);
            notes_.push_back("a constraint of the model is shown as " + name +
                             ". Its results hold only while that is 1");
        }
    }

    void add_clock() {
        const std::string name = symbols_.new_name("elapsed");
        unknowns_.push_back(name);
        rules_ += name + "' = 1\n";
        initial_values_ += name + "(0) = 0\n";
        notes_.push_back("the model has no state, so '" + name + "' is added to count the time");
    }

    const Model& model_;
    Frame* frame_;
    std::vector<std::string> notes_;
    Symbols symbols_;
    MathWriter math_;
    bool has_state_ = false;
    std::vector<std::string> unknowns_;
    std::vector<std::string> shown_;
    std::string parameters_;
    std::string definitions_;
    std::string reactions_;
    std::string rules_;
    std::string initial_values_;
};

}  // namespace

Translation translate(std::string_view bytes) {
    return translate_in(bytes, nullptr);
}

Translation translate_in(std::string_view bytes, Frame* frame) {
    // libSBML has registries that it fills without a lock.
    static std::mutex library;
    const std::scoped_lock lock(library);
    const std::unique_ptr<Document> document = parse_document(bytes);
    if (frame != nullptr) frame->adapt(*document->getModel());
    return ModelWriter(*document->getModel(), frame).write();
}

}  // namespace rootsweep::sbml
