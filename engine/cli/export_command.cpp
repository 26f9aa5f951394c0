#include "cli/command.hpp"
#include "cli/invocation.hpp"
#include "io/standalone_cuda.hpp"

namespace rootsweep::cli {
namespace {

void run_export(Invocation& invocation) {
    const Arguments& arguments = invocation.arguments();
    if (!arguments.has("--cuda")) throw InputError("name the file to write, as in --cuda solver.cu");
    const std::string path = arguments.text("--cuda");
    const StandaloneOptions options{
        .name = arguments.has("--name") ? arguments.text("--name") : solver_name_for(path),
        .with_main = arguments.has("--main")};
    write_file(path, standalone_cuda(invocation.problem(), invocation.options().iteration, options));
    if (path != "-") invocation.console().note("wrote " + options.name + "_solve to " + path);
}

}  // namespace

Command export_command() {
    return {.name = "export",
            .summary = "Write a standalone CUDA solver",
            .run = run_export,
            .flags = {{"--cuda", "F.cu", "The file to write", true},
                      {"--name", "NAME", "The function is NAME_solve (default: the file's name)"},
                      {"--main", "", "Compile the file's example main without -DNAME_MAIN"}},
            .ignores = {"--backend", "--device", "--sampler", "--starts", "--seed", "--threads",
                        "--time-limit", "--prove", "--json", "--csv"}};
}

}  // namespace rootsweep::cli
