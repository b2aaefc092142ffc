// Which of the movable values are worth a slot.

#pragma once

#include "compiler/nir/preamble/movable.h"

namespace halfpipe::nir {

/// A half that is read as a float is kept in another form than one that is read as bits, so a
/// value may need a slot for each.
enum class SlotForm : uint8_t { Bits = 1 << 0, Float = 1 << 1 };
using SlotForms = FlagSet<SlotForm>;

/// The form in which `user` needs its source.
SlotForm slot_form(const Shader& shader, const Instr& user, unsigned source);

struct Selection {
   /// What the body still reads, and in which forms. It reads a stored value from its slots, and
   /// computes any other.
   IdVector<Value, SlotForms> read;
   BitSet stored;
   /// Ifs that have nothing left to do. Their conditions are not counted as read.
   std::vector<ConstructId> emptied;
   uint32_t slots = 0;
};

Selection select_values(const Shader& shader, const Nesting& nesting, const MovableValues& movable,
                        const PreambleTarget& target, uint32_t max_slots);

} // namespace halfpipe::nir
