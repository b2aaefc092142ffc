#include "tools/common/compiler_flags.h"

#include "adreno/isa/gpu.h"
#include "util/format.h"

#include <algorithm>

namespace halfpipe::tools {
namespace {

std::string stress_names()
{
   std::string names;
   for (const StressSwitch& stress : stress_switches)
      names += fmt::format("{}{}", names.empty() ? "" : ", ", stress.name);
   return names;
}

} // namespace

Flag GpuFlag::flag(const std::string& purpose)
{
   std::string names;
   for (const std::string& name : isa::gpu_names())
      names += fmt::format("{}{}", names.empty() ? "" : ", ", name);
   return {"--gpu", &name_, fmt::format("The GPU {}: {}; {} by default", purpose, names, name_),
           "NAME"};
}

Gpu GpuFlag::gpu() const
{
   if (const std::optional<Gpu> gpu = isa::gpu_named(name_))
      return *gpu;
   throw UsageError("--gpu: " + isa::unknown_gpu_message(name_));
}

void CompilerFlags::add_to(std::vector<Flag>& flags)
{
   flags.insert(
      flags.end(),
      {
         gpu_.flag("to compile for"),
         {"--no-16bit", &no_16bit_, "Run mediump operations in 32 bits"},
         {"--preserve-mediump", &preserve_mediump_,
          "Keep conversions that may narrow apart from those that must"},
         {"--validate", &validate_, "Check the IR after each pass, and the register allocation"},
         {"--stress", &stress_, "Force a rare path of the compiler: " + stress_names(), "NAME"},
      });
}

Options CompilerFlags::options() const
{
   Options options = {.gpu = gpu_.gpu(),
                      .mediump_16bit_alu = !no_16bit_,
                      .preserve_mediump = preserve_mediump_,
                      .validate = validate_};
   for (std::string name : stress_) {
      std::ranges::replace(name, '_', '-'); // As the API spells it.
      const auto* found = std::ranges::find(stress_switches, name, &StressSwitch::name);
      if (found == std::end(stress_switches))
         throw UsageError(fmt::format("--stress: '{}' is none of {}", name, stress_names()));
      options.stress.*found->field = true;
   }
   return options;
}

} // namespace halfpipe::tools
