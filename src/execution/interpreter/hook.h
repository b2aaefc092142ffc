// A way to watch a shader run, and to change what it computes.

#pragma once

#include "compiler/nir/shader.h"
#include "execution/device/stage_io.h"

namespace halfpipe::interp {

class Wave;
struct Step;

/// An instruction that a wave has just executed. A row holds one word for each invocation,
/// zero-extended. Only the words of active invocations are meaningful.
class Execution {
public:
   Execution(Wave& wave, const Step& step) : wave_(wave), step_(step) {}

   const nir::Shader& shader() const;
   nir::Value value() const;

   device::InvocationMask active() const;
   device::InvocationMask helpers() const;
   /// The index of the wave's invocation 0 in its batch of vertices or quads, or in its workgroup.
   unsigned base_invocation() const;

   /// `scalar` is a source of the instruction, or is defined before it in the same block.
   const uint64_t* row(nir::Value scalar) const;
   /// What is written to the active invocations becomes the result.
   uint64_t* result(unsigned component = 0) const;
   /// The invocations in which some bit of the result is undefined.
   device::InvocationMask undefined(unsigned component = 0) const;
   /// Marks the result as undefined in one invocation, and so all that depends on it. Its bits stay
   /// as they are.
   void make_undefined(unsigned invocation, unsigned component = 0) const;

private:
   Wave& wave_;
   const Step& step_;
};

class Hook {
public:
   virtual ~Hook() = default;

   /// Asked once for each instruction, when the engine is made. Phis, extracts and parameters only
   /// pass values on, and are not offered. Nor are derefs and calls.
   virtual bool watches(const nir::Shader& shader, nir::Value value) = 0;

   virtual void after(const Execution& execution) = 0;

   /// Asked when these invocations of a batch branch or index on an undefined value. If it returns
   /// true, they go on with the bits that the value happens to have. Otherwise that is a Fault. It
   /// is never asked about a workgroup.
   virtual bool follows_undefined_bits(Stage, device::InvocationMask) { return false; }
};

} // namespace halfpipe::interp
