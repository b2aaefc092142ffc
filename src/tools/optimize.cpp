// `halfpipe optimize`: writes optimised SPIR-V for a file, or for each in a folder.

#include "compiler/spirv/reflect.h"
#include "inputs/specialize.h"
#include "tools/commands.h"
#include "tools/common/batch.h"
#include "tools/common/compiler_flags.h"
#include "tools/common/console.h"
#include "tools/common/find_files.h"
#include "tools/common/named_input.h"
#include "tools/common/packing.h"
#include "tools/common/source_flags.h"
#include "tools/reports/optimize_text.h"
#include "util/file.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

namespace halfpipe::tools {
namespace {

namespace fs = std::filesystem;

struct Job {
   std::string input;
   std::string output;
};

bool is_shader(std::string_view path)
{
   const std::optional<inputs::Language> language = inputs::language_of(path);
   return language && (inputs::is_spirv(*language) || language == inputs::Language::Glsl);
}

bool is_binary(std::string_view path)
{
   return inputs::language_of(path) == inputs::Language::SpirvBinary;
}

/// A module keeps its name. a.frag becomes a.frag.spv, and a.spvasm becomes a.spv.
fs::path output_name(fs::path name)
{
   if (is_binary(name.native()))
      return name;
   return inputs::language_of(name.native()) == inputs::Language::Glsl
             ? name += ".spv"
             : name.replace_extension(".spv");
}

bool lies_within(const fs::path& path, const fs::path& folder)
{
   const fs::path relative = fs::relative(path, folder);
   return !relative.empty() && *relative.begin() != "..";
}

/// Where a folder has both a source and its module, the module is taken: it was built with the
/// application's own flags.
std::vector<Job> jobs_in_folder(const std::string& in, const std::string& out)
{
   if (fs::exists(out) && !fs::is_directory(out))
      throw UsageError(fmt::format("{} is a folder, so {} must be one too", in, out));
   const bool has_old_results = lies_within(out, in) && !lies_within(in, out);
   std::map<std::string, std::string> inputs_by_output;
   for (const std::string& path : find_files({&in, 1}, is_shader)) {
      if (has_old_results && lies_within(path, out))
         continue;
      std::string& input =
         inputs_by_output[out / output_name(fs::path(path).lexically_relative(in))];
      if (!is_binary(input))
         input = path;
   }
   if (inputs_by_output.empty())
      throw Error("found no shader to optimise", in);
   std::vector<Job> jobs;
   jobs.reserve(inputs_by_output.size());
   for (const auto& [output, input] : inputs_by_output)
      jobs.push_back({input, output});
   return jobs;
}

class Optimize final : public Command, private Batch {
public:
   std::vector<Flag> flags() override
   {
      std::vector<Flag> flags = {
         {.names = "IN",
          .target = &in_,
          .help = "SPIR-V or Vulkan's GLSL, or a folder of them",
          .required = true},
         {.names = "-o,--output",
          .target = &out_,
          .help = "The file or the folder to write",
          .value_name = "OUT",
          .required = true},
         {"--float16", &options_.float16, "Write 16-bit types in place of RelaxedPrecision"},
         {"--freeze", &options_.freeze, "Fix each specialization constant at its default"},
         {"--keep-lines", &options_.keep_lines, "Keep the source's text and lines"},
         {"--validate", &options_.validate, "Check the IR after each pass"},
         {"-q,--quiet", &quiet_, "Print only errors, and so compute no cost"},
         gpu_flag_.flag("whose cost is printed"),
      };
      source_flags_.add_module_flags_to(flags);
      batch_flags_.add_to(flags);
      return flags;
   }

   ExitStatus run() override
   {
      gpu_ = gpu_flag_.gpu();
      source_options_ = source_flags_.options();
      is_folder_ = fs::is_directory(in_);
      if (!is_folder_ && fs::is_directory(out_))
         throw UsageError(fmt::format("{} is a folder, but {} is not", out_, in_));
      jobs_ = batch_flags_.shard_of(is_folder_ ? jobs_in_folder(in_, out_)
                                               : std::vector<Job>{{in_, out_}});
      run_batch(*this, jobs_.size(), batch_flags_.threads(jobs_.size()));

      for (const inputs::SpecValue& value : source_options_.specialization) {
         if (is_folder_ && !constants_set_.contains(value.id))
            print_warning({.message = fmt::format("no module has the constant {}", value.id)});
      }
      if (failures_ && is_folder_)
         print_diagnostic({.message = fmt::format("{} of {} files failed, and were not written",
                                                  failures_, jobs_.size())});
      return failures_ ? ExitStatus::Failure : ExitStatus::Success;
   }

private:
   struct Outcome {
      std::vector<uint32_t> spirv; ///< Empty if it failed.
      std::vector<SpecConstant> constants_set;
      std::string report;
      std::string diagnostics;

      auto members() { return std::tie(spirv, constants_set, report, diagnostics); }
   };

   /// In a folder, each module takes those of the values that it has constants for.
   std::vector<SpecConstant> specialization_of(std::span<const uint32_t> module) const
   {
      std::vector<inputs::SpecValue> values = source_options_.specialization;
      std::erase_if(values, [&](const inputs::SpecValue& value) {
         return is_folder_ && !spirv::spec_constant_type(module, value.id);
      });
      StageSource stage{.spirv = module};
      inputs::specialize({&stage, 1}, values);
      return stage.specialization;
   }

   void optimize(const Job& job, Outcome& outcome) const
   {
      const std::vector<uint32_t> module = inputs::vulkan_module_of(
         read_sources({&job.input, 1}, source_options_).front(), source_options_,
         [&](const Diagnostic& warning) { outcome.diagnostics += to_text(warning, "warning"); });
      OptimizeOptions options = options_;
      options.specialization = outcome.constants_set = specialization_of(module);
      OptimizedModule result = pipeline::optimize_module(module, options);
      if (!quiet_)
         outcome.report = optimize_report(input_name(job.input), module, options, result, gpu_);
      outcome.spirv = std::move(result.spirv);
   }

   std::string work(size_t item, unsigned) const override
   {
      Outcome outcome;
      try {
         optimize(jobs_[item], outcome);
      } catch (const std::exception& error) {
         const std::string name = input_name(jobs_[item].input);
         Diagnostic failure = to_diagnostic(error, name);
         if (failure.file != name) // A module's own source, or an included file.
            failure.message += fmt::format(" (in {})", name);
         outcome.diagnostics += to_text(failure);
      }
      return packed(outcome.members());
   }

   void deliver(size_t item, std::string_view result) override
   {
      Outcome outcome;
      unpack_into(outcome.members(), result);
      std::fputs(outcome.diagnostics.c_str(), stderr);
      for (const SpecConstant& constant : outcome.constants_set)
         constants_set_.insert(constant.id);
      if (!outcome.spirv.empty() && save(jobs_[item].output, outcome.spirv))
         print(outcome.report);
      else
         ++failures_;
   }

   void deliver_crash(size_t item, const std::string& message) override
   {
      print_diagnostic({.file = jobs_[item].input, .message = message});
      ++failures_;
   }

   bool save(const std::string& path, std::span<const uint32_t> words) const
   try {
      if (is_folder_)
         fs::create_directories(fs::path(path).parent_path());
      write_file(path, {reinterpret_cast<const char*>(words.data()), words.size_bytes()});
      return true;
   } catch (const std::exception& error) {
      print_diagnostic(to_diagnostic(error, path));
      return false;
   }

   std::string in_;
   std::string out_;
   OptimizeOptions options_;
   bool quiet_ = false;
   GpuFlag gpu_flag_;
   SourceFlags source_flags_;
   BatchFlags batch_flags_;

   Gpu gpu_{};
   inputs::SourceOptions source_options_;
   bool is_folder_ = false;
   std::vector<Job> jobs_;
   std::set<uint32_t> constants_set_;
   size_t failures_ = 0;
};

} // namespace

std::unique_ptr<Command> make_optimize_command()
{
   return std::make_unique<Optimize>();
}

} // namespace halfpipe::tools
