#include "trainer/recipe/base_model.h"

#include "chooser/chooser_file.h"
#include "support/error.h"
#include "trainer/hash.h"

namespace kibble {

BaseModel BaseModel::parse(const std::string& name, std::string_view bytes) {
  auto [model, chooser] = in_file(name, [&] { return parse_model_and_chooser(bytes); });
  return {name, std::move(model), hash_of(bytes), chooser.has_value()};
}

}  // namespace kibble
