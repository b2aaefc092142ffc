// The passes on the machine IR that need nothing but the function.

#pragma once

#include "adreno/compiler/delays.h"
#include "adreno/compiler/mir.h"

#include <string>

namespace halfpipe::adreno {

class ConstantFile;
class Liveness;

/// Removes unused instructions, phis and inputs. Samples and loads also lose their unused results.
void remove_dead_code(Function& function);

/// Turns additions that would wait for a source into multiply-adds, which read it later.
void use_late_addends(Function& function, ConstantFile& constants, const Delays& delays);

/// Loads the first value that a loop carries once, before its guard, and not on each side of that.
void share_loop_starts(Function& function);

/// Fills the idle slots before each branch with instructions from the blocks after it. The function
/// must be coalesced. `liveness` may date from before that, as no copy is live across a branch.
void speculate(Function& function, const Liveness& liveness, const Delays& delays);

/// Puts the values of each vector and each phi into a web. Where that is impossible it adds moves,
/// or on a GPU that has them, aliases.
void coalesce(Function& function, const Liveness& liveness, const isa::GpuInfo& gpu);

/// Lowers the pressure toward `limit` register units by computing values again where they are used,
/// with up to `max_cost` instructions for each. The function must not be coalesced yet.
void recompute(Function& function, int limit, uint32_t max_cost);

/// Moves values to private memory until the pressure is at most `limit` register units, of which
/// half registers take at most `half_limit`. One instruction may need more by itself. The function
/// must not be coalesced yet.
void spill(Function& function, int limit, int half_limit);

std::string print(const Function& function);
std::string print(const Function& function, const Instr& instr);

/// Throws if the function is malformed.
void validate(const Function& function);

/// Follows every value through its register, and throws if a use would not find it there.
void check_allocation(const Function& function);

} // namespace halfpipe::adreno
