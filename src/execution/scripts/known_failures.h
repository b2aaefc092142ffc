// The list of the tests that are expected not to pass, each with its cause.

#pragma once

#include "execution/scripts/run.h"

namespace halfpipe::scripts {

class KnownFailures {
public:
   /// Each line is "PATH: cause", blank or a '#' comment. Throws an Error with the file and line.
   KnownFailures(std::string_view text, std::string file);

   /// What the list gets wrong about a test that has run, if anything. An entry matches any path
   /// that ends with the entry's folders and name.
   std::optional<std::string> judge(const std::string& path, Verdict verdict) const;

   /// A complaint for each entry that matches none of `paths`.
   std::vector<std::string> stale(std::span<const std::string> paths) const;

private:
   struct Entry {
      std::string path;
      unsigned line = 0;

      bool matches(const std::string& test) const
      {
         return test == path || test.ends_with("/" + path);
      }
   };

   std::string file_;
   std::vector<Entry> entries_;
};

} // namespace halfpipe::scripts
