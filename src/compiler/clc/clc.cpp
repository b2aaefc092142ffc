#include "compiler/clc/clc.h"

#include "compiler/clc/process.h"
#include "util/error.h"

#include <algorithm>
#include <charconv>
#include <sstream>

namespace halfpipe::clc {
namespace {

// The translator must be of clang's version. Their Debian packages have these names too.
constexpr const char* clang = "clang-15";
constexpr const char* translator = "llvm-spirv-15";

constexpr std::string_view extensions[] = {
   "cl_khr_3d_image_writes",
   "cl_khr_byte_addressable_store",
   "cl_khr_fp16",
   "cl_khr_global_int32_base_atomics",
   "cl_khr_global_int32_extended_atomics",
   "cl_khr_local_int32_base_atomics",
   "cl_khr_local_int32_extended_atomics",
   "__opencl_c_3d_image_writes",
   "__opencl_c_images",
   "__opencl_c_int64",
   "__opencl_c_read_write_images",
};

std::string folder_of(const std::string& file)
{
   const size_t slash = file.rfind('/');
   return slash == std::string::npos ? "." : file.substr(0, slash + 1);
}

std::vector<std::string> clang_command(const std::string& file, const Options& options)
{
   // Left alone, the target claims doubles and the generic address space.
   std::string offered = "-cl-ext=-all";
   for (const std::string_view extension : extensions)
      offered += fmt::format(",+{}", extension);

   // The translator cannot take all that clang's optimiser writes, and needs typed pointers. At
   // -O0, an `inline` function has a body only by GNU's rules.
   // clang-format off
   std::vector<std::string> command{
      clang, "-c", "-emit-llvm", "-target", "spir64", "-cl-std=CL3.0", "-D__OPENCL_VERSION__=300",
      "-O0", "-fgnu89-inline", "-Xclang", "-disable-O0-optnone", "-Xclang", "-no-opaque-pointers",
      "-Xclang", offered,
      "-gline-tables-only", "-fdebug-compilation-dir=.", "-fno-discard-value-names",
      "-w", "-fno-caret-diagnostics", "-fno-show-column",
      "-iquote", folder_of(file)};
   // clang-format on
   for (const std::string& define : options.defines)
      command.insert(command.end(), {"-D", define});
   for (const std::string& folder : options.include_folders)
      command.insert(command.end(), {"-I", folder});
   command.insert(command.end(), options.build_options.begin(), options.build_options.end());
   command.insert(command.end(), {"-x", "cl", "-", "-o", "-"});
   return command;
}

/// Makes messages and source positions name the file, though clang reads standard input.
std::string line_directive(const std::string& file)
{
   std::string directive = "#line 1 \"";
   for (const unsigned char c : file)
      directive += c < ' ' || c == '"' || c == '\\' || c == '?'
                      ? fmt::format("\\{:03o}", c)
                      : std::string(1, static_cast<char>(c));
   return directive + "\"\n";
}

std::string first_line(std::string_view text)
{
   return std::string(text.substr(0, text.find('\n')));
}

/// clang's form is "FILE:LINE: error: message", or "fatal error".
[[noreturn]] void throw_first_error(std::string_view log, const std::string& file)
{
   constexpr std::string_view tag = "error: ";
   const size_t at = log.find(tag);
   if (at == std::string_view::npos)
      throw Error(fmt::format("{} failed: {}", clang, first_line(log)), file);

   const std::string message = first_line(log.substr(at + tag.size()));
   std::string_view place = log.substr(0, at);
   place = place.substr(place.rfind('\n') + 1);
   place = place.substr(0, place.rfind(':'));
   const size_t colon = place.rfind(':');
   unsigned line = 0;
   std::from_chars(place.begin() + (colon + 1), place.end(), line);
   const std::string where = line ? std::string(place.substr(0, colon)) : file;
   if (message.find("cl_khr_fp64") != std::string::npos)
      throw Unsupported("64-bit floats (fp64) are not supported: " + message, where, line);
   throw Error(message, where, line);
}

Finished run(const std::vector<std::string>& command, std::string_view input,
             const std::string& file)
{
   std::optional<Finished> finished = run_program(command, input);
   if (!finished) {
      throw Unsupported(
         fmt::format("OpenCL C needs {}, which is not on the PATH: install {} and {}", command[0],
                     clang, translator),
         file);
   }
   return std::move(*finished);
}

} // namespace

Options parse_build_options(std::string_view text)
{
   Options options;
   std::istringstream words{std::string(text)};
   for (std::string word; words >> word;) {
      if (word.starts_with("-D") || word.starts_with("-I")) {
         std::string value = word.substr(2);
         if (value.empty() && !(words >> value))
            fail("the build option {} needs a value", word);
         (word[1] == 'D' ? options.defines : options.include_folders).push_back(value);
      } else if (word.starts_with("-cl-")) {
         options.build_options.push_back(word);
      } else if (word != "-w" && word != "-Werror") {
         fail("'{}' is not one of OpenCL's build options", word);
      }
   }
   return options;
}

bool has_extension(std::string_view name)
{
   return std::ranges::count(extensions, name) != 0;
}

std::vector<uint32_t> compile(std::string_view text, const std::string& file,
                              const Options& options)
{
   const Finished bitcode =
      run(clang_command(file, options), line_directive(file).append(text), file);
   if (!bitcode.succeeded)
      throw_first_error(bitcode.errors, file);
   // Without mem2reg the translator aborts on a sampler argument that follows a constant sampler.
   const Finished module =
      run({translator, "--spirv-mem2reg", "-", "-o", "-"}, bitcode.output, file);
   if (!module.succeeded)
      throw Error(fmt::format("{} failed: {}", translator, first_line(module.errors)), file);

   std::vector<uint32_t> words(module.output.size() / sizeof(uint32_t));
   module.output.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(uint32_t));
   return words;
}

} // namespace halfpipe::clc
