#include "apps/studio/engine/download.h"

#include "apps/studio/engine/translation.h"
#include "codegen/build.h"
#include "codegen/cost/estimate.h"
#include "codegen/screen/avatar.h"
#include "support/files.h"

namespace kibble::studio {
namespace {

codegen::BuildOptions build_options(const OpenModel& open, const Json& request) {
  codegen::BuildOptions options{
      .sprite_only = request.at("spriteOnly"),
      .name = request.value("name", kEngineSprite),
      .character = {.facts = request.value("facts", ""), .chooser = open.chooser()}};
  if (request.contains("temperature")) options.temperature = request.at("temperature").get<double>();
  if (request.contains("picture")) {
    const std::string path = request.at("picture");
    options.screen.avatar = codegen::screen::avatar_costume(read_file(path), path);
  }
  options.screen.words = translated(codegen::default_words(options), request);
  options.guard = guard_saying(options.screen.words);
  return options;
}

/// The estimate leaves out the facts and the picture, so a project that should fit Scratch may still turn out
/// too large.
codegen::Build build_for_either(const Model& model, codegen::BuildOptions options, bool may_fit_scratch) {
  options.target = may_fit_scratch ? codegen::Target::Scratch : codegen::Target::TurboWarp;
  try {
    return codegen::build(model, options);
  } catch (const codegen::TooLarge&) {
    if (!may_fit_scratch) throw;
    return build_for_either(model, std::move(options), false);
  }
}

}  // namespace

Json build_download(const OpenModel& open, const Json& request, Page page) {
  const codegen::Estimates estimates = codegen::estimate(open.model(), 0, {}, open.chooser());
  const codegen::Build built =
      build_for_either(open.model(), build_options(open, request), estimates.scratch.has_value());
  page.send("file", Json::object(), built.archive.bytes);

  const bool fits_scratch = built.plan.is_for_scratch();
  Json result{{"fitsScratch", fits_scratch}};
  if (fits_scratch) result["bytesLeft"] = codegen::room_on_site(built.archive);
  if (const std::optional<codegen::Estimate>& estimate =
          fits_scratch ? estimates.scratch : estimates.turbowarp) {
    // Both editors have the warp timer on, and a download is opened in an editor.
    for (const codegen::PlayerEstimate& each : estimate->players) {
      const bool is_scratch = each.player.vm == codegen::Vm::Scratch;
      if (is_scratch || each.player.warp_timer)
        result[is_scratch ? "scratchSpeed" : "turbowarpSpeed"] = each.tokens_per_second;
    }
  }
  return result;
}

}  // namespace kibble::studio
