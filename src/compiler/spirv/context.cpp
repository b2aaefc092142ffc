#include "compiler/spirv/context.h"

#include "compiler/spirv/capabilities.h"
#include "compiler/spirv/carrier.h"
#include "compiler/spirv/opencl/opencl.h"
#include "compiler/spirv/pointers.h"
#include "compiler/spirv/topics.h"

#include <algorithm>
#include <memory>

namespace halfpipe::spirv {
namespace {

using Form = Operand::Form;

std::string describe(Scalar kind, uint32_t count, unsigned bit_size)
{
   const char* noun = kind == Scalar::Float ? "float" : kind == Scalar::Int ? "integer" : "boolean";
   const std::string size = bit_size > 1 ? fmt::format("{}-bit ", bit_size) : "";
   const std::string number = count ? fmt::format("{} ", count) : "";
   return fmt::format("{}{}{}{}", number, size, noun, count == 1 ? "" : "s");
}

} // namespace

/// Reads a declaration while another instruction is being read. After an error the declaration is
/// still the current instruction, so that the message names it.
class Context::Declaring {
public:
   Declaring(Context& c, uint32_t id) : c_(c), in_(c.in), builder_(c.builder_)
   {
      const Instruction declaration = c.module.definition(id);
      if (!c.module.is_global(id))
         fail("%{} is not defined before this use", id);
      if (++c.declaration_depth_ > limits::declaration_depth)
         fail("declarations nest past the limit of {}", limits::declaration_depth);
      c.in = declaration;
      c.builder_ = &c.folder_;
   }

   void finish()
   {
      --c_.declaration_depth_;
      c_.in = in_;
      c_.builder_ = builder_;
   }

private:
   Context& c_;
   Instruction in_;
   Builder* builder_;
};

Context::Context(const Module& module, nir::Shader& shader, Builder::Style style,
                 std::span<const SpecConstant> specialization)
   : module(module), shader(shader), style(style), specialization(specialization),
     operands_(module.num_slots()), code_(shader, style), folder_(shader)
{
   // A constant has no block in which a division could wait for approximate_alu.
   folder_.rule_context.phase = nir::rules::Phase::Approximate;
}

void Context::begin(Instruction instruction)
{
   in = instruction;
   code_.flags = decorated_flags(module, in.result_id(), default_flags);
}

void Context::set_position(uint32_t file_id, uint32_t line)
{
   constexpr uint32_t max_files = 256;
   constexpr uint32_t max_line = (1 << 24) - 1;

   uint32_t& number = other(file_id, spv::Op::OpString).detail;
   if (!number && shader.files.size() < max_files) {
      shader.files.emplace_back(module.definition(file_id).string(0));
      number = shader.files.size();
   }
   const bool is_known = number && line && line <= max_line;
   code_.position = is_known ? nir::SourcePosition{line, number - 1} : nir::SourcePosition{};
}

const Type& Context::declare_type(uint32_t id)
{
   if (module.definition(id).has_type())
      fail("%{} is not a type", id);
   Declaring declaring(*this, id);
   Type* const storage = arena.allocate_array<Type>(1);
   const Type* type = std::construct_at(storage, read_type(*this));
   declaring.finish();
   entry(id) = {.type = type, .form = Form::Type};
   return *type;
}

uint32_t Context::open_cause(uint32_t id) const
{
   return carrier ? carrier->specialization.open_cause(id) : 0;
}

/// In the IR it is an instruction, which belongs to a block. So each use reads it anew.
Operand& Context::open_constant(uint32_t id)
{
   if (in_constant())
      carrier->specialization.refuse(open_cause(id));
   const nir::Flags flags = std::exchange(code_.flags, {});
   Declaring declaring(*this, id);
   builder_ = &code_;
   if (in.op() == spv::Op::OpSpecConstantComposite ||
       in.op() == spv::Op::OpSpecConstantCompositeReplicateEXT)
      read_composite(*this);
   else
      carrier->carry_constant();
   declaring.finish();
   code_.flags = flags;
   Operand* const kept = arena.allocate_array<Operand>(1);
   return *std::construct_at(kept, std::exchange(entry(id), {}));
}

Operand& Context::declare_value(uint32_t id)
{
   if (open_cause(id))
      return open_constant(id);
   const Instruction definition = module.definition(id);
   if (!definition.has_type())
      fail("%{} is not a value", id);
   const bool is_variable = definition.op() == spv::Op::OpVariable;
   const bool is_sampler = definition.op() == spv::Op::OpConstantSampler;
   if (in_constant() && is_variable && module.is_kernel())
      unsupported("a constant that holds an address is not supported");
   if (in_constant() && (is_variable || is_sampler || !module.is_global(id)))
      fail("%{} is not a constant", id);

   // An undef that code has already seen is read again for a constant, as zeros.
   Operand& operand = entry(id);
   if (operand.form == Form::Constant)
      return operand;
   const bool stays_undefined = definition.op() == spv::Op::OpUndef && !in_constant();
   Declaring declaring(*this, id);
   if (stays_undefined) {
      builder_ = &code_;
      read_instruction(*this);
   } else if (is_variable) {
      read_global_variable(*this);
   } else if (is_sampler) {
      read_constant_sampler(*this);
   } else {
      read_constant(*this);
   }
   declaring.finish();
   return operand;
}

Operand& Context::other(uint32_t id, spv::Op definition)
{
   module.definition(id, definition);
   entry(id).form = Form::Other;
   return entry(id);
}

const Type& Context::pointee(const Type& pointer)
{
   if (pointer.kind != Type::Kind::Pointer)
      fail("type %{} is not a pointer", pointer.id);
   return type(pointer.pointee_id);
}

uint64_t Context::constant(uint32_t id)
{
   const Operand& operand = value(id);
   const bool is_integer =
      operand.type->kind == Type::Kind::Scalar && operand.type->scalar == Scalar::Int;
   const std::optional<uint64_t> bits =
      is_integer ? shader.as_constant(operand.scalars[0]) : std::nullopt;
   if (!bits)
      fail("%{} is not a constant integer", id);
   return *bits;
}

Scalars Context::flatten(const Operand& operand)
{
   ScalarList flat;
   if (operand.form == Form::InMemory) {
      charge(*operand.type);
      load_scalars(*this, operand.scalars[0], *operand.type, {}, flat);
   } else {
      flat.push_back(operand.type->is_handle() ? handle_of(*this, operand)
                                               : deref_of(*this, operand));
   }
   return {keep(flat), flat.size()};
}

Operand& Context::arg(uint32_t i, const Type& expected)
{
   Operand& operand = arg(i);
   const Type& type = *operand.type;
   const bool is_logical = type.kind == Type::Kind::Pointer && !is_physical(*this, type);
   if (type.shape != expected.shape ||
       (is_logical && pointee(type).shape != pointee(expected).shape))
      fail("%{} has type %{}, where %{} is needed", in[i], type.id, expected.id);
   return operand;
}

Scalars Context::arg(uint32_t i, Scalar kind, uint32_t count, unsigned bit_size)
{
   const Operand& operand = arg(i);
   const Type& type = *operand.type;
   if (type.scalar != kind || !type.is_scalar_or_vector() || (count && type.num_scalars != count) ||
       (bit_size && type.bit_size != bit_size)) [[unlikely]]
      fail("%{} must be {}", in[i], describe(kind, count, bit_size));
   return {operand.scalars, type.num_scalars};
}

Value Context::index_arg(uint32_t i)
{
   const Value index = scalar_arg(i, Scalar::Int);
   const nir::Instr& instr = shader[index];
   // C extends an int to the size of a pointer, which hides that 32 bits will do.
   const Value narrowest = instr.op == Op::i2i64 ? instr.source(0) : index;
   return shader[narrowest].bit_size < 32 ? builder().i2i(narrowest, 32) : narrowest;
}

const Type& Context::result_type(Scalar kind)
{
   const Type& type = result_type();
   if (type.scalar != kind || !type.is_scalar_or_vector())
      fail("the result must be {}", describe(kind, 0, 0));
   return type;
}

bool Context::fits(Scalars scalars, const Type& type) const
{
   if (scalars.size() != type.num_scalars)
      return false;
   bool all_fit = true;
   const Value* next = scalars.data();
   for_each_scalar(type, [&](unsigned size) { all_fit &= shader[*next++].bit_size == size; });
   return all_fit;
}

void Context::define(Scalars scalars, Form form, nir::Access access)
{
   const Type& type = result_type();
   charge(type);
   if (!fits(scalars, type)) [[unlikely]]
      fail("the operands do not give a result of type %{}", type.id);
   entry(in.result_id()) = {
      .type = &type,
      .scalars = keep(scalars),
      .form = in_constant() ? Form::Constant : form,
      .access = access,
   };
}

void Context::define(const Operand& operand)
{
   Operand result = operand;
   result.type = &result_type();
   entry(in.result_id()) = result;
}

template <unsigned count, typename Compute>
void Context::map_operands(Scalar kind, Compute compute)
{
   const Type& type = result_type();
   if (!type.is_scalar_or_vector())
      fail("the result must be a scalar or a vector");
   std::array<const Value*, count> sources;
   for (unsigned i = 0; i < count; ++i)
      sources[i] = arg(i, kind, type.num_scalars, i ? shader[*sources[0]].bit_size : 0).data();

   ScalarList results;
   for (uint32_t component = 0; component < type.num_scalars; ++component)
      results.push_back(
         std::apply([&](auto... source) { return compute(source[component]...); }, sources));
   define(results);
}

void Context::map(Scalar kind, Op op)
{
   const auto alu = [&](auto... sources) { return builder().alu(op, sources...); };
   switch (nir::info(op).num_sources) {
   case 1: return map_operands<1>(kind, alu);
   case 2: return map_operands<2>(kind, alu);
   default: return map_operands<3>(kind, alu);
   }
}

void Context::map(Scalar kind, Value (*compute)(Builder&, Value))
{
   map_operands<1>(kind, [&](auto... sources) { return compute(builder(), sources...); });
}

void Context::map(Scalar kind, Value (*compute)(Builder&, Value, Value))
{
   map_operands<2>(kind, [&](auto... sources) { return compute(builder(), sources...); });
}

void Context::map(Scalar kind, Value (*compute)(Builder&, Value, Value, Value))
{
   map_operands<3>(kind, [&](auto... sources) { return compute(builder(), sources...); });
}

void Context::append_zeros(const Type& type, ScalarList& out)
{
   charge(type);
   for_each_scalar(type, [&](unsigned bit_size) { out.push_back(shader.constant(0, bit_size)); });
}

void Context::append_undefs(const Type& type, ScalarList& out)
{
   charge(type);
   for_each_scalar(type, [&](unsigned bit_size) { out.push_back(undef(bit_size)); });
}

Value Context::undef(unsigned bit_size)
{
   return in_constant() ? shader.constant(0, bit_size) : shader.undef(bit_size);
}

const Value* Context::keep(Scalars scalars)
{
   auto* copy = arena.allocate_array<Value>(scalars.size());
   std::ranges::copy(scalars, copy);
   return copy;
}

void Context::charge_variable(const Type& type)
{
   charge(type.sized_by && !type.has_handles ? type.without_arrays() : type);
}

void Context::charge(const Type& type)
{
   if (type.sized_by)
      carrier->specialization.refuse(type.sized_by);
   if (type.num_parts > limits::value_parts)
      fail("type %{} has no size, or passes the limit of {} scalars outside a buffer", type.id,
           limits::value_parts);
   work.charge(type.num_parts);
}

void Context::refuse(std::string_view feature) const
{
   unsupported("the shader needs {}, which the {} does not have", feature,
               shader.options.target.name);
}

void Context::refuse_opcode() const
{
   unsupported("the instruction {} is not supported here", name_of(in.op()));
}

void Context::require_kernel() const
{
   if (!module.is_kernel())
      fail("only a kernel may do this");
}

void Context::require_fragment_stage() const
{
   if (shader.info.stage != Stage::Fragment)
      fail("only a fragment shader may do this");
}

void Context::rethrow(const Error& error) const
{
   const nir::SourcePosition at = code_.position;
   const std::string file = at.line ? shader.files[at.file] : "";
   const std::string lacking = carrier ? "" : lacking_capabilities(module, shader.options);
   if (lacking.empty())
      module.rethrow(error, in, file, at.line);
   module.rethrow(Unsupported(fmt::format("{}; the module has capabilities that are not "
                                          "supported: {}",
                                          error.what(), lacking)),
                  in, file, at.line);
}

} // namespace halfpipe::spirv
