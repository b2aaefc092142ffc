#include "compiler/spirv/opencl/math_library.h"

#include "util/file.h"

#include <algorithm>
#include <filesystem>

namespace halfpipe::spirv {
namespace {

/// The build may name the file. Otherwise it is looked for at run time, so that it can be installed
/// after halfpipe.
std::string libclc_path()
{
   if (!std::string_view(HALFPIPE_LIBCLC).empty())
      return HALFPIPE_LIBCLC;
   for (const char* folder : {"/usr/local/share", "/usr/lib", "/usr/lib64", "/usr/share"}) {
      std::string path = fmt::format("{}/clc/spirv64-mesa3d-.spv", folder);
      if (std::error_code ignored; std::filesystem::exists(path, ignored))
         return path;
   }
   throw Error("is not installed", "spirv64-mesa3d-.spv");
}

std::vector<uint32_t> read_words()
try {
   const std::string bytes = read_file(libclc_path());
   std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
   bytes.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(uint32_t));
   return words;
} catch (const Error& error) {
   unsupported("OpenCL's math functions need the SPIR-V of libclc ({}: {})", error.file,
               error.what());
}

/// Never changes once it is made, so all threads share it.
class Libclc {
public:
   static const Libclc& get()
   {
      static const Libclc library;
      return library;
   }

   const std::vector<uint32_t> words = read_words();
   const Module module{words};

   uint32_t function_index(std::string_view name) const
   {
      const auto found = std::ranges::lower_bound(exports_, name, {}, &Export::first);
      if (found == exports_.end() || found->first != name)
         unsupported("libclc has no function {}", name);
      return found->second;
   }

private:
   using Export = std::pair<std::string_view, uint32_t>;

   Libclc()
   {
      for (uint32_t i = 0; i < module.functions.size(); ++i) {
         const uint32_t id = module.functions[i].declaration.result_id();
         exports_.emplace_back(linkage_name(module, id), i);
      }
      std::ranges::sort(exports_);
   }

   std::vector<Export> exports_;
};

} // namespace

nir::Values MathLibrary::call(Context& c, std::string_view name, Scalars arguments, unsigned count,
                              nir::BaseType base)
{
   if (!context_) {
      context_.emplace(Libclc::get().module, c.shader, c.style, std::span<const SpecConstant>());
      context_->math = this;
      functions_.emplace(*context_);
   }
   const nir::FunctionId callee = functions_->declare(Libclc::get().function_index(name));
   ScalarList all{result_variable(c, base, count)};
   all.append(arguments);
   c.builder().call(all, {.callee = callee});
   return c.builder().load_deref(all[0]);
}

void MathLibrary::finish()
try {
   if (functions_)
      functions_->read_called();
} catch (const Error& error) {
   context_->rethrow(Error(fmt::format("in libclc: {}", error.what())));
}

Value result_variable(Context& c, nir::BaseType base, unsigned count)
{
   nir::Types& types = c.shader.types;
   const nir::TypeId scalar = types.scalar(base, 32);
   return c.builder().deref_var(c.shader.variables.add(
      {.type = count == 1 ? scalar : types.vector(scalar, count), .function = c.function}));
}

} // namespace halfpipe::spirv
