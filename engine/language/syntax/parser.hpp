#pragma once

#include <memory>

#include "language/syntax/syntax.hpp"

namespace rootsweep::language {

/// Has muParser parse expressions, and reads their trees from its bytecode. Use one for each thread.
class Parser {
public:
    Parser();
    ~Parser();

    /// The tree lives as long as the parser. Throws Fault.
    const Syntax* parse(const std::vector<Piece>& pieces);

private:
    class Implementation;
    std::unique_ptr<Implementation> implementation_;
};

}  // namespace rootsweep::language
