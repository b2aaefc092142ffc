// A program as the shader core holds it: decoded once, and checked for all that does not depend on
// the values. Of a Program it reads only the code and what the hardware is told.

#pragma once

#include "execution/simulator/faults.h"
#include "execution/simulator/step.h"
#include "halfpipe/program.h"

namespace halfpipe::sim {

class Executable {
public:
   /// `program` must outlive this. Throws a Fault if the GPU cannot run it.
   Executable(const Program& program, Gpu gpu);

   const Program& program;
   const GpuFeatures gpu;

   std::vector<Step> steps;     ///< Without the padding.
   unsigned parking_places = 0; ///< How many addresses may have fibers parked at once.
   bool has_barrier = false;
   /// It both stores and reads through the texture cache, so its stores must be logged.
   bool logs_stores = false;
   bool has_torn_loads = false; ///< Some step has Step::tears.
   std::vector<Cell> preamble_writes;

   /// Whether the const length covers this word.
   bool has_constant(int64_t word) const;

   /// The program's name, and the number and text of an instruction.
   std::string locate(size_t index) const;
   /// Throws `fault` again, naming the instruction at `index`.
   [[noreturn]] void blame(size_t index, const Fault& fault) const;
   /// "vertex program", and the like.
   const char* name() const;

private:
   Step prepare(uint64_t word) const;
   void note_neighbours();
};

// Each of these throws a Fault.
void check_declarations(const Executable& executable);                       // declarations.cpp
void check_pipeline_constants(std::span<const Program> programs, Gpu gpu);   // declarations.cpp
void check_instruction(const Instruction& in, const Executable& executable); // legality.cpp
void check_structure(const Executable& executable);                          // structure.cpp

} // namespace halfpipe::sim
