#include "layer/optimizer.h"

#include "util/error.h"
#include "util/file.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>

namespace halfpipe::layer {
namespace {

std::string setting(const char* name)
{
   const char* const value = secure_getenv(name);
   return value ? value : "";
}

std::string_view bytes_of(std::span<const uint32_t> words)
{
   return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

} // namespace

void say(std::string_view message)
{
   std::fputs(fmt::format("halfpipe: {}\n", message).c_str(), stderr);
}

Optimizer Optimizer::from_environment()
{
   Optimizer optimizer;
   std::istringstream switches(setting("HALFPIPE_OPTIMIZE"));
   for (std::string name; std::getline(switches >> std::ws, name, ',');) {
      if (name == "float16")
         optimizer.options.float16 = true;
      else if (name == "keep-lines")
         optimizer.options.keep_lines = true;
      else if (name == "verbose")
         optimizer.is_verbose_ = true;
      else if (!name.empty())
         fail("HALFPIPE_OPTIMIZE: '{}' is none of float16, keep-lines and verbose", name);
   }
   optimizer.folder_ = setting("HALFPIPE_OPTIMIZE_SAVE");
   return optimizer;
}

/// The application goes on, whether or not the file can be written.
void Optimizer::save(const std::string& name, std::string_view bytes) const
try {
   if (folder_.empty())
      return;
   const std::filesystem::path path = std::filesystem::path(folder_) / name;
   std::filesystem::create_directories(path.parent_path());
   write_file(path, bytes);
} catch (const std::exception& error) {
   say(fmt::format("HALFPIPE_OPTIMIZE_SAVE: {}: {}", name, error.what()));
}

void Optimizer::replace_code(VkShaderModuleCreateInfo& info, Arena& arena) const
{
   const std::span source(info.pCode, info.codeSize / sizeof(uint32_t));
   const std::string name = fmt::format("{:016x}", std::hash<std::string_view>()(bytes_of(source)));
   save("before/" + name + ".spv", bytes_of(source));

   const Result<OptimizedModule> result = optimize(source, options);
   if (!result.value) {
      const std::string cause =
         result.out_of_memory ? "out of memory" : result.diagnostics[0].message;
      if (is_verbose_)
         say(fmt::format("module {} is unchanged: {}", name, cause));
      save("refused/" + name + ".txt", cause + "\n");
      return;
   }

   const std::span<const uint32_t> words = result.value->spirv;
   if (is_verbose_)
      say(fmt::format("module {} is optimised: {} -> {} bytes", name, info.codeSize,
                      words.size_bytes()));
   save("after/" + name + ".spv", bytes_of(words));
   auto* const kept = arena.allocate_array<uint32_t>(words.size());
   std::ranges::copy(words, kept);
   info.pCode = kept;
   info.codeSize = words.size_bytes();
}

} // namespace halfpipe::layer
