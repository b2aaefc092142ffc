// The functions that need tables and long expansions to reach OpenCL's accuracy come from libclc's
// SPIR-V, which is read like any other module: only what is called, when it is first called.

#pragma once

#include "compiler/spirv/functions.h"

namespace halfpipe::spirv {

class MathLibrary {
public:
   /// Calls the function with this mangled name, which gives `count` floats or, with `base`,
   /// integers of 32 bits. Throws Unsupported if libclc is not installed.
   nir::Values call(Context& c, std::string_view name, Scalars arguments, unsigned count = 1,
                    nir::BaseType base = nir::BaseType::Float);

   /// Reads the bodies of the functions that have been called.
   void finish();

private:
   std::optional<Context> context_;
   std::optional<Functions> functions_;
};

/// A new variable of the current function, for 32-bit scalars that a callee gives.
Value result_variable(Context& c, nir::BaseType base, unsigned count);

} // namespace halfpipe::spirv
