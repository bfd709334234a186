#include "trainer/session/migration.h"

#include <nlohmann/json.hpp>
#include <utility>

namespace kibble {
namespace {

/// Each key of format 1, and its name in format 2.
constexpr std::pair<const char*, const char*> kRenamedKeys[] = {
    {"other --data or --valid", "data_hash"},
    {"SPEC", "requested_spec"},
    {"another --from", "base_model_hash"},
    {"validation bytes", "validation_bytes"},
    {"--device", "device"},
    {"--threads", "threads"},
    {"--checkpoint-every", "checkpoint_every"},
    {"--by-heart", "by_heart"},
    {"--batch", "batch"},
    {"--context", "context"},
    {"--seed", "seed"},
    {"--mix", "mix"},
    {"--replay", "replay"},
    {"--optimizer", "optimiser"},
    {"--precision", "precision"},
    {"--schedule", "schedule"},
    {"--learning-rate", "learning_rate"},
    {"--router-learning-rate", "router_learning_rate"},
    {"--weight-decay", "weight_decay"},
    {"--clip", "clip"},
    {"--dropout", "dropout"},
    {"--max-tokens", "max_tokens"},
    {"--temperature", "temperature"},
    {"--top-k", "top_k"},
    {"--top-p", "top_p"},
    {"--repetition-penalty", "repetition_penalty"},
};

}  // namespace

nlohmann::json migrate_format_1_recipe(const nlohmann::json& old) {
  const nlohmann::json& length = old.at("length");
  // Format 1 recorded learning by heart only if it was on, and version 0.1.0 had no safety replay and froze
  // nothing.
  nlohmann::json recipe{{"steps", length.at(0)}, {"seconds", length.at(1)}, {"stops_early", length.at(2)},
                        {"by_heart", false},     {"replay", 0.0},           {"trainable", "all"}};
  for (const auto& [old_key, new_key] : kRenamedKeys) {
    if (old.contains(old_key)) recipe[new_key] = old.at(old_key);
  }
  return recipe;
}

}  // namespace kibble
