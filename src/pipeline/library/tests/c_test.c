// The C API, called from C: every field is the C++ result's, from one thread and from many.

#include "pipeline/library/tests/peer.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 8, ROUNDS = 20, INVENTED_RESULTS = 32 };

static void require(bool holds, const char* what)
{
   if (!holds) {
      fprintf(stderr, "wrong: %s\n", what);
      abort();
   }
}

#define REQUIRE(condition) require(condition, #condition)

/// Compares `value` with the next expected one, and returns it.
static uint64_t expect(const uint64_t** next, uint64_t value, const char* name)
{
   require(*(*next)++ == value, name);
   return value;
}

#define FIELD(value) expect(next, value, #value)
#include "pipeline/library/tests/c_fields.inc"

static void expect_result(const uint64_t* expected, const halfpipe_result* result)
{
   REQUIRE(halfpipe_result_status(result) == HALFPIPE_SUCCESS);
   REQUIRE(!halfpipe_result_diagnostic(result, 0) && !halfpipe_result_layout(result));
   const uint64_t** next = &expected;
   FIELD(halfpipe_result_program(result, 0)->gpu);

   const size_t programs = *expected++;
   for (size_t i = 0; i < programs; ++i)
      expect_halfpipe_program(next, halfpipe_result_program(result, i));
   REQUIRE(!halfpipe_result_program(result, programs));

   const size_t slots = *expected++;
   for (size_t i = 0; i < slots; ++i)
      expect_halfpipe_descriptor_slot(next, halfpipe_result_descriptor(result, i));
   REQUIRE(!halfpipe_result_descriptor(result, slots));
   FIELD(PEER_END);
}

static halfpipe_result* compile_sample(unsigned sample)
{
   halfpipe_stage_source stages[2];
   halfpipe_pipeline pipeline;
   halfpipe_pipeline_init(&pipeline);
   pipeline.stages = stages;
   pipeline.num_stages = peer_stages(sample, stages);

   halfpipe_result* reflected = halfpipe_reflect_layout(stages, pipeline.num_stages);
   REQUIRE(halfpipe_result_status(reflected) == HALFPIPE_SUCCESS);
   pipeline.layout = *halfpipe_result_layout(reflected);
   REQUIRE(pipeline.layout.push_constant_bytes == (sample == 0 ? 64 : 0));

   halfpipe_options options;
   halfpipe_options_init(&options);
   options.gpu = HALFPIPE_GPU_A630;
   options.keep_ir = HALFPIPE_KEEP_IR_FINAL;
   halfpipe_result* compiled = halfpipe_compile(&pipeline, &options);
   halfpipe_result_destroy(reflected);
   return compiled;
}

static void invented_results_keep_every_field(void)
{
   for (unsigned seed = 0; seed < INVENTED_RESULTS; ++seed) {
      halfpipe_result* result = NULL;
      const uint64_t* expected = peer_invent(seed, &result);
      expect_result(expected, result);
      halfpipe_result_destroy(result);
   }
}

/// Whether it is a failure whose diagnostic has these words. Destroys it.
static bool is_refusal(halfpipe_result* result, const char* words)
{
   size_t size = 1;
   const bool is = halfpipe_result_status(result) == HALFPIPE_FAILED &&
                   strstr(halfpipe_result_diagnostic(result, 0)->message, words) &&
                   !halfpipe_result_program(result, 0) && !halfpipe_result_bytes(result, &size) &&
                   size == 0;
   halfpipe_result_destroy(result);
   return is;
}

/// Returns a copy from malloc with one spare byte, and destroys `result`.
static uint8_t* take_bytes(halfpipe_result* result, size_t* size)
{
   const uint8_t* bytes = halfpipe_result_bytes(result, size);
   uint8_t* copy = calloc(*size + 1, 1);
   REQUIRE(bytes && copy);
   memcpy(copy, bytes, *size);
   halfpipe_result_destroy(result);
   return copy;
}

static uint8_t* stored(halfpipe_result* compiled, size_t* size)
{
   uint8_t* bytes = take_bytes(halfpipe_serialize(compiled), size);
   halfpipe_result_destroy(compiled);
   return bytes;
}

static void expect_round_trip(const uint64_t* expected, halfpipe_result* compiled)
{
   size_t size = 0;
   uint8_t* bytes = stored(compiled, &size);
   halfpipe_result* again = halfpipe_deserialize(bytes, size);
   free(bytes);
   expect_result(expected, again);
   halfpipe_result_destroy(again);
}

static void stored_results_keep_every_field(void)
{
   for (unsigned sample = 0; sample < PEER_SAMPLES; ++sample)
      expect_round_trip(peer_compile(sample), compile_sample(sample));
   for (unsigned seed = 0; seed < INVENTED_RESULTS; ++seed) {
      halfpipe_result* result = NULL;
      const uint64_t* expected = peer_invent(seed, &result);
      expect_round_trip(expected, result);
   }
}

static void other_bytes_are_refused(void)
{
   enum { VERSION_AT = 7, BUILD_AT = 8, CHECKSUM_AT = 40 };
   halfpipe_result* result = NULL;
   peer_invent(0, &result);
   size_t size = 0;
   uint8_t* bytes = stored(result, &size);
   REQUIRE(strlen(halfpipe_build_id()) == CHECKSUM_AT - BUILD_AT);
   REQUIRE(memcmp(bytes + BUILD_AT, halfpipe_build_id(), CHECKSUM_AT - BUILD_AT) == 0);

   for (size_t i = 0; i < size; ++i) {
      const char* cause = i < VERSION_AT    ? "not a stored pipeline"
                          : i < BUILD_AT    ? "version"
                          : i < CHECKSUM_AT ? "another build"
                                            : "damaged";
      bytes[i] ^= 1U << i % 8;
      REQUIRE(is_refusal(halfpipe_deserialize(bytes, size), cause));
      bytes[i] ^= 1U << i % 8;
      REQUIRE(is_refusal(halfpipe_deserialize(bytes, i), "stored pipeline"));
   }
   REQUIRE(is_refusal(halfpipe_deserialize(bytes, size + 1), "damaged"));
   REQUIRE(is_refusal(halfpipe_deserialize(NULL, 0), "too few"));
   REQUIRE(is_refusal(halfpipe_deserialize(NULL, size), "NULL"));
   free(bytes);
}

static void only_programs_are_stored(void)
{
   halfpipe_result* failure = halfpipe_compile(NULL, NULL);
   REQUIRE(is_refusal(halfpipe_serialize(failure), "no programs"));
   halfpipe_result_destroy(failure);
   REQUIRE(halfpipe_result_status(halfpipe_serialize(NULL)) == HALFPIPE_OUT_OF_MEMORY);
}

static bool has_key(const halfpipe_pipeline* pipeline, const halfpipe_options* options,
                    const uint8_t* key, size_t key_size)
{
   size_t size = 0;
   uint8_t* own = take_bytes(halfpipe_cache_key(pipeline, options), &size);
   const bool equal = size == key_size && memcmp(own, key, size) == 0;
   free(own);
   return equal;
}

static void the_key_covers_the_build_and_the_arguments(void)
{
   halfpipe_stage_source stages[2];
   halfpipe_pipeline pipeline;
   halfpipe_pipeline_init(&pipeline);
   pipeline.stages = stages;
   pipeline.num_stages = peer_stages(0, stages);
   halfpipe_options options;
   halfpipe_options_init(&options);

   size_t size = 0;
   uint8_t* key = take_bytes(halfpipe_cache_key(&pipeline, NULL), &size);
   REQUIRE(memcmp(key, halfpipe_build_id(), strlen(halfpipe_build_id())) == 0);
   REQUIRE(has_key(&pipeline, &options, key, size));
   options.stress_no_preamble = true;
   REQUIRE(!has_key(&pipeline, &options, key, size));
   pipeline.multiview = true;
   REQUIRE(!has_key(&pipeline, NULL, key, size));
   pipeline.multiview = false;
   stages[1].spirv = stages[0].spirv;
   stages[1].num_spirv_words = stages[0].num_spirv_words;
   REQUIRE(!has_key(&pipeline, NULL, key, size));
   REQUIRE(is_refusal(halfpipe_cache_key(NULL, NULL), "NULL"));
   free(key);
}

static void an_optimised_module_compiles(void)
{
   halfpipe_stage_source stages[2];
   peer_stages(0, stages);
   halfpipe_stage_source* fragment = &stages[1];
   halfpipe_optimize_options options;
   halfpipe_optimize_options_init(&options);
   options.float16 = true;
   halfpipe_result* result =
      halfpipe_optimize(fragment->spirv, fragment->num_spirv_words, &options);
   const halfpipe_module* module = halfpipe_result_module(result);
   REQUIRE(module && module->num_spirv_words < fragment->num_spirv_words);
   REQUIRE(module->precision_class == HALFPIPE_MODULE_NATIVE_16_BIT);
   REQUIRE(module->num_features == 1 && strcmp(module->features[0], "shaderFloat16") == 0);
   REQUIRE(is_refusal(halfpipe_optimize(fragment->spirv, 3, NULL), "cut off"));
   REQUIRE(is_refusal(halfpipe_optimize(NULL, 9, NULL), "cut off"));

   fragment->spirv = module->spirv;
   fragment->num_spirv_words = module->num_spirv_words;
   halfpipe_result* layout = halfpipe_reflect_layout(stages, 2);
   REQUIRE(!halfpipe_result_module(layout));
   halfpipe_pipeline pipeline;
   halfpipe_pipeline_init(&pipeline);
   pipeline.stages = stages;
   pipeline.num_stages = 2;
   pipeline.layout = *halfpipe_result_layout(layout);
   halfpipe_result* compiled = halfpipe_compile(&pipeline, NULL);
   REQUIRE(halfpipe_result_status(compiled) == HALFPIPE_SUCCESS);
   halfpipe_result_destroy(compiled);
   halfpipe_result_destroy(layout);
   halfpipe_result_destroy(result);
}

static void* compile_samples(void* expected)
{
   for (unsigned i = 0; i < ROUNDS * PEER_SAMPLES; ++i) {
      halfpipe_result* result = compile_sample(i % PEER_SAMPLES);
      expect_result(((const uint64_t**)expected)[i % PEER_SAMPLES], result);
      halfpipe_result_destroy(result);
   }
   return NULL;
}

static void threads_get_the_cpp_result(unsigned count)
{
   const uint64_t* expected[PEER_SAMPLES];
   for (unsigned sample = 0; sample < PEER_SAMPLES; ++sample)
      expected[sample] = peer_compile(sample);

   pthread_t threads[THREADS];
   for (unsigned i = 0; i < count; ++i)
      REQUIRE(pthread_create(&threads[i], NULL, compile_samples, (void*)expected) == 0);
   for (unsigned i = 0; i < count; ++i)
      REQUIRE(pthread_join(threads[i], NULL) == 0);
}

#define RUN(test) ((test), puts(#test " ... ok"))

int main(void)
{
   RUN(invented_results_keep_every_field());
   RUN(stored_results_keep_every_field());
   RUN(other_bytes_are_refused());
   RUN(only_programs_are_stored());
   RUN(the_key_covers_the_build_and_the_arguments());
   RUN(an_optimised_module_compiles());
   RUN(threads_get_the_cpp_result(1));
   RUN(threads_get_the_cpp_result(THREADS));
   return 0;
}
