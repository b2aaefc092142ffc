#include "compiler/nir/shader.h"

#include "compiler/nir/control_flow.h"
#include "compiler/nir/size_limits.h"
#include "util/bits.h"
#include "util/error.h"

namespace halfpipe::nir {
namespace {

size_t hash_constant(uint64_t bits, unsigned bit_size)
{
   return (bits + bit_size) * 0x9e3779b97f4a7c15 >> 40;
}

} // namespace

Shader::Shader(Stage stage, const Options& options) : options(options), constant_table_(64)
{
   info.stage = stage;
   entry_point = add_function("main");
   instrs_.reserve(512);
   forward_.reserve(512);
}

Shader::Shader(const Shader& other)
   : options(other.options), info(other.info), types(other.types), variables(other.variables),
     arrays(other.arrays), functions(other.functions), blocks(other.blocks),
     constructs(other.constructs), entry_point(other.entry_point), preamble(other.preamble),
     constant_data(other.constant_data), files(other.files),
     has_replacements_(other.has_replacements_), steps_(other.steps_),
     constant_table_(other.constant_table_), num_constants_(other.num_constants_),
     undefs_(other.undefs_)
{
   instrs_.reserve(other.instrs_.size());
   for (const Instr* instr : other.instrs_)
      add(*instr);
   forward_ = other.forward_;
}

void Shader::spend(uint64_t steps)
{
   steps_ += steps;
   if (steps_ > max_steps)
      unsupported("the shader's variables and control flow pass the limit of {} steps of work",
                  max_steps);
}

FunctionId Shader::add_function(std::string name)
{
   const BlockId first = blocks.add({.exit = {Exit::Kind::Return}});
   return functions.add({.name = std::move(name), .first = first});
}

Value Shader::add(const Instr& prototype)
{
   if (instrs_.size() == max_values)
      unsupported("the shader grows past the limit of {} instructions", max_values);

   const unsigned count = prototype.num_sources + prototype.info().num_indices;
   auto* instr = new (arena_.allocate(sizeof(Instr) + count * sizeof(Value))) Instr(prototype);
   instr->operands = reinterpret_cast<Value*>(instr + 1);
   for (unsigned i = 0; i < count; ++i)
      instr->operands[i] = prototype.operands[i];
   forward_.add({});
   return instrs_.add(instr);
}

void Shader::set_sources(Value value, std::span<const Value> sources)
{
   if (sources.size() > UINT16_MAX)
      unsupported("an instruction passes the limit of {} operands", UINT16_MAX);
   spend(sources.size());

   Instr& instr = (*this)[value];
   const unsigned num_indices = instr.info().num_indices;
   const Value* indices = instr.operands + instr.num_sources;
   if (sources.size() > instr.num_sources)
      instr.operands = arena_.allocate_array<Value>(sources.size() + num_indices);
   instr.num_sources = sources.size();
   for (unsigned i = 0; i < sources.size(); ++i)
      instr.operands[i] = sources[i];
   for (unsigned i = 0; i < num_indices; ++i)
      instr.operands[sources.size() + i] = indices[i];
}

Value Shader::constant(uint64_t bits, unsigned bit_size)
{
   bits &= bit_mask(bit_size);
   const size_t mask = constant_table_.size() - 1;
   size_t slot = hash_constant(bits, bit_size) & mask;
   for (; constant_table_[slot]; slot = (slot + 1) & mask) {
      const Instr& known = (*this)[constant_table_[slot]];
      if (known.bits() == bits && known.bit_size == bit_size)
         return constant_table_[slot];
      spend(1);
   }

   Value words[] = {Value(bits), Value(bits >> 32)};
   const Value value = add({.op = Op::constant,
                            .bit_size = static_cast<uint8_t>(bit_size),
                            .num_components = 1,
                            .operands = words});
   constant_table_[slot] = value;
   if (++num_constants_ > mask / 2)
      grow_constant_table();
   return value;
}

void Shader::grow_constant_table()
{
   const std::vector<Value> old =
      std::exchange(constant_table_, std::vector<Value>(constant_table_.size() * 4));
   const size_t mask = constant_table_.size() - 1;
   for (const Value value : old) {
      if (!value)
         continue;
      size_t slot = hash_constant((*this)[value].bits(), (*this)[value].bit_size) & mask;
      while (constant_table_[slot])
         slot = (slot + 1) & mask;
      constant_table_[slot] = value;
   }
}

Value Shader::undef(unsigned bit_size)
{
   Value& known = undefs_[std::countr_zero(bit_size)];
   if (!known)
      known =
         add({.op = Op::undef, .bit_size = static_cast<uint8_t>(bit_size), .num_components = 1});
   return known;
}

unsigned Shader::operation_size(const Instr& alu) const
{
   const OpInfo& op = alu.info();
   for (unsigned i = 0; i < alu.num_sources; ++i) {
      if (!op.sources[i].bit_size)
         return (*this)[alu.source(i)].bit_size;
   }
   return alu.bit_size;
}

Modes Shader::accessed_modes(const Instr& instr) const
{
   const OpInfo& op = instr.info();
   if (instr.has_index(Index::modes))
      return instr.modes();
   if (!op.modes.empty() || !op.traits.has_any(Trait::Reads | Trait::Writes))
      return op.modes;
   const Modes modes = (*this)[instr.source(0)].mode();
   return instr.op == Op::copy_deref ? modes | (*this)[instr.source(1)].mode() : modes;
}

bool Shader::is_pure(const Instr& instr) const
{
   const Traits traits = instr.info().traits;
   if (traits.has(Trait::Pure))
      return true;
   if (!traits.has(Trait::Reads) || traits.has(Trait::Writes))
      return false;
   const Access access = instr.has_index(Index::access) ? instr.access() : Access{};
   if (access.has(AccessFlag::CanReorder))
      return true;
   // One input does change: an invocation can become a helper.
   const Modes modes = accessed_modes(instr);
   return read_only_modes.has(modes) && !(modes == Mode::Input && access.has(AccessFlag::Volatile));
}

VariableId Shader::root_variable(Value deref) const
{
   const Instr* instr = &(*this)[deref];
   for (unsigned length = 0; length <= max_deref_chain; ++length) {
      if (instr->op == Op::deref_var)
         return instr->variable();
      if (!instr->is(Trait::Deref) || instr->op == Op::deref_cast || instr->mode() == Mode::Global)
         return {};
      instr = &(*this)[instr->source(0)];
   }
   unsupported("a pointer passes the limit of {} steps from its variable", max_deref_chain);
}

void Shader::replace(Value old, Value replacement)
{
   replacement = resolve(replacement);
   assert(old != replacement && (*this)[old].bit_size == (*this)[replacement].bit_size);
   forward_[old] = replacement;
   has_replacements_ = true;
}

void Shader::replace(Value old, std::span<const Value> components)
{
   assert(components.size() == (*this)[old].num_components);
   if (components.size() == 1)
      return replace(old, components[0]);
   const auto count = static_cast<uint8_t>(components.size());
   replace(old, add({.op = Op::vec,
                     .bit_size = (*this)[old].bit_size,
                     .num_components = count,
                     .num_sources = count,
                     .operands = const_cast<Value*>(components.data())}));
}

Value Shader::follow(Value value)
{
   Value last = value;
   while (forward_[last])
      last = forward_[last];
   while (value != last)
      value = std::exchange(forward_[value], last);
   return last;
}

void Shader::apply_replacements()
{
   if (!has_replacements_)
      return;

   const auto update = [&](std::vector<Value>& values) {
      std::erase_if(values, [&](Value value) {
         if (!is_replaced(value))
            resolve_sources(value);
         return is_replaced(value);
      });
   };
   const std::vector<BlockId> order = all_blocks(*this);
   for (const BlockId block : order)
      update(blocks[block].instrs);
   // Phis come last, since a back edge may carry an extract that has only now been replaced.
   for (const BlockId block : order) {
      update(blocks[block].phis);
      if (Construct* branch = entered_if(*this, block))
         branch->condition = resolve(branch->condition);
   }
   has_replacements_ = false;
}

} // namespace halfpipe::nir
