// What a driver is told by its application, and the command must find in the module: its stages,
// and the types of its specialization constants.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace halfpipe::tools {

/// Throws an Error if the bytes are not the words of a module.
std::vector<uint32_t> spirv_words(std::string_view bytes);
bool has_spirv_magic(std::string_view bytes);

struct EntryPoint {
   std::string name;
   uint32_t execution_model = 0;
};

struct ScalarType {
   enum class Kind : uint8_t { Bool, Integer, Float };
   Kind kind = Kind::Bool;
   uint32_t bits = 32;
};

struct SpirvSummary {
   std::vector<EntryPoint> entry_points;
   std::map<uint32_t, ScalarType> spec_constants; ///< By SpecId.
};

/// Reads only up to the first function, which is far quicker than spirv::entry_points. Throws an
/// Error if the module is cut off before that.
SpirvSummary summarize_spirv(std::span<const uint32_t> words);

/// The bits of a value that is written as in C, or `true` or `false`. Nothing if the type cannot
/// hold it.
std::optional<uint64_t> parse_scalar(std::string_view text, ScalarType type);

} // namespace halfpipe::tools
