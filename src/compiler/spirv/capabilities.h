// A capability belongs to the whole module, and only permits something. So it is the instruction,
// type, decoration or execution mode that is refused, if the entry point reaches one. For that to
// be safe, no part of the reader may pass over what it does not know.

#pragma once

#include "compiler/spirv/context.h"

namespace halfpipe::spirv {

/// Refuses a capability that is newer than the grammar, since nobody can say what it changes.
void check_capabilities(Context& c);

/// The names of those that the module declares and the reader or the target lacks, if any.
std::string lacking_capabilities(const Module& module, const nir::Options& options);

} // namespace halfpipe::spirv
