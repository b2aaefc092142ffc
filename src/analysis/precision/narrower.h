// The interpreter's hook that turns a 32-bit run into a 16-bit one.
//
// The search needs many runs, each with another set of sites in 16 bits. Compiling each would be
// slow, and would move the values that a finding must name. So the IR stays 32-bit, and this hook
// runs after each site. At a narrow site it rounds the operands, evaluates the operation again if
// they have changed, and rounds the result. The result is kept as the 32-bit number of the same
// value.
//
//    fadd 2049.0, 0.5     wide:     2049.5
//                         narrow:   the operand becomes 2048, since halves are 2 apart there,
//                                   and the sum 2048.5 becomes 2048 too
//
// With every site wide, the hook changes nothing.
//
// The hook can also keep a *trace* of what happened at each site, from which findings are written.

#pragma once

#include "analysis/precision/model.h"
#include "analysis/precision/sites.h"
#include "execution/interpreter/hook.h"
#include "util/stage.h"

#include <bitset>

namespace halfpipe::precision {

enum class Width : uint8_t {
   Wide,
   Narrow,
   /// Rounds to a half's digits, but keeps tiny numbers. It tests whether an underflow matters.
   NarrowWithoutUnderflow,
};

/// The width of each site in one run.
using SiteWidths = std::vector<Width>;

/// What narrowing did to a number, from the least severe to the most.
enum class Loss : uint8_t { None, Rounded, Underflowed, Overflowed };

/// One execution of a site by one invocation. A vector load gives one for each component.
struct Evaluation {
   SmallVector<double, 3> operands; ///< Before this site rounded them.
   double wide = 0;                 ///< The 32-bit result of those operands.
   double narrow = 0;
   Loss loss = Loss::None;
   std::optional<double> lossy_operand; ///< Set if the loss was an operand's, not the result's.
};

struct Trace {
   explicit Trace(size_t sites) : checksums(sites), evaluations(sites) {}

   /// For each site, a checksum of its operands in all invocations. It differs between two runs if
   /// a change has reached that site.
   std::vector<uint64_t> checksums;
   /// For each site, its evaluations by the traced invocations.
   std::vector<std::vector<Evaluation>> evaluations;
};

/// One scalar that was written to memory or to an image.
struct Write {
   uint32_t invocation = 0; ///< In its batch or workgroup.
   uint32_t site = 0;
   uint64_t address = 0; ///< Equal for two writes to the same place. It may be a hash.
   double value = 0;
};

class Narrower final : public interp::Hook {
public:
   static constexpr unsigned max_invocations = 1024;

   Narrower(const InstrumentedPipeline& instrumented, const Model& model);

   bool watches(const nir::Shader& shader, nir::Value value) override;
   void after(const interp::Execution& execution) override;

   SiteWidths widths; ///< At first, every site is narrow.
   Trace* trace = nullptr;
   /// The invocations of the batch or the workgroup whose evaluations go into the trace.
   std::bitset<max_invocations> traced;
   /// If it is set, each write to memory is added to it.
   std::vector<Write>* writes = nullptr;
   uint64_t executions = 0; ///< Of sites, by a wave. The caller resets it.
   /// More executions than this are a Fault, since a loop that counts in 16 bits may never end.
   uint64_t execution_limit = UINT64_MAX;

private:
   uint64_t round(uint64_t bits, nir::BaseType type, Rounding rounding, Width width) const;
   void narrow_operation(const interp::Execution& execution, uint32_t index);
   void narrow_results(const interp::Execution& execution, uint32_t index);
   void trace_coordinates(const interp::Execution& execution, uint32_t index);
   void log_write(const interp::Execution& execution, uint32_t index);
   bool is_traced(const interp::Execution& execution, uint32_t index, unsigned invocation) const;

   const InstrumentedPipeline& instrumented_;
   Model model_;
   /// For each value, the index of its site plus 1, or 0 if it is no site.
   PerStage<IdVector<nir::Value, uint32_t>> numbers_;
};

} // namespace halfpipe::precision
