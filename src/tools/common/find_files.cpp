#include "tools/common/find_files.h"

#include "util/error.h"

#include <algorithm>
#include <filesystem>

namespace halfpipe::tools {
namespace {

namespace fs = std::filesystem;

/// Sorted. A link to a folder is not followed, and counts as a file.
std::vector<std::string> files_under(const std::string& folder)
{
   std::vector<std::string> files;
   std::error_code error;
   for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
        entry.increment(error)) {
      std::error_code broken_link; // Reading the file reports it.
      if (entry->is_symlink(broken_link) || !entry->is_directory(broken_link))
         files.push_back(entry->path().native());
   }
   if (error)
      throw Error("cannot list the folder: " + error.message(), folder);
   std::ranges::sort(files);
   return files;
}

void note_left_out(const std::string& folder, std::span<const std::string> files)
{
   if (files.size() == 1)
      fmt::print(stderr, "{}: note: left out 1 file of another kind, {}\n", folder, files[0]);
   else if (!files.empty())
      fmt::print(stderr, "{}: note: left out {} files of other kinds, such as {}\n", folder,
                 files.size(), files[0]);
}

} // namespace

std::vector<std::string> find_files(std::span<const std::string> paths,
                                    const std::function<bool(std::string_view path)>& is_input)
{
   std::vector<std::string> inputs;
   for (const std::string& path : paths) {
      if (std::error_code error; !fs::is_directory(path, error)) {
         inputs.push_back(path);
         continue;
      }
      std::vector<std::string> left_out;
      for (std::string& file : files_under(path))
         (is_input(file) ? inputs : left_out).push_back(std::move(file));
      note_left_out(path, left_out);
   }
   return inputs;
}

} // namespace halfpipe::tools
