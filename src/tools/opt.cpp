// `halfpipe opt`: runs the named passes, and prints the IR.

#include "tools/commands.h"
#include "tools/common/compiler_flags.h"
#include "tools/common/console.h"
#include "tools/common/named_input.h"
#include "tools/common/source_flags.h"
#include "tools/reports/listings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

namespace halfpipe::tools {
namespace {

std::vector<std::string> parse_passes(const std::string& list)
{
   const std::vector<std::string_view> known = pipeline::pass_names();
   std::vector<std::string> passes;
   std::istringstream names(list);
   for (std::string name; std::getline(names, name, ',');) {
      if (!std::ranges::count(known, name))
         throw UsageError(
            fmt::format("--passes: '{}' is none of {}", name, fmt::join(known, ", ")));
      passes.push_back(name);
   }
   return passes;
}

class Printer final : public pipeline::Observer {
public:
   void after_pass(std::string_view pass, const pipeline::Unit& unit, bool progress) override
   {
      if (progress)
         print(fmt::format("// After {}\n{}\n", pass, ir_text(unit)));
   }
};

class Opt final : public Command {
public:
   std::vector<Flag> flags() override
   {
      std::vector<Flag> flags = {
         {.names = "FILE", .target = &paths_, .help = "The stages of a pipeline", .required = true},
         {"--passes", &passes_, "The passes to run, or 'all' for those of a compile", "A,B"},
         {"--print-each", &print_each_,
          "Print the IR as read, and after each pass that changes it"},
         {"--exact", &exact_, "Make no inexact rewrite and narrow nothing, as --verify does"},
      };
      source_flags_.add_to(flags);
      compiler_flags_.add_to(flags);
      return flags;
   }

   ExitStatus run() override
   {
      Options options = compiler_flags_.options();
      options.validate = true;
      const bool all = passes_ == "all";
      const std::vector<std::string> passes = parse_passes(all ? "" : passes_);

      const NamedInput input(paths_, source_flags_.options());
      input.for_each([&](const std::string&, const inputs::LoadedPipeline& loaded) {
         pipeline::Unit unit =
            loaded.read(options, exact_ ? pipeline::Fidelity::Exact : pipeline::Fidelity::Fast);
         Printer printer;
         const pipeline::Controls controls = {.observer = print_each_ ? &printer : nullptr};
         printer.after_pass("reading", unit, print_each_);
         if (all)
            pipeline::run_passes(unit, controls);
         else
            pipeline::run_passes(unit, passes, controls);
         if (!print_each_)
            print(ir_text(unit));
      });
      return ExitStatus::Success;
   }

private:
   std::vector<std::string> paths_;
   std::string passes_;
   bool print_each_ = false;
   bool exact_ = false;
   SourceFlags source_flags_;
   CompilerFlags compiler_flags_;
};

} // namespace

std::unique_ptr<Command> make_opt_command()
{
   return std::make_unique<Opt>();
}

} // namespace halfpipe::tools
