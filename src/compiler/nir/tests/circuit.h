// A function of ALU instructions alone, run on many inputs at once. Its inputs are its parameters,
// and its results are what it stores with store_preamble, in order.

#pragma once

#include "compiler/nir/shader.h"

namespace halfpipe::nir {

/// The bits of one value for each of many inputs.
using Column = std::vector<uint64_t>;

class Circuit {
public:
   explicit Circuit(Shader shader);
   explicit Circuit(const char* text);

   const Shader& shader() const { return shader_; }
   const std::vector<uint8_t>& input_sizes() const;
   const std::vector<Value>& instrs() const;
   const std::vector<Value>& results() const { return results_; }

   std::vector<Column> run(std::span<const Column> inputs) const;

private:
   Shader shader_;
   std::vector<Value> results_;
};

} // namespace halfpipe::nir
