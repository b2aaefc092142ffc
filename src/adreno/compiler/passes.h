// The passes on the machine IR that need nothing but the function.

#pragma once

#include "adreno/compiler/mir.h"

#include <string>

namespace halfpipe::adreno {

class ConstantFile;
class Liveness;

/// Removes instructions, phis and inputs that nothing needs, and the unread results of those that
/// can write fewer.
void remove_dead_code(Function& function);

/// Turns additions that would wait for a source into multiply-adds, which read it later.
void use_late_addends(Function& function, ConstantFile& constants, Stage stage);

/// Fills the idle slots before branches from the blocks after them. For a coalesced function.
/// The liveness may be from before that, which adds nothing to what is live at a branch.
void speculate(Function& function, const Liveness& liveness, Stage stage);

/// Puts into groups the values that must lie side by side, or in one register for a phi, and adds
/// moves where they cannot. Afterwards no phi and no run needs another move.
void coalesce(Function& function, const Liveness& liveness);

/// Keeps values in private memory, so that those in registers take at most `limit` halves wherever
/// a single instruction does not need more. For a function that has not been coalesced.
void spill(Function& function, int limit);

std::string print(const Function& function);
std::string print(const Function& function, const Instr& instr);

/// Throws if the function is malformed.
void validate(const Function& function);

/// Follows every value through its register, and throws if a reader would not find it there.
void check_allocation(const Function& function);

} // namespace halfpipe::adreno
