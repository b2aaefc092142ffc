// Compiles SPIR-V pipelines with a Vulkan driver, and prints the CPU time that each took and the
// driver's statistics. docs/measuring.md describes the flags and the output.
//
// What is timed is this thread's CPU time in vkCreateShaderModule and vkCreate*Pipelines. Reading
// files, reflection, layouts and render passes are outside it.
//
// Pipelines are compiled in a child process, so a driver that dies costs one pipeline only.

#include "executables.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <numeric>
#include <span>
#include <string_view>

namespace vk_compile {
namespace {

namespace fs = std::filesystem;

struct Options {
   int runs = 3;
   bool stats = true;
   fs::path root;
   std::string listings;
   std::vector<fs::path> paths;
};

double thread_microseconds()
{
   timespec t;
   clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
   return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}

/// Lives in memory that the parent and the child share, which starts as zeros.
struct Outcome {
   enum { Pending, Started, Failed, Done } state;
   double first, best; ///< Microseconds.
};

void run_pipeline(const Device& device, const PipelineFiles& source, const Options& options,
                  Outcome& outcome)
{
   const PreparedPipeline prepared(device, source);
   for (int run = 0; run < options.runs; ++run) {
      Cleanup scope;
      const double start = thread_microseconds();
      prepared.compile(0, scope);
      const double elapsed = thread_microseconds() - start;
      if (run == 0)
         outcome.first = outcome.best = elapsed;
      outcome.best = std::min(outcome.best, elapsed);
   }
   if (options.stats && device.has_statistics)
      report_executables(device.handle, prepared, source.name, options.listings);
   if (options.runs > 0)
      std::printf("time\t%s\t%.1f\t%.1f\n", source.name.c_str(), outcome.best, outcome.first);
}

void run_pending(const std::vector<PipelineFiles>& sources, const Options& options,
                 std::span<Outcome> outcomes)
{
   const Device device = open_device();
   if (outcomes[0].state == Outcome::Pending)
      std::printf("# device: %s\n", device.properties.deviceName);
   for (size_t i = 0; i < sources.size(); ++i) {
      if (outcomes[i].state != Outcome::Pending)
         continue;
      std::fflush(stdout);
      outcomes[i].state = Outcome::Started;
      try {
         run_pipeline(device, sources[i], options, outcomes[i]);
         outcomes[i].state = Outcome::Done;
      } catch (const std::exception& e) {
         std::printf("failed\t%s\t%s\n", sources[i].name.c_str(), e.what());
         outcomes[i].state = Outcome::Failed;
      }
   }
}

void run_all(const std::vector<PipelineFiles>& sources, const Options& options,
             std::span<Outcome> outcomes)
{
   while (outcomes.back().state == Outcome::Pending) {
      std::fflush(stdout);
      const pid_t child = fork();
      if (child < 0)
         throw std::runtime_error("cannot fork");
      if (child == 0) {
         run_pending(sources, options, outcomes);
         std::fflush(stdout);
         _exit(0);
      }
      int status = 0;
      waitpid(child, &status, 0);
      auto fatal = std::ranges::find(outcomes, Outcome::Started, &Outcome::state);
      if (fatal != outcomes.end()) {
         std::printf("failed\t%s\tthe driver died (wait status %d)\n",
                     sources[fatal - outcomes.begin()].name.c_str(), status);
         fatal->state = Outcome::Failed;
      } else if (status != 0) {
         throw std::runtime_error("the driver could not be used");
      }
   }
}

int summarize(std::span<const Outcome> outcomes, const Options& options)
{
   std::vector<double> best;
   double first = 0;
   for (const Outcome& o : outcomes) {
      if (o.state != Outcome::Done)
         continue;
      best.push_back(o.best);
      first += o.first;
   }
   const size_t failed = outcomes.size() - best.size();
   std::printf("# %zu pipelines compiled, %zu failed\n", best.size(), failed);
   if (options.runs > 0 && !best.empty()) {
      std::ranges::sort(best);
      const double total = std::accumulate(best.begin(), best.end(), 0.0);
      std::printf("# best of %d: total %.1f ms, median %.3f ms, slowest %.1f ms; first runs: total "
                  "%.1f ms\n",
                  options.runs, total / 1e3, best[best.size() / 2] / 1e3, best.back() / 1e3,
                  first / 1e3);
      if (first > 3 * total) {
         std::printf("# WARNING: repeats are much faster than first runs; is a cache active?\n");
         return 2;
      }
   }
   return failed ? 1 : 0;
}

std::vector<PipelineFiles> find_pipelines(const Options& options)
{
   const std::map<std::string, VkShaderStageFlagBits> suffixes = {
      {".vert", VK_SHADER_STAGE_VERTEX_BIT},
      {".tesc", VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT},
      {".tese", VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT},
      {".geom", VK_SHADER_STAGE_GEOMETRY_BIT},
      {".frag", VK_SHADER_STAGE_FRAGMENT_BIT},
      {".comp", VK_SHADER_STAGE_COMPUTE_BIT}};
   std::map<std::pair<fs::path, bool>, PipelineFiles> found; // by stem, and whether it is compute
   auto consider = [&](const fs::path& file) {
      const auto suffix = suffixes.find(file.stem().extension().string());
      if (file.extension() != ".spv" || suffix == suffixes.end())
         return;
      const fs::path stem = file.parent_path() / file.stem().stem();
      PipelineFiles& source = found[{stem, suffix->second == VK_SHADER_STAGE_COMPUTE_BIT}];
      source.name = options.root.empty()
                       ? stem
                       : fs::absolute(stem).lexically_normal().lexically_proximate(options.root);
      source.files[suffix->second] = file;
   };
   for (const fs::path& path : options.paths) {
      if (!fs::exists(path))
         throw std::runtime_error(path.string() + " does not exist");
      if (!fs::is_directory(path))
         consider(path);
      else
         for (const auto& entry : fs::recursive_directory_iterator(path))
            consider(entry.path());
   }
   std::vector<PipelineFiles> sources;
   sources.reserve(found.size());
   for (auto& [key, source] : found)
      sources.push_back(std::move(source));
   if (sources.empty())
      throw std::runtime_error("no pipelines found");
   return sources;
}

int parse_runs(std::string_view text)
{
   int runs = 0;
   const auto [end, error] = std::from_chars(text.begin(), text.end(), runs);
   if (error != std::errc() || end != text.end() || runs < 0)
      throw std::runtime_error("--runs: '" + std::string(text) + "' is not a count");
   return runs;
}

Options parse_options(int argc, char** argv)
{
   const char* usage =
      "usage: vk-compile [--runs N] [--root DIR] [--no-stats] [--listings FILE] PATH...";
   Options options;
   for (int i = 1; i < argc; ++i) {
      const std::string_view arg = argv[i];
      auto value = [&] { return ++i < argc ? argv[i] : throw std::runtime_error(usage); };
      if (arg == "--runs")
         options.runs = parse_runs(value());
      else if (arg == "--root")
         options.root = fs::absolute(value()).lexically_normal();
      else if (arg == "--listings")
         options.listings = value();
      else if (arg == "--no-stats")
         options.stats = false;
      else if (arg.starts_with("-"))
         throw std::runtime_error(usage);
      else
         options.paths.emplace_back(arg);
   }
   if (options.paths.empty() || (!options.stats && (options.runs < 1 || !options.listings.empty())))
      throw std::runtime_error(usage);
   return options;
}

/// A value that the caller has already set is left alone.
void disable_driver_caches()
{
   // NOLINTBEGIN(concurrency-mt-unsafe): no driver is loaded yet, so there is one thread.
   setenv("MESA_SHADER_CACHE_DISABLE", "true", 0);
   setenv("VK_ENABLE_PIPELINE_CACHE", "false", 0); // the in-memory cache of Mesa's Vulkan runtime
   setenv("RADV_DEBUG", "nocache", 0);
   setenv("HALFPIPE_DEBUG", "no-cache", 0);
   // NOLINTEND(concurrency-mt-unsafe)
}

int run(int argc, char** argv)
{
   const Options options = parse_options(argc, argv);
   const std::vector<PipelineFiles> sources = find_pipelines(options);
   disable_driver_caches();
   if (!options.listings.empty() && !std::ofstream(options.listings))
      throw std::runtime_error("cannot write " + options.listings);

   void* shared = mmap(nullptr, sources.size() * sizeof(Outcome), PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
   if (shared == MAP_FAILED)
      throw std::runtime_error("out of memory");
   const std::span outcomes(static_cast<Outcome*>(shared), sources.size());
   run_all(sources, options, outcomes);
   return summarize(outcomes, options);
}

} // namespace
} // namespace vk_compile

int main(int argc, char** argv)
try {
   return vk_compile::run(argc, argv);
} catch (const std::exception& e) {
   std::fprintf(stderr, "vk-compile: %s\n", e.what());
   return 3;
}
