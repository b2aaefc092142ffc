#include "verify/verify.h"

#include "adreno/runtime/engine.h"
#include "device/fault.h"
#include "interp/engine.h"
#include "verify/suspect.h"
#include "verify/trial.h"

namespace halfpipe::verify {
namespace {

using device::Engine;
using device::Fault;
using pipeline::Fidelity;
using pipeline::Unit;
using Difference = std::optional<std::string>;

/// How many seeds must agree, if so many can be judged.
constexpr unsigned wanted_seeds = 2;

/// The IR as read is taken to be endless after this many instructions in a wave. What is compiled
/// from it gets far more, since one instruction may become many.
constexpr uint64_t source_step_limit = 2'000'000;
constexpr uint64_t compiled_step_limit = 8 * source_step_limit;

/// A fault counts as a difference.
Difference compare_with(const Trial& expected, unsigned seed, Engine& engine, Varyings varyings)
try {
   return first_difference(expected, Trial(expected.declarations, seed, engine), varyings);
} catch (const Fault& fault) {
   return fault.what();
}

std::string broken_rule(const Fault& fault)
{
   return fmt::format("the backend breaks a rule: {}", fault.what());
}

/// Passes may move varyings only where they see both stages.
Varyings varyings_across_passes(const Declarations& declarations)
{
   return declarations.has(Stage::Fragment) ? Varyings::AnySlots : Varyings::SameSlots;
}

/// Runs the IR after each pass, until it first differs.
class Bisector final : public pipeline::Observer {
public:
   Bisector(const Trial& expected, unsigned seed, const interp::Options& options)
      : expected_(expected), seed_(seed), options_(options)
   {
   }

   void after_pass(std::string_view pass, const Unit& unit, bool progress) override
   {
      ++passes_;
      if (!progress || !culprit.empty())
         return;
      // The approximations that the expected values have may be yet to come.
      Unit approximated = unit;
      const std::vector<std::string_view> names = pipeline::schedule(Fidelity::Reference);
      pipeline::run_passes(approximated, std::vector<std::string>(names.begin(), names.end()));
      if (compare_with(expected_, seed_, *interp::make_engine(std::move(approximated), options_),
                       varyings_across_passes(expected_.declarations)))
         culprit = fmt::format("pass {}, {},", passes_, pass);
   }

   std::string culprit;

private:
   const Trial& expected_;
   unsigned seed_;
   interp::Options options_;
   unsigned passes_ = 0;
};

class Judge {
public:
   Judge(const Compiler& compiler, Unit source)
      : compiler_(compiler), declarations_(source),
        final_unit_(optimised(compiler.read(Fidelity::Fast))),
        code_(compiler.generate_code(final_unit_)),
        options_(interp::matching(code_, {.step_limit = compiled_step_limit})),
        source_(interp::make_engine(
           optimised(std::move(source)),
           interp::matching(code_, {.step_limit = source_step_limit, .detect_races = true}))),
        exact_(interp::make_engine(optimised(compiler.read(Fidelity::Exact)), options_)),
        final_(interp::make_engine(final_unit_, options_))
   {
   }

   Judgement run()
   {
      try {
         machine_ =
            runtime::make_engine(code_, {.check_binning = true, .step_limit = compiled_step_limit});
      } catch (const Fault& fault) {
         return {Verdict::Differ, broken_rule(fault)};
      }

      Judgement judgement = {Verdict::NotJudged};
      for (unsigned seed = 0; seed < seed_count && agreeing_seeds_ < wanted_seeds; ++seed) {
         try {
            if (Difference found = try_seed(seed))
               return {Verdict::Differ, std::move(*found)};
            judgement = {Verdict::Agree};
         } catch (const Fault& fault) {
            if (judgement.verdict == Verdict::NotJudged)
               judgement.reason = fault.what();
         }
      }
      return judgement;
   }

private:
   Unit optimised(Unit unit, pipeline::Observer* observer = nullptr) const
   {
      unit.options.validate = true;
      compiler_.run_passes(unit, {.observer = observer});
      return unit;
   }

   /// Throws a Fault if the shader has no defined result for this seed. Inexact rewrites may take
   /// the final IR where the source does not go, so a fault of that IR is no difference either.
   Difference try_seed(unsigned seed)
   {
      const Trial source(declarations_, seed, *source_);
      if (const Difference found =
             compare_with(source, seed, *exact_, varyings_across_passes(declarations_)))
         return fmt::format("{} changes the result: {}", blame_pass(source, seed), *found);

      if (Difference found = try_machine_code(Trial(declarations_, seed, *final_), seed))
         return found;

      agreeing_seeds_ += !source.discarded_all();
      return {};
   }

   Difference try_machine_code(const Trial& expected, unsigned seed)
   {
      Difference found;
      try {
         found =
            first_difference(expected, Trial(declarations_, seed, *machine_), Varyings::SameSlots);
      } catch (const Fault& fault) {
         // That names the instruction at fault, and a suspect could only mislead.
         if (fault.cause == Fault::Cause::IllegalCode)
            return broken_rule(fault);
         found = fault.what();
      }
      if (!found)
         return {};
      return fmt::format("the backend changes the result: {}{}", *found, blame_instruction(seed));
   }

   std::string blame_pass(const Trial& expected, unsigned seed) const
   {
      Bisector bisector(expected, seed, options_);
      optimised(compiler_.read(Fidelity::Exact), &bisector);
      return bisector.culprit.empty() ? "an approximation" : bisector.culprit;
   }

   std::string blame_instruction(unsigned seed) const
   {
      const std::optional<std::string> suspect =
         find_suspect(final_unit_, compiler_.generate_code, options_,
                      [&](Engine& engine) { const Trial trial(declarations_, seed, engine); });
      return suspect ? "; the first suspect is " + *suspect : "";
   }

   const Compiler& compiler_;
   const Declarations declarations_;
   const Unit final_unit_;
   const CompiledPipeline code_;
   const interp::Options options_;

   std::unique_ptr<Engine> source_; ///< The IR as read.
   std::unique_ptr<Engine> exact_;  ///< After the passes, with no inexact rewrite or narrowing.
   std::unique_ptr<Engine> final_;  ///< What the backend was given.
   std::unique_ptr<Engine> machine_;
   unsigned agreeing_seeds_ = 0;
};

} // namespace

Judgement judge(const Compiler& compiler)
{
   return Judge(compiler, compiler.read(Fidelity::Reference)).run();
}

} // namespace halfpipe::verify
