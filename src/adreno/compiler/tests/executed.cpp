// Static counts could fall while the work that a GPU does rises. This runs another compiler's code
// and ours for the same compute shaders on the same inputs, and prints the ratios of both counts.
//
//    executed LAUNCH_FILE...

#include "adreno/isa/statistics.h"
#include "compiler/glsl/glsl.h"
#include "execution/scripts/launch_file.h"
#include "halfpipe/compiler.h"
#include "util/error.h"
#include "util/file.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace halfpipe {
namespace {

using scripts::LaunchFile;
using Words = LaunchFile::Words;

Program compiled(const nlohmann::json& file)
{
   glsl::Source source{Stage::Compute};
   for (const nlohmann::json& line : file.at("glsl"))
      source.text += line.get<std::string>() + "\n";
   const glsl::Program module = glsl::compile({&source, 1});
   Pipeline pipeline = module.pipeline();
   pipeline.key.subgroup_size = file.at("program").at("wave_size");
   pipeline.key.robust_buffer_access = true;
   pipeline.layout = reflect_layout(pipeline.stages).value.value_or(PipelineLayout{});
   Result<CompiledPipeline> result = compile(pipeline);
   if (!result.value)
      fail("{}", result.diagnostics.at(0).message);
   return result.value->programs.at(0);
}

Words words_of(std::span<const uint8_t> bytes)
{
   Words words(bytes.size() / 4 + 1);
   std::ranges::copy(bytes, reinterpret_cast<uint8_t*>(words.data()));
   return words;
}

Words source_of(const ConstantLoad& load, const LaunchFile& launch, const Words& push_constants)
{
   switch (load.source) {
   case ConstantLoad::Source::PushConstants: return push_constants;
   case ConstantLoad::Source::ConstantData: return words_of(launch.program.constant_data);
   case ConstantLoad::Source::Immediates: return launch.program.immediates;
   case ConstantLoad::Source::DriverValues: return {launch.groups.begin(), launch.groups.end()};
   case ConstantLoad::Source::UniformBuffer: break;
   }
   for (const LaunchFile::Descriptor& descriptor : launch.descriptors) {
      if (descriptor.set == load.table && descriptor.index == load.entry)
         return launch.blocks[descriptor.block].words;
   }
   fail("the file has no descriptor {} in set {}", load.entry, load.table);
}

/// The same launch, with our program and the constants that it asks for.
LaunchFile with_our_code(LaunchFile launch, const nlohmann::json& file)
{
   Words push_constants;
   for (size_t i = 0; i < launch.constants.size(); ++i) {
      if (file.at("consts").at(i).at("what") == "push constants")
         push_constants = launch.constants[i].words;
   }
   launch.program = compiled(file);
   launch.constants.clear();
   for (const ConstantLoad& load : launch.program.constant_loads) {
      Words words = source_of(load, launch, push_constants);
      words.resize(load.offset / 4 + load.words);
      launch.constants.push_back({load.first_word, {words.begin() + load.offset / 4, words.end()}});
   }
   return launch;
}

struct Mean {
   double logarithms = 0;
   int count = 0;

   void add(double ours, double theirs) { logarithms += std::log(ours / theirs), ++count; }
   double value() const { return std::exp(logarithms / count); }
};

int run(std::span<char*> paths)
{
   Mean listed;
   Mean executed;
   for (const char* path : paths) {
      try {
         const std::string text = read_text_file(path);
         LaunchFile theirs = scripts::parse_launch_file(text);
         if (theirs.program.stage != Stage::Compute)
            continue;
         const LaunchFile ours = with_our_code(theirs, nlohmann::json::parse(text));
         const auto work = [](const LaunchFile& launch) {
            return static_cast<double>(scripts::run_launch_file(launch).instructions);
         };
         const auto size = [](const Statistics& s) { return s.instructions - s.nops; };
         isa::fill_statistics(theirs.program, Gpu::A660);
         const double our_work = work(ours);
         executed.add(our_work, work(theirs));
         listed.add(size(ours.program.statistics), size(theirs.program.statistics));
         fmt::print("{}: listed {} to {}, executed {} to {}\n", path, size(ours.program.statistics),
                    size(theirs.program.statistics), our_work, work(theirs));
      } catch (const std::exception& error) {
         fmt::print("{}: left out: {}\n", path, error.what());
      }
   }
   fmt::print("{} shaders, without nops: listed {:.3f}, executed {:.3f}\n", executed.count,
              listed.value(), executed.value());
   return executed.count == 0;
}

} // namespace
} // namespace halfpipe

int main(int argc, char** argv)
{
   return halfpipe::run(std::span(argv, argc).subspan(1));
}
