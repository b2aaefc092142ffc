#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halfpipe::clc {

struct Finished {
   bool succeeded = false;
   std::string output;
   std::string errors; ///< Starts with the signal that ended it, if one did.
};

/// Runs a program from the PATH, with no shell, on `input`. Nothing if there is no such program.
std::optional<Finished> run_program(std::vector<std::string> arguments, std::string_view input);

} // namespace halfpipe::clc
