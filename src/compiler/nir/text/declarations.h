// The half of the parser that reads what instructions refer to by name.

#pragma once

#include "compiler/nir/text/read.h"

#include <unordered_map>

namespace halfpipe::nir::text {

// The parser, the printer and the passes recurse over types and constructs.
constexpr unsigned max_type_depth = 512;
constexpr unsigned max_construct_depth = 2048;

template <typename Key>
class Names {
public:
   explicit Names(const char* kind) : kind_(kind) {}

   void define(std::string_view name, Key key)
   {
      if (!keys_.emplace(name, key).second)
         fail("{} '{}' is defined twice", kind_, name);
   }

   Key operator[](std::string_view name) const
   {
      const auto found = keys_.find(name);
      if (found == keys_.end())
         fail("{} '{}' is not defined", kind_, name);
      return found->second;
   }

   void clear() { keys_.clear(); }

private:
   const char* kind_;
   std::unordered_map<std::string_view, Key> keys_;
};

class Declarations {
public:
   /// Looks ahead for the shader's functions, so that a call may come before its callee.
   Declarations(Lexer& lexer, Shader& shader);

   /// Each follows its keyword, and takes the end of its line.
   void read_struct();
   void read_array();
   void read_variable(FunctionId owner);

   TypeId read_type(unsigned depth = 0);

   Names<VariableId> variables{"variable"};
   Names<ArrayId> arrays{"array"};
   Names<FunctionId> functions{"function"};

private:
   TypeId read_sequence(Type::Kind kind, unsigned depth);
   void note_part(TypeId whole, TypeId part);

   Lexer& lexer_;
   Shader& shader_;
   Names<TypeId> types_{"type"};
   IdVector<TypeId, unsigned> depths_;
};

} // namespace halfpipe::nir::text
