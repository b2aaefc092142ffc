#include "tools/find_files.h"

#include "util/error.h"

#include <algorithm>
#include <filesystem>

namespace halfpipe::tools {

namespace fs = std::filesystem;

std::vector<std::string> find_files(std::span<const std::string> paths,
                                    bool (*is_input)(std::string_view path))
{
   std::vector<std::string> files;
   for (const std::string& path : paths) {
      std::error_code error;
      if (!fs::is_directory(path, error)) {
         files.push_back(path);
         continue;
      }
      const size_t first = files.size();
      for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
           entry.increment(error)) {
         std::error_code broken_link; // Reading the file reports it.
         if (is_input(entry->path().native()) && !entry->is_directory(broken_link))
            files.push_back(entry->path().native());
      }
      if (error)
         throw Error("cannot list the folder: " + error.message(), path);
      std::sort(files.begin() + first, files.end());
   }
   return files;
}

} // namespace halfpipe::tools
