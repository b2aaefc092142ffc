// The readers of test scripts. A shader_test's commands are read as they run, so it runs up to the
// first that needs its shaders.

#include "execution/scripts/amber/script.h"
#include "execution/scripts/launch_file.h"
#include "execution/scripts/opencl/program_test.h"
#include "execution/scripts/test.h"
#include "tests/fuzz/target.h"
#include "util/file.h"

namespace halfpipe::fuzz {
namespace {

/// It bounds the time that one input takes.
constexpr uint64_t memory_limit = 1 << 20;

const std::string path = "no-such-folder/script";

bool read_amber(std::string_view text)
{
   // No file is to be opened, and only an absolute path could name one.
   if (text.find("FILE") != text.npos && text.find('/') != text.npos)
      return false;
   scripts::amber::read_script(text, path, memory_limit);
   return true;
}

void run_shader_test(std::string_view text)
{
   struct NeedsShaders {};
   const auto stop = [](const Pipeline&) -> std::unique_ptr<device::Engine> {
      throw NeedsShaders();
   };
   try {
      scripts::load_shader_test(text, path,
                                {.engine = {.factory = stop}, .memory_limit = memory_limit})
         ->run();
   } catch (const NeedsShaders&) {
      return; // All that comes before has been read.
   }
}

} // namespace

bool try_input(std::string_view bytes)
{
   if (bytes.empty())
      return false;
   const std::string text = normalize_text(std::string(bytes.substr(1)), path);
   switch (static_cast<Script>(bytes[0])) {
   case Script::Amber: return read_amber(text);
   case Script::ShaderTest: run_shader_test(text); return true;
   case Script::Kernel: scripts::opencl::parse_program_test(text, path); return true;
   case Script::Launch: scripts::parse_launch_file(text); return true;
   }
   return false;
}

} // namespace halfpipe::fuzz
