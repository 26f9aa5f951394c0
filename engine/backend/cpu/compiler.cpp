#include "backend/cpu/compiler.hpp"

#include "backend/cpu_program.hpp"
#include "base/file.hpp"
#include "base/platform.hpp"

namespace rootsweep {
namespace {

constexpr std::size_t longest_log_shown = 2000;

CpuProgram::Entry entry_of(const platform::SharedLibrary& library) {
    CpuProgram::Entry entry = nullptr;
    library.bind(entry, "rootsweep_entry");
    return entry;
}

std::shared_ptr<const Program> load(const std::string& path) {
    struct Loaded {
        platform::SharedLibrary library;
        CpuProgram program;

        explicit Loaded(const std::string& path) : library(path), program(entry_of(library)) {}
    };
    const auto loaded = std::make_shared<Loaded>(path);
    return {loaded, &loaded->program};
}

std::shared_ptr<const Program> load_cached(const KernelCache& cache, const std::string& recipe) {
    const auto entry = cache.find(recipe);
    try {
        return entry ? load(entry->path) : nullptr;
    } catch (const MachineError&) {
        return nullptr;  // Another program has just dropped it, or the folder forbids running code.
    }
}

}  // namespace

std::optional<Compiler> Compiler::find() {
    std::vector<std::string> names{ROOTSWEEP_KERNEL_CXX, "g++", "clang++", "c++",
                                   "x86_64-conda-linux-gnu-g++"};
    if (const auto chosen = platform::environment("ROOTSWEEP_CXX")) names = {*chosen};
    for (const std::string& name : names) {
        if (const auto path = platform::find_program(name)) return Compiler(*path);
    }
    return std::nullopt;
}

Compiler::Compiler(const std::string& path)
    : command_{path,
               "-std=c++20",
               "-O2",
               "-march=native",
               "-ffp-contract=fast",
               "-fno-math-errno",
               "-fno-exceptions",
               "-fno-stack-protector",
               "-fvisibility=hidden",
               "-fPIC",
               "-shared",
               "-nostdlib",
               "-pipe",
               "-w"},
      signature_(platform::file_signature(path) + " " + platform::processor_signature()) {
    // By its path: a compiler with a C library of its own, as conda's has, would look in an older one.
    if (const auto library = platform::vector_math_library()) {
        command_.emplace_back("-DRS_VECTOR_MATH");
        libraries_.insert(libraries_.begin(), *library);
    }
    for (const auto& words : {command_, libraries_}) {
        for (const std::string& word : words) signature_ += " " + word;
    }
}

std::shared_ptr<const Program> Compiler::compile(const std::string& source, const Stop& stop) const {
    const std::string recipe = signature_ + "\n" + source;
    if (auto program = load_cached(cache_, recipe)) return program;

    const platform::TemporaryFolder folder;
    const std::string input = folder.file("kernel.cpp");
    const std::string output = folder.file("kernel.so");
    const std::string log = folder.file("log");
    try {
        write_file(input, source, OutputFile::Kind::cache);
    } catch (const std::runtime_error& error) {
        throw MachineError(error.what());  // As when the compiler itself runs out of space.
    }
    std::vector<std::string> command = command_;
    command.insert(command.end(), {input, "-o", output});
    command.insert(command.end(), libraries_.begin(), libraries_.end());
    if (!folder.run(command, log, stop)) {
        throw MachineError(path() + " could not compile the kernel:\n" +
                           platform::read_file(log).value_or("").substr(0, longest_log_shown));
    }
    cache_.store(recipe, platform::read_file(output).value_or(""));
    const auto program = load_cached(cache_, recipe);
    return program ? program : load(output);
}

}  // namespace rootsweep
