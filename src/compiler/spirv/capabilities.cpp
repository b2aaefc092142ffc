#include "compiler/spirv/capabilities.h"

namespace halfpipe::spirv {
namespace {

/// Some of these are supported only in part. The other parts are refused where they are used.
/// Geometry is here because fragment shaders declare it for its built-ins.
bool is_read(spv::Capability capability)
{
   using enum spv::Capability;
   // clang-format off
   switch (capability) {
   case Matrix: case Shader: case Linkage: case Geometry: case Tessellation:
   case GeometryPointSize: case TessellationPointSize: case GeometryStreams: case TransformFeedback:
   case Float16: case Float64: case Int8: case Int16: case Int64: case Int64Atomics:
   case StorageBuffer16BitAccess: case UniformAndStorageBuffer16BitAccess:
   case StoragePushConstant16: case StorageInputOutput16: case StorageBuffer8BitAccess:
   case UniformAndStorageBuffer8BitAccess: case StoragePushConstant8:
   case DenormPreserve: case DenormFlushToZero: case SignedZeroInfNanPreserve:
   case RoundingModeRTE: case RoundingModeRTZ:
   case DotProduct: case DotProductInputAll: case DotProductInput4x8Bit:
   case DotProductInput4x8BitPacked: case BitInstructions: case ExpectAssumeKHR:
   case FloatControls2: case ReplicatedCompositesEXT:

   case ClipDistance: case CullDistance: case SampleRateShading: case InterpolationFunction:
   case DerivativeControl: case DrawParameters: case MultiView: case MultiViewport: case DeviceGroup:
   case ShaderLayer: case ShaderViewportIndex: case ShaderViewportIndexLayerEXT:
   case StencilExportEXT: case DemoteToHelperInvocation: case FragmentDensityEXT:

   case ImageGatherExtended: case StorageImageMultisample: case ImageCubeArray: case ImageRect:
   case SampledRect: case InputAttachment: case MinLod: case Sampled1D: case Image1D:
   case SampledCubeArray: case SampledBuffer: case ImageBuffer: case ImageMSArray:
   case StorageImageExtendedFormats: case ImageQuery: case StorageImageReadWithoutFormat:
   case StorageImageWriteWithoutFormat:

   case UniformBufferArrayDynamicIndexing: case SampledImageArrayDynamicIndexing:
   case StorageBufferArrayDynamicIndexing: case StorageImageArrayDynamicIndexing:
   case InputAttachmentArrayDynamicIndexing: case UniformTexelBufferArrayDynamicIndexing:
   case StorageTexelBufferArrayDynamicIndexing: case UniformBufferArrayNonUniformIndexing:
   case SampledImageArrayNonUniformIndexing: case StorageBufferArrayNonUniformIndexing:
   case StorageImageArrayNonUniformIndexing: case InputAttachmentArrayNonUniformIndexing:
   case UniformTexelBufferArrayNonUniformIndexing: case StorageTexelBufferArrayNonUniformIndexing:
   case ShaderNonUniform: case RuntimeDescriptorArray:

   case AtomicStorage: case AtomicStorageOps: case VariablePointers:
   case VariablePointersStorageBuffer: case PhysicalStorageBufferAddresses: case VulkanMemoryModel:
   case VulkanMemoryModelDeviceScope: case WorkgroupMemoryExplicitLayoutKHR:
   case WorkgroupMemoryExplicitLayout8BitAccessKHR:
   case WorkgroupMemoryExplicitLayout16BitAccessKHR:

   case Kernel: case Addresses: case Vector16: case Float16Buffer: case ImageBasic:
   case ImageReadWrite: case LiteralSampler: case GenericPointer: case Groups:
   case SubgroupDispatch:

   case GroupNonUniform: case GroupNonUniformVote: case GroupNonUniformArithmetic:
   case GroupNonUniformBallot: case GroupNonUniformShuffle: case GroupNonUniformShuffleRelative:
   case GroupNonUniformClustered: case GroupNonUniformQuad: case GroupNonUniformRotateKHR:
   case SubgroupBallotKHR: case SubgroupVoteKHR: case QuadControlKHR:
      return true;
   default:
      return false;
   }
   // clang-format on
}

bool is_lacking(spv::Capability capability, const nir::Target& target)
{
   using enum spv::Capability;
   if (capability >= StorageBuffer16BitAccess && capability <= StoragePushConstant16)
      return !target.has_16bit_storage;
   return capability == Int64Atomics ? !target.has_64bit_atomics : !is_read(capability);
}

} // namespace

void check_capabilities(Context& c)
{
   if (c.module.is_kernel() && c.module.addressing != spv::AddressingModel::Physical64)
      unsupported("a kernel needs 64-bit pointers, not the addressing model {}",
                  name_of(c.module.addressing));
   for (const Instruction instruction : c.module.capabilities) {
      c.in = instruction;
      const auto capability = instruction.as<spv::Capability>(0);
      if (!is_in_grammar(capability))
         unsupported("the capability {} is not supported", name_of(capability));
      // This is GLSL's ARB_shader_ballot, whose masks have 64 bits.
      if (capability == spv::Capability::SubgroupBallotKHR)
         c.shader.info.subgroup_size = 64;
      c.has_explicit_workgroup_layout |=
         capability >= spv::Capability::WorkgroupMemoryExplicitLayoutKHR &&
         capability <= spv::Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR;
   }
}

std::string lacking_capabilities(const Module& module, const nir::Options& options)
{
   std::string names;
   for (const Instruction instruction : module.capabilities) {
      if (!instruction.num_operands())
         continue;
      const auto capability = instruction.as<spv::Capability>(0);
      if (!is_lacking(capability, options.target) || !is_in_grammar(capability))
         continue;
      const std::string name = name_of(capability);
      names += fmt::format("{}{}{}", names.empty() ? "" : ", ", name,
                           name.starts_with("Ray") ? " (ray tracing)" : "");
   }
   return names;
}

} // namespace halfpipe::spirv
