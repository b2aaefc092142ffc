#include "tools/common/console.h"

#include "util/error.h"
#include "util/file.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

namespace halfpipe::tools {

void print(std::string_view text)
{
   if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
      throw Error("cannot write: " + std::generic_category().message(errno), "<stdout>");
}

std::string to_text(const Diagnostic& diagnostic, std::string_view severity)
{
   std::string place = diagnostic.file.empty() ? "halfpipe" : diagnostic.file;
   if (diagnostic.line)
      place += fmt::format(":{}", diagnostic.line);
   return fmt::format("{}: {}: {}\n", place, severity, diagnostic.message);
}

void print_diagnostic(const Diagnostic& diagnostic)
{
   std::fputs(to_text(diagnostic).c_str(), stderr);
}

void print_warning(const Diagnostic& diagnostic)
{
   std::fputs(to_text(diagnostic, "warning").c_str(), stderr);
}

Diagnostic to_diagnostic(const std::exception& error, const std::string& file)
{
   Diagnostic diagnostic = {.file = file, .message = error.what()};
   if (dynamic_cast<const std::bad_alloc*>(&error))
      diagnostic.message = "out of memory";
   if (const auto* ours = dynamic_cast<const Error*>(&error)) {
      if (!ours->file.empty())
         diagnostic.file = ours->file;
      diagnostic.line = ours->line;
      diagnostic.unsupported = dynamic_cast<const Unsupported*>(ours) != nullptr;
   }
   return diagnostic;
}

std::string input_name(const std::string& path)
{
   return path == "-" ? "<stdin>" : path;
}

std::string read_input(const std::string& path)
{
   return path == "-" ? read_standard_input() : read_file(path);
}

std::string read_text_input(const std::string& path)
{
   return normalize_text(read_input(path), input_name(path));
}

std::string tabs_as_spaces(std::string text)
{
   std::ranges::replace(text, '\t', ' ');
   return text;
}

} // namespace halfpipe::tools
