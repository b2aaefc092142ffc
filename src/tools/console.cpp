#include "tools/console.h"

#include "util/error.h"
#include "util/file.h"

#include <cerrno>
#include <system_error>

namespace halfpipe::tools {
namespace {

[[noreturn]] void fail_to_write(const std::string& name)
{
   throw Error("cannot write: " + std::generic_category().message(errno), name);
}

void write_through(FILE* file, std::string_view bytes, const std::string& name)
{
   if (std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size() || std::fflush(file) != 0)
      fail_to_write(name);
}

} // namespace

OutputFile::OutputFile(std::string path)
   : path_(std::move(path)), file_(std::fopen(path_.c_str(), "wb"))
{
   if (!file_)
      fail_to_write(path_);
}

OutputFile::~OutputFile()
{
   std::fclose(file_);
}

void OutputFile::write(std::string_view bytes)
{
   write_through(file_, bytes, path_);
}

void print(std::string_view text)
{
   write_through(stdout, text, "<stdout>");
}

void print_diagnostic(const Diagnostic& diagnostic)
{
   std::string place = diagnostic.file.empty() ? "halfpipe" : diagnostic.file;
   if (diagnostic.line)
      place += fmt::format(":{}", diagnostic.line);
   std::fputs(fmt::format("{}: error: {}\n", place, diagnostic.message).c_str(), stderr);
}

Diagnostic to_diagnostic(const std::exception& error, const std::string& file)
{
   Diagnostic diagnostic = {.file = file, .message = error.what()};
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
   return normalize_text(read_input(path));
}

std::vector<std::string_view> split_lines(std::string_view text)
{
   std::vector<std::string_view> lines;
   while (!text.empty()) {
      lines.push_back(text.substr(0, text.find('\n')));
      text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
   }
   return lines;
}

} // namespace halfpipe::tools
