// A module that is written again keeps its specialization constants, unless the caller fixes them.

#pragma once

#include "compiler/spirv/module.h"
#include "halfpipe/pipeline.h"

#include <optional>

namespace halfpipe::spirv {

/// Which constants are *open*: an application may still choose their values.
class Specialization {
public:
   enum class Others : uint8_t { StayOpen, TakeDefaults };

   /// `given` must outlive it.
   Specialization(const Module& module, std::span<const SpecConstant> given, Others others);

   const std::span<const SpecConstant> given;

   /// The id of an open constant with a SpecId that `id` is or depends on, or else 0.
   uint32_t open_cause(uint32_t id) const { return causes_[module_.slot(id)]; }
   /// The bits that the caller gave for a constant with a SpecId.
   std::optional<uint64_t> given_bits(uint32_t id) const;

   /// Throws Unsupported: nothing can be done without the value of the constant `cause`.
   [[noreturn]] void refuse(uint32_t cause) const;

private:
   const Module& module_;
   std::vector<uint32_t> causes_; ///< By the module's slots.
};

} // namespace halfpipe::spirv
