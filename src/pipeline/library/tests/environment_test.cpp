// The state of the calling thread changes no result, and is left as it was.

#include "pipeline/library/tests/samples.h"

#include <gtest/gtest.h>

#include <cfenv>
#include <locale>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace halfpipe::library {
namespace {

class Environment : public testing::Test {
protected:
   ~Environment() override
   {
      std::fesetenv(FE_DFL_ENV);
      std::locale::global(std::locale::classic());
   }

   auto compiled() const
   {
      Program program = compile(sample, {.keep_ir = KeepIr::EveryPass}).value.value().programs[0];
      return std::tuple(std::move(program.code), std::move(program.immediates),
                        std::move(program.ir));
   }

   const pipeline::GlslPipeline sample = compute_sample();
};

TEST_F(Environment, RoundingMode)
{
   const auto usual = compiled();
   for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}) {
      std::fesetround(mode);
      EXPECT_EQ(compiled(), usual);
      EXPECT_EQ(std::fegetround(), mode);
   }
}

TEST_F(Environment, ExceptionsNeitherTrapNorShow)
{
   const auto usual = compiled();
   std::feclearexcept(FE_ALL_EXCEPT);
   feenableexcept(FE_ALL_EXCEPT);
   const auto trapping = compiled();
   const int raised = std::fetestexcept(FE_ALL_EXCEPT);
   fedisableexcept(FE_ALL_EXCEPT);
   EXPECT_EQ(trapping, usual);
   EXPECT_EQ(raised, 0);
}

#ifdef __SSE__
TEST_F(Environment, FlushedDenormals)
{
   constexpr unsigned flush_results_and_operands = 0x8040;
   const auto usual = compiled();
   _mm_setcsr(_mm_getcsr() | flush_results_and_operands);
   EXPECT_EQ(compiled(), usual);
   EXPECT_EQ(_mm_getcsr() & flush_results_and_operands, flush_results_and_operands);
}
#endif

// For the C library's locale, symbols_test.py shows that nothing which reads it is called.
TEST_F(Environment, Locale)
{
   struct Commas : std::numpunct<char> {
      char do_decimal_point() const override { return ','; }
      std::string do_grouping() const override { return "\1"; }
   };
   const auto usual = compiled();
   std::locale::global(std::locale(std::locale::classic(), new Commas));
   EXPECT_EQ(compiled(), usual);
}

} // namespace
} // namespace halfpipe::library
