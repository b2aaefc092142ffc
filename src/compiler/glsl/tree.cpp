#include "compiler/glsl/tree.h"

#include <glslang/MachineIndependent/localintermediate.h>

#include <algorithm>
#include <map>
#include <tuple>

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

/// Turns `sample` into mix(sample, vec4(0, 0, 0, 1), replaced).
class ApplyDepthMode : public TIntermTraverser {
public:
   ApplyDepthMode(TIntermediate& tree, unsigned replaced)
      : TIntermTraverser(false, false, true), tree_(tree), replaced_(replaced)
   {
   }

private:
   static bool is_old_comparison(const TIntermAggregate& call)
   {
      if (!call.isSampling() || call.getVectorSize() != 4)
         return false;
      TCrackedTextureOp cracked{};
      const TSampler& sampler = call.getSequence()[0]->getAsTyped()->getType().getSampler();
      call.crackTexture(sampler, cracked);
      return sampler.isShadow() && !cracked.gather;
   }

   bool visitAggregate(TVisit, TIntermAggregate* call) override
   {
      if (!is_old_comparison(*call))
         return true;
      TIntermAggregate* sample = tree_.makeAggregate(call->getLoc());
      sample->setOperator(call->getOp());
      sample->setType(call->getType());
      sample->getSequence() = call->getSequence();

      TConstUnionArray constants(4);
      TConstUnionArray selector(4);
      for (int i = 0; i < 4; ++i) {
         constants[i].setDConst(i == 3);
         selector[i].setBConst(replaced_ >> i & 1);
      }
      call->setOperator(EOpMix);
      call->getQualifierList().clear();
      call->getSequence().assign(
         {sample, tree_.addConstantUnion(constants, TType(EbtFloat, EvqConst, 4), call->getLoc()),
          tree_.addConstantUnion(selector, TType(EbtBool, EvqConst, 4), call->getLoc())});
      return true;
   }

   TIntermediate& tree_;
   unsigned replaced_;
};

} // namespace

void apply_depth_mode(TIntermediate& tree, DepthMode mode)
{
   constexpr unsigned replaced_components[] = {0b1000, 0b0000, 0b0111, 0b1110};
   ApplyDepthMode pass(tree, replaced_components[static_cast<size_t>(mode)]);
   tree.getTreeRoot()->traverse(&pass);
}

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

void add_bound_globals(const TIntermediate& tree, std::vector<std::string>& names)
{
   for (const TIntermNode* global : globals(tree)) {
      if (global->getAsSymbolNode()->getQualifier().hasBinding())
         names.emplace_back(global->getAsSymbolNode()->getName());
   }
}

bool has_overlapping_bindings(const TIntermediate& tree)
{
   using Kind = std::tuple<TBasicType, TStorageQualifier, bool>;
   std::map<unsigned, Kind> kinds;
   return std::ranges::any_of(globals(tree), [&](const TIntermNode* global) {
      const TType& type = global->getAsTyped()->getType();
      const TQualifier& qualifier = type.getQualifier();
      const Kind kind{type.getBasicType(), TStorageQualifier{qualifier.storage}, type.isImage()};
      return qualifier.hasBinding() && !qualifier.hasSet() &&
             kinds.emplace(unsigned{qualifier.layoutBinding}, kind).first->second != kind;
   });
}

} // namespace halfpipe::glsl
