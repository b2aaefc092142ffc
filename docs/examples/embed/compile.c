// Compiles a fragment shader from SPIR-V, through the C API.

#include <halfpipe/halfpipe.h>

#include <stdio.h>

static bool succeeded(const halfpipe_result* result)
{
   const halfpipe_diagnostic* diagnostic;
   for (size_t i = 0; (diagnostic = halfpipe_result_diagnostic(result, i)); ++i)
      fprintf(stderr, "%s: %s\n", diagnostic->file, diagnostic->message);
   return halfpipe_result_status(result) == HALFPIPE_SUCCESS;
}

static bool compile(const halfpipe_stage_source* stage, const halfpipe_layout* layout)
{
   halfpipe_pipeline pipeline;
   halfpipe_pipeline_init(&pipeline);
   pipeline.stages = stage;
   pipeline.num_stages = 1;
   pipeline.layout = *layout;

   halfpipe_options options;
   halfpipe_options_init(&options);
   options.gpu = HALFPIPE_GPU_A660;

   halfpipe_result* result = halfpipe_compile(&pipeline, &options);
   const bool compiled = succeeded(result);
   if (compiled) {
      const halfpipe_program* program = halfpipe_result_program(result, 0);
      printf("%u instructions, %u waves\n", program->statistics->instructions,
             program->statistics->waves);
   }
   halfpipe_result_destroy(result);
   return compiled;
}

int main(int argc, char** argv)
{
   FILE* file = argc == 2 ? fopen(argv[1], "rb") : NULL;
   if (!file) {
      fprintf(stderr, "usage: %s FILE.frag.spv\n", argv[0]);
      return 2;
   }
   static uint32_t words[1 << 20];
   halfpipe_stage_source stage;
   halfpipe_stage_source_init(&stage);
   stage.stage = HALFPIPE_STAGE_FRAGMENT;
   stage.spirv = words;
   stage.num_spirv_words = fread(words, sizeof *words, sizeof words / sizeof *words, file);
   stage.name = argv[1];
   fclose(file);

   // A driver has the application's layout instead.
   halfpipe_result* reflected = halfpipe_reflect_layout(&stage, 1);
   const bool compiled = succeeded(reflected) && compile(&stage, halfpipe_result_layout(reflected));
   halfpipe_result_destroy(reflected);
   return compiled ? 0 : 1;
}
