// Tests a check with a pair of programs that differ in one place. "{right|wrong}" marks it, and
// "{right}" is left out of the wrong one.

#pragma once

#include "execution/simulator/tests/machine.h"

#include <gtest/gtest.h>

// Makes p0.x true in the first four fibers.
#define SPLIT "cmps.u.lt p0.x, r0.x, 4; (rpt5)nop;"
#define LOAD "ldib.b.untyped.1d.u32.1.imm.base0 r1.x, r0.x, 0;"
#define PREAMBLE(work) "shps #B; getone #B;" work "; (sy)(ss)shpe; B: (jp)nop;"

namespace halfpipe::sim {

struct Pair {
   const char* text;
   const char* complaint;
};

inline std::string variant(std::string text, bool right)
{
   const size_t open = text.find('{');
   const size_t close = text.find('}');
   const size_t bar = std::min(text.find('|'), close);
   const size_t wrong = std::min(bar + 1, close);
   return text.replace(open, close + 1 - open,
                       right ? text.substr(open + 1, bar - open - 1)
                             : text.substr(wrong, close - wrong));
}

inline void expect_complaint(const std::string& failure, const char* complaint)
{
   EXPECT_NE(failure.find(complaint), std::string::npos) << "the failure is '" << failure << "'";
}

/// `declare` may change what the hardware is told about both programs.
inline void check(std::initializer_list<Pair> pairs, Stage stage = Stage::Compute,
                  Gpu gpu = Gpu::A660, void (*declare)(Program&) = nullptr)
{
   const auto failure = [&](const std::string& text) {
      Machine machine(stage, gpu);
      if (declare)
         declare(machine.program);
      return machine.failure(text);
   };
   for (const auto& [text, complaint] : pairs) {
      SCOPED_TRACE(text);
      EXPECT_EQ(failure(variant(text, true)), "");
      expect_complaint(failure(variant(text, false)), complaint);
   }
}

} // namespace halfpipe::sim
