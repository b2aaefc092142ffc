#include "compiler/clc/clc.h"

#include "compiler/clc/extensions.h"
#include "compiler/clc/process.h"
#include "compiler/clc/rounding.h"
#include "compiler/clc/toolchain.h"
#include "util/error.h"

#include <algorithm>
#include <charconv>
#include <sstream>

namespace halfpipe::clc {
namespace {

/// An older translator needs typed pointers, and a clang of this version has none.
constexpr unsigned first_with_opaque_pointers = 17;

std::string folder_of(const std::string& file)
{
   const size_t slash = file.rfind('/');
   return slash == std::string::npos ? "." : file.substr(0, slash + 1);
}

std::vector<std::string> clang_command(const std::string& file, Version version,
                                       const Options& options)
{
   // The translator cannot take all that clang's optimiser writes. At -O0, an `inline` function has
   // a body only by GNU's rules.
   // clang-format off
   std::vector<std::string> command{
      toolchain().clang, "-c", "-emit-llvm", "-target", "spir64",
      fmt::format("-cl-std={}", name_of(version)), "-D__OPENCL_VERSION__=300",
      "-O0", "-fgnu89-inline", "-Xclang", "-disable-O0-optnone",
      "-gline-tables-only", "-fdebug-compilation-dir=.", "-fno-discard-value-names",
      "-w", "-fno-caret-diagnostics", "-fno-show-column",
      "-iquote", folder_of(file)};
   // clang-format on
   if (toolchain().version < first_with_opaque_pointers)
      command.insert(command.end(), {"-Xclang", "-no-opaque-pointers"});
   std::ranges::move(feature_flags(version), std::back_inserter(command));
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
      throw Error(fmt::format("{} failed: {}", toolchain().clang, first_line(log)), file);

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
   if (message.starts_with("'intel_reqd_sub_group_size' attribute must be greater"))
      throw Error(R"(a required subgroup size is "half", which is 64, or "full", which is 128)",
                  where, line);
   throw Error(message, where, line);
}

std::string compile_to_bitcode(std::string_view text, const std::string& file,
                               const Options& options)
{
   const Version version = options.version.value_or(Version::CL3_0);
   Finished clang =
      run_program(clang_command(file, version, options),
                  fmt::format("{}{}{}", feature_prelude(version), line_directive(file), text));
   if (!clang.succeeded)
      throw_first_error(clang.errors, file);
   return std::move(clang.output);
}

std::vector<uint32_t> translate(std::string_view bitcode)
{
   const char* extensions = "--spirv-ext=+SPV_KHR_integer_dot_product,+SPV_KHR_subgroup_rotate";
   // Without mem2reg the translator aborts on a sampler argument that follows a constant sampler.
   const std::string& translator = toolchain().translator;
   const Finished module =
      run_program({translator, "--spirv-mem2reg", extensions, "-", "-o", "-"}, bitcode);
   if (!module.succeeded)
      fail("{} failed: {}", translator, first_line(module.errors));

   std::vector<uint32_t> words(module.output.size() / sizeof(uint32_t));
   module.output.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(uint32_t));
   return words;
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
      } else if (word.starts_with("-cl-std=")) {
         options.version = version_named(word.substr(word.find('=') + 1));
      } else if (word.starts_with("-cl-")) {
         options.build_options.push_back(word);
      } else if (word != "-w" && word != "-Werror") {
         fail("'{}' is not one of OpenCL's build options", word);
      }
   }
   return options;
}

std::vector<uint32_t> compile(std::string_view text, const std::string& file,
                              const Options& options)
try {
   std::vector<uint32_t> words = translate(compile_to_bitcode(text, file, options));
   if (std::ranges::count(options.build_options, "-cl-fp32-correctly-rounded-divide-sqrt"))
      ask_for_correct_rounding(words);
   return words;
} catch (Error& error) {
   if (error.file.empty())
      error.file = file;
   throw;
}

} // namespace halfpipe::clc
