#include "util/file.h"

#include "util/error.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

namespace halfpipe {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
   void operator()(FILE* file) const { std::fclose(file); }
};

[[noreturn]] void fail_on(const std::string& path, std::string_view action, int cause = errno)
{
   throw Error(fmt::format("cannot {}: {}", action, std::generic_category().message(cause)), path);
}

/// False, with the cause in errno, if `file` is null or does not take every byte.
bool write_and_close(FILE* file, std::string_view bytes)
{
   if (!file)
      return false;
   const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
   return std::fclose(file) == 0 && written;
}

/// A device or a pipe, or a name such as /dev/stdout for a file that is already open. A rename
/// would take its place instead of writing to it.
bool is_stream(const fs::path& path, fs::file_status status)
{
   const fs::path folder = path.parent_path();
   return fs::is_other(status) || folder == "/dev" || folder == "/dev/fd" ||
          folder == "/proc/self/fd";
}

/// The file that a link leads to, which need not exist yet.
fs::path without_links(fs::path path)
{
   std::error_code not_a_link;
   for (fs::path target; !(target = fs::read_symlink(path, not_a_link)).empty();)
      path = path.parent_path() / target;
   return path;
}

/// Writes a new file beside `target`, and renames it once it is whole. Returns errno or 0.
int replace(const fs::path& target, fs::file_status old, std::string_view bytes)
{
   // Not made from the target's name, which may already be as long as a name can be.
   const fs::path temporary = target.parent_path() / fmt::format(".halfpipe-{}.tmp", gettid());
   std::remove(temporary.c_str()); // Left by a process that was killed.
   const auto mode = static_cast<mode_t>(old.permissions() & fs::perms::all);
   if (write_and_close(std::fopen(temporary.c_str(), "wbxe"), bytes) &&
       (!fs::exists(old) || chmod(temporary.c_str(), mode) == 0) &&
       std::rename(temporary.c_str(), target.c_str()) == 0)
      return 0;
   const int cause = errno;
   std::remove(temporary.c_str());
   return cause;
}

std::string read_all(FILE* file, const std::string& name)
{
   std::string bytes;
   char buffer[65536];
   while (const size_t count = std::fread(buffer, 1, sizeof buffer, file))
      bytes.append(buffer, count);
   if (std::ferror(file))
      fail_on(name, "read");
   return bytes;
}

} // namespace

bool has_extension(std::string_view path, std::string_view extension)
{
   return path.size() >= extension.size() &&
          strncasecmp(path.data() + path.size() - extension.size(), extension.data(),
                      extension.size()) == 0;
}

std::string read_file(const std::string& path)
{
   const std::unique_ptr<FILE, CloseFile> file(std::fopen(path.c_str(), "rbe"));
   if (!file)
      fail_on(path, "open");
   return read_all(file.get(), path);
}

std::string read_standard_input()
{
   return read_all(stdin, "<stdin>");
}

std::string normalize_text(std::string text, const std::string& file)
{
   if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
      throw Error("it is UTF-16 text: save it as UTF-8", file);

   size_t kept = 0;
   for (size_t i = text.starts_with("\xef\xbb\xbf") ? 3 : 0; i < text.size(); ++i) {
      if (text[i] != '\r' || text[i + 1] != '\n')
         text[kept++] = text[i] == '\r' ? '\n' : text[i];
   }
   text.resize(kept);
   if (const size_t zero = text.find('\0'); zero != text.npos) {
      throw Error("it has a zero byte, so it is not text in ASCII or UTF-8; it may be UTF-16", file,
                  1 + std::ranges::count(text.substr(0, zero), '\n'));
   }
   return text;
}

std::string read_text_file(const std::string& path)
{
   return normalize_text(read_file(path), path);
}

void write_file(const std::string& path, std::string_view bytes)
{
   std::error_code error;
   const fs::file_status status = fs::status(path, error);
   if (!fs::status_known(status)) // As for a loop of links.
      fail_on(path, "write", error.value());

   if (is_stream(path, status)) {
      if (!write_and_close(std::fopen(path.c_str(), "abe"), bytes))
         fail_on(path, "write");
   } else if (const int cause = replace(without_links(path), status, bytes)) {
      fail_on(path, "write", cause);
   }
}

} // namespace halfpipe
