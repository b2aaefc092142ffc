// Compiles a fragment shader from SPIR-V, through the C++ API.

#include <halfpipe/compiler.h>

#include <fstream>
#include <iostream>

namespace {

template <typename T>
bool succeeded(const halfpipe::Result<T>& result)
{
   for (const halfpipe::Diagnostic& diagnostic : result.diagnostics)
      std::cerr << diagnostic.file << ": " << diagnostic.message << '\n';
   return result.value.has_value();
}

} // namespace

int main(int argc, char** argv)
{
   std::ifstream file(argc == 2 ? argv[1] : "", std::ios::binary);
   if (!file) {
      std::cerr << "usage: " << argv[0] << " FILE.frag.spv\n";
      return 2;
   }
   std::vector<uint32_t> words;
   for (uint32_t word = 0; file.read(reinterpret_cast<char*>(&word), sizeof word);)
      words.push_back(word);

   halfpipe::Pipeline pipeline;
   pipeline.stages = {{.stage = halfpipe::Stage::Fragment, .spirv = words, .name = argv[1]}};

   // A driver has the application's layout instead.
   const auto reflected = halfpipe::reflect_layout(pipeline.stages);
   if (!succeeded(reflected))
      return 1;
   pipeline.layout = *reflected.value;

   const auto result = halfpipe::compile(pipeline, {.gpu = halfpipe::Gpu::A660});
   if (!succeeded(result))
      return 1;
   const halfpipe::Statistics& statistics = result.value->programs[0].statistics;
   std::cout << statistics.instructions << " instructions, " << statistics.waves << " waves\n";
}
