// Declaring a capability is harmless, since another entry point may be the one that needs it. What
// is refused is an unsupported instruction, type, decoration or execution mode that this entry
// point uses. That is safe only as long as no part of the reader skips what it does not know.

#pragma once

#include "compiler/spirv/context.h"

namespace halfpipe::spirv {

/// Refuses a capability that is newer than the grammar, since nobody can say what it changes.
void check_capabilities(Context& c);

/// The names of those that the module declares and the reader or the target lacks, if any.
std::string lacking_capabilities(const Module& module, const nir::Options& options);

} // namespace halfpipe::spirv
