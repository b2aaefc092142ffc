// `halfpipe replay`: compiles many pipelines, and prints shader-db's line for each program.

#include "tools/commands.h"
#include "tools/common/batch.h"
#include "tools/common/compiler_flags.h"
#include "tools/common/console.h"
#include "tools/common/find_files.h"
#include "tools/common/named_input.h"
#include "tools/common/packing.h"
#include "tools/common/pass_times.h"
#include "tools/common/source_flags.h"
#include "tools/common/tally.h"
#include "tools/reports/listings.h"
#include "tools/reports/results.h"
#include "util/error.h"
#include "util/file.h"

#include <ctime>

namespace halfpipe::tools {
namespace {

double thread_cpu_seconds()
{
   timespec now{};
   clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
   return now.tv_sec + now.tv_nsec * 1e-9;
}

const char* name_of(verify::Verdict verdict)
{
   switch (verdict) {
   case verify::Verdict::Agree: return "agree";
   case verify::Verdict::Differ: return "differ";
   case verify::Verdict::NotJudged: break;
   }
   return "not-judged";
}

/// Whether the input is at fault, or the compiler.
const char* verdict_for(const std::exception& error)
{
   const bool is_refusal = dynamic_cast<const Error*>(&error) &&
                           !std::string_view(error.what()).starts_with("internal error");
   return is_refusal ? "refused" : "crashed";
}

class Replay final : public Command, private Batch {
public:
   std::vector<Flag> flags() override
   {
      std::vector<Flag> flags = {
         {.names = "PATH", .target = &paths_, .help = "Files and folders", .required = true},
         {"--link", &link_, "Link stages in GLSL that share a name, such as a.vert and a.frag"},
         {"--listing", &listing_path_, "Write the disassembly of every program", "FILE"},
         {"--results", &results_path_, "Write the verdict of each pipeline as JSON", "FILE"},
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
         find_files(paths_, [&](std::string_view path) { return is_input(path); });
      inputs_ = batch_flags_.shard_of(inputs::group_into_pipelines(
         files, link_ ? inputs::GlslStages::Linked : inputs::GlslStages::Apart));
      if (files.empty())
         fail("found no shader to compile");

      efforts_.resize(batch_flags_.threads(inputs_.size()));
      run_batch(*this, inputs_.size(), efforts_.size());
      if (!listing_path_.empty())
         write_file(listing_path_, listing_);
      if (!results_path_.empty())
         write_file(results_path_, results_.as_json());

      if (failures_)
         print_diagnostic({.message = fmt::format("{} of {} pipelines failed", failures_,
                                                  failures_ + successes_)});
      if (!verify_)
         print_efforts();
      const ExitStatus status = verify_ ? tally_.finish() : ExitStatus::Success;
      return failures_ ? ExitStatus::Failure : status;
   }

private:
   struct Effort {
      double seconds = 0;
      size_t shaders = 0;
   };

   /// Of all the pipelines in one input.
   struct Outcome {
      unsigned thread = 0;
      PassTimes times;
      Effort effort;
      size_t successes = 0;
      std::string warnings;
      std::vector<std::string> failures;
      std::string lines;
      std::string listing;
      std::vector<std::tuple<std::string, verify::Verdict, std::string>> judgements;
      std::vector<std::tuple<std::string, std::string, std::string>> results; ///< For Results::add.

      auto members()
      {
         return std::tie(thread, times.times(), effort, successes, warnings, failures, lines,
                         listing, judgements, results);
      }
   };

   bool is_input(std::string_view path) const
   {
      return inputs::language_of(path) || (source_options_.stage && has_extension(path, ".glsl"));
   }

   std::string work(size_t item, unsigned thread) const override
   {
      Outcome outcome{thread, PassTimes(time_passes_)};
      try {
         replay(inputs_[item], outcome);
      } catch (const std::exception& error) {
         const std::string& name = inputs_[item].name;
         add_failure(name, verdict_for(error), to_diagnostic(error, name), outcome);
      }
      return packed(outcome.members());
   }

   void replay(const inputs::PipelineFiles& files, Outcome& outcome) const
   {
      const std::vector<inputs::SourceFile> sources = read_sources(files.paths, source_options_);
      const auto warn = [&](const Diagnostic& warning) {
         outcome.warnings += to_text(warning, "warning");
      };
      const double start = thread_cpu_seconds();
      const auto pipelines = inputs::pipelines_in(files.name, sources, source_options_, warn);
      outcome.effort.seconds += thread_cpu_seconds() - start;
      for (const inputs::PipelineInput& input : pipelines)
         replay(input, outcome);
   }

   void replay(const inputs::PipelineInput& input, Outcome& outcome) const
   try {
      if (verify_) {
         const verify::Judgement judgement = judge(input.load(), options_);
         outcome.judgements.emplace_back(input.name, judgement.verdict, judgement.reason);
         outcome.results.emplace_back(input.name, name_of(judgement.verdict), judgement.reason);
      } else {
         compile(input, outcome);
         outcome.results.emplace_back(input.name, "compiled", "");
      }
      ++outcome.successes;
   } catch (const std::exception& error) {
      // A module's own source file may be one that the user has never heard of.
      Diagnostic failure = to_diagnostic(error, input.name);
      if (!failure.file.starts_with(input.name))
         failure.message += fmt::format(" (in {})", input.name);
      add_failure(input.name, verdict_for(error), failure, outcome);
      add_unjudged(input.name, outcome);
   }

   static void add_failure(const std::string& name, const char* verdict, const Diagnostic& failure,
                           Outcome& outcome)
   {
      outcome.failures.push_back(to_text(failure));
      outcome.results.emplace_back(name, verdict, failure.message);
   }

   void add_unjudged(const std::string& name, Outcome& outcome) const
   {
      if (verify_)
         outcome.judgements.emplace_back(name, verify::Verdict::NotJudged, "it does not compile");
   }

   void compile(const inputs::PipelineInput& input, Outcome& outcome) const
   {
      const double start = thread_cpu_seconds();
      const CompiledPipeline compiled = outcome.times.compile(input, options_);
      outcome.effort.seconds += thread_cpu_seconds() - start;
      outcome.effort.shaders += compiled.programs.size();

      outcome.lines += shader_db_lines(input.name, compiled);
      if (!listing_path_.empty())
         outcome.listing += listings(input.name, compiled);
   }

   void deliver(size_t, std::string_view result) override
   {
      Outcome outcome;
      unpack_into(outcome.members(), result);
      show(outcome);
   }

   void deliver_crash(size_t item, const std::string& message) override
   {
      Outcome outcome;
      const std::string& name = inputs_[item].name;
      add_failure(name, "crashed", {.file = name, .message = message}, outcome);
      add_unjudged(name, outcome);
      show(outcome);
   }

   void show(const Outcome& outcome)
   {
      efforts_[outcome.thread].seconds += outcome.effort.seconds;
      efforts_[outcome.thread].shaders += outcome.effort.shaders;
      times_.add(outcome.times);
      successes_ += outcome.successes;
      failures_ += outcome.failures.size();
      std::fputs(outcome.warnings.c_str(), stderr);
      for (const std::string& failure : outcome.failures)
         std::fputs(failure.c_str(), stderr);
      print(outcome.lines);
      for (const auto& [name, verdict, reason] : outcome.judgements)
         tally_.add(name, {verdict, reason});
      for (const auto& [name, verdict, reason] : outcome.results)
         results_.add(name, verdict, reason);
      listing_ += outcome.listing;
   }

   void print_efforts() const
   {
      for (size_t thread = 0; thread < efforts_.size(); ++thread) {
         print(fmt::format("Thread {} took {:.6f} seconds and compiled {} shaders\n", thread,
                           efforts_[thread].seconds, efforts_[thread].shaders));
      }
      if (time_passes_)
         fmt::print(stderr, "{}", times_.table());
   }

   std::vector<std::string> paths_;
   std::string listing_path_;
   std::string results_path_;
   bool link_ = false;
   bool verify_ = false;
   bool time_passes_ = false;
   BatchFlags batch_flags_;
   SourceFlags source_flags_;
   CompilerFlags compiler_flags_;

   Options options_;
   inputs::SourceOptions source_options_;
   std::string listing_;
   std::vector<inputs::PipelineFiles> inputs_;
   std::vector<Effort> efforts_;
   PassTimes times_;
   Tally tally_;
   Results results_;
   size_t successes_ = 0;
   size_t failures_ = 0;
};

} // namespace

std::unique_ptr<Command> make_replay_command()
{
   return std::make_unique<Replay>();
}

} // namespace halfpipe::tools
