// `halfpipe report`: compares two replays.

#include "tools/commands.h"
#include "tools/common/console.h"
#include "tools/reports/comparison.h"

namespace halfpipe::tools {
namespace {

class Report final : public Command {
public:
   std::vector<Flag> flags() override
   {
      return {
         {.names = "BEFORE", .target = &before_, .help = "A replay's output", .required = true},
         {.names = "AFTER", .target = &after_, .help = "Another's", .required = true},
         {"-s,--summary-only", &style_.summary_only, "Do not list the shaders that changed"},
         {"-c,--changes-only", &style_.changes_only, "Leave out the figures that did not change"},
         {"--json", &json_, "Print JSON"},
         {"--fail-if-worse", &fail_if_worse_,
          "Fail if a shader is lost, or the total of inst, cycles, stp, ldp or waves is worse"},
      };
   }

   ExitStatus run() override
   {
      const Comparison comparison = compare_replays(before_, after_);
      print(json_ ? to_json(comparison) : to_text(comparison, style_));
      if (!fail_if_worse_)
         return ExitStatus::Success;
      const std::vector<std::string> found = regressions(comparison);
      for (const std::string& message : found)
         print_diagnostic({.file = input_name(after_), .message = message});
      return found.empty() ? ExitStatus::Success : ExitStatus::Failure;
   }

private:
   std::string before_;
   std::string after_;
   ComparisonStyle style_;
   bool json_ = false;
   bool fail_if_worse_ = false;
};

} // namespace

std::unique_ptr<Command> make_report_command()
{
   return std::make_unique<Report>();
}

} // namespace halfpipe::tools
