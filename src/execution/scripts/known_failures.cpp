#include "execution/scripts/known_failures.h"

#include "util/error.h"
#include "util/text.h"

#include <algorithm>

namespace halfpipe::scripts {

KnownFailures::KnownFailures(std::string_view text, std::string file) : file_(std::move(file))
{
   unsigned number = 0;
   for (const std::string_view whole_line : split_lines(text)) {
      ++number;
      const std::string_view line = trimmed(whole_line);
      if (line.empty() || line.starts_with('#'))
         continue;

      const size_t colon = line.find(':');
      if (colon == std::string_view::npos || colon == 0 || colon + 1 == line.size())
         throw Error("expected 'PATH: cause'", file_, number);
      const std::string path(trimmed(line.substr(0, colon)));
      if (std::ranges::find(entries_, path, &Entry::path) != entries_.end())
         throw Error(fmt::format("{} is listed twice", path), file_, number);
      entries_.push_back({path, number});
   }
}

std::optional<std::string> KnownFailures::judge(const std::string& path, Verdict verdict) const
{
   const auto entry =
      std::ranges::find_if(entries_, [&](const Entry& e) { return e.matches(path); });
   if (entry == entries_.end() && verdict != Verdict::Pass)
      return fmt::format("{}: {} does not pass, but is not listed", file_, path);
   if (entry != entries_.end() && verdict == Verdict::Pass)
      return fmt::format("{}:{}: {} is listed, but passes", file_, entry->line, path);
   return std::nullopt;
}

std::vector<std::string> KnownFailures::stale(std::span<const std::string> paths) const
{
   std::vector<std::string> complaints;
   for (const Entry& entry : entries_) {
      if (std::ranges::none_of(paths, [&](const std::string& path) { return entry.matches(path); }))
         complaints.push_back(fmt::format("{}:{}: {} is listed, but is not among the tests", file_,
                                          entry.line, entry.path));
   }
   return complaints;
}

} // namespace halfpipe::scripts
