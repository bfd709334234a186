#include "apps/cli/training/base_models.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "apps/cli/models/model_source.h"
#include "apps/cli/models/shipped.h"
#include "model/safetensors.h"

namespace kibble::cli {
namespace {

/// The hashes of the files that were shipped earlier under these names.
constexpr std::pair<const char*, std::uint64_t> kReplacedModels[] = {
    {"chat", 0x4E5DC22DC245C649ULL}, {"chat", 0x3C2560D294B81B23ULL}, {"assistant", 0xC9E677E17983C848ULL}};

/// The shipped chat models are safety-tuned. A fine-tune of one is recognised by having the same tokenizer.
bool descends_from_shipped_chat_model(const Language& language) {
  if (!language.is_chat()) return false;
  const std::string tokenizer = language.tokenizer.to_json();
  return std::ranges::any_of(shipped_models(), [&](const ShippedModel& model) {
    const Safetensors file = Safetensors::parse(model.bytes);
    return !file.field("chat_template").empty() && file.field("tokenizer") == tokenizer;
  });
}

BaseModel parse_base_model(const std::string& name, std::string_view bytes) {
  BaseModel base = BaseModel::parse(name, bytes);
  base.is_safety_tuned = descends_from_shipped_chat_model(base.model.language);
  return base;
}

}  // namespace

BaseModel load_base_model(const std::string& file_or_name) {
  BaseModel base = parse_base_model(file_or_name, read_model_source(file_or_name));
  for (const auto& [name, hash] : kReplacedModels) {
    if (file_or_name == name && names_shipped_model(name)) base.earlier_file_hashes.push_back(hash);
  }
  return base;
}

BaseModel default_base_model(bool data_has_chats) {
  const std::string name = data_has_chats ? "chat" : "stories";
  return parse_base_model(name, find_shipped_model(name)->bytes);
}

}  // namespace kibble::cli
