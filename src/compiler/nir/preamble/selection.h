// Chooses which movable values get a slot. There may be fewer slots than values, and reading a slot
// is not always free, so each value is weighed.
//
// A value's *work* is what the body saves if it need not compute the value. That is its own cost,
// and a share of the work of each source that only movable instructions use. A source with several
// uses is shared evenly among them. With a cost of 1 for each instruction:
//
//    c = fmul a, b          work 1
//    d = fadd c, 1.0        work 1 + 1/2
//    e = fmul c, 3.0        work 1 + 1/2
//
// Its *saving* is its work less the cost of reading the slot, weighted by how often its block runs.
// Values get slots in falling order of saving per slot; a half may need two.
//
// A stored value may turn out to be unused, because all its users are stored too. Here that happens
// to c, once d and e have slots. It then gives up its slot, and a further round fills it again.

#pragma once

#include "compiler/nir/preamble/movable.h"

namespace halfpipe::nir {

/// A slot holds a 16-bit value in one form for float instructions, and in another for all others.
/// So a value with both kinds of use needs two slots.
enum class SlotForm : uint8_t { Bits = 1 << 0, Float = 1 << 1 };
using SlotForms = FlagSet<SlotForm>;

/// The form in which `user` needs its source.
SlotForm slot_form(const Shader& shader, const Instr& user, unsigned source);

struct Selection {
   /// What the body still uses, and in which forms. It loads a stored value from its slots, and
   /// computes any other.
   IdVector<Value, SlotForms> used;
   BitSet stored;
   /// Ifs that have nothing left to do. Their conditions are not counted as used.
   std::vector<ConstructId> emptied;
   uint32_t slots = 0;
};

Selection select_values(const Shader& shader, const Nesting& nesting, const MovableValues& movable,
                        const PreambleTarget& target, uint32_t max_slots);

} // namespace halfpipe::nir
