#include "util/file.h"

#include "util/error.h"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include <sys/stat.h>
#include <unistd.h>

namespace halfpipe {
namespace {

struct CloseFile {
   void operator()(FILE* file) const { std::fclose(file); }
};

[[noreturn]] void fail_on(const std::string& path, std::string_view action, int cause = errno)
{
   throw Error(fmt::format("cannot {}: {}", action, std::generic_category().message(cause)), path);
}

bool write_in_place(const std::string& path, std::string_view bytes)
{
   FILE* file = std::fopen(path.c_str(), "wb");
   if (!file)
      return false;
   const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
   return std::fclose(file) == 0 && written;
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

std::string read_file(const std::string& path)
{
   const std::unique_ptr<FILE, CloseFile> file(std::fopen(path.c_str(), "rb"));
   if (!file)
      fail_on(path, "open");
   return read_all(file.get(), path);
}

std::string read_standard_input()
{
   return read_all(stdin, "<stdin>");
}

std::string normalize_text(std::string text)
{
   size_t kept = 0;
   for (size_t i = text.starts_with("\xef\xbb\xbf") ? 3 : 0; i < text.size(); ++i) {
      if (text[i] != '\r' || text[i + 1] != '\n')
         text[kept++] = text[i];
   }
   text.resize(kept);
   return text;
}

std::string read_text_file(const std::string& path)
{
   return normalize_text(read_file(path));
}

void write_file(const std::string& path, std::string_view bytes)
{
   // A rename would replace a device, a pipe or a link instead of writing to it.
   struct stat status {};
   if (lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
      if (!write_in_place(path, bytes))
         fail_on(path, "write");
      return;
   }

   const std::string temporary = fmt::format("{}.{}.tmp", path, gettid());
   if (!write_in_place(temporary, bytes) || std::rename(temporary.c_str(), path.c_str()) != 0) {
      const int cause = errno;
      std::remove(temporary.c_str());
      fail_on(path, "write", cause);
   }
}

} // namespace halfpipe
