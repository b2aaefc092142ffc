// The file of --results: how each test or pipeline fared, for a program to read.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace halfpipe::tools {

class Results {
public:
   void add(std::string name, std::string_view verdict, std::string reason);

   std::string as_json() const;

private:
   struct Entry {
      std::string name;
      std::string verdict;
      std::string reason;
   };

   std::vector<Entry> entries_;
};

} // namespace halfpipe::tools
