// Makes a test of each case in each src/**/tests/*.nir file. It runs the case's passes, compares
// the result with the expected text, and executes the shaders before and after on seeded inputs.

#include "compiler/nir/tests/pass_cases.h"
#include "compiler/nir/text/print.h"
#include "execution/device/fault.h"
#include "execution/interpreter/engine.h"
#include "execution/verify/difference.h"
#include "util/error.h"
#include "util/file.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <set>

namespace halfpipe::nir {
namespace {

using pipeline::Fidelity;
using pipeline::Unit;

Unit load(const std::string& text, const std::string& file, unsigned line, Fidelity fidelity)
{
   return pipeline::read_text(text, file, {}, {.validate = true}, fidelity, line);
}

std::string print_all(const Unit& unit)
{
   std::string text;
   for (const Shader& shader : unit.shaders)
      text += print(shader);
   return text;
}

void expect_same_results(const Unit& before, const Unit& after)
{
   const verify::Declarations declarations(before);
   const auto varyings =
      declarations.has(Stage::Fragment) ? verify::Varyings::AnySlots : verify::Varyings::SameSlots;
   const interp::Options options{.step_limit = 1'000'000};
   unsigned judged = 0;
   std::string reason;
   for (unsigned seed = 0; seed < verify::seed_count; ++seed) {
      std::optional<verify::Trial> expected;
      try {
         expected.emplace(declarations, seed, *interp::make_engine(before, options));
      } catch (const device::Fault& fault) {
         reason = fault.what();
         continue;
      }
      const verify::Trial got(declarations, seed, *interp::make_engine(after, options));
      ASSERT_EQ(first_difference(*expected, got, varyings).value_or(""), "") << "seed " << seed;
      ++judged;
   }
   EXPECT_GT(judged, 0U) << "the input faults on every seed: " << reason;
}

class PassTest final : public testing::Test {
public:
   PassTest(std::string file, size_t index) : file_(std::move(file)), index_(index) {}

   void TestBody() override
   try {
      // Read anew, since an earlier case may have updated the file.
      std::string text = read_text_file(file_);
      const PassCase test = read_pass_cases(text, file_).at(index_);
      const std::string result = print_all(transformed(test, Fidelity::Fast));
      if (std::getenv("HALFPIPE_UPDATE_TESTS") && result != test.expected)
         write_file(file_, text.replace(test.expected_offset, test.expected.size(), result));
      else
         EXPECT_EQ(test.expected, result);
      EXPECT_EQ(print_all(load(result, "the result", 1, Fidelity::Fast)), result);
      execute(test);
   } catch (const Error& error) {
      FAIL() << fmt::format("{}:{}: {}", error.file, error.line, error.what());
   }

private:
   Unit transformed(const PassCase& test, Fidelity fidelity) const
   {
      Unit unit = load(test.input, file_, test.input_line, fidelity);
      pipeline::run_passes(unit, test.passes);
      return unit;
   }

   /// An inexact case runs without its freedoms, and with the target's approximations on each side.
   void execute(const PassCase& test) const
   {
      const Fidelity fidelity = test.is_inexact ? Fidelity::Exact : Fidelity::Fast;
      Unit before = load(test.input, file_, test.input_line, fidelity);
      Unit after = transformed(test, fidelity);
      if (test.is_inexact) {
         for (Unit* unit : {&before, &after}) {
            unit->fidelity = Fidelity::Reference;
            pipeline::run_passes(*unit);
         }
      }
      expect_same_results(before, after);
   }

   std::string file_;
   size_t index_;
};

void register_cases(const std::filesystem::path& path)
{
   const std::vector<PassCase> cases = read_pass_cases(read_text_file(path), path);
   for (size_t i = 0; i < cases.size(); ++i)
      testing::RegisterTest(path.stem().c_str(), cases[i].name.c_str(), nullptr, nullptr,
                            path.c_str(), static_cast<int>(cases[i].line),
                            [=]() -> testing::Test* { return new PassTest(path, i); });
}

} // namespace
} // namespace halfpipe::nir

int main(int argc, char** argv)
try {
   testing::InitGoogleTest(&argc, argv);
   std::set<std::filesystem::path> files;
   for (const auto& entry : std::filesystem::recursive_directory_iterator(HALFPIPE_SOURCES)) {
      if (entry.path().extension() == ".nir" && entry.path().parent_path().filename() == "tests")
         files.insert(entry.path());
   }
   for (const std::filesystem::path& file : files)
      halfpipe::nir::register_cases(file);
   return files.empty() ? 1 : RUN_ALL_TESTS();
} catch (const halfpipe::Error& error) {
   fmt::print(stderr, "{}:{}: error: {}\n", error.file, error.line, error.what());
   return 1;
}
