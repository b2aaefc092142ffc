// `halfpipe run`: executes test scripts, and says which pass.

#include "execution/scripts/run.h"
#include "execution/scripts/known_failures.h"
#include "tools/commands.h"
#include "tools/common/batch.h"
#include "tools/common/compiler_flags.h"
#include "tools/common/console.h"
#include "tools/common/find_files.h"
#include "tools/common/packing.h"
#include "tools/common/source_flags.h"
#include "tools/reports/results.h"
#include "util/error.h"
#include "util/file.h"

#include <algorithm>

namespace halfpipe::tools {
namespace {

using scripts::Verdict;

const char* name_of(Verdict verdict)
{
   switch (verdict) {
   case Verdict::Pass: return "pass";
   case Verdict::Fail: return "fail";
   case Verdict::Skip: break;
   }
   return "skip";
}

class Run final : public Command, private Batch {
public:
   std::vector<Flag> flags() override
   {
      std::vector<Flag> flags = {
         {.names = "PATH",
          .target = &paths_,
          .help = "Test scripts, or folders of them",
          .required = true},
         {"--engine",
          &engine_,
          "Run the machine code in the simulator, or the IR in the interpreter",
          "ENGINE",
          {"sim", "ir"}},
         {"--png", &png_, "Save the picture that the one test draws", "FILE"},
         {"--step-limit", &step_limit_,
          "Fail a test once a wave has executed this many instructions, or 'none'", "N"},
         {"--bisect", &bisect_, "Name the first pass after which a test fails"},
         {"--known-failures", &known_failures_path_,
          "Succeed only if exactly the tests listed here do not pass", "FILE"},
         {"--results", &results_path_, "Write the verdict of each test as JSON", "FILE"},
         {"--cl-std", &opencl_version_,
          "The version of OpenCL C, where a test names none; CL1.2 by default", "VERSION"},
         round_trip_.flag(),
      };
      batch_flags_.add_to(flags);
      compiler_flags_.add_to(flags);
      return flags;
   }

   ExitStatus run() override
   {
      options_.engine.kind =
         engine_ == "ir" ? scripts::EngineKind::Interpreter : scripts::EngineKind::Simulator;
      options_.engine.compiler = compiler_flags_.options();
      options_.engine.compiler.validate = true;
      options_.engine.round_trip = round_trip_.round_trip();
      options_.engine.step_limit = step_limit();
      options_.picture = !png_.empty();
      options_.opencl_version = opencl_version(opencl_version_);
      find_tests();

      outcomes_.resize(tests_.size());
      run_batch(*this, tests_.size(), batch_flags_.threads(tests_.size()));
      print(fmt::format("{} passed, {} failed, {} skipped\n", count(Verdict::Pass),
                        count(Verdict::Fail), count(Verdict::Skip)));
      if (!results_path_.empty())
         write_file(results_path_, results_.as_json());
      if (options_.picture)
         save_picture();

      for (const std::string& complaint : complaints_)
         print_diagnostic({.message = complaint});
      const bool good = known_failures_ ? complaints_.empty() : count(Verdict::Fail) == 0;
      return good ? ExitStatus::Success : ExitStatus::Failure;
   }

private:
   uint64_t step_limit() const
   {
      if (const std::optional<uint64_t> steps = device::parse_step_limit(step_limit_))
         return *steps;
      throw UsageError(
         fmt::format("--step-limit: '{}' is neither a number above 0 nor 'none'", step_limit_));
   }

   void find_tests()
   {
      tests_ = find_files(paths_, scripts::is_script);
      if (tests_.empty())
         fail("found no test in {}", paths_.size() == 1 ? paths_[0] : "the folders given");
      if (!known_failures_path_.empty()) {
         known_failures_.emplace(read_text_file(known_failures_path_), known_failures_path_);
         complaints_ = known_failures_->stale(tests_);
      }
      tests_ = batch_flags_.shard_of(std::move(tests_));
      if (options_.picture && tests_.size() != 1)
         throw UsageError(fmt::format("--png takes one test, not {}", tests_.size()));
   }

   static auto members(scripts::Outcome& outcome)
   {
      device::Picture& picture = outcome.picture;
      return std::tie(outcome.verdict, outcome.reason, picture.width, picture.height, picture.rgba);
   }

   std::string work(size_t item, unsigned) const override
   {
      scripts::Outcome outcome;
      try {
         outcome = scripts::run_script(tests_[item], options_);
         if (bisect_ && outcome.verdict == Verdict::Fail)
            outcome.reason += "; " + scripts::bisect(tests_[item], options_);
      } catch (const std::exception& error) {
         outcome = {Verdict::Fail, to_diagnostic(error).message};
      }
      std::ranges::replace(outcome.reason, '\n', ' ');
      return packed(members(outcome));
   }

   void deliver(size_t item, std::string_view result) override
   {
      unpack_into(members(outcomes_[item]), result);
      show(tests_[item], outcomes_[item]);
   }

   void deliver_crash(size_t item, const std::string& message) override
   {
      outcomes_[item] = {Verdict::Fail, message};
      show(tests_[item], outcomes_[item]);
   }

   void show(const std::string& path, const scripts::Outcome& outcome)
   {
      if (outcome.verdict == Verdict::Pass)
         print(fmt::format("pass {}\n", path));
      else
         print(fmt::format("{} {}: {}\n", name_of(outcome.verdict), path, outcome.reason));
      results_.add(path, name_of(outcome.verdict), outcome.reason);
      if (!known_failures_)
         return;
      if (std::optional<std::string> complaint = known_failures_->judge(path, outcome.verdict))
         complaints_.push_back(std::move(*complaint));
   }

   size_t count(Verdict verdict) const
   {
      return std::ranges::count(outcomes_, verdict, &scripts::Outcome::verdict);
   }

   void save_picture() const
   {
      if (outcomes_[0].picture.rgba.empty())
         throw Error("the test drew no picture", tests_[0]);
      write_file(png_, device::encode_png(outcomes_[0].picture));
   }

   std::vector<std::string> paths_;
   std::string engine_ = "sim";
   std::string png_;
   std::string step_limit_ = std::to_string(device::default_step_limit);
   bool bisect_ = false;
   std::string known_failures_path_;
   std::string results_path_;
   std::string opencl_version_;
   RoundTripFlag round_trip_;
   BatchFlags batch_flags_;
   CompilerFlags compiler_flags_;

   scripts::RunOptions options_;
   std::optional<scripts::KnownFailures> known_failures_;
   std::vector<std::string> tests_;
   std::vector<scripts::Outcome> outcomes_;
   Results results_;
   std::vector<std::string> complaints_; ///< About the list of known failures.
};

} // namespace

std::unique_ptr<Command> make_run_command()
{
   return std::make_unique<Run>();
}

} // namespace halfpipe::tools
