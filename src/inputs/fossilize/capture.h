// Saves a pipeline as a Fossilize archive of its own. It holds only the state that the compiler
// sees: enough for `halfpipe replay`, but not for Fossilize's own tools.

#pragma once

#include "halfpipe/pipeline.h"

namespace halfpipe::fossilize {

/// Names a pipeline in captures and messages, whatever the options that it is compiled with.
uint64_t hash_of(const Pipeline& pipeline);

std::string make_archive(const Pipeline& pipeline, uint64_t hash);

/// Writes FOLDER/HASH.foz, whole or not at all, making the folder if need be. Throws an Error.
void capture(const Pipeline& pipeline, uint64_t hash, const std::string& folder);

} // namespace halfpipe::fossilize
