// The file that holds the machine code of several programs. docs/commands.md gives its layout.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace halfpipe::tools {

struct StoredProgram {
   std::string stage; ///< As a shader-db line names it. Empty for bare words.
   std::vector<uint64_t> code;
};

/// One program with no stage is stored as its bare words. Throws an Error.
std::string write_binary(std::span<const StoredProgram> programs);

/// Throws an Error that names `file`.
std::vector<StoredProgram> read_binary(std::string_view bytes, const std::string& file);

} // namespace halfpipe::tools
