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
#define LENGTH(list) FIELD(p->num_##list)
#define FLAT_SLOT(slot) FIELD(p->flat_slots[(slot) / 32] >> (slot) % 32 & 1)

static void expect_program(const uint64_t** next, const halfpipe_program* p)
{
   const halfpipe_statistics* statistics = p->statistics;
#include "pipeline/library/tests/fields.inc"
   for (size_t i = 0, length = FIELD(strlen(p->ir)); i < length; ++i)
      FIELD(p->ir[i]);
}

static void expect_slot(const uint64_t** next, const halfpipe_descriptor_slot* slot)
{
   FIELD(slot->binding.set);
   FIELD(slot->binding.binding);
   FIELD(slot->binding.type);
   FIELD(slot->binding.count);
   FIELD(slot->table);
   FIELD(slot->first);
   FIELD(slot->stride);
}

static void expect_result(const uint64_t* expected, const halfpipe_result* result)
{
   REQUIRE(halfpipe_result_status(result) == HALFPIPE_SUCCESS);
   REQUIRE(!halfpipe_result_diagnostic(result, 0) && !halfpipe_result_layout(result));
   const uint64_t** next = &expected;
   FIELD(halfpipe_result_program(result, 0)->gpu);

   const size_t programs = *expected++;
   for (size_t i = 0; i < programs; ++i)
      expect_program(next, halfpipe_result_program(result, i));
   REQUIRE(!halfpipe_result_program(result, programs));

   const size_t slots = *expected++;
   for (size_t i = 0; i < slots; ++i)
      expect_slot(next, halfpipe_result_descriptor(result, i));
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
   RUN(threads_get_the_cpp_result(1));
   RUN(threads_get_the_cpp_result(THREADS));
   return 0;
}
