#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace halfpipe::clc {

struct Finished {
   bool succeeded = false;
   std::string output;
   std::string errors; ///< Starts with the signal that ended it, if one did.
};

/// The names of the files in the folders of the PATH.
std::set<std::string> programs_on_path();

/// Runs a program from the PATH, with no shell, on `input`. Throws an Error if it cannot start.
Finished run_program(std::vector<std::string> arguments, std::string_view input);

} // namespace halfpipe::clc
