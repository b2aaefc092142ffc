// The opcodes a second time, in the theories of bit vectors and of floats, for Z3.

#pragma once

#include "compiler/nir/tests/circuit.h"

namespace halfpipe::nir::rules {

struct Proof {
   enum class Outcome : uint8_t { Proved, Refuted, Open };

   Outcome outcome = Outcome::Open;
   std::vector<Column> counterexample; ///< One row.
};

/// Takes the two halves of a Claim. It stays open if an opcode is in neither theory, or after a
/// fixed amount of work, so that the outcome does not depend on the machine.
Proof prove(const Circuit& subject, const Circuit& comparison);

/// What the theories make of one instruction, if they have its opcode.
std::optional<Column> evaluate_in_theory(const Circuit& circuit, std::span<const Column> inputs);

} // namespace halfpipe::nir::rules
