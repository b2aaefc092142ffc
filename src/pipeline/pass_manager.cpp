// Runs passes, and does the book-keeping that they are spared: checks, skipping and timing.

#include "compiler/nir/validate.h"
#include "pipeline/passes.h"
#include "pipeline/prerequisites.h"
#include "util/bits.h"
#include "util/error.h"

#include <algorithm>
#include <chrono>

namespace halfpipe::pipeline {
namespace {

/// The order of the table is known to be right, so a compile does not pay for checking it.
enum class Order : uint8_t { OfTable, Unknown };

class PassManager {
public:
   PassManager(Unit& unit, const Controls& controls)
      : unit_(unit), controls_(controls), ran_since_change_(unit.shaders.size())
   {
   }

   void run(std::span<const Pass> passes, Order order)
   {
      for (const Pass& pass : passes.first(std::min(passes.size(), controls_.stop_after))) {
         if (order == Order::Unknown || unit_.options.validate) {
            for (const nir::Shader& shader : unit_.shaders)
               check_prerequisites(pass.name, shader);
         }
         const uint32_t changed = controls_.times ? run_timed(pass) : run_stages(pass);
         if (unit_.options.validate)
            for_each_bit(changed, [&](unsigned stage) { validate(pass, unit_.shaders[stage]); });
         if (controls_.observer)
            controls_.observer->after_pass(pass.name, unit_, changed != 0);
      }
   }

private:
   /// Returns a bit for each stage that changed.
   uint32_t run_stages(const Pass& pass)
   {
      const bool all_changed = pass.on_unit && pass.on_unit(unit_);
      uint32_t changed = 0;
      for (unsigned stage = 0; stage < unit_.shaders.size(); ++stage) {
         auto& ran = ran_since_change_[stage];
         if (pass.only_if_changed && ran.contains(pass.name))
            continue;
         if (pass.on_unit ? all_changed : run_stage(pass, unit_.shaders[stage])) {
            changed |= 1U << stage;
            ran.clear();
         }
         ran.push_back(pass.name);
      }
      return changed;
   }

   bool run_stage(const Pass& pass, nir::Shader& shader)
   {
      return pass.on_shader ? pass.on_shader(shader) : pass.on_shader_of_unit(shader, unit_);
   }

   uint32_t run_timed(const Pass& pass)
   {
      const auto start = std::chrono::steady_clock::now();
      const uint32_t changed = run_stages(pass);
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

      std::vector<PassTime>& times = *controls_.times;
      const auto entry = std::ranges::find(times, pass.name, &PassTime::pass);
      (entry != times.end() ? *entry : times.emplace_back(PassTime{pass.name})).seconds +=
         elapsed.count();
      return changed;
   }

   static void validate(const Pass& pass, const nir::Shader& shader)
   {
      try {
         nir::validate(shader);
      } catch (const Error& error) {
         fail("internal error: the IR is invalid after {}: {}", pass.name, error.what());
      }
   }

   Unit& unit_;
   const Controls& controls_;
   std::vector<SmallVector<std::string_view, 16>> ran_since_change_;
};

/// Every pass, once.
std::vector<Pass> distinct_passes()
{
   std::vector<Pass> passes;
   for (const Pass& pass : pass_table(Fidelity::Fast)) {
      if (std::ranges::find(passes, pass.name, &Pass::name) == passes.end())
         passes.emplace_back(pass).only_if_changed = false;
   }
   return passes;
}

std::vector<std::string_view> names_of(std::span<const Pass> passes)
{
   std::vector<std::string_view> names;
   for (const Pass& pass : passes)
      names.push_back(pass.name);
   return names;
}

} // namespace

std::vector<std::string_view> schedule(Fidelity fidelity)
{
   return names_of(pass_table(fidelity));
}

std::vector<std::string_view> pass_names()
{
   return names_of(distinct_passes());
}

void run_passes(Unit& unit, const Controls& controls)
{
   PassManager(unit, controls).run(pass_table(unit.fidelity), Order::OfTable);
}

void run_passes(Unit& unit, std::span<const std::string> names, const Controls& controls)
{
   const std::vector<Pass> known = distinct_passes();
   std::vector<Pass> passes;
   for (const std::string& name : names) {
      const auto pass = std::ranges::find(known, name, &Pass::name);
      if (pass == known.end())
         fail("there is no pass named '{}'", name);
      passes.push_back(*pass);
   }
   PassManager(unit, controls).run(passes, Order::Unknown);
}

} // namespace halfpipe::pipeline
