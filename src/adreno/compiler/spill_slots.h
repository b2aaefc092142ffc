// Decides which spilled values share a slot of private memory. It is coalescing, for slots.
//
// A phi that shares its slot with a source needs no code on that edge. A sum that a loop keeps in
// memory then costs one load and one store for each iteration:
//
//    s = phi(a, t)                s' = ldp slot
//    t = add s x          ->      t  = add s' x
//                                 stp slot t
//
// Any other source is stored at the end of its predecessor. The invariant is that a slot holds one
// value at each program point, where such a store counts as holding its source at that one point.

#pragma once

#include "adreno/compiler/liveness.h"

#include <functional>

namespace halfpipe::adreno {

/// Maps each value that may live in a phi's slot to one value that stands for that slot, and others
/// to none. A phi has none if it is still needed where its next value must be stored.
IdVector<Value, Value> share_spill_slots(const Function& function, const Liveness& liveness,
                                         const std::function<bool(Value)>& may_be_in_memory);

} // namespace halfpipe::adreno
