// Turns the paths on a command line into the files to work on.

#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace halfpipe::tools {

/// A folder gives the files under it that `is_input` takes, sorted by path. Any other path is kept
/// as it is, so that reading it says what is wrong. Says on standard error how many files of each
/// folder it leaves out. Throws an Error if a folder cannot be listed.
std::vector<std::string> find_files(std::span<const std::string> paths,
                                    const std::function<bool(std::string_view path)>& is_input);

} // namespace halfpipe::tools
