// The optimiser: SPIR-V in, and SPIR-V out that takes its place on any Vulkan driver. What
// compiler.h says of threads, the caller's environment and later releases holds here too.

#pragma once

#include "halfpipe/compiler.h"

namespace halfpipe {

struct OptimizeOptions {
   /// Write what is narrowed as 16-bit types, in place of RelaxedPrecision. If there is any, the
   /// module then needs the device feature shaderFloat16.
   bool float16 = false;
   /// Give each specialization constant that `specialization` leaves out its default, for good.
   bool freeze = false;
   /// Keep the source's text, and the line of each instruction.
   bool keep_lines = false;
   /// Check the IR after each pass.
   bool validate = false;
   /// These constants get these values, and can no longer be specialized.
   std::vector<SpecConstant> specialization;
};

enum class ModuleClass : uint8_t {
   Full32Bit,
   MinPrecision, ///< Some arithmetic may run in 16 bits, if the driver likes.
   Native16Bit,  ///< It has 16-bit types.
};

struct OptimizedModule {
   std::vector<uint32_t> spirv;
   ModuleClass precision_class = ModuleClass::Full32Bit;
   /// What its capabilities ask of a device, by Vulkan's names, such as "shaderFloat16".
   std::vector<std::string> features;
};

/// Optimises every entry point. If the module is refused, it can still be used as it is.
Result<OptimizedModule> optimize(std::span<const uint32_t> spirv,
                                 const OptimizeOptions& options = {}) noexcept;

} // namespace halfpipe
