// A way to watch a shader run, and to change what it computes.

#pragma once

#include "compiler/nir/shader.h"
#include "execution/device/stage_io.h"

namespace halfpipe::interp {

class Wave;
struct Step;

/// An instruction that a wave has just executed. Rows hold the zero-extended bits of each fiber,
/// and mean something only in the active ones.
class Execution {
public:
   Execution(Wave& wave, const Step& step) : wave_(wave), step_(step) {}

   const nir::Shader& shader() const;
   nir::Value value() const;

   device::InvocationMask active() const;
   device::InvocationMask helpers() const;
   /// The place of fiber 0 in its batch of vertices or quads, or in its workgroup.
   unsigned first_fiber() const;

   /// Of a source of the instruction, or a scalar that was computed before it in the same block.
   const uint64_t* row(nir::Value scalar) const;
   /// What is written to the active fibers becomes the result.
   uint64_t* result(unsigned component = 0) const;
   /// The fibers in which some bit of the result is undefined.
   device::InvocationMask undefined(unsigned component = 0) const;
   /// The fiber keeps its bits, but all that depends on them is undefined.
   void make_undefined(unsigned fiber, unsigned component = 0) const;

private:
   Wave& wave_;
   const Step& step_;
};

class Hook {
public:
   virtual ~Hook() = default;

   /// Asked once for each instruction, when the engine is made. Phis, extracts and parameters only
   /// pass values on, and are not offered.
   virtual bool watches(const nir::Shader& shader, nir::Value value) = 0;

   virtual void after(const Execution& execution) = 0;

   /// Whether these vertices or fragments of a batch may branch on an undefined value, or index
   /// by one, using the bits that it happens to have. If not, that is a fault.
   virtual bool follows_undefined_bits(Stage, device::InvocationMask) { return false; }
};

} // namespace halfpipe::interp
