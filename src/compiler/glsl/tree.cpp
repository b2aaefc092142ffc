#include "compiler/glsl/tree.h"

#include <glslang/MachineIndependent/localintermediate.h>

#include <algorithm>

namespace halfpipe::glsl {
namespace {

using namespace glslang;

const TIntermSequence& globals(const TIntermediate& tree)
{
   return tree.findLinkerObjects()->getSequence();
}

bool lacks_layout(const TType& type)
{
   const TQualifier& qualifier = type.getQualifier();
   return type.getBasicType() == EbtBlock && qualifier.isUniformOrBuffer() &&
          qualifier.layoutPacking != ElpStd140 && qualifier.layoutPacking != ElpStd430 &&
          qualifier.layoutPacking != ElpScalar;
}

/// Each mention of a variable has its own copy of the qualifiers.
class MakeStd140 : public TIntermTraverser {
   void visitSymbol(TIntermSymbol* symbol) override
   {
      if (lacks_layout(symbol->getType()))
         symbol->getQualifier().layoutPacking = ElpStd140;
   }
};

} // namespace

void give_blocks_a_layout(TIntermediate& tree)
{
   if (std::ranges::none_of(globals(tree), [](const TIntermNode* global) {
          return lacks_layout(global->getAsTyped()->getType());
       }))
      return;
   MakeStd140 pass;
   tree.getTreeRoot()->traverse(&pass);
}

std::vector<std::string> declared_globals(const TIntermediate& tree)
{
   std::vector<std::string> names;
   for (const TIntermNode* global : globals(tree))
      names.emplace_back(global->getAsSymbolNode()->getName());
   return names;
}

} // namespace halfpipe::glsl
