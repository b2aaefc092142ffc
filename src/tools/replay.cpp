// `halfpipe replay`: compiles many pipelines, and prints shader-db's line for each program.

#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/compile_files.h"
#include "tools/compiler_flags.h"
#include "tools/console.h"
#include "tools/find_files.h"
#include "tools/pass_times.h"
#include "tools/tally.h"
#include "util/error.h"
#include "util/file.h"

#include <ctime>
#include <utility>

namespace halfpipe::tools {
namespace {

double thread_cpu_seconds()
{
   timespec now{};
   clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
   return now.tv_sec + now.tv_nsec * 1e-9;
}

class Replay final : public Command, private Batch {
public:
   std::vector<Flag> flags() override
   {
      std::vector<Flag> flags = {
         {.names = "PATH", .target = &paths_, .help = "Files and folders", .required = true},
         {"--listing", &listing_path_, "Write the disassembly of every program", "FILE"},
         {"--verify", &verify_, "Instead, run each on seeded inputs before and after each step"},
         {"--time-passes", &time_passes_, "Print what each pass costs, on standard error"},
      };
      batch_flags_.add_to(flags);
      source_flags_.add_to(flags);
      compiler_flags_.add_to(flags);
      return flags;
   }

   ExitStatus run() override
   {
      options_ = compiler_flags_.options();
      source_options_ = source_flags_.options();
      if (verify_ && (time_passes_ || !listing_path_.empty()))
         throw UsageError("--verify goes with neither --listing nor --time-passes");
      const std::vector<std::string> files =
         find_files(paths_, [](std::string_view path) { return language_of(path).has_value(); });
      inputs_ = batch_flags_.shard_of(group_into_pipelines(files));
      if (files.empty())
         fail("found no shader to compile");

      outcomes_.resize(inputs_.size());
      efforts_.assign(batch_flags_.threads(inputs_.size()), {.times = PassTimes(time_passes_)});
      run_batch(*this, inputs_.size(), efforts_.size());
      if (!listing_path_.empty())
         write_file(listing_path_, listing_);

      if (failures_)
         print_diagnostic({.message = fmt::format("{} of {} pipelines failed", failures_,
                                                  failures_ + successes_)});
      if (!verify_)
         print_efforts();
      const ExitStatus status = verify_ ? tally_.finish() : ExitStatus::Success;
      return failures_ ? ExitStatus::Failure : status;
   }

private:
   /// Of all the pipelines in one input.
   struct Outcome {
      size_t successes = 0;
      std::vector<Diagnostic> failures;
      std::string lines;
      std::string listing;
      std::vector<std::pair<std::string, verify::Judgement>> judgements;
   };

   struct Effort {
      double seconds = 0;
      size_t shaders = 0;
      PassTimes times;
   };

   void work(size_t item, unsigned thread) override
   try {
      const PipelineFiles& files = inputs_[item];
      const std::vector<SourceFile> sources = read_sources(files.paths, source_options_);
      const double start = thread_cpu_seconds();
      const std::vector<PipelineInput> inputs = pipelines_in(files.name, sources, source_options_);
      efforts_[thread].seconds += thread_cpu_seconds() - start;
      for (const PipelineInput& input : inputs)
         replay(input, outcomes_[item], efforts_[thread]);
   } catch (const Error& error) {
      outcomes_[item].failures.push_back(to_diagnostic(error, inputs_[item].name));
   }

   void replay(const PipelineInput& input, Outcome& outcome, Effort& effort) const
   try {
      if (verify_)
         outcome.judgements.emplace_back(input.name, judge(input.load(), options_));
      else
         compile(input, outcome, effort);
      ++outcome.successes;
   } catch (const std::exception& error) {
      // A module's own source file may be one that the user has never heard of.
      Diagnostic& failure = outcome.failures.emplace_back(to_diagnostic(error, input.name));
      if (!failure.file.starts_with(input.name))
         failure.message += fmt::format(" (in {})", input.name);
      if (verify_)
         outcome.judgements.push_back(
            {input.name, {verify::Verdict::NotJudged, "it does not compile"}});
   }

   void compile(const PipelineInput& input, Outcome& outcome, Effort& effort) const
   {
      const double start = thread_cpu_seconds();
      const CompiledPipeline compiled = effort.times.compile(input, options_);
      effort.seconds += thread_cpu_seconds() - start;
      effort.shaders += compiled.programs.size();

      outcome.lines += shader_db_lines(input.name, compiled);
      if (!listing_path_.empty())
         outcome.listing += listings(input.name, compiled);
   }

   void print_efforts() const
   {
      PassTimes times;
      for (size_t thread = 0; thread < efforts_.size(); ++thread) {
         const Effort& effort = efforts_[thread];
         print(fmt::format("Thread {} took {:.6f} seconds and compiled {} shaders\n", thread,
                           effort.seconds, effort.shaders));
         times.add(effort.times);
      }
      if (time_passes_)
         fmt::print(stderr, "{}", times.table());
   }

   void deliver(size_t item) override
   {
      const Outcome outcome = std::exchange(outcomes_[item], {});
      successes_ += outcome.successes;
      failures_ += outcome.failures.size();
      for (const Diagnostic& diagnostic : outcome.failures)
         print_diagnostic(diagnostic);
      print(outcome.lines);
      for (const auto& [name, judgement] : outcome.judgements)
         tally_.add(name, judgement);
      listing_ += outcome.listing;
   }

   std::vector<std::string> paths_;
   std::string listing_path_;
   bool verify_ = false;
   bool time_passes_ = false;
   BatchFlags batch_flags_;
   SourceFlags source_flags_;
   CompilerFlags compiler_flags_;

   Options options_;
   SourceOptions source_options_;
   std::string listing_;
   std::vector<PipelineFiles> inputs_;
   std::vector<Outcome> outcomes_;
   std::vector<Effort> efforts_;
   Tally tally_;
   size_t successes_ = 0;
   size_t failures_ = 0;
};

} // namespace

std::unique_ptr<Command> make_replay_command()
{
   return std::make_unique<Replay>();
}

} // namespace halfpipe::tools
