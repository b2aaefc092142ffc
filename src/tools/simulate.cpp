// `halfpipe simulate`: runs a file in computerator's format, and prints what computerator would.

#include "adreno/isa/scanner.h"
#include "execution/computerator/job.h"
#include "tools/commands.h"
#include "tools/common/compiler_flags.h"
#include "tools/common/console.h"
#include "util/format.h"

namespace halfpipe::tools {
namespace {

constexpr uint32_t max_groups = 65535;

std::array<uint32_t, 3> parse_groups(const std::string& text)
{
   isa::Scanner scanner(text);
   std::array<uint32_t, 3> groups{};
   for (size_t axis = 0; axis < groups.size(); ++axis) {
      const uint64_t count = scanner.unsigned_integer().value_or(0);
      const bool ends = axis + 1 < groups.size() ? scanner.accept(",") : scanner.rest().empty();
      if (count == 0 || count > max_groups || !ends) {
         throw UsageError(
            fmt::format("--groups: '{}' is not X,Y,Z, each from 1 to {}", text, max_groups));
      }
      groups[axis] = count;
   }
   return groups;
}

class Simulate final : public Command {
public:
   std::vector<Flag> flags() override
   {
      return {
         {"FILE", &input_, "In computerator's format; standard input by default"},
         {"-g,--groups", &groups_, "How many workgroups to run; one by default", "X,Y,Z"},
         gpu_.flag("to simulate"),
      };
   }

   ExitStatus run() override
   {
      const Gpu gpu = gpu_.gpu();
      const std::array<uint32_t, 3> groups = parse_groups(groups_);
      const std::string text = tabs_as_spaces(read_text_input(input_));
      print(computerator::simulate(computerator::read_job(text, input_name(input_), gpu), groups));
      return ExitStatus::Success;
   }

private:
   std::string input_ = "-";
   std::string groups_ = "1,1,1";
   GpuFlag gpu_;
};

} // namespace

std::unique_ptr<Command> make_simulate_command()
{
   return std::make_unique<Simulate>();
}

} // namespace halfpipe::tools
