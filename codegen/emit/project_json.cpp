#include "codegen/emit/project_json.h"

#include <fmt/format.h>
#include <md5.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "codegen/ir/value.h"

namespace kibble::codegen {
namespace {

template <class Item>
std::string json_array(const std::vector<Item>& items) {
  std::string members;
  for (const Item& item : items) add_member(members, json(item));
  return '[' + std::move(members) + ']';
}

std::string md5(std::string_view bytes) {
  std::array<char, MD5_DIGEST_STRING_LENGTH> hex{};
  return MD5Data(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), hex.data());
}

}  // namespace

std::string json(std::string_view text) { return nlohmann::json(text).dump(); }

std::string json(double number) {
  return std::isfinite(number) ? ir::number_to_text(number) : json(ir::number_to_text(number));
}

std::string json(const std::vector<std::string>& texts) { return json_array(texts); }
std::string json(const std::vector<double>& numbers) { return json_array(numbers); }

std::string json(const ir::ListData& list) {
  return std::visit([](const auto& items) { return json(items); }, list.items);
}

void add_member(std::string& members, std::string_view member) {
  if (!members.empty()) members += ',';
  members += member;
}

std::string short_id(std::size_t index) {
  constexpr std::string_view kSymbols = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
  constexpr std::size_t kCapitals = 26;
  std::string id(1, kSymbols[index % kCapitals]);
  for (index /= kCapitals; index > 0; index = (index - 1) / kSymbols.size())
    id += kSymbols[(index - 1) % kSymbols.size()];
  return id;
}

std::string global_id(std::string_view kind, const std::string& name) {
  return kind.front() + md5(name).substr(0, 8);
}

std::string asset_id(const ir::Costume& costume) { return md5(costume.svg); }

const std::vector<ir::Costume>& costumes_of(const ir::Sprite& sprite) {
  static const std::vector<ir::Costume> blank{{"blank", ir::kBlankPicture}};
  return sprite.costumes.empty() ? blank : sprite.costumes;
}

std::string turbowarp_settings(const ir::Project& project) {
  return fmt::format(R"({{"framerate":{},"hq":{}}} // _twconfig_)", project.frames_per_second,
                     project.sharp_pen);
}

}  // namespace kibble::codegen
