// The interpreter's hook that makes a run a 16-bit one. Values keep their 32-bit form, and are
// rounded at whichever sites a policy picks, so any mix of widths runs without compiling again.

#pragma once

#include "analysis/precision/model.h"
#include "analysis/precision/sites.h"
#include "execution/interpreter/hook.h"

#include <bitset>

namespace halfpipe::precision {

enum class Treatment : uint8_t {
   Wide,
   Narrow,
   NarrowWithoutUnderflow, ///< To tell a lack of digits from a lack of range.
};

/// By site.
using Policy = std::vector<Treatment>;

/// What narrowing did to a number, the gravest last.
enum class Loss : uint8_t { None, Rounded, Underflowed, Overflowed };

/// One execution of a site by one invocation, or one component of it.
struct Sample {
   SmallVector<double, 3> operands; ///< As they arrived.
   double wide = 0;                 ///< What 32 bits make of those.
   double narrow = 0;
   Loss loss = Loss::None;
   std::optional<double> victim; ///< The operand that suffered the loss, if it was not the result.
};

struct Trace {
   explicit Trace(size_t sites) : checksums(sites), samples(sites) {}

   std::vector<uint64_t> checksums;          ///< Of all that each site was given.
   std::vector<std::vector<Sample>> samples; ///< Only of the witnesses.
};

struct Write {
   uint32_t invocation = 0; ///< In its batch or workgroup.
   uint32_t site = 0;
   uint64_t address = 0; ///< Equal for writes of which the later replaces the earlier.
   double value = 0;
};

class Narrower final : public interp::Hook {
public:
   static constexpr unsigned max_invocations = 1024;

   Narrower(const Specimen& specimen, const Model& model);

   bool watches(const nir::Shader& shader, nir::Value value) override;
   void after(const interp::Execution& execution) override;

   Policy policy; ///< At first, it narrows every site.
   Trace* trace = nullptr;
   std::bitset<max_invocations> witnesses;
   /// Null, or where to add what reaches memory.
   std::vector<Write>* writes = nullptr;
   uint64_t executions = 0;
   /// More executions than this are a Fault, since a loop that counts in 16 bits may never end.
   uint64_t budget = UINT64_MAX;

private:
   uint64_t round(uint64_t bits, nir::BaseType type, Rounding rounding, Treatment treatment) const;
   void narrow_operation(const interp::Execution& execution, uint32_t index);
   void narrow_results(const interp::Execution& execution, uint32_t index);
   void trace_coordinates(const interp::Execution& execution, uint32_t index);
   void log_write(const interp::Execution& execution, uint32_t index);
   /// Whether a sample of this fiber is wanted.
   bool witnesses_at(const interp::Execution& execution, uint32_t index, unsigned fiber) const;

   const Specimen& specimen_;
   Model model_;
   std::array<IdVector<nir::Value, uint32_t>, 3> numbers_; ///< By stage: each site's, plus 1.
};

} // namespace halfpipe::precision
