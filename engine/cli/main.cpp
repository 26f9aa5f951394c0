#include "cli/run.hpp"

int main(int argc, char** argv) {
    return rootsweep::cli::run({argv + 1, argv + argc});
}
