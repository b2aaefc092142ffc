#include "execution/scripts/run.h"

#include "execution/device/fault.h"
#include "execution/scripts/launch_file.h"
#include "util/error.h"
#include "util/file.h"

#include <algorithm>

namespace halfpipe::scripts {
namespace {

class LaunchTest : public Test {
public:
   LaunchTest(LaunchFile file, const EngineOptions& options)
      : file_(std::move(file)), gpu_(options.compiler.gpu), step_limit_(options.step_limit)
   {
   }
   void run() override { run_launch_file(file_, gpu_, step_limit_); }

private:
   LaunchFile file_;
   Gpu gpu_;
   uint64_t step_limit_;
};

std::unique_ptr<Test> load_launch_file(std::string_view text, const std::string&,
                                       const RunOptions& options)
{
   if (options.engine.kind != EngineKind::Simulator)
      unsupported("a launch file holds machine code, which only the simulator runs");
   return std::make_unique<LaunchTest>(parse_launch_file(text), options.engine);
}

struct Language {
   std::string_view extension;
   std::unique_ptr<Test> (*load)(std::string_view text, const std::string& path, const RunOptions&);
};

constexpr Language languages[] = {
   {".amber", load_amber},
   {".cl", load_opencl_test},
   {".json", load_launch_file},
   {".shader_test", load_shader_test},
};

std::unique_ptr<Test> load(const std::string& path, const RunOptions& options)
{
   const std::string text = read_text_file(path);
   std::string known;
   for (const Language& language : languages) {
      if (has_extension(path, language.extension))
         return language.load(text, path, options);
      known += fmt::format("{}{}", known.empty() ? "" : ", ", language.extension);
   }
   fail("not a test: its name must end in one of {}", known);
}

/// The script's own name is left out, since the caller prints it before the reason.
std::string describe(const Error& error, const std::string& path)
{
   if (error.file.empty() || error.file == path)
      return error.line ? fmt::format("line {}: {}", error.line, error.what()) : error.what();
   if (error.line)
      return fmt::format("{}:{}: {}", error.file, error.line, error.what());
   return fmt::format("{}: {}", error.file, error.what());
}

} // namespace

bool is_script(std::string_view path)
{
   try {
      if (has_extension(path, ".json"))
         return is_launch_file(read_file(std::string(path)));
   } catch (const Error&) {
      return true; // Running it says why it cannot be read.
   }
   return std::ranges::any_of(
      languages, [&](const Language& language) { return has_extension(path, language.extension); });
}

Outcome run_script(const std::string& path, const RunOptions& options)
{
   Outcome outcome;
   std::unique_ptr<Test> test;
   try {
      test = load(path, options);
      test->run();
   } catch (const Unsupported& error) {
      outcome = {Verdict::Skip, describe(error, path)};
   } catch (const device::Fault& fault) {
      outcome = {Verdict::Fail, describe(fault, path)};
      if (fault.cause == device::Fault::Cause::Endless)
         outcome.reason += " (see --step-limit)";
   } catch (const Error& error) {
      outcome = {Verdict::Fail, describe(error, path)};
   }
   if (test && options.picture)
      outcome.picture = take_picture(test->picture(), test->first_row_is_bottom());
   return outcome;
}

// A fault can hide again after a later pass, so this tries each in turn rather than halving.
std::string bisect(const std::string& path, const RunOptions& options)
{
   const std::vector<std::string> passes = pass_names();
   RunOptions step{.engine = options.engine, .memory_limit = options.memory_limit};
   step.engine.kind = EngineKind::Interpreter;
   for (unsigned count = 0; count <= passes.size(); ++count) {
      step.engine.passes = count;
      const Outcome outcome = run_script(path, step);
      if (outcome.verdict == Verdict::Pass)
         continue;
      if (outcome.verdict == Verdict::Skip)
         return "it cannot be bisected: " + outcome.reason;
      if (count == 0)
         return "it fails before any pass";
      return fmt::format("it first fails after pass {}, {}", count, passes[count - 1]);
   }
   return "it passes after every pass, so the fault comes after the IR";
}

} // namespace halfpipe::scripts
