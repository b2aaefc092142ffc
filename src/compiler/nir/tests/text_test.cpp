#include "compiler/nir/text/parse.h"
#include "compiler/nir/text/print.h"
#include "util/error.h"

#include <gtest/gtest.h>

namespace halfpipe::nir {
namespace {

std::string reprint(const std::string& text)
{
   return print(parse(text, "t.nir").at(0));
}

std::string in_main(const std::string& body)
{
   return "shader compute\nfunction f0 \"main\" entry {\n" + body + "}\n";
}

std::string fault_of(const std::string& text)
{
   try {
      parse(text, "t.nir");
   } catch (const Error& error) {
      return fmt::format("{}:{}: {}", error.file, error.line, error.what());
   }
   return "no fault";
}

const std::string every_form = R"(shader fragment per_sample preserve_mediump flush_16=false
file "a \22b\22.frag"
data (1, 2, 255)
struct s0 block {
  "m" matrix(vector(f32, 3), 3, 16)
  "n" array(i16, 0) offset=48 relaxed
}
var v0 ssbo s0 name="buffer" access=coherent|restrict binding=2 @4
var v1 image sampled_image(base=float bits=32 dim=cube)
var v2 private vector(u8, 2) initializer=(3, 4)
array a0 length=4 bits=16
function f0 "main" entry {
  var v3 function b1
  %0:64 = deref_var variable=v0
  %1:64 = deref_struct %0 member=1
  %2:64 = deref_array %1, -1
  %3:16 = load_deref %2 access=volatile
  call %3 callee=f1
  %4:64 = deref_var variable=v1
  %5:16x4 = txl texture: %4, x: 0.5, y: 0, z: 0, lod: undef dim=cube base_type=float @1:7
  %6:16 = extract %5 component=3
  L0: loop unroll=never @9 {
    %7:16 = phi %6, %9 [relaxed]
    %8:1 = flt %7, -0.0:16 [fast|relaxed]
    if %8 {
      break L0
    }
    L1: scope {
      if true {
        break L1
      } else {
        store_array 1, %7 array=a0
      }
    }
    %9:16 = fadd %7, 0x7c00:16 [nsz|nnan]
  }
}
function f1 "callee" params=(16) {
  %10 = fmul 7.038531e-26, 1e-45
}
)";

TEST(Text, EveryFormPrintsAsItWasRead)
{
   EXPECT_EQ(reprint(every_form), every_form);
}

TEST(Text, NamesAreFreeAndShapesMayBeLeftOut)
{
   EXPECT_EQ(reprint(in_main("%x = u2u16 7 # Seven.\n\n%less = ult %x, %x\n")),
             in_main("  %0:16 = u2u16 7\n  %1:1 = ult %0, %0\n"));
}

TEST(Text, AFaultNamesItsLineAndCause)
{
   const std::pair<const char*, const char*> cases[] = {
      {"%a = frob 1\n", "t.nir:3: expected an opcode, not \"frob\""},
      {"%a = iadd %b, 1\n", "t.nir:3: value '%b' is not defined"},
      {"%a = ineg 1\n%a = ineg 1\n", "t.nir:4: value '%a' is defined twice"},
      {"%a = iadd 1, 1:16\n", "t.nir:3: invalid iadd: a source has the wrong size"},
      {"%a = iadd 1\n", "t.nir:3: invalid iadd: it has the wrong number of sources"},
      {"%a = ineg 256:8\n", "t.nir:3: expected a number from 0 to 255, not '256'"},
      {"%a = fneg 1e9:16\n", "t.nir:3: '1e9' is not a finite float of 16 bits"},
      {"%a = fneg true\n", "t.nir:3: invalid fneg: a float has 16, 32 or 64 bits"},
      {"loop {\n}\nbarrier\n", "t.nir:5: this line cannot be reached"},
      {"L: scope {\n}\nbreak L\n", "t.nir:5: 'L' does not enclose this break"},
      {"if true {\n}\n%a = phi 1\n", "t.nir:5: the phi needs 2 sources, one for each predecessor"},
      {"%a = tex\n", "t.nir:3: invalid tex: it has no texture"},
      {"%a = txf texture: 0, x: 0 dim=2d\n", "t.nir:3: invalid txf: it lacks a coordinate"},
      {"%a = load_workgroup_id component=3\n",
       "t.nir:3: invalid load_workgroup_id: it has no such component"},
      {"%a = deref_cast 0:64 type=array(u32, 4)\n%b = deref_cast 0:64 type=array(i64, 4)\n"
       "copy_deref %a, %b\n",
       "t.nir:5: invalid copy_deref: its types differ in shape"},
      {"%a = phi\n", "t.nir:1: invalid phi in function 'main': nothing leads to its block"},
      {"%a = deref_cast 0:64 type=array(u8, 2)\n%b = deref_array %a, 0 mode=ubo\n",
       "t.nir:4: invalid deref_array: its mode is not its parent's"},
      {"if true {\n%a = ineg 1\n}\n%b = ineg %a\n",
       "t.nir:1: invalid ineg in function 'main': a source is not defined on every path to it"},
   };
   for (const auto& [body, message] : cases)
      EXPECT_EQ(fault_of(in_main(body)), message);
}

TEST(Text, NestingHasALimit)
{
   const auto structs = [](unsigned depth) {
      std::string text = in_main("") + "struct s0 {\n}\n";
      for (unsigned i = 0; i < depth; ++i)
         text += fmt::format("struct s{} {{\n\"inner\" s{}\n}}\n", i + 1, i);
      return text + fmt::format("var v private s{}\n", depth);
   };
   EXPECT_EQ(fault_of(reprint(structs(512))), "no fault");
   EXPECT_TRUE(fault_of(structs(513)).ends_with("types nest past the limit of 512"));

   const auto scopes = [](unsigned depth) {
      std::string text;
      for (unsigned i = 0; i < 2 * depth; ++i)
         text += i < depth ? "scope {\n" : "}\n";
      return in_main(text);
   };
   EXPECT_EQ(fault_of(reprint(scopes(2048))), "no fault");
   EXPECT_TRUE(fault_of(scopes(2049)).ends_with("constructs nest past the limit of 2048"));
}

TEST(Text, AMissingWordIsRefusedOrStillParsesBack)
{
   unsigned refused = 0;
   for (size_t begin = 0, end = 0; begin < every_form.size(); begin = end + 1) {
      end = every_form.find_first_of(" \n", begin);
      const std::string text = every_form.substr(0, begin) + every_form.substr(end);
      if (fault_of(text) != "no fault")
         ++refused;
      else
         EXPECT_EQ(reprint(reprint(text)), reprint(text));
   }
   EXPECT_GT(refused, 100U);
}

} // namespace
} // namespace halfpipe::nir
