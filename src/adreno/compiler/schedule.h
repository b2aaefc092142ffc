#pragma once

#include "adreno/compiler/dependences.h"

namespace halfpipe::adreno {

/// An order that hides delays and the waits for sync flags. It needs no more than `limit` halves,
/// except in a block where `lean` does.
Order schedule(const Function& function, const Dependences& graph, const Order& lean, int limit,
               Stage stage);

} // namespace halfpipe::adreno
